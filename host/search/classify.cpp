#include "shapedex/classify.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <optional>

#include "host/labels/labels.h"
#include "host/runtime/workers.h"
#include "host/search/class_means.h"
#include "host/search/groups.h"
#include "host/search/list_searcher.h"
#include "host/store/snapshot.h"

namespace shapedex {

// The labelled models, or their class means.
class Classifier::Voters {
 public:
  Voters(Index labelled, const ClassifyRequest& request, Call& call)
      : index(std::move(labelled)), request_(request) {
    const Distance distance(encoder(), request.metric);
    if (request.method == ClassifyBy::kClassMeans && request.metric.rerank)
      throw UsageError("re-ranking needs neighbours: class means have no graph");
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
    if (request.method == ClassifyBy::kClassMeans) average_classes(distance, call);
    searcher_.emplace(Columns(encoder(), request.metric, models(), call));
  }

  [[nodiscard]] const Encoder& encoder() const { return *index.snapshot().encoder; }
  [[nodiscard]] ModelList models() const {
    return means_ ? means_->models() : ModelList{index.snapshot().segments, slots_};
  }

  // For meshes or for models.
  template <class Queries>
  std::vector<Prediction> vote(const Queries& queries, Call& call) const {
    std::vector<Prediction> predictions;
    const auto take = [&](std::size_t, std::span<const Neighbor> found) {
      predictions.push_back(count(found));
    };
    searcher_->search(queries, {.k = request_.k}, take, call);
    return predictions;
  }

  Index index;

 private:
  void average_classes(const Distance& distance, Call& call) {
    const Groups members(classes_);
    Reservation(call.engine())
        .require(2 * members.size() * encoder().record_bytes(), "averaging classes");
    std::vector<Record> records(members.size());
    std::vector<std::uint64_t> classes(members.size());
    PageBudget pages(models(), encoder().record_bytes(), call);
    share_out(members.size(), call.threads(), [&](std::size_t group) {
      const std::vector<Slot> slots = slots_at(models(), members.members(group));
      records[group] = class_mean(encoder(), distance, {models().segments, slots}, [&] {
        pages.after_reading(1, call);
        call.report({"classes", group, members.size()});
      });
      classes[group] = classes_[members.members(group)[0]];
    });
    classes_ = std::move(classes);
    means_.emplace(encoder().fields(), records);
  }

  [[nodiscard]] Prediction count(std::span<const Neighbor> found) const {
    // Distances in many dimensions lie close together, so weights have to fall steeply. Re-ranked
    // ones are spread out already.
    const double steepness = request_.metric.rerank ? 4 : 24;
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

  ClassifyRequest request_;
  std::vector<Slot> slots_;
  std::optional<HeldModels> means_;
  std::vector<std::uint64_t> classes_;  // Of each of `models()`.
  std::vector<std::string> class_names_;
  std::optional<ListSearcher> searcher_;
};

Classifier::Classifier(const Index& index, const ClassifyRequest& request, const Options& options)
    : voters_(run_call(options, [&](Call& call) {
        return std::make_shared<const Voters>(index, request, call);
      })) {}

std::vector<Prediction> Classifier::classify(std::span<const Mesh> meshes,
                                             const Options& options) const {
  return run_call(options, [&](Call& call) { return voters_->vote(meshes, call); });
}

std::vector<Prediction> Classifier::classify(const Index& models, const Options& options) const {
  require_same_recipe(voters_->index, models);
  return run_call(options,
                  [&](Call& call) { return voters_->vote(models.snapshot().models(), call); });
}

}  // namespace shapedex
