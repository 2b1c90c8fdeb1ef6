// The records of a large file, read on several threads. A chunk is read on the guess that it holds
// whole, sound records of one kind. The first for which that fails is left, with all after it, to
// the reader that goes through the file in order, and that alone reports errors.
#pragma once

#include <string_view>
#include <vector>

#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/chunks.h"
#include "host/mesh/reader_limits.h"
#include "shapedex/error.h"

namespace shapedex {

/// For `ChunkSteps::cut`: after about `bytes`, at a line that starts with one of `openings`, or at
/// any if there are none. No line is parted from one that it continues, and the last chunk is left.
std::function<std::size_t(std::size_t)> line_cuts(std::string_view text,
                                                  std::vector<std::string_view> openings = {},
                                                  std::size_t bytes = 1 << 17);

/// Runs `read(bytes, result)` on each chunk of `data`, with a `Result` that earlier chunks have
/// used, and then `keep(result)` in order, until that is false. Returns the bytes that were kept.
template <class Result, class Read, class Keep>
std::size_t read_ahead(std::size_t threads, std::string_view data,
                       const std::function<std::size_t(std::size_t)>& cut, const Read& read,
                       const Keep& keep) {
  struct alignas(128) Slot {  // Apart, because each record moves the end of a vector.
    Result result{};
    bool is_sound = false;
  };
  std::vector<Slot> slots(slots_for(threads));
  const auto try_to_read = [&](const Chunk& chunk) {
    Slot& slot = slots[chunk.slot];
    try {
      read(data.substr(chunk.begin, chunk.end - chunk.begin), slot.result);
      slot.is_sound = true;
    } catch (const DataError&) {
      slot.is_sound = false;
    }
  };
  return run_chunks(threads, {cut, try_to_read, [&](const Chunk& chunk) {
                                return slots[chunk.slot].is_sound && keep(slots[chunk.slot].result);
                              }});
}

template <class Item>
void append_items(std::vector<Item>& items, const std::vector<Item>& more) {
  if (items.size() + more.size() > items.capacity())
    reserve_in_huge_pages(items, std::max(2 * items.capacity(), items.size() + more.size()));
  items.insert(items.end(), more.begin(), more.end());
}

/// How many records to read.
struct Records {
  std::uint32_t count = UINT32_MAX;
  bool may_end_sooner = true;  ///< As those of a chunk do.
};

/// Reads `count` records into `items`. `read(text, records, items)` returns how many it has read.
template <class Item, class Read>
void read_counted(Tokenizer& text, std::uint32_t count, std::vector<Item>& items,
                  const Read& read) {
  const std::size_t threads = threads_for(std::min<std::size_t>(text.rest().size(), count * 64ULL));
  if (threads > 1 && !text.is_free_form()) {
    using Result = std::pair<std::vector<Item>, std::uint32_t>;
    const auto read_chunk = [&](std::string_view bytes, Result& result) {
      Tokenizer chunk(bytes);
      result.first.clear();
      result.second = read(chunk, Records(), result.first);
    };
    const auto keep = [&](const Result& result) {
      const auto& [more, records] = result;
      if (records >= count || items.size() + more.size() > kMaxTriangles) return false;
      append_items(items, more);
      count -= records;
      return true;
    };
    fault_in(threads, items.data(), std::min<std::size_t>(count, items.capacity()) * sizeof(Item));
    text.take(read_ahead<Result>(threads, text.rest(), line_cuts(text.rest()), read_chunk, keep));
  }
  read(text, Records{count, false}, items);
}

}  // namespace shapedex
