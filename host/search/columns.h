#pragma once

#include <memory>

#include "host/descriptor/distance.h"
#include "host/segments/page_budget.h"

namespace shapedex {

/// The models that others are compared with, under one metric, and what is kept of them from one
/// comparison to the next. Copies share that. The encoder and the models must outlive it.
struct Columns {
  /// Throws a UsageError if the metric does not fit the recipe.
  Columns(const Encoder& encoder, const Metric& metric, ModelList models, const Call& call);

  /// Some of the same models, which keep their own copies but share the budget for pages.
  [[nodiscard]] Columns with(const Metric& metric, ModelList some) const;
  [[nodiscard]] Columns part(Range range) const;

  [[nodiscard]] std::size_t size() const { return models.size(); }
  [[nodiscard]] const Metric& metric() const { return distance->metric(); }
  /// About how long one core takes to compare this many rows with all of them.
  [[nodiscard]] double core_seconds(double rows) const {
    return rows * static_cast<double>(size()) * distance->costs().pair_seconds;
  }

  const Encoder* encoder;
  Engine engine;
  ModelList models;
  std::shared_ptr<const Distance> distance;
  std::shared_ptr<PageBudget> pages;
};

}  // namespace shapedex
