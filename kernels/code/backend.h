// Matching compact codes, as the host reaches it on any back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/code/code.h"
#include "kernels/code/shortlists.h"

namespace shapedex::kernels::code {

/// The distance of two records is `scale * sqrt(t + v)`. Here t is the least squared distance of
/// their triples, in the same pose and under any transform, and v that of their invariant values.
/// Both are integers, so every back end gives the same bits. Records that break kMaxTurningLength
/// or hold -128 get some distance from 0 up, which may depend on the back end.
struct Metric {
  Sizes sizes;
  /// For each value, whether it counts. A triple counts whole and in all poses, or not at all.
  std::vector<bool> used;
  std::size_t transforms = kTransformCount;  ///< The first 1, 24 or 48 of `transforms()`.
  float scale = 1;                           ///< Above 0.
};

/// What is done to a mirrored model before it is compared. Any mirroring would do under the 24
/// rotations. With no transforms, that of the thinnest axis loses least.
inline constexpr Transform kMirror{{0, 1, 2}, {1, 1, -1}};

struct Range {
  std::size_t begin = 0, end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Fewer than 2^31.
struct Models {
  std::span<const std::int8_t* const>
      records;  ///< Each of `Sizes::record_bytes()`, at any address.
  std::span<const std::uint8_t> mirrored = {};  ///< Not 0 for such a model. Empty if none is.

  [[nodiscard]] std::size_t size() const { return records.size(); }
  [[nodiscard]] bool is_mirrored(std::size_t i) const {
    return !mirrored.empty() && mirrored[i] != 0;
  }
  [[nodiscard]] Models part(Range range) const {
    return {records.subspan(range.begin, range.size()),
            mirrored.empty() ? mirrored : mirrored.subspan(range.begin, range.size())};
  }
};

/// Rows to be compared with some prepared columns.
struct Pass {
  Models rows;
  std::size_t first_row;  ///< The number of the first row's shortlist.
  Range columns;
  /// Rows and columns are numbered alike. Only pairs whose column is less than their row are
  /// compared, and each is offered to both shortlists.
  bool is_mutual = false;
};

/// Models that are ready to be the columns of comparisons. Calls may come from several threads at
/// once. The models' lists and records, and the back end, must outlast it.
class Prepared {
 public:
  Prepared(Metric metric, Models models) : metric_(std::move(metric)), models_(models) {}
  virtual ~Prepared() = default;

  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] Models models() const { return models_; }
  [[nodiscard]] Range all() const { return {0, models_.size()}; }

  /// Fills `out[row * stride + column - columns.begin]`. If the rows are those same columns, the
  /// CPU computes half.
  virtual void distances(Models rows, Range columns, float* out, std::size_t stride) const = 0;

  /// For each row, the `k` nearest columns within its limit: exactly what sorting `distances` would
  /// give, for codes within kMaxLength. Columns are numbered within `all()`. `k` may be any number
  /// from 1 up.
  [[nodiscard]] std::vector<std::vector<Hit>> nearest(Models rows, Range columns, std::size_t k,
                                                      std::span<const float> limits) const;

  /// Offers each pair once, leaving out only pairs that their shortlists cannot keep.
  virtual void offer(const Pass& pass, Shortlists& shortlists) const = 0;

  /// The rows and columns of a pass that keeps the device busy for a fraction of a second.
  [[nodiscard]] virtual std::array<std::size_t, 2> pass_size() const = 0;

 private:
  Metric metric_;
  Models models_;
};

/// Each prepared model's nearest others, from one comparison of each unordered pair.
class AllNeighbors {
 public:
  /// As for `Prepared::nearest`, with a limit for each model. No model is its own neighbour.
  AllNeighbors(const Prepared& models, std::size_t k, std::span<const float> limits);

  [[nodiscard]] std::size_t steps() const { return passes_.size(); }
  /// Run each step once, on any threads. Rising order is fastest. Returns the pairs it compared.
  std::uint64_t run(std::size_t step);
  /// Once all have run.
  std::vector<std::vector<Hit>> take() { return shortlists_.take(); }

 private:
  const Prepared& models_;
  Shortlists shortlists_;
  std::vector<Pass> passes_;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// What `prepare` would keep for so many models, on each device. The CPU keeps nothing: it reads
  /// the records where they lie.
  [[nodiscard]] virtual std::size_t prepared_bytes(const Metric& metric,
                                                   std::size_t models) const = 0;

  /// Throws OutOfDeviceMemory if fewer models may fit.
  virtual std::unique_ptr<Prepared> prepare(const Metric& metric, Models models) = 0;
};

}  // namespace shapedex::kernels::code
