// A job file, checked and multiplied out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/jobs/recipes.h"
#include "shapedex/job.h"

namespace shapedex::jobs {

struct Collection {
  std::string name;
  IndexRequest request;
  fs::path given_index;  ///< One that the job only reads, instead of paths.
  Given resolved;
};

struct PlannedIndex {
  std::string name;
  std::size_t collection;
  std::shared_ptr<const PlannedRecipe> recipe;  ///< None for a given index.
  fs::path output{};                            ///< None for one that stays in the cache.
};

/// One run of a command.
struct Task {
  Settings settings;
  Node table;
  Given resolved;
  Given destinations{};                           ///< Its outputs and their format.
  std::optional<std::size_t> index{}, against{};  ///< Into `Plan::indexes`.
  std::shared_ptr<const PlannedRecipe> recipe{};  ///< For a command that takes no index.
  std::vector<fs::path> files{}, meshes{};        ///< That it reads.
  fs::path printed{};                             ///< Gets what the command prints.
  std::vector<fs::path> outputs{};                ///< With that one.
};

struct Step {
  const commands::CommandType* type;
  commands::OptionList options;  ///< They set nothing.
  /// Its tasks share one table and one view, and the first one's outputs.
  bool is_sweep;
  std::string name;  ///< Such as "eval.main".
  std::string title;
  std::vector<Task> tasks{};
  std::string average_over{};

  [[nodiscard]] bool is_report() const { return type->in_jobs == commands::CommandType::kReport; }
  /// Whether the key shapes a sweep's table, and not its results.
  [[nodiscard]] bool is_presentation(std::string_view key) const;
  /// With all its options set. `folder_of` takes a number in `Plan::indexes`.
  [[nodiscard]] std::unique_ptr<commands::Command> command_of(
      const Task& task, const Options& resources, const Recipe* recipe,
      const std::function<std::string(std::size_t)>& folder_of) const;
};

struct PlannedReport {
  std::string title;
  fs::path output;
};

struct Plan {
  Plan(const JobRequest& request, const Options& given);

  std::string title;
  fs::path output;
  std::unique_ptr<Cluster> cluster;  ///< The file's, if `options` has taken it.
  Options options;
  std::vector<Collection> collections;
  std::vector<PlannedIndex> indexes;
  std::vector<Step> steps;
  std::optional<PlannedReport> report;

  [[nodiscard]] std::size_t collection_named(const Node& name) const;
  [[nodiscard]] fs::path manifest() const { return output / "manifest.json"; }
};

}  // namespace shapedex::jobs
