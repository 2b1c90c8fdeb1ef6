#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapedex/contexts.h"
#include "shapedex/options.h"

namespace shapedex {

/// The local features of Akgül et al. 2009, section 3.1, and then those of the visible surface:
/// position, outline, thickness, convexity, elongation and interior.
enum class Feature { kR, kRhat, kNhat, kA, kD, kSI, kP, kO, kH, kC, kE, kI };

/// What a density is taken over.
enum class SurfaceKind {
  kTriangles,  ///< One source to a triangle, as in the paper.
  kVisible     ///< Pixels of depth images, whatever the triangles.
};

enum class Directions {
  kOctahedron,  ///< The centres of its subdivided faces.
  kCube         ///< The 26 towards its faces, edges and corners.
};

/// One feature's targets and smoothing.
struct Axis {
  Feature feature = Feature::kR;
  int bins = 8;   ///< For a scalar, or for each side of a position's cube.
  int level = 2;  ///< For the octahedron: 8 * 4^level targets.
  /// For a scalar or a position. Like the bandwidth, it may be left for `calibrate` to fill in.
  std::optional<std::array<double, 2>> range;
  std::vector<double> bandwidth;  ///< One for each component.
  Directions directions = Directions::kOctahedron;

  bool operator==(const Axis&) const = default;
};

/// The density of some features, sampled on the product of their axes.
struct Channel {
  std::string name;
  double weight = 1;
  std::vector<Axis> axes;
  SurfaceKind surface = SurfaceKind::kTriangles;
  /// Store square roots, rescaled to sum 1, so that small parts count for more.
  bool square_root = false;
  /// Above 0, the channel has no axes. It counts the recipe's shape contexts by the nearest of this
  /// many shapemes, which `calibrate` puts in the codebook.
  int shapemes = 0;
  std::vector<std::string> codebook{};
  /// Above 0, the density is stored as a compact code of at most this many bytes in each pose, by a
  /// projection that `calibrate` fits. Its weight is then its share of a squared distance.
  int values = 0;
  std::vector<std::string> projection{};

  /// In one pose.
  [[nodiscard]] std::size_t bins() const;
  bool operator==(const Channel&) const = default;
};

/// Everything that decides a descriptor.
struct Recipe {
  std::string name;
  std::vector<Channel> channels;
  std::optional<ShapeContexts> contexts{};
  /// An index also stores single views of each model, by which scans are found. They play no part
  /// in other searches, so an index with them may be compared with one without.
  bool views = false;

  static std::vector<std::string> preset_names();
  static Recipe preset(std::string_view name);
  /// What a new index gets when no recipe is named.
  static Recipe standard();
  /// `source` names the text in error messages.
  static Recipe parse(std::string_view toml, const std::string& source);
  static Recipe read(const std::filesystem::path& file);

  [[nodiscard]] std::string toml() const;
  /// Replaces only a file that this function wrote.
  void write(const std::filesystem::path& file) const;
  /// Throws now if `write` would refuse the file.
  static void check_destination(const std::filesystem::path& file);

  /// Whether the two give the same descriptors.
  [[nodiscard]] bool compares_with(const Recipe& other) const {
    return channels == other.channels && contexts == other.contexts;
  }
  /// The name is a label, and does not count.
  bool operator==(const Recipe& other) const {
    return compares_with(other) && views == other.views;
  }
};

struct Calibration {
  Recipe recipe;
  std::size_t models = 0;
  std::size_t skipped = 0;
};

/// Refits the ranges of R, D, H and I, every bandwidth and every codebook to the meshes in some
/// files and folders. Of a compact code it refits only the projection.
Calibration calibrate(std::span<const std::filesystem::path> paths, Recipe start,
                      const Options& options = {});

}  // namespace shapedex
