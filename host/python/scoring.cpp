// Retrieval scores, their statistics, and ranked lists.
#include <bit>

#include "host/eval/matrix_options.h"
#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

using Path = std::filesystem::path;
using ScoreRow = std::array<double, 6>;

ScoreRow row_of(const Scores& scores) { return std::bit_cast<ScoreRow>(scores); }

DistanceSource source_of(nb::handle source) {
  if (nb::isinstance<Index>(source)) return {.index = nb::cast<Index>(source)};
  return {.matrix = nb::cast<Path>(source)};
}

std::vector<Path> read_paths(Keywords& keywords, const char* name) {
  const nb::object given = keywords.take(name);
  std::vector<Path> paths;
  if (Path one; nb::try_cast(given, one)) return {one};
  if (!given.is_none() && !nb::try_cast(given, paths))
    Keywords::refuse(name, given, "a path or a list of paths");
  return paths;
}

MatrixOptions read_matrix_options(Keywords& keywords) {
  MatrixOptions options{{}, read_paths(keywords, "rows"), read_paths(keywords, "columns")};
  std::vector<std::string> words;
  keywords.read("values", words);
  for (const std::string& word : words) options.values.push_back(values_named(word));
  keywords.read("label_order", options.label_order);
  return options;
}

// Each source is an index or the path of a matrix. The first takes the metric.
Method read_method(const nb::list& sources, const std::optional<Index>& against,
                   const Benchmark& benchmark, Keywords& keywords) {
  Method method;
  for (const nb::handle source : sources) method.sources.push_back(source_of(source));
  read_matrix_options(keywords).apply(method.sources, benchmark);
  DistanceSource& first = method.sources.at(0);
  if (first.index) {
    first.against = against;
    first.metric = read_metric(keywords);
  } else {
    if (against) throw UsageError("against needs an index: a matrix's targets are fixed");
    keywords.read("rerank", first.metric.rerank);
  }
  std::vector<double> weights(sources.size(), 1);
  keywords.read("weights", weights, "a list of numbers");
  if (weights.size() != sources.size())
    throw UsageError("weights needs one number for the first source, and one for each fused one");
  for (std::size_t i = 0; i < weights.size(); ++i) method.sources[i].weight = weights[i];
  keywords.choose<bool>("fuse_by", method.equalise, {{"spread", true}, {"raw", false}});
  return method;
}

Benchmark read_benchmark(Keywords& keywords) {
  Benchmark benchmark{read_labels(keywords),
                      read_labels(keywords, "target_labels", "target_pattern")};
  std::array<unsigned, 2> fold{0, 1};
  keywords.read("fold", fold, "two whole numbers, (i, n)");
  benchmark.fold = fold[0];
  benchmark.folds = fold[1];
  keywords.read("sample", benchmark.sample, kCount);
  return benchmark;
}

nb::object numpy_of_curve(const PrecisionCurve& curve) {
  return numpy_of(std::vector(curve.begin(), curve.end()));
}

nb::dict python_of(const Evaluation& evaluation) {
  nb::dict result;
  result["models"] = evaluation.models;
  result["micro"] = row_of(evaluation.micro);
  result["macro"] = row_of(evaluation.macro);
  if (evaluation.plain) {
    result["plain_micro"] = row_of(evaluation.plain->micro);
    result["plain_macro"] = row_of(evaluation.plain->macro);
  }
  result["micro_precision"] = numpy_of_curve(evaluation.micro_precision);
  result["macro_precision"] = numpy_of_curve(evaluation.macro_precision);
  const auto [unlabelled, classless, too_few_classmates, unsampled] = evaluation.left_out;
  result["left_out"] = nb::make_tuple(unlabelled, classless, too_few_classmates, unsampled);
  nb::list classes;
  for (const auto& [name, queries, scores] : evaluation.per_class)
    classes.append(nb::make_tuple(text_of(name), queries, row_of(scores)));
  result["per_class"] = classes;
  nb::list queries;
  for (const auto& [name, class_number, scores] : evaluation.per_query)
    queries.append(nb::make_tuple(text_of(name), classes[class_number][0], row_of(scores)));
  result["per_query"] = queries;
  return result;
}

// Python's Evaluation is plain data, so that it can be pickled. This takes back what statistics
// use.
Evaluation evaluation_of(nb::handle given) {
  const auto scores_of = [](nb::handle row) {
    return std::bit_cast<Scores>(nb::cast<ScoreRow>(row.attr("scores")));
  };
  Evaluation evaluation{.micro = {}, .macro = {}};
  evaluation.models = nb::cast<std::size_t>(given.attr("models"));
  evaluation.micro_precision = nb::cast<PrecisionCurve>(given.attr("micro_precision"));
  evaluation.macro_precision = nb::cast<PrecisionCurve>(given.attr("macro_precision"));
  evaluation.left_out =
      std::bit_cast<LeftOut>(nb::cast<std::array<std::size_t, 4>>(given.attr("left_out")));
  nb::dict numbers;
  for (const nb::handle row : given.attr("per_class")) {
    const nb::str label(row.attr("label"));
    numbers[label] = evaluation.per_class.size();
    evaluation.per_class.push_back(
        {bytes_of_text(label), nb::cast<std::size_t>(row.attr("queries")), scores_of(row)});
  }
  for (const nb::handle row : given.attr("per_query")) {
    evaluation.per_query.push_back({bytes_of_text(nb::str(row.attr("name"))),
                                    nb::cast<std::uint32_t>(numbers[row.attr("label")]),
                                    scores_of(row)});
  }
  return evaluation;
}

nb::dict evaluate_method(const nb::list& sources, const std::optional<Index>& against,
                         const nb::kwargs& given) {
  Keywords keywords(given);
  const Benchmark benchmark = read_benchmark(keywords);
  const Method method = read_method(sources, against, benchmark, keywords);
  return python_of(Call(keywords).run(
      [&](const Options& options) { return evaluate(method, benchmark, options); }));
}

std::size_t rank(const nb::list& sources, const std::optional<Index>& against, const Path& folder,
                 const nb::kwargs& given) {
  Keywords keywords(given);
  const Benchmark benchmark = read_benchmark(keywords);
  const Method method = read_method(sources, against, benchmark, keywords);
  ListRequest request;
  keywords.read("k", request.k, kCount);
  keywords.choose<ListStyle>("style", request.style,
                             {{"plain", ListStyle::kPlain},
                              {"headed", ListStyle::kHeaded},
                              {"distance-first", ListStyle::kDistanceFirst},
                              {"shapenet", ListStyle::kShapeNet}});
  return Call(keywords).run([&](const Options& options) {
    return write_ranked_lists(method, benchmark, request, folder, options);
  });
}

nb::dict gain_of(nb::handle baseline, nb::handle other) {
  return python_of(gain(evaluation_of(baseline), evaluation_of(other)));
}

std::array<ScoreRow, 2> interval_of(nb::handle given, bool macro, std::size_t resamples) {
  const Evaluation evaluation = evaluation_of(given);
  const auto [low, high] = without_gil([&] { return bootstrap(evaluation, macro, resamples); });
  return {row_of(low), row_of(high)};
}

}  // namespace

void bind_scoring(nb::module_& module) {
  using namespace nb::literals;
  module.def("evaluate", evaluate_method, "sources"_a, "against"_a.none(), "keywords"_a);
  module.def("rank", rank, "sources"_a, "against"_a.none(), "folder"_a, "keywords"_a);
  module.def("gain", gain_of);
  module.def("interval", interval_of);
}

}  // namespace shapedex::python
