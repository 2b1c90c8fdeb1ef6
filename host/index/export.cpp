// An index as NumPy arrays.
#include <fcntl.h>

#include <algorithm>

#include "host/index/model_arrays.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"
#include "host/schedule/workers.h"
#include "host/search/key.h"
#include "host/search/lists.h"
#include "host/search/page_budget.h"

namespace shapedex {
namespace {

std::vector<std::string> file_names(const Recipe& recipe) {
  std::vector<std::string> names{"names.txt", "recipe.toml", "poses.npy", "keys.npy"};
  for (const Channel& channel : recipe.channels)
    names.push_back("channel_" + channel.name + ".npy");
  return names;
}

// Replacing the folder deletes all that is in it, so it must hold an export and nothing more.
bool is_only_an_export(const fs::path& folder) {
  if (!fs::exists(folder / "poses.npy") || !fs::exists(folder / "recipe.toml")) return false;
  const std::vector<std::string> ours = file_names(Recipe::read(folder / "recipe.toml"));
  return std::all_of(fs::directory_iterator(folder), {}, [&](const fs::path& path) {
    return std::count(ours.begin(), ours.end(), path.filename()) > 0;
  });
}

void write_files(const Snapshot& snapshot, const fs::path& folder, Job& job) {
  const Recipe& recipe = snapshot.encoder->recipe();
  const std::vector<std::string> files = file_names(recipe);
  OutputFile names(folder / files[0]);
  names.write_lines(snapshot.listing->names());
  names.commit();
  recipe.write(folder / files[1]);

  const ModelList models = snapshot.models();
  PageBudget pages(*snapshot.encoder, {models}, job);
  // Pieces of at most a few megabytes, which each thread writes for itself.
  const std::vector<Range> parts =
      pieces({0, models.size()},
             std::clamp<std::size_t>((std::size_t{1} << 20) / snapshot.encoder->record_bytes(), 1,
                                     pages.stride()));
  std::atomic<std::uint64_t> done = 0;
  const auto write_array = [&](const std::string& file, const NpyHeader& header,
                               const auto& row_of_model) {
    const File out(folder / file, O_WRONLY | O_CREAT | O_EXCL);
    const std::string start = header.bytes();
    out.write_at(0, std::as_bytes(std::span(start)));
    share_out(parts.size(), job.threads(), [&](std::size_t i) {
      const Range part = parts[i];
      std::string rows;
      for (std::size_t model = part.begin; model < part.end; ++model)
        rows += bytes_of(row_of_model(model));
      out.write_at(start.size() + rows.size() / part.size() * part.begin,
                   std::as_bytes(std::span(rows)));
      pages.after_reading(part.size());
      job.report({"rows", done += part.size(), models.size() * (2 + recipe.channels.size())});
    });
    out.sync();
  };
  write_array(files[2], {"<f8", {models.size(), 4, 4}},
              [&](std::size_t model) { return pose_matrix(models, model); });
  const InvariantKey key(*snapshot.encoder);
  write_array(files[3], {"<f4", {models.size(), key.size()}},
              [&](std::size_t model) { return key.of(models, model); });
  for (std::size_t c = 0; c < recipe.channels.size(); ++c) {
    write_array(files[4 + c], {"<f4", channel_shape(*snapshot.encoder, c, models.size())},
                [&](std::size_t model) { return density(*snapshot.encoder, c, models, model); });
  }
}

}  // namespace

void Index::export_to(const fs::path& folder, const Options& options) const {
  run_job(options, [&](Job& job) {
    const fs::path target = resolved(folder);
    if (fs::is_regular_file(target) || (holds_something(target) && !is_only_an_export(target))) {
      refuse_to_overwrite(folder, "an earlier export");
    }
    if (target == fs::current_path())
      throw UsageError("an export replaces its folder, so it cannot go in the current one");
    const fs::path partial = with_suffix(target, ".shapedex-partial");
    fs::remove_all(partial);
    fs::create_directories(partial);
    try {
      write_files(*snapshot_, partial, job);
    } catch (...) {
      fs::remove_all(partial);
      throw;
    }
    const fs::path old = with_suffix(target, ".shapedex-old");
    fs::remove_all(old);
    if (fs::exists(target)) fs::rename(target, old);
    fs::rename(partial, target);
    fs::remove_all(old);
  });
}

}  // namespace shapedex
