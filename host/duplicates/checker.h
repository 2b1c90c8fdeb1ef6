// Pursues inquiries side by side, on a call's threads or on its cluster.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "host/duplicates/inquiry.h"
#include "host/duplicates/mesh_store.h"
#include "host/runtime/tasks.h"

namespace shapedex::duplicates {

class Checker {
 public:
  /// Inquiries may name only the shapes that are `involved`.
  Checker(std::span<const Shape* const> involved, const DuplicateRequest& request, Call& call);

  void pursue(std::span<Inquiry> inquiries, const Stock& a, const Stock& b);

  [[nodiscard]] const DuplicateRequest& request() const { return judge_.request(); }
  [[nodiscard]] std::uint64_t checks() const { return judge_.checks() + remote_checks_; }
  /// Whether its file changed during the job. It has then been reported as skipped.
  [[nodiscard]] bool has_lost(const Shape& shape) const { return store_.has_lost(shape); }

  Progress progress{"models checked"};

 private:
  [[nodiscard]] const Shape& shape_of(Side side, std::uint32_t number) const;
  [[nodiscard]] std::uint64_t work_of(const Inquiry& inquiry) const;
  void fan_out(std::span<Inquiry> inquiries, std::uint64_t work);
  void submit(std::span<Inquiry> tile);

  std::array<const Stock*, 2> stocks_{};  ///< By side, for the inquiries in hand.
  Call& call_;
  MeshStore store_;
  Judge judge_;
  std::optional<FanOut> tasks_;
  std::uint64_t remote_checks_ = 0;
};

/// The worker's half.
void check_tile(Assignment& assignment, Call& call);

}  // namespace shapedex::duplicates
