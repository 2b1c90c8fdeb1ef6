// Verifies candidate pairs in parallel, on a call's threads or on workers.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "host/duplicates/link_search.h"
#include "host/duplicates/mesh_store.h"
#include "host/runtime/tasks.h"

namespace shapedex::duplicates {

class ParallelVerifier {
 public:
  /// Searches may name only the shapes that are `involved`.
  ParallelVerifier(std::span<const Shape* const> involved, const DuplicateRequest& request,
                   Call& call);

  void run(std::span<LinkSearch> searches, const ShapeSet& a, const ShapeSet& b);

  [[nodiscard]] const DuplicateRequest& request() const { return local_.request(); }
  [[nodiscard]] std::uint64_t checks() const { return local_.checks() + remote_checks_; }
  /// Whether its file changed during the job. It has then been reported as skipped.
  [[nodiscard]] bool is_unreadable(const Shape& shape) const { return store_.is_unreadable(shape); }

  Progress progress{"models checked"};

 private:
  [[nodiscard]] const Shape& shape_of(Side side, std::uint32_t number) const;
  [[nodiscard]] std::uint64_t work_of(const LinkSearch& search) const;
  void hand_out(std::span<LinkSearch> searches, std::uint64_t work);
  void submit(std::span<LinkSearch> tile);

  std::array<const ShapeSet*, 2> sets_{};  ///< By side, for the searches in hand.
  Call& call_;
  MeshStore store_;
  Verifier local_;
  std::unique_ptr<Tasks> tasks_;
  std::uint64_t remote_checks_ = 0;
};

/// Runs a task's searches, on a worker.
void check_tile(Task& task, Call& call);

}  // namespace shapedex::duplicates
