#include "host/segments/page_budget.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

namespace shapedex {
namespace {

// The resident pages of all files that this process has mapped.
std::uint64_t mapped_bytes() {
  std::uint64_t size = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return shared * sysconf(_SC_PAGESIZE);
}

// What reading one field maps, on average: at least 64 KiB, and now and then a huge page.
constexpr std::uint64_t kMappedPerField = 128 << 10;

}  // namespace

void require_memory(std::uint64_t bytes, std::string_view purpose, const Call& call) {
  if (bytes <= call.memory() / 2) return;
  throw UsageError(fmt::format("{} needs a memory budget of {}M for this many models", purpose,
                               (2 * bytes >> 20) + 1));
}

PageBudget::PageBudget(const Encoder& encoder, std::vector<ModelList> lists, const Call& call)
    : mapped_before_(mapped_bytes()), eighth_(call.memory() / 8) {
  std::uint64_t bytes = 0;
  for (const ModelList& models : lists) bytes += models.size() * encoder.record_bytes();
  if (bytes <= 3 * eighth_) return;
  lists_ = std::move(lists);
  stride_ = 1 + eighth_ / call.threads() / encoder.fields().size() / kMappedPerField;
}

void PageBudget::drop_beyond(std::uint64_t bytes) const {
  if (lists_.empty() || mapped_bytes() <= mapped_before_ + bytes) return;
  for (const ModelList& models : lists_) models.drop_pages();
}

void PageBudget::after_reading(std::size_t models) {
  if (lists_.empty() || (read_ += models) < stride_) return;
  read_ = 0;
  drop_beyond(3 * eighth_);
}

}  // namespace shapedex
