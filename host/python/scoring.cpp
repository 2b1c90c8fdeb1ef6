// Retrieval scores, their statistics, and ranked lists.
#include <bit>

#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

// Each source is an index or the path of a matrix. Returns `work(method, options)`.
template <class Work>
auto with_method(const nb::list& given_sources, const std::optional<Index>& against,
                 const nb::kwargs& keywords, commands::ScoringRequest& request,
                 const commands::OptionList& own, const Work& work) {
  std::vector<DistanceSource> sources;
  for (const nb::handle source : given_sources) {
    sources.push_back(nb::isinstance<Index>(source)
                          ? DistanceSource{.index = nb::cast<Index>(source)}
                          : DistanceSource{.matrix = nb::cast<Path>(source)});
  }
  commands::OptionList metric = commands::metric_options(request.metric);
  if (!sources.at(0).index) {
    if (against) throw UsageError("against needs an index: a matrix's targets are fixed");
    metric = *metric.find("rerank");
  }
  Call call(keywords, {own, commands::scoring_options(request), metric},
            {{"fuse", std::vector<std::string>(sources.size() - 1)}});
  request.matrices.apply(sources, request.benchmark);
  const Method method = request.method_of(std::move(sources), against);
  return call.run([&](const Options& options) { return work(method, options); });
}

nb::object python_evaluation(const Evaluation& found) {
  const auto curve = [](const PrecisionCurve& own) {
    return numpy_of(std::vector(own.begin(), own.end()));
  };
  const nb::list classes = python_of(found.per_class);
  nb::list queries;
  for (const auto& [name, number, scores] : found.per_query)
    queries.append(make("QueryScores", name, nb::object(classes[number][0]), scores));
  return make("Evaluation", found.models, found.micro, found.macro, found.left_out, classes,
              queries, curve(found.micro_precision), curve(found.macro_precision),
              found.plain ? python_of(found.plain->micro) : nb::none(),
              found.plain ? python_of(found.plain->macro) : nb::none());
}

// Python's Evaluation is plain data, so that it can be pickled. This takes back what statistics
// use.
Evaluation evaluation_of(nb::handle given) {
  const auto scores_of = [](nb::handle row) {
    return std::bit_cast<Scores>(nb::cast<std::array<double, 6>>(row.attr("scores")));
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

nb::object evaluate_method(const nb::list& sources, const std::optional<Index>& against,
                           const nb::kwargs& given) {
  commands::ScoringRequest request;
  const auto work = [&](const Method& method, const Options& options) {
    return evaluate(method, request.benchmark, options);
  };
  return python_evaluation(with_method(sources, against, given, request,
                                       commands::sample_options(request.benchmark), work));
}

std::size_t rank(const nb::list& sources, const std::optional<Index>& against, const Path& folder,
                 const nb::kwargs& given) {
  commands::ScoringRequest request;
  ListRequest lists;
  const auto work = [&](const Method& method, const Options& options) {
    return write_ranked_lists(method, request.benchmark, lists, folder, options);
  };
  return with_method(sources, against, given, request, commands::list_options(lists), work);
}

nb::object gain_of(nb::handle baseline, nb::handle other) {
  return python_evaluation(gain(evaluation_of(baseline), evaluation_of(other)));
}

nb::object interval_of(nb::handle given, bool macro, std::size_t resamples) {
  const Evaluation evaluation = evaluation_of(given);
  const Interval interval = without_gil([&] { return bootstrap(evaluation, macro, resamples); });
  return python_of(std::array{interval.low, interval.high});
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
