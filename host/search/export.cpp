// What is stored for models, as arrays in memory or as NumPy files.
#include <fcntl.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "host/descriptor/key.h"
#include "host/io/array.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"
#include "host/io/output_folder.h"
#include "host/runtime/workers.h"
#include "host/search/list_searcher.h"
#include "host/segments/model_list.h"
#include "host/segments/page_budget.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

// Rows of the 4 x 4 matrix that takes the file's coordinates to the normalised pose.
std::vector<double> pose_matrix(const ModelList& models, std::size_t model) {
  const PoseRecord pose = pose_of(models, model);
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

std::vector<std::size_t> channel_shape(const Encoder& encoder, std::size_t channel,
                                       std::size_t models) {
  std::vector<std::size_t> shape = encoder.channel(channel).shape();
  shape.insert(shape.begin(), models);
  return shape;
}

Descriptors descriptors_of(const Encoder& encoder, const ModelList& models, Call& call) {
  const InvariantKey key(encoder);
  Descriptors all{
      {}, new_array<float>({models.size(), key.size()}), new_array<double>({models.size(), 4, 4})};
  for (std::size_t channel = 0; channel < encoder.recipe().channels.size(); ++channel)
    all.channels.push_back(new_array<float>(channel_shape(encoder, channel, models.size())));

  PageBudget pages(models, encoder.record_bytes(), call);
  std::atomic<std::uint64_t> done = 0;
  share_out(models.size(), call.threads(), [&](std::size_t model) {
    const auto put = [&](auto& array, const auto& row) {
      std::ranges::copy(row, array.values.get() + model * row.size());
    };
    put(all.keys, key.of(models, model));
    put(all.poses, pose_matrix(models, model));
    for (std::size_t channel = 0; channel < all.channels.size(); ++channel)
      put(all.channels[channel], encoder.channel(channel).values(models, model));
    pages.after_reading(1, call);
    call.report({"models", ++done, models.size()});
  });
  return all;
}

void write_transforms(const Moves& moves, const std::string& file, OutputFolder& folder) {
  if (moves.size() < 2) return;
  OutputFile out(folder.staged(file));
  out.write(NpyHeader{"<i4", {moves.size(), moves[0].size(), 2}}.bytes());
  for (const auto& transform : moves) out.write(bytes_of(transform));
  out.commit();
  folder.add(file);
}

void write_files(const Snapshot& snapshot, OutputFolder& folder, Call& call) {
  const Recipe& recipe = snapshot.encoder->recipe();
  OutputFile names(folder.staged("names.txt"));
  names.write_lines(snapshot.listing->names());
  names.commit();
  folder.add("names.txt");
  recipe.write(folder.staged("recipe.toml"));
  folder.add("recipe.toml");

  const ModelList models = snapshot.models();
  PageBudget pages(models, snapshot.encoder->record_bytes(), call);
  // Pieces of at most a few megabytes, which each thread writes for itself.
  const std::vector<Range> parts =
      pieces({0, models.size()},
             std::clamp<std::size_t>((std::size_t{1} << 20) / snapshot.encoder->record_bytes(), 1,
                                     pages.stride()));
  std::atomic<std::uint64_t> done = 0;
  const auto write_array = [&](const std::string& file, const NpyHeader& header,
                               const auto& row_of_model) {
    const File out(folder.staged(file), O_WRONLY | O_CREAT | O_EXCL);
    const std::string start = header.bytes();
    out.write_at(0, std::as_bytes(std::span(start)));
    share_out(parts.size(), call.threads(), [&](std::size_t i) {
      const Range part = parts[i];
      std::string rows;
      for (std::size_t model = part.begin; model < part.end; ++model)
        rows += bytes_of(row_of_model(model));
      out.write_at(start.size() + rows.size() / part.size() * part.begin,
                   std::as_bytes(std::span(rows)));
      pages.after_reading(part.size(), call);
      call.report({"rows", done += part.size(), models.size() * (2 + recipe.channels.size())});
    });
    out.sync();
    folder.add(file);
  };
  write_array("poses.npy", {"<f8", {models.size(), 4, 4}},
              [&](std::size_t model) { return pose_matrix(models, model); });
  const InvariantKey key(*snapshot.encoder);
  write_array("keys.npy", {"<f4", {models.size(), key.size()}},
              [&](std::size_t model) { return key.of(models, model); });
  for (std::size_t c = 0; c < recipe.channels.size(); ++c) {
    write_array(
        "channel_" + recipe.channels[c].name + ".npy",
        {"<f4", channel_shape(*snapshot.encoder, c, models.size())},
        [&](std::size_t model) { return snapshot.encoder->channel(c).values(models, model); });
    write_transforms(snapshot.encoder->channel(c).moves(),
                     "transforms_" + recipe.channels[c].name + ".npy", folder);
  }
}

}  // namespace

void Index::export_to(const fs::path& folder, const Options& options) const {
  run_call(options, [&](Call& call) {
    OutputFolder out(folder, "an export");
    // Someone's own arrays in it may be in the order of the names that we would replace.
    out.require_only_ours();
    write_files(*snapshot_, out, call);
    out.commit();
  });
}

Descriptors describe(std::span<const Mesh> meshes, const Recipe& recipe, const Options& options) {
  return run_call(options, [&](Call& call) {
    constexpr double kSecondsPerMesh = 1e-3;
    constexpr double kSecondsPerTriangle = 1e-7;
    double seconds = 0;
    for (const Mesh& mesh : meshes)
      seconds += kSecondsPerMesh + kSecondsPerTriangle * static_cast<double>(mesh.info().triangles);
    call.backend(seconds);
    const Encoder encoder(recipe);
    return descriptors_of(encoder, describe_meshes(encoder, meshes, call).models(), call);
  });
}

Descriptors descriptors(const Index& index, const Options& options) {
  return run_call(options, [&](Call& call) {
    return descriptors_of(*index.snapshot().encoder, index.snapshot().models(), call);
  });
}

}  // namespace shapedex
