// How often simulated scans of an index's models find them, and how closely they are then laid.
#include <fmt/core.h>
#include <fmt/os.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "bench/tools.h"
#include "host/align/surface.h"
#include "host/duplicates/mesh_store.h"
#include "host/store/snapshot.h"
#include "shapedex/scan.h"
#include "shapedex/searcher.h"
#include "tools/shapes/scanner.h"

namespace shapedex::bench {
namespace {

using align::Vector;

class ScanTrials {
 public:
  ScanTrials(const Index& index, std::set<std::string> words, std::uint64_t seed)
      : index_(index), words_(std::move(words)), seed_(seed) {
    request_.unknown_scale = has("scaled");
    request_.remove_table = has("table");
  }

  void run(std::uint32_t model) {
    shapes::Random random(seed_ << 32 | model);
    const PreparedMesh mesh = read(model);
    const double diagonal = Vector(mesh.info.extent.data()).norm();
    const double noise = (has("whole") ? 0.002 : 0.001) * diagonal;
    shapes::Points exact = scan_of(mesh, random);
    align::Similarity motion = shapes::random_motion(diagonal, random);
    if (has("scaled")) motion.scale = std::exp(random.between(-3, 3));
    std::vector<double> values;
    for (const Vector& point : shapes::measured(exact, noise, has("strays") ? 0.01 : 0, random))
      std::ranges::copy(motion(point), std::back_inserter(values));

    if (has("table")) {
      const double floor = mesh.origin[2] - mesh.info.extent[2] / 2 + noise;
      std::erase_if(exact, [&](const Vector& point) { return point.z() < floor; });
    }

    const double start = seconds();
    const Mesh scan = Mesh::from_points(values);
    if (has("match")) {
      const ScanFit fit = match_partial(mesh_of(mesh), scan, request_, {.engine = &engine_});
      times_.push_back(seconds() - start);
      score_pose(model, mesh, exact, align::Similarity::of_rows(fit.transform) * motion, noise);
    } else {
      const std::vector<std::uint32_t> found = search(scan);
      times_.push_back(seconds() - start);
      score_rank(model, mesh, found);
    }
    if (has("write")) write_pair(mesh, values, exact, motion, noise);
  }

  void print() {
    std::ranges::sort(times_);
    const auto share = [&](int count) { return 100.0 * count / times_.size(); };
    fmt::print("{} scans; CPU seconds each: median {:.3f}, mean {:.3f}, most {:.3f}\n",
               times_.size(), times_[times_.size() / 2],
               std::accumulate(times_.begin(), times_.end(), 0.0) / times_.size(), times_.back());
    if (has("match")) {
      fmt::print(
          "within three times the noise: {:.1f}% as a root mean square, {:.1f}% everywhere\n",
          share(near_), share(near_everywhere_));
    } else {
      fmt::print("first {:.1f}%, among ten {:.1f}%", share(first_), share(among_ten_));
      fmt::print("{}\n", has("plain") ? "" : fmt::format("; a fit for {:.1f}%", share(fitting_)));
    }
  }

 private:
  [[nodiscard]] bool has(const char* word) const { return words_.contains(word); }
  static double seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }
  [[nodiscard]] PreparedMesh read(std::uint32_t model) const {
    return duplicates::load(duplicates::source_of(index_.snapshot(), model));
  }

  static Mesh mesh_of(const PreparedMesh& mesh) {
    std::vector<double> values;
    for (const kernels::Point& p : mesh.vertices) {
      const Vector vertex = Vector(mesh.origin.data()) + mesh.unit * align::vector_of(p);
      std::ranges::copy(vertex, std::back_inserter(values));
    }
    return {values, {&mesh.faces[0].a, 3 * mesh.faces.size()}};
  }

  shapes::Points scan_of(const PreparedMesh& mesh, shapes::Random& random) {
    shapes::Points points;
    // A rod seen end on, or a sheet edge on, would be scanned again.
    while (points.size() < 1000) {
      Vector direction = shapes::random_direction(random);
      if (has("whole")) {
        points = shapes::whole_surface(mesh, has("uneven") ? 36'000 : 20'000, random);
      } else if (has("round")) {
        points = shapes::all_round(
            mesh, Vector::Unit(random.below(3)) * (direction.x() < 0 ? -1 : 1), 160);
      } else if (has("table")) {
        direction.z() = std::abs(direction.z()) + 0.5;
        points = shapes::single_view(shapes::on_table(mesh, Vector::UnitZ()),
                                     direction.normalized(), 700);
      } else {
        points = shapes::single_view(mesh, direction, 256);
        camera_ = shapes::camera_of(mesh, direction);
      }
      const Vector across = shapes::random_direction(random);
      const auto height = [&](const Vector& point) { return across.dot(point); };
      if (!has("uneven") && !has("half")) continue;
      std::ranges::sort(points, {}, height);
      shapes::Points kept;
      for (std::size_t i = 0; i < points.size(); ++i) {
        const double place = static_cast<double>(i) / points.size();
        if (has("half") ? place < 0.5 : random.between(0, 1) > 0.9 * place)
          kept.push_back(points[i]);
      }
      points = std::move(kept);
    }
    return points;
  }

  std::vector<std::uint32_t> search(const Mesh& scan) {
    std::vector<std::uint32_t> models;
    if (has("plain")) {
      Searcher(index_, {}, engine_).query({&scan, 1}, {}, [&](std::size_t, auto found) {
        for (const Neighbor& neighbor : found) models.push_back(neighbor.model);
      });
      return models;
    }
    const auto found = ScanSearcher(index_, engine_).query(scan, {}, request_);
    for (const ScanMatch& match : found) models.push_back(match.model);
    fitting_ += found.at(0).fit.fits ? 1 : 0;
    return models;
  }

  // A mirror image passes too, but only a plain search could give one first.
  [[nodiscard]] bool is_copy(const PreparedMesh& mesh, std::uint32_t other) const {
    const auto figures = [&](const PreparedMesh& one) -> Eigen::Array4d {
      const Vector variances = align::principal_frame(one).variances;
      const Eigen::Array4d all(variances[0], variances[1], variances[2], one.info.area);
      return has("plain") || has("scaled") ? Eigen::Array4d(all / one.info.area) : all;
    };
    return ((figures(read(other)) / figures(mesh) - 1).abs() < 1e-4).all();
  }

  void score_rank(std::uint32_t model, const PreparedMesh& mesh,
                  std::span<const std::uint32_t> found) {
    std::size_t rank = 0;
    while (rank < found.size() && found[rank] != model && !is_copy(mesh, found[rank])) ++rank;
    first_ += rank == 0 ? 1 : 0;
    among_ten_ += rank < found.size() ? 1 : 0;
    if (rank > 0)
      fmt::print("{}: {} after {}\n", index_.name(model), rank + 1, index_.name(found[0]));
  }

  // By the distances of the points without their noise, which a symmetry does not change.
  void score_pose(std::uint32_t model, const PreparedMesh& mesh, const shapes::Points& exact,
                  const align::Similarity& error, double noise) {
    const align::Surface surface(mesh);
    Eigen::ArrayXd distances(exact.size() / 4);
    for (Eigen::Index i = 0; i < distances.size(); ++i)
      distances[i] = surface.nearest(error(exact[4 * i])).distance / noise;
    const double rms = std::sqrt(distances.square().mean());
    near_ += rms <= 3 ? 1 : 0;
    near_everywhere_ += distances.maxCoeff() <= 3 ? 1 : 0;
    if (distances.maxCoeff() > 3) {
      fmt::print("{}: {:.1f} times the noise, and up to {:.1f}\n", index_.name(model), rms,
                 distances.maxCoeff());
    }
  }

  // For bench/scan_peer.py. The third file has the noise, the camera and the points without noise.
  void write_pair(const PreparedMesh& mesh, std::span<const double> values,
                  const shapes::Points& exact, const align::Similarity& motion,
                  double noise) const {
    const std::string stem = fmt::format("pair{:03}", times_.size());
    auto model = fmt::output_file(stem + ".off");
    model.print("OFF\n{} {} 0\n", mesh.vertices.size(), mesh.faces.size());
    for (const kernels::Point& p : mesh.vertices) {
      const Vector vertex = Vector(mesh.origin.data()) + mesh.unit * align::vector_of(p);
      model.print("{:.8g} {:.8g} {:.8g}\n", vertex.x(), vertex.y(), vertex.z());
    }
    for (const auto [a, b, c] : mesh.faces) model.print("3 {} {} {}\n", a, b, c);
    auto scan = fmt::output_file(stem + ".xyz");
    for (std::size_t i = 0; i < values.size(); i += 3)
      scan.print("{:.8g} {:.8g} {:.8g}\n", values[i], values[i + 1], values[i + 2]);
    auto truth = fmt::output_file(stem + ".exact");
    const Vector camera = motion(camera_);
    truth.print("{0} {0} {0}\n{1} {2} {3}\n", noise, camera.x(), camera.y(), camera.z());
    for (std::size_t i = 0; i < exact.size(); i += 4) {
      const Vector point = motion(exact[i]);
      truth.print("{:.8g} {:.8g} {:.8g}\n", point.x(), point.y(), point.z());
    }
  }

  const Index& index_;
  std::set<std::string> words_;
  std::uint64_t seed_;
  ScanRequest request_;
  Engine engine_{Options{.device = Device::kCpu, .threads = 1}};
  Vector camera_ = Vector::Zero();
  std::vector<double> times_;
  int first_ = 0, among_ten_ = 0, fitting_ = 0, near_ = 0, near_everywhere_ = 0;
};

}  // namespace

int scans_main(int argc, char** argv) {
  if (argc < 5) {
    return usage(
        "scans DB PREFIX EVERY SEED [whole|round|table] [half|uneven] [strays] [scaled] "
        "[match [write]|plain]\n"
        "Scans one in EVERY of the models whose names start with PREFIX, by default from one "
        "side.");
  }
  const Index index(argv[1]);
  const std::uint64_t every = std::stoull(argv[3]);
  const std::uint64_t seed = std::stoull(argv[4]);
  ScanTrials trials(index, {argv + 5, argv + argc}, seed);
  std::uint64_t count = 0;
  for (std::uint32_t model = 0; model < index.size(); ++model) {
    if (index.name(model).starts_with(argv[2]) && count++ % every == seed % every)
      trials.run(model);
  }
  if (count < every) return usage("scans DB PREFIX ...: too few names start with that prefix");
  trials.print();
  return 0;
}

}  // namespace shapedex::bench
