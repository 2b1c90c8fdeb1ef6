// How far edited copies move from their originals, and how often they still find them first: for
// the models of an index under its recipe, and for generated parts without principal axes.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "bench/originals.h"
#include "bench/tools.h"
#include "host/search/comparison.h"
#include "tools/shapes/decimate.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/parts.h"

namespace shapedex::bench {
namespace {

using shapes::Random;
using Edit = std::function<RawMesh(const RawMesh&, Random&)>;

// Of the median distance to the nearest other model. Closer than this, two models count as one.
constexpr double kSameModel = 0.03;
// A copy that has lost or gained more area than this is no longer the same shape.
constexpr double kAreaChange = 0.1;

double percentile(std::vector<double> values, std::size_t percent) {
  std::sort(values.begin(), values.end());
  return values[values.size() * percent / 100];
}

class Trial {
 public:
  Trial(const Encoder& encoder, std::vector<RawMesh> originals, Call& call)
      : encoder_(&encoder), call_(&call), meshes_(std::move(originals)), slots_(meshes_.size()) {
    std::iota(slots_.begin(), slots_.end(), 0);
    originals_.push_back(described([](const RawMesh& mesh, Random&) { return mesh; }));
    among_originals_ = distances_from(originals_[0]);
    std::vector<double> nearest;
    for (std::size_t i = 0; i < size(); ++i) {
      std::vector<float> row(&among_originals_[i * size()], &among_originals_[i * size()] + size());
      row[i] = INFINITY;
      nearest.push_back(*std::min_element(row.begin(), row.end()));
    }
    unit_ = percentile(nearest, 50);
    fmt::print("\n{} models; the median distance to the nearest other is {:.4f}\n", size(), unit_);
    fmt::print("{:34}{:>9}{:>9}{:>9}{:>8}  {}\n", "copy", "found %", "median %", "95th %", "faces",
               "found % of those within 10% of their area");
  }

  void run(const char* name, const Edit& edit) const {
    const Segment copies = described(edit);
    const std::vector<float> distances = distances_from(copies);
    std::vector<double> moves;
    std::vector<double> faces;
    double found = 0;
    double intact = 0;
    double found_intact = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      const float* row = &distances[i * size()];
      const std::size_t first = std::min_element(row, row + size()) - row;
      const double is_found = among_originals_[i * size() + first] <= kSameModel * unit_ ? 1 : 0;
      const PoseRecord before = pose_of({originals_, slots_}, i);
      const PoseRecord after = pose_of({{&copies, 1}, slots_}, i);
      const double is_intact = std::abs(after.area / before.area - 1) <= kAreaChange ? 1 : 0;
      found += is_found;
      intact += is_intact;
      found_intact += is_found * is_intact;
      moves.push_back(100 * row[i] / unit_);
      faces.push_back(static_cast<double>(after.triangles) / static_cast<double>(before.triangles));
    }
    fmt::print("{:34}{:9.1f}{:9.2f}{:9.2f}{:7.2f}x  {:.1f} of {}\n", name,
               100 * found / static_cast<double>(size()), percentile(moves, 50),
               percentile(moves, 95), percentile(faces, 50), 100 * found_intact / intact, intact);
  }

 private:
  [[nodiscard]] std::size_t size() const { return meshes_.size(); }

  [[nodiscard]] Segment described(const Edit& edit) const {
    std::vector<Record> records(size());
    tbb::parallel_for(std::size_t{0}, size(), [&](std::size_t i) {
      Random random(i);
      const PreparedMesh mesh = prepare(shapes::as_float32(edit(meshes_[i], random)));
      records[i] = encoder_->describe(call_->backend(0), std::array{&mesh})[0];
    });
    return {encoder_->fields(), records};
  }

  [[nodiscard]] std::vector<float> distances_from(const Segment& rows) const {
    const std::vector<Slot> row_slots = slots_;  // Or the two lists would count as one.
    return Comparison({{&rows, 1}, row_slots}, Columns(*encoder_, {}, {originals_, slots_}, *call_),
                      1, *call_)
        .distances({0, size()}, {0, size()});
  }

  const Encoder* encoder_;
  Call* call_;
  std::vector<RawMesh> meshes_;
  std::vector<Slot> slots_;
  std::vector<Segment> originals_;
  std::vector<float> among_originals_;
  double unit_ = 0;
};

void run_exact_edits(const Trial& trial) {
  using namespace shapes;
  trial.run("split in four", [](const RawMesh& mesh, Random&) { return quartered(mesh); });
  trial.run("rotated", [](const RawMesh& mesh, Random& random) { return rotated(mesh, random); });
  trial.run("mirrored", [](const RawMesh& mesh, Random&) { return mirrored(mesh); });
  trial.run("rewound", [](const RawMesh& mesh, Random& random) { return rewound(mesh, random); });
  trial.run("all four", [](const RawMesh& mesh, Random& random) {
    return rotated(rewound(mirrored(quartered(mesh)), random), random);
  });
  trial.run("noise of 0.2%, rotated", [](const RawMesh& mesh, Random& random) {
    return rotated(noisy(mesh, 0.002, random), random);
  });
}

void run_all(const Index& index, Call& call) {
  const Encoder& encoder = *index.snapshot().encoder;
  const Trial models(encoder, read_originals(index), call);
  run_exact_edits(models);
  for (const auto& [name, error] :
       {std::pair{"decimated, within 1%, rotated", 0.01}, {"decimated at any cost, rotated", 1}}) {
    models.run(name, [error = error](const RawMesh& mesh, Random& random) {
      return rotated(shapes::decimated(mesh, 0.25, error), random);
    });
  }
  Random random(1);
  std::vector<RawMesh> parts(400);
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = symmetric_part(i, random);
  run_exact_edits(Trial(encoder, std::move(parts), call));
}

}  // namespace

int robustness_main(int argc, char** argv) {
  if (argc != 2) return usage("robustness DB");
  run_call({}, [&](Call& call) { run_all(Index(argv[1]), call); });
  return 0;
}

}  // namespace shapedex::bench
