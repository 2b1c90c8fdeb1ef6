#include "host/jobs/codec.h"

#include <nlohmann/json.hpp>

namespace shapedex {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scores, nearest_neighbor, first_tier, second_tier, e_measure,
                                   dcg, mean_average_precision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Averages, micro, macro)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClassScores, name, queries, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QueryScores, name, class_number, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeftOut, unlabelled, classless, too_few_classmates, unsampled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DistanceMap::Band, name, models)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DistanceMap, rows, columns, cells, row_classes, column_classes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evaluation, micro, macro, models, queries, classes,
                                   micro_precision, macro_precision, per_class, per_query, left_out,
                                   map)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SkippedFile, name, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, root, path, png, onto_original, original)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(View, kind, title, data, roots, pictures, has_3d)

namespace jobs {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remains, views, skipped, scores)

namespace {

// MessagePack keeps numbers exact, and names that are not UTF-8.
std::string packed_bytes(const nlohmann::json& tree) {
  std::string bytes;
  nlohmann::json::to_msgpack(tree, bytes);
  return bytes;
}

}  // namespace

std::string encoded(const Evaluation& evaluation) {
  nlohmann::json tree = evaluation;
  if (evaluation.plain) tree["plain"] = *evaluation.plain;
  return packed_bytes(tree);
}

std::string encoded(const Remains& remains) { return packed_bytes(remains); }

Evaluation decoded_evaluation(const std::string& bytes) {
  const auto tree = nlohmann::json::from_msgpack(bytes);
  auto evaluation = tree.get<Evaluation>();
  if (tree.contains("plain")) evaluation.plain = tree["plain"].get<Averages>();
  return evaluation;
}

Remains decoded_remains(const std::string& bytes) {
  return nlohmann::json::from_msgpack(bytes).get<Remains>();
}

}  // namespace jobs
}  // namespace shapedex
