// The index as a request sees it, and the one that is current.
#pragma once

#include <mutex>

#include "host/io/hash.h"
#include "host/server/message.h"
#include "shapedex/searcher.h"

namespace shapedex::server {

/// One state of the index. A model's id stands for its name and contents, so it outlasts updates,
/// and never comes to mean another shape.
class ServedIndex {
 public:
  ServedIndex(Searcher searcher, double assumed_metres_per_unit)
      : searcher_(std::move(searcher)), assumed_metres_per_unit_(assumed_metres_per_unit) {}

  [[nodiscard]] const Searcher& searcher() const { return searcher_; }
  [[nodiscard]] const Index& index() const { return searcher_.index(); }

  /// Throws a Refusal if no model has this id.
  [[nodiscard]] std::uint32_t model_with(std::string_view id) const;
  [[nodiscard]] std::string id_of(std::uint32_t model) const;
  /// For a part, its file's.
  [[nodiscard]] const ContentHash& contents_of(std::uint32_t model) const;
  /// The API's `Model`.
  [[nodiscard]] Json describe(std::uint32_t model) const;
  /// Reads its file. Throws a Refusal if that has changed or gone.
  [[nodiscard]] Mesh mesh_of(std::uint32_t model) const;
  /// Those with each of the words somewhere in their names, in any letter case. Without words,
  /// only whole files.
  [[nodiscard]] std::vector<std::uint32_t> models_named(std::string_view words,
                                                        const Filter& filter) const;

 private:
  [[nodiscard]] std::size_t entries() const { return index().size() + index().part_count(); }
  [[nodiscard]] std::uint64_t id_number(std::uint32_t model) const;

  Searcher searcher_;
  double assumed_metres_per_unit_;
  mutable std::once_flag ids_once_, folded_once_;
  mutable std::vector<std::pair<std::uint64_t, std::uint32_t>> ids_;  // Sorted.
  mutable std::vector<std::string> folded_names_;
};

using SharedIndex = std::shared_ptr<const ServedIndex>;

class LiveIndex {
 public:
  using Say = std::function<void(std::string_view)>;

  /// Throws if the index cannot be opened, or the metric does not fit it.
  LiveIndex(std::filesystem::path folder, Metric metric, Engine engine, Say say);

  /// As the last finished `index` run left it. If that cannot be opened, as it was before.
  SharedIndex current();

 private:
  /// None while a run is unfinished.
  [[nodiscard]] std::optional<std::string> finished_version() const;
  void open();

  std::filesystem::path folder_;
  Metric metric_;
  Engine engine_;
  Say say_;
  std::mutex mutex_;
  SharedIndex current_;
  std::optional<std::string> version_;
  std::array<std::int64_t, 4> stamp_{};
  Clock::time_point next_look_;
  std::string last_failure_;
};

}  // namespace shapedex::server
