#include "host/segments/page_budget.h"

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

PageBudget::PageBudget(ModelList models, std::uint64_t model_bytes, const Call& call)
    : models_(models),
      model_bytes_(model_bytes),
      eighth_(call.memory() / 8),
      reservation_(call.engine()),
      fits_(reservation_.add_within(models.size() * model_bytes, call.engine().memory() / 8 * 3)) {
  if (fits_) return;
  mapped_before_ = mapped_bytes();
  stride_ = 1 + eighth_ / call.threads() / models.segments[0].field_count() / kMappedPerField;
}

void PageBudget::drop(Call& call) const {
  models_.drop_pages();
  call.count(&SetUpCounts::page_drops);
}

void PageBudget::drop_beyond(std::uint64_t bytes, Call& call) const {
  if (!fits_ && mapped_bytes() > mapped_before_ + bytes) drop(call);
}

void PageBudget::after_reading(std::size_t models, Call& call) {
  if (fits_ || (read_ += models) < stride_) return;
  read_ = 0;
  drop_beyond(3 * eighth_, call);
}

void PageBudget::after_tile(const ModelList& rows, Call& call) const {
  if (!fits_) drop(call);
  after_band(rows);
}

void PageBudget::after_band(const ModelList& rows) const {
  const bool are_counted =
      rows.segments.data() == models_.segments.data() && rows.size() <= models_.size();
  if (!are_counted && rows.size() * model_bytes_ > eighth_) rows.drop_pages();
}

}  // namespace shapedex
