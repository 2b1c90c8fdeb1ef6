#include "shapedex/classify.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <optional>

#include "host/labels/labels.h"
#include "host/runtime/workers.h"
#include "host/search/class_means.h"
#include "host/search/groups.h"
#include "host/search/nearest.h"
#include "host/segments/page_budget.h"

namespace shapedex {

// The labelled models, or their class means.
class Classifier::Voters {
 public:
  Voters(Index labelled, const ClassifyRequest& request, Call& call)
      : index(std::move(labelled)), search{.k = request.k, .metric = request.metric} {
    const MetricTerms terms(encoder(), request.metric);
    if (request.method == ClassifyBy::kClassMeans && request.metric.rerank)
      throw UsageError("re-ranking needs neighbours: class means have no graph");
    if (request.method == ClassifyBy::kClassMeans && terms.contexts())
      throw UsageError("shape contexts have no mean: choose channels to average");
    LabelledModels found = labelled_models(index.names(), request.labels);
    class_names_ = std::move(found.class_names);
    // Ties rank by name, whatever the label file's order.
    std::map<std::uint32_t, std::uint64_t> classes;
    for (std::size_t i = 0; i < found.models.size(); ++i) {
      if (found.classes[i] != kNoClass) classes.emplace(found.models[i], found.classes[i]);
    }
    for (const auto& [model, number] : classes) {
      slots_.push_back(index.snapshot().listing->slots()[model]);
      classes_.push_back(number);
    }
    if (slots_.empty()) {
      throw DataError(
          "no model has a class. Classes come from a label file, a label pattern, or the first "
          "folder below each root");
    }
    if (slots_.size() < index.size()) {
      call.note(fmt::format("{} of {} models have no class and are left out",
                            index.size() - slots_.size(), index.size()));
    }
    if (request.method == ClassifyBy::kClassMeans) average_classes(terms, call);
  }

  [[nodiscard]] const Encoder& encoder() const { return *index.snapshot().encoder; }
  [[nodiscard]] ModelList models() const {
    return means_ ? means_->models() : ModelList{index.snapshot().segments, slots_};
  }

  std::vector<Prediction> vote(const ModelList& queries, Call& call) const {
    std::vector<Prediction> predictions;
    search_models(
        encoder(), queries, models(), search, false,
        [&](std::size_t, std::span<const Neighbor> found) { predictions.push_back(count(found)); },
        call);
    return predictions;
  }

  Index index;
  Search search;

 private:
  void average_classes(const MetricTerms& terms, Call& call) {
    const Groups members(classes_);
    require_memory(2 * members.size() * encoder().record_bytes(), "averaging classes", call);
    std::vector<Record> records(members.size());
    std::vector<std::uint64_t> classes(members.size());
    PageBudget pages(encoder(), {models()}, call);
    share_out(members.size(), call.threads(), [&](std::size_t group) {
      const std::vector<Slot> slots = slots_at(models(), members.members(group));
      records[group] = class_mean(encoder(), terms, {models().segments, slots}, [&] {
        pages.after_reading(1);
        call.report({"classes", group, members.size()});
      });
      classes[group] = classes_[members.members(group)[0]];
    });
    classes_ = std::move(classes);
    means_.emplace(encoder(), records);
  }

  [[nodiscard]] Prediction count(std::span<const Neighbor> found) const {
    // Distances in many dimensions lie close together, so weights have to fall steeply. Re-ranked
    // ones are spread out already.
    const double steepness = search.metric.rerank ? 4 : 24;
    std::map<std::uint64_t, double> votes;
    double total = 0;
    for (const auto [distance, model] : found) {
      const double weight =
          distance == found[0].distance ? 1 : std::pow(found[0].distance / distance, steepness);
      votes[classes_[model]] += weight;
      total += weight;
    }
    const Neighbor winner =
        *std::max_element(found.begin(), found.end(), [&](const Neighbor& a, const Neighbor& b) {
          return votes[classes_[a.model]] < votes[classes_[b.model]];
        });
    const std::uint64_t number = classes_[winner.model];
    return {class_names_[number], votes[number] / total, winner.distance};
  }

  std::vector<Slot> slots_;
  std::optional<HeldModels> means_;
  std::vector<std::uint64_t> classes_;  // Of each of `models()`.
  std::vector<std::string> class_names_;
};

Classifier::Classifier(const Index& index, const ClassifyRequest& request, const Options& options)
    : voters_(run_call(options, [&](Call& call) {
        return std::make_shared<const Voters>(index, request, call);
      })) {}

std::vector<Prediction> Classifier::classify(std::span<const Mesh> meshes,
                                             const Options& options) const {
  return run_call(options, [&](Call& call) {
    const HeldModels queries = describe_queries(voters_->encoder(), meshes, voters_->search.metric,
                                                voters_->models().size(), call);
    return voters_->vote(queries.models(), call);
  });
}

std::vector<Prediction> Classifier::classify(const Index& models, const Options& options) const {
  require_same_recipe(voters_->index, models);
  return run_call(options,
                  [&](Call& call) { return voters_->vote(models.snapshot().models(), call); });
}

}  // namespace shapedex
