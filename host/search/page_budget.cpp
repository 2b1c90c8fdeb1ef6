#include "host/search/page_budget.h"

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

// A few fields, and the pages around each.
constexpr std::uint64_t kMostBytesPerModel = 512 << 10;

}  // namespace

void require_memory(std::uint64_t bytes, std::string_view purpose, const Job& job) {
  if (bytes <= job.memory() / 2) return;
  throw UsageError(fmt::format("{} needs a memory budget of {}M for this many models", purpose,
                               (2 * bytes >> 20) + 1));
}

PageBudget::PageBudget(const Job& job)
    : most_bytes_(mapped_bytes() + job.memory() / 8 * 3),
      models_between_looks_(job.memory() / 8 / kMostBytesPerModel) {}

void PageBudget::after_reading(std::initializer_list<ModelList> lists, std::size_t count) {
  if ((read_ += count) < models_between_looks_) return;
  read_ = 0;
  if (mapped_bytes() <= most_bytes_) return;
  for (const ModelList& models : lists) models.drop_pages();
}

}  // namespace shapedex
