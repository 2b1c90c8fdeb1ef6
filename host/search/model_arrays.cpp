#include "host/search/model_arrays.h"

#include "host/descriptor/key.h"
#include "host/io/array.h"
#include "host/runtime/workers.h"
#include "host/search/list_searcher.h"
#include "host/segments/page_budget.h"

namespace shapedex {
namespace {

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

}  // namespace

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
