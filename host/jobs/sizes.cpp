#include "host/jobs/sizes.h"

#include <algorithm>

#include "host/labels/labels.h"

namespace shapedex::jobs {

JobTask forecast(const Run& run, const Step& step, const Task& task) {
  constexpr std::uint64_t kRowBytes = 90;
  constexpr std::uint64_t kListedBytes = 18;
  const commands::Arguments& arguments = task.arguments;
  const std::string& command = step.command->name;
  const auto labelled = [](const LabelSource& labels, std::uint64_t otherwise) {
    return fs::exists(labels.file) ? read_labels(labels.file).models.size() : otherwise;
  };
  std::uint64_t rows = task.index ? run.indexes[*task.index].models : 0;
  std::uint64_t columns = task.against ? run.indexes[*task.against].models : rows;
  if (!task.meshes.empty()) rows = task.meshes.size();
  if (command == "eval" || command == "rank" || command == "matrix") {
    rows = labelled(arguments.benchmark.labels, rows);
    columns = labelled(arguments.benchmark.target_labels, task.against ? columns : rows);
    rows = std::min<std::uint64_t>(rows, arguments.benchmark.sample) / arguments.benchmark.folds;
  }

  JobTask sized{.name = step.name, .models = rows, .pairs = rows * columns};
  if (!task.settings.empty()) sized.name += ' ' + label_of(task.settings);
  const std::uint64_t listed =
      rows * std::min<std::uint64_t>(columns, command == "rank" ? arguments.k.value_or(columns)
                                                                : arguments.k.value_or(Search().k));
  if (command == "matrix")
    sized.bytes = sized.pairs * (arguments.output.extension() == ".csv" ? 11 : 4);
  if (command == "neighbors" || command == "query") sized.bytes = listed * kRowBytes;
  if (command == "rank") sized.bytes = listed * kListedBytes;
  if (command == "duplicates" || command == "export") sized.pairs = 0;
  if (command == "export") {
    const PlannedIndex& index = run.plan.indexes[*task.index];
    for (const Channel& channel :
         (index.recipe ? index.recipe->start : run.indexes[*task.index].recipe).channels)
      sized.bytes += rows * channel.bins() * sizeof(float);
  }
  return sized;
}

std::uint64_t bytes_at(std::span<const fs::path> outputs) {
  std::uint64_t bytes = 0;
  for (const fs::path& output : outputs) {
    if (fs::is_regular_file(output)) bytes += fs::file_size(output);
    if (!fs::is_directory(output)) continue;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(output))
      bytes += entry.is_regular_file() ? entry.file_size() : 0;
  }
  return bytes;
}

}  // namespace shapedex::jobs
