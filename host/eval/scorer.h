// The measures of Princeton's psbTable, and mean average precision.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shapedex/eval.h"

namespace shapedex {

class Scorer {
 public:
  /// Throws a DataError if no class has the three members that a query needs.
  explicit Scorer(std::vector<std::int32_t> classes);

  /// Scores a model from its distances to all; ties go to the lower number. Different models may be
  /// scored at once.
  void add(std::size_t model, std::span<const float> distances);
  [[nodiscard]] Evaluation evaluation() const;

 private:
  [[nodiscard]] bool is_query(std::size_t model) const;

  std::vector<std::int32_t> classes_;
  std::vector<std::vector<std::uint32_t>> members_;
  std::vector<Scores> scores_;
};

}  // namespace shapedex
