#include "host/store/listing.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <functional>

#include "host/store/catalog.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

struct Header {
  std::uint64_t checksum;  // Of all that follows it. The catalogue has it too.
  std::uint64_t models;
  std::uint64_t parts;  // Not in format 1.
};

static_assert(sizeof(PartPlace) == 32, "the index format depends on it");

fs::path listing_path(const fs::path& index) { return index / "models.list"; }

std::string_view text_of(const MappedFile& file) { return bytes_of(file.bytes()); }

Header header_of(std::string_view bytes) {
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

Listing::Layout layout_of(std::string_view bytes, std::uint64_t format) {
  const Header header = header_of(bytes);
  return {header.models, format == 1 ? 0 : header.parts, format > 1};
}

std::uint64_t checksum_of(std::string_view bytes) {
  return short_hash(bytes.substr(sizeof Header::checksum));
}

std::optional<MappedFile> map_if_current(const fs::path& path, Catalog& catalog) {
  const std::optional<std::uint64_t> checksum = catalog.listing_checksum();
  if (!checksum || !fs::exists(path)) return std::nullopt;
  MappedFile file(path);
  const std::size_t size = file.bytes().size();
  const Listing::Layout layout = layout_of(text_of(file), catalog.format());
  if (header_of(text_of(file)).checksum != *checksum || layout.models > size ||
      layout.parts > size || layout.names > size)
    return std::nullopt;
  return file;
}

using Writer = std::function<void(std::uint64_t offset, std::string_view bytes)>;

// One array of a listing, written a piece at a time so that memory stays small.
class Section {
 public:
  Section(const Writer& write, std::uint64_t offset) : write_(&write), offset_(offset) {}

  void add(std::string_view bytes) {
    piece_ += bytes;
    if (piece_.size() >= std::size_t{64} << 10) flush();
  }
  void add_value(const auto& value) { add(bytes_of(std::span(&value, 1))); }
  void flush() {
    if (piece_.empty()) return;
    (*write_)(offset_, piece_);
    offset_ += piece_.size();
    piece_.clear();
  }

 private:
  const Writer* write_;
  std::uint64_t offset_;
  std::string piece_;
};

// All but the checksum.
void serialise(const fs::path& index, Catalog& catalog, const Writer& write) {
  const Listing::Layout layout{catalog.count_models_under(""), catalog.count_parts()};
  write(0, bytes_of(std::array{Header{0, layout.models, layout.parts}}));
  Section slots(write, layout.slots);
  Section contents(write, layout.contents);
  Section sizes(write, layout.sizes);
  Section places(write, layout.places);
  Section name_ends(write, layout.name_ends);
  Section names(write, layout.names);
  const std::vector<SegmentInfo> segments = catalog.segments();
  std::uint64_t name_end = 0;
  const auto add = [&](std::string_view name, Slot slot, const Size& size) {
    const auto segment = std::ranges::lower_bound(segments, segment_of(slot), {}, &SegmentInfo::id);
    if (segment == segments.end() || segment->id != segment_of(slot) ||
        row_of(slot) >= segment->rows) {
      throw DataError(Catalog::path_in(index).string() + " is damaged: a model has no shape");
    }
    slots.add_value(slot_of(segment - segments.begin(), row_of(slot)));
    sizes.add_value(size);
    name_ends.add_value(name_end += name.size());
    names.add(name);
  };
  catalog.visit_listed([&](const ListedRow& model) {
    add(model.name, model.slot, model.size);
    contents.add_value(model.contents);
    return true;
  });
  std::uint32_t file = 0;
  catalog.visit_listed([&](const ListedRow& model) {
    for (const PartRow& part : catalog.parts_of({.slot = model.slot, .parts = model.parts})) {
      add(model.name + '#' + part.label, part.slot, part.size);
      places.add_value(PartPlace{file, static_cast<std::uint32_t>(part.count), part.centre});
    }
    ++file;
    return layout.parts > 0;
  });
  for (Section* section : {&slots, &contents, &sizes, &places, &name_ends, &names})
    section->flush();
}

}  // namespace

Listing::Listing(const fs::path& index, Catalog& catalog)
    : path_(listing_path(index)), file_(map_if_current(path_, catalog)) {
  if (!file_) {
    serialise(index, catalog, [&](std::uint64_t offset, std::string_view bytes) {
      memory_.resize(std::max(memory_.size(), offset + bytes.size()));
      memory_.replace(offset, bytes.size(), bytes);
    });
  }
  if (file_) guard_.emplace(file_->bytes());
  bytes_ = file_ ? text_of(*file_) : memory_;
  layout_ = layout_of(bytes_, file_ ? catalog.format() : 2);
}

void Listing::refresh(const fs::path& index, Catalog& catalog) {
  const fs::path path = listing_path(index);
  if (const auto old = map_if_current(path, catalog);
      old && checksum_of(text_of(*old)) == header_of(text_of(*old)).checksum) {
    return;
  }
  const fs::path draft = index / "models.list.new";
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  const Writer write = [&](std::uint64_t offset, std::string_view bytes) {
    file.write_at(offset, std::as_bytes(std::span(bytes)));
  };
  serialise(index, catalog, write);
  const std::uint64_t checksum = checksum_of(text_of(MappedFile(draft)));
  write(0, bytes_of(std::array{checksum}));
  file.sync();
  fs::rename(draft, path);
  catalog.put_listing_checksum(checksum);
  catalog.commit();
}

template <class T>
const T* Listing::checked(std::size_t offset) const {
  std::call_once(check_once_, [this] {
    is_damaged_ = file_ && checksum_of(bytes_) != header_of(bytes_).checksum;
  });
  require_readable();
  if (is_damaged_)
    throw DataError(path_.string() + " is damaged; delete it, or let `shapedex index` repair it");
  return reinterpret_cast<const T*>(bytes_.data() + offset);
}

template <class T>
std::span<const T> Listing::copied(std::size_t offset, std::size_t count, Copy<T>& copy) const {
  const T* const values = checked<T>(offset);
  std::call_once(copy.once, [&] { copy.values.assign(values, values + count); });
  require_readable();
  return copy.values;
}

void Listing::require_readable() const {
  if (guard_ && guard_->has_faulted()) refuse_faulted(path_);
}

std::span<const Slot> Listing::entry_slots() const {
  return copied(layout_.slots, entries(), slots_);
}

std::span<const ContentHash> Listing::contents() const {
  return copied(layout_.contents, size(), contents_);
}

std::span<const Size> Listing::sizes() const {
  return {checked<Size>(layout_.sizes), layout_.has_sizes ? entries() : 0};
}

Size Listing::size_of(std::size_t entry) const {
  const Size size = layout_.has_sizes ? sizes()[entry] : Size();
  require_readable();
  return size;
}

PartPlace Listing::part(std::size_t entry) const {
  const PartPlace place = checked<PartPlace>(layout_.places)[entry - size()];
  require_readable();
  return place;
}

std::string_view Listing::name(std::size_t entry) const {
  const auto* ends = checked<std::uint64_t>(layout_.name_ends);
  const std::uint64_t begin = entry == 0 ? 0 : ends[entry - 1];
  const std::string_view name = bytes_.substr(layout_.names + begin, ends[entry] - begin);
  // No name holds a zero. Looking brings its pages in, or else finds that they are lost.
  if (name.empty() || name.find('\0') != std::string_view::npos) require_readable();
  return name;
}

std::span<const std::string> Listing::names() const {
  std::call_once(names_.once, [this] {
    names_.values.resize(size());
    for (std::size_t model = 0; model < size(); ++model) names_.values[model] = name(model);
  });
  require_readable();
  return names_.values;
}

}  // namespace shapedex
