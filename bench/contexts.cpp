// The parts of contexts.py that need the library, on the models of an index of shape contexts.
//
// "solve" writes cost matrices, and our totals for them, as .npy files in the current folder, and
// times whole hard matches on one thread. "recover" matches each model with a transformed copy.
#include "host/descriptor/contexts.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cstdio>
#include <ctime>

#include "bench/originals.h"
#include "bench/tools.h"
#include "host/align/surface.h"
#include "host/descriptor/context_settings.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"
#include "host/runtime/call.h"
#include "kernels/cpu/cpu.h"
#include "shapedex/index.h"
#include "shapedex/match.h"
#include "tools/shapes/copies.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/public_mesh.h"

namespace shapedex::bench {
namespace {

namespace contexts = kernels::contexts;
using align::Vector;

double cpu_seconds() { return 1.0 * std::clock() / CLOCKS_PER_SEC; }

void write_problems(const std::string& name, std::span<const contexts::CostMatrix> matrices,
                    std::int32_t outlier_cost) {
  OutputFile costs(name + ".npy");
  costs.write(NpyHeader{"<u2", {matrices.size(), matrices[0].rows, matrices[0].columns}}.bytes());
  for (const auto& matrix : matrices) costs.write(bytes_of(matrix.costs));
  costs.commit();
  OutputFile totals(name + "-totals.npy");
  totals.write(NpyHeader{"<i4", {matrices.size()}}.bytes());
  for (const auto& solved : kernels::cpu::make_backend()->contexts().assign(matrices, outlier_cost))
    totals.write(bytes_of(std::array{solved.total}));
  totals.commit();
}

// Random pairs, one to a call, so that no match can use another's histograms.
void solve(const Index& index, double outlier_cost) {
  constexpr std::size_t kPairs = 2000;
  const Encoder& encoder = *index.snapshot().encoder;
  const auto& channel = dynamic_cast<const Contexts&>(encoder.channel(encoder.channel_count() - 1));
  ShapeContexts settings = index.recipe().contexts.value();
  settings.outlier_cost = outlier_cost;
  const contexts::Matcher matcher = matcher_of(settings);
  const auto for_each_pair = [&](const auto& use) {
    shapes::Random random(1);
    const auto model = [&](std::uint32_t number) {
      return channel.view_of(index.snapshot().models(), random.below(index.size()), number);
    };
    for (std::size_t i = 0; i < kPairs; ++i) {
      const std::array two{model(0), model(1)};
      const std::array clouds{two[0].cloud, two[1].cloud};
      const contexts::Pair pair =
          contexts::Pairing(pairing_rules_of(settings, true, false), two[0]).with(two[1]);
      use(contexts::Pairs{clouds, {&pair, 1}});
    }
  };
  const auto sets = kernels::cpu::instruction_sets();
  for (const auto set : std::span(sets).first(std::min<std::size_t>(2, sets.size()))) {
    const auto backend = kernels::cpu::make_backend(set);
    double least = 1e9;
    for (int round = 0; round < 5; ++round) {
      const double start = cpu_seconds();
      for_each_pair([&](const auto& pairs) { backend->contexts().distances(matcher, pairs); });
      least = std::min(least, cpu_seconds() - start);
    }
    fmt::print("{}\t{}\n", backend->name(), least / kPairs);
  }

  const auto backend = kernels::cpu::make_backend();
  std::vector<contexts::CostMatrix> matrices;
  for_each_pair([&](const auto& pairs) {
    matrices.push_back(backend->contexts().cost_matrices(matcher.bins, pairs).front());
  });
  write_problems("models", matrices, matcher.outlier_cost);

  shapes::Random random(2);
  matrices.assign(20, {300, 512, std::vector<std::uint16_t>(300 * 512)});
  for (auto& matrix : matrices) {
    for (auto& cost : matrix.costs) cost = 64 * random.below(513);
  }
  write_problems("rectangles", matrices, matcher.outlier_cost);
}

struct Recovery {
  double displacement = 0;  ///< Of the vertex that lands farthest from where it began.
  double deviation = 0;     ///< Between the model and its image, which a symmetry leaves at 0.
};

Recovery recover(const RawMesh& original, std::size_t number) {
  constexpr double kSize = 2;  // The longest side of an original's box.
  shapes::Random random(number);
  const align::Similarity out = shapes::random_similarity(random, kSize, number % 2 == 1);
  const RawMesh copy = shapes::as_float32(shapes::transformed_and_shuffled(original, out, random));
  MatchRequest request;
  request.seed_b = 2;
  const Options one_thread{Device::kCpu, 1, 0, {}, {}, {}};
  const Match found = match(shapes::mesh_of(original), shapes::mesh_of(copy), request, one_thread);
  const Eigen::Affine3d there(Eigen::Matrix4d(found.transform[0].data()).transpose() *
                              out.matrix());
  const Eigen::Affine3d back = there.inverse();

  const align::Surface surface(prepare(original));
  Recovery result;
  for (std::uint32_t face = 0; face < surface.face_count(); ++face) {
    const auto [a, b, c] = surface.corners(face);
    for (const Vector& point : {a, b, c, Vector((a + b + c) / 3)}) {
      result.displacement = std::max(result.displacement, (there * point - point).norm() / kSize);
      for (const Vector& image : {Vector(there * point), Vector(back * point)}) {
        const double enough = std::max(result.deviation, 1e-6) * kSize;
        result.deviation =
            std::max(result.deviation, surface.nearest(image, face, enough).distance / kSize);
      }
    }
  }
  return result;
}

void recover_all(const Index& index) {
  const std::vector<RawMesh> originals = read_originals(index);
  std::vector<Recovery> results(originals.size());
  tbb::parallel_for(std::size_t{0}, results.size(),
                    [&](std::size_t i) { results[i] = recover(originals[i], i); });
  for (std::size_t i = 0; i < results.size(); ++i)
    fmt::print("{}\t{}\t{}\n", index.names()[i], results[i].displacement, results[i].deviation);
}

}  // namespace

int contexts_main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "solve") {
    tbb::task_arena(1).execute([&] { solve(Index(words[1]), std::stod(words[2])); });
  } else if (words.size() == 2 && words[0] == "recover") {
    recover_all(Index(words[1]));
  } else {
    return usage("contexts solve DB OUTLIER_COST | recover DB");
  }
  return 0;
}

}  // namespace shapedex::bench
