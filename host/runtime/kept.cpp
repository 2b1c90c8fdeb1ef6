#include "host/runtime/kept.h"

#include <fmt/core.h>

#include "host/runtime/runtime.h"

namespace shapedex {

Reservation::~Reservation() { engine_.runtime().reserved -= bytes_; }

void Reservation::require(std::uint64_t bytes, std::string_view purpose) const {
  const std::uint64_t needed = std::max(2 * (bytes_ + bytes), engine_.runtime().reserved + bytes);
  if (needed > engine_.memory()) {
    throw UsageError(fmt::format("{} needs a memory budget of {}M for this many models", purpose,
                                 (needed >> 20) + 1));
  }
}

void Reservation::add(std::uint64_t bytes) {
  bytes_ += bytes;
  engine_.runtime().reserved += bytes;
}

bool Reservation::add_within(std::uint64_t bytes, std::uint64_t limit) {
  const bool fits = bytes == 0 || engine_.runtime().reserved + bytes <= limit;
  if (fits) add(bytes);
  return fits;
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

}  // namespace shapedex
