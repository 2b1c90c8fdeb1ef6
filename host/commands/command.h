// A command is a request that declares its options and can run. It also says what a job needs to
// know of it, so that no front asks for a command's name.
#pragma once

#include <memory>
#include <span>

#include "host/commands/console.h"
#include "host/commands/request_options.h"
#include "host/commands/table.h"
#include "shapedex/cluster.h"
#include "shapedex/report.h"

namespace shapedex::commands {

namespace fs = std::filesystem;

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeSkipped = 3 };

/// What decides how a job checks a task and when it runs it again.
struct TaskFacts {
  const Metric* metric = nullptr;  ///< That the index's recipe must suit.
  Benchmark benchmark{};           ///< Whose labels pick its queries and targets.
  bool reads_models = false;       ///< Their files, and not only the index.
  bool draws_every_model = false;  ///< In its view.
  bool is_reusable = true;
  std::vector<fs::path> side_outputs{};  ///< Beside those that its options name.
};

struct TaskInputs {
  std::uint64_t models = 0;  ///< In the index.
  std::uint64_t queries = 0, targets = 0;
  std::uint64_t descriptor_values = 0;  ///< Of one model.
};

struct Forecast {
  std::uint64_t models = 0, pairs = 0, bytes = 0;
};

class Command {
 public:
  using IsPending = std::function<bool(const fs::path&)>;

  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual OptionList declare() = 0;
  /// Returns the exit status.
  virtual int run(Console& console) = 0;
  /// The index that will list the files that it skips, if there is one.
  [[nodiscard]] virtual std::string list_of_skipped() const { return ""; }

  /// A job calls it before it sets the options, with a recipe that may have no file.
  virtual void use_recipe(const Recipe& /*recipe*/) {}
  /// Throws what `run` would about the request, as far as that shows without the work. An earlier
  /// step has yet to write the files that are pending.
  virtual void check(const IsPending& /*is_pending*/) const {}
  [[nodiscard]] virtual TaskFacts facts() const { return {}; }
  [[nodiscard]] virtual Forecast forecast(const TaskInputs& inputs) const {
    return {inputs.queries, inputs.queries * inputs.targets};
  }

  Options options;
  Format format = Format::kTable;
  std::string title;  ///< Of its view.
  fs::path html;
  Report* job_report = nullptr;  ///< It gets the command's views too.
  ClusterConnector connect;

 protected:
  Option format_option();
  Option title_option();
  OptionList page_options();  ///< With the format.
  Option cluster_option();

 private:
  std::unique_ptr<Cluster> cluster_;
};

/// One row of a job's sweep.
struct SweepRow {
  std::string name;
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<std::string> trials{};  ///< From `measure`. Several are to be averaged.
};

/// A command whose variants in a job share one table and one view.
class SweepCommand : public Command {
 public:
  /// This variant's result, as bytes for the job to keep. Details make a view large.
  virtual std::string measure(bool with_details) = 0;
  /// Prints the table to `console`, and perhaps a brief one to `screen`. Returns the exit status.
  virtual int present(std::span<const SweepRow> rows, Console& console, Console& screen) = 0;
  /// Throws a UsageError if the table cannot be made of so few.
  virtual void check_count(std::size_t /*rows*/) const {}
};

struct CommandType {
  /// A step that takes a recipe gets the job's by default, unless it is to have only a named one.
  enum InJobs { kNoStep, kStep, kStepWithNamedRecipeOnly, kReport };

  std::string name, summary, example;
  std::unique_ptr<Command> (*make)();
  InJobs in_jobs = kNoStep;
  std::string title{};          ///< Of its view, by default.
  std::string output_ending{};  ///< Of the name that a job gives its `output`.

  [[nodiscard]] std::unique_ptr<Command> create() const;
  /// To be read: they set nothing.
  [[nodiscard]] OptionList options(Front front) const;
};

template <class Type>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Type>();
}

/// All but `run`, which is made of them. Null for a name that none has.
std::span<const CommandType> command_types();
const CommandType* command_type(std::string_view name);

std::vector<CommandType> building_commands();
std::vector<CommandType> comparing_commands();
CommandType duplicates_command();
CommandType diff_command();
CommandType match_command();
std::vector<CommandType> scoring_commands();
CommandType sensitivity_command();
CommandType report_command();
std::vector<CommandType> inspecting_commands();

// What several commands share.

Option index_argument(std::string& index);
Option against_option(std::string& index);
Option paths_argument(std::string name, std::string value_text, std::string help,
                      std::vector<fs::path>& paths);
Option output_option(std::string value_text, std::string help, fs::path& output);
/// The files to index.
OptionList file_options(std::vector<fs::path>& paths, std::string& list);
/// One path to a line, or between NULs as `find -print0` writes them.
std::vector<fs::path> listed_paths(const std::string& list);
/// None for an empty name.
std::optional<Index> open_if_named(const std::string& index);
/// The two that `match` and `diff` take. Throws a UsageError if an output is one of them.
std::array<Mesh, 2> read_two_meshes(std::span<const fs::path> meshes,
                                    std::initializer_list<fs::path> outputs);

}  // namespace shapedex::commands
