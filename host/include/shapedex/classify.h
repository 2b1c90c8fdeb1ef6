// Labels for new shapes, from an index whose classes are known.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shapedex/eval.h"

namespace shapedex {

enum class ClassifyBy {
  kNeighbors,  ///< A vote of the nearest labelled models.
  kClassMeans  ///< The nearest of the classes' aligned and averaged densities.
};

struct ClassifyRequest {
  LabelSource labels;
  ClassifyBy method = ClassifyBy::kNeighbors;
  std::size_t k = 10;  ///< How many models, or class means, vote. The nearer count for more.
  Metric metric;       ///< Class means cannot be re-ranked.
};

struct Prediction {
  std::string label;
  double confidence = 0;  ///< The class's share of the vote; not a probability.
  float distance = 0;     ///< To the class's nearest model, or to its mean.
};

/// Immutable. Copies share their data.
class Classifier {
 public:
  /// Models without a class are left out. Throws a DataError if that leaves none.
  Classifier(const Index& index, const ClassifyRequest& request, const Options& options = {});

  /// One for each mesh.
  [[nodiscard]] std::vector<Prediction> classify(std::span<const Mesh> meshes,
                                                 const Options& options = {}) const;
  /// One for each model of an index with the same recipe.
  [[nodiscard]] std::vector<Prediction> classify(const Index& models,
                                                 const Options& options = {}) const;

 private:
  class Voters;
  std::shared_ptr<const Voters> voters_;
};

}  // namespace shapedex
