// An index as NumPy arrays.
#include <algorithm>

#include "host/index/snapshot.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"
#include "host/schedule/job.h"
#include "host/search/key.h"
#include "host/search/lists.h"
#include "kernels/fixed_point.h"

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

// Rows of the 4 x 4 matrix that takes the file's coordinates to the normalised pose.
std::vector<double> pose_matrix(const PoseRecord& pose) {
  std::vector<double> matrix(16);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      matrix[4 * row + column] = pose.axes[3 * row + column] / pose.radius;
      matrix[4 * row + 3] -= matrix[4 * row + column] * pose.centre[column];
    }
  }
  matrix[15] = 1;
  return matrix;
}

std::vector<float> density(std::string_view field, std::size_t bins) {
  const std::span stored(reinterpret_cast<const std::uint16_t*>(field.data()), field.size() / 2);
  const double step = 1 / kernels::fixed_point_scale(bins);
  std::vector<float> values(stored.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(stored[i] * step);
  return values;
}

void write_files(const Snapshot& snapshot, const fs::path& folder, Job& job) {
  const Recipe& recipe = snapshot.encoder->recipe();
  const std::vector<std::string> files = file_names(recipe);
  OutputFile names(folder / files[0]);
  names.write_lines(snapshot.names);
  names.commit();
  recipe.write(folder / files[1]);

  const ModelList models = snapshot.models();
  const std::uint64_t between_drops = 1 + job.memory() / 16 / snapshot.encoder->record_bytes();
  std::uint64_t done = 0;
  const auto write_array = [&](const std::string& file, const NpyHeader& header,
                               const auto& row_of_model) {
    OutputFile out(folder / file);
    out.write(header.bytes());
    for (std::size_t model = 0; model < models.size(); ++model) {
      out.write(bytes_of(row_of_model(model)));
      if (++done % between_drops == 0) models.drop_pages();
      job.report({"rows", done, models.size() * (2 + recipe.channels.size())});
    }
    out.commit();
  };
  write_array(files[2], {"<f8", {models.size(), 4, 4}},
              [&](std::size_t model) { return pose_matrix(pose_of(models, model)); });
  const InvariantKey key(*snapshot.encoder);
  write_array(files[3], {"<f4", {models.size(), key.size()}},
              [&](std::size_t model) { return key.of(models, model); });
  for (std::size_t c = 0; c < recipe.channels.size(); ++c) {
    const kernels::Grid& grid = snapshot.encoder->grids()[c];
    NpyHeader header{"<f4", {models.size(), grid.bins()}};
    if (grid.poses() > 1) header.shape = {models.size(), grid.poses(), grid.bins()};
    write_array(files[4 + c], header, [&](std::size_t model) {
      return density(models.field(Encoder::descriptor_field(c), model), grid.bins());
    });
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
