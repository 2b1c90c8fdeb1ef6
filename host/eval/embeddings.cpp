// Both distances come from a sum of squared differences: 1 - cos is half that of unit vectors. Dot
// products would be quicker, but cancel between near vectors, which are those that rank first.
#include "host/eval/embeddings.h"

#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace shapedex {
namespace {

// Targets that are summed side by side: eight of the sixteen registers of plain x86-64.
constexpr int kPanel = 32;
using Lanes = Eigen::Array<float, kPanel, 1>;

// Taken as vectors, the rows of a matrix between models would give believable scores.
void refuse_a_matrix_between_models(const MatrixFile& file) {
  constexpr std::size_t kSampled = 16;
  if (file.rows() != file.columns() || file.rows() < 4) return;
  const std::size_t count = std::min(file.rows(), kSampled);
  const auto place = [&](std::size_t i) { return i * file.rows() / count; };
  Eigen::MatrixXf sample(count, count);
  for (Eigen::Index i = 0; i < sample.rows(); ++i) {
    const std::vector<float> row = file.row(place(i));
    for (Eigen::Index j = 0; j < sample.cols(); ++j) sample(i, j) = row[place(j)];
  }
  // Sparse vectors may be symmetric by their zeros alone.
  if (2 * (sample.array() == 0).count() > sample.size()) return;
  if (sample.diagonal().isZero(0) || sample.isApprox(sample.transpose(), 1e-4F)) {
    throw DataError(
        "it is square, and symmetric or 0 on its diagonal, so it holds distances or similarities "
        "and not embeddings; --values takes a word for each matrix");
  }
}

}  // namespace

Embeddings::Embeddings(const MatrixFile& file, Values distance,
                       std::span<const std::uint32_t> targets,
                       const std::function<void()>& on_progress)
    : file_(&file),
      is_cosine_(distance == Values::kCosine),
      targets_(targets.size()),
      panels_((targets_ + kPanel - 1) / kPanel * kPanel * file.columns()) {
  refuse_a_matrix_between_models(file);
  float largest = 0;
  for (std::size_t target = 0; target < targets_; ++target) {
    std::size_t at = target / kPanel * kPanel * file.columns() + target % kPanel;
    for (const float value : vector_of(targets[target])) {
      panels_[at] = value;
      at += kPanel;
      largest = std::max(largest, std::abs(value));
    }
    if (target % 1024 == 0) on_progress();
  }
  if (is_cosine_) return;
  std::frexp(largest, &exponent_);
  for (float& value : panels_) value = std::ldexp(value, -exponent_);
}

std::vector<float> Embeddings::vector_of(std::uint32_t row) const {
  std::vector<float> vector = file_->row(row);
  double squares = 0;
  for (const double value : vector) squares += value * value;
  if (!std::isfinite(squares))
    throw DataError(fmt::format("row {} has a value that is not finite in float32", row + 1));
  if (is_cosine_ && squares == 0) {
    throw DataError(
        fmt::format("row {} is all zeros, so it has no direction to take a cosine of", row + 1));
  }
  const double length = is_cosine_ ? std::sqrt(squares) : std::ldexp(1.0, exponent_);
  for (float& value : vector) value = static_cast<float>(value / length);
  return vector;
}

void Embeddings::distances(std::span<const std::uint32_t> queries, std::span<float> out) const {
  std::vector<std::vector<float>> vectors;
  for (const std::uint32_t row : queries) vectors.push_back(vector_of(row));
  const double unit = std::ldexp(1.0, exponent_);
  // A panel stays in the cache for all queries.
  for (std::size_t first = 0; first < targets_; first += kPanel) {
    for (std::size_t query = 0; query < vectors.size(); ++query) {
      const float* panel = &panels_[first * file_->columns()];
      Lanes sums = Lanes::Zero();
      for (const float value : vectors[query]) {
        sums += (Lanes::Map(panel) - value).square();
        panel += kPanel;
      }
      const auto count = static_cast<int>(std::min<std::size_t>(kPanel, targets_ - first));
      for (int i = 0; i < count; ++i) {
        out[query * targets_ + first + i] =
            is_cosine_ ? sums[i] / 2 : static_cast<float>(unit * std::sqrt(sums[i]));
      }
    }
  }
}

}  // namespace shapedex
