// The chord heights of a mesh's facets. A chord of width w on a curve that turns by an angle t from
// one chord to the next lies w t / 8 below it.
#include <algorithm>
#include <numeric>

#include "host/align/allowance.h"
#include "host/align/disjoint_sets.h"
#include "host/align/interrupt.h"
#include "host/io/sequences.h"

namespace shapedex::align {
namespace {

constexpr std::uint32_t kNoFacet = UINT32_MAX;
constexpr float kCoplanarAngle = 0.01F;
// A facet this many times as wide as all its neighbours is a plane that a fillet runs into.
constexpr float kFlatWidths = 4;
// Beyond this ratio, the wider of two facets is taken to be the less curved.
constexpr float kUnevenWidths = 2.5F;
// Two facets alone may be planes that meet at a blunt edge, so they get no more than this share of
// the root of the mesh's area.
constexpr float kMostForOneBend = 3e-4F;
// In halves of the mesh's size. Irregular facets that are coarser are a rough level of detail.
constexpr float kMostIfIrregular = 0.006F;
constexpr std::uint32_t kFacesForWidth = 16;
// Heights are exact on the even strips of a cylinder, and only estimates elsewhere.
constexpr float kEvenMargin = 1.25F;
constexpr float kUnevenMargin = 2.4F;
// The tangent of over half of kSharpAngle.
constexpr float kSteepest = 0.5F;

bool are_alike(float a, float b) { return std::max(a, b) < 1.3F * std::min(a, b); }

// A blunt edge, seen from one of its facets. The two views of an edge are stored side by side.
struct Seam {
  const Edge* edge;
  std::uint32_t facet;
  float width;  // Of the facet, across the edge.
  Vec3f direction;
};

struct Facet {
  float area = 0;
  std::uint32_t neighbor = kNoFacet;  // Any one, across a seam.
  bool has_two_neighbors = false;
  bool is_curved = false;
  bool is_in_a_run = false;                // Of three or more facets.
  std::uint32_t like_neighbor = kNoFacet;  // One that is about as wide.
  float like_angle = 0;
  bool is_between_likes = false;
  bool is_regular = false;  // One of three or more with like widths and like angles.
  float greatest = 0;       // Of the heights that single seams imply.
  float sum = 0;
  float estimate = 0;  // From its own seams.
  float height = 0;
  float least_height = 0;  // It says nothing about its vertices.
  Vec3f main_direction{0, 0, 0};
  // From 0, where it is a whole strip of a cylinder whose seams lie on the true surface, to 1.
  float uncertainty = 0;
  float width = 0;  // Across its main direction.

  [[nodiscard]] bool is_even() const { return is_regular && uncertainty < 0.1F; }
  [[nodiscard]] float margin() const { return is_even() ? kEvenMargin : kUnevenMargin; }
};

class Facets {
 public:
  Facets(const kernels::MeshView& mesh, std::span<const Edge> edges, double noise, double rounding)
      : mesh_(mesh) {
    number_facets(edges, rounding);
    for (const Edge& edge : edges) {
      Interruptible::after(1);
      const auto [one, other] = std::array{facet_of_[edge.faces[0]], facet_of_[edge.faces[1]]};
      if (one == other || edge.angle >= kSharpAngle || edge.is_bent_only_by(noise)) continue;
      const Vec3f direction = (vertex(edge.to) - vertex(edge.from)) * (1 / edge.length);
      for (const std::uint32_t facet : {one, other})
        seams_.push_back({&edge, facet, width_of(facet, edge, direction), direction});
    }
    find_curves();
    estimate_heights();
    const Resolution resolution = find_resolution();
    find_heights(resolution);
    find_uncertainties();
    allow_for_uneven_chords(resolution);
    allow_for_gentle_curves(rounding);
  }

  [[nodiscard]] ChordHeights heights() const {
    ChordHeights all{{}, {}, heights_of_vertices()};
    all.faces.reserve(facet_of_.size());
    all.slopes.reserve(facet_of_.size());
    for (const std::uint32_t number : facet_of_) {
      const Facet& facet = facets_[number];
      all.faces.push_back(facet.margin() * std::max(facet.height, facet.least_height));
      all.slopes.push_back(facet.is_even() ? 4 * all.faces.back() / facet.width : kSteepest);
    }
    return all;
  }

 private:
  [[nodiscard]] std::vector<float> heights_of_vertices() const {
    // For the facet in hand: whether a seam ends at the vertex, and whether two meet there.
    struct Mark {
      std::uint32_t facet = kNoFacet;
      std::uint32_t seam = 0;
      bool is_corner = false;
    };
    std::vector<Mark> marks(mesh_.vertices.size());
    const Buckets seams(seams_.size(), facets_.size(), [&](auto i) { return seams_[i].facet; });
    std::vector<float> heights(mesh_.vertices.size());
    for (std::uint32_t facet = 0; facet < facets_.size(); ++facet) {
      Interruptible::after(1);
      if (facets_[facet].height == 0) continue;
      for (const std::uint32_t seam : seams.of(facet)) {
        for (const std::uint32_t end : {seams_[seam].edge->from, seams_[seam].edge->to}) {
          Mark& mark = marks[end];
          if (mark.facet != facet) mark = {facet, seam};
          mark.is_corner |=
              squared_sine(seams_[seam].direction, seams_[mark.seam].direction) > 1e-4;
        }
      }
      for (const std::uint32_t face : faces_.of(facet)) {
        const auto [a, b, c] = mesh_.faces[face];
        for (const std::uint32_t corner : {a, b, c}) {
          const Mark& mark = marks[corner];
          const float share = mark.facet != facet ? 1
                              : mark.is_corner    ? 0
                                                  : facets_[facet].uncertainty;
          heights[corner] =
              std::max(heights[corner], share * facets_[facet].margin() * facets_[facet].height);
        }
      }
    }
    return heights;
  }

  // Items by their owners, from a counting sort.
  struct Buckets {
    Buckets() = default;
    Buckets(std::uint32_t count, std::size_t owners, const auto& owner_of)
        : starts(owners + 1), items(count) {
      for (std::uint32_t i = 0; i < count; ++i) ++starts[owner_of(i)];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      for (std::uint32_t i = count; i-- > 0;) items[--starts[owner_of(i)]] = i;
    }
    [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t owner) const {
      return std::span(items).subspan(starts[owner], starts[owner + 1] - starts[owner]);
    }

    std::vector<std::uint32_t> starts, items;
  };

  static float squared_sine(const Vec3f& a, const Vec3f& b) {
    const Vec3f product = cross(a, b);
    return dot(product, product);
  }

  [[nodiscard]] Vec3f vertex(std::uint32_t number) const { return vertex_of<Vec3f>(mesh_, number); }

  void number_facets(std::span<const Edge> edges, double rounding) {
    DisjointSets sets(mesh_.faces.size());
    for (const Edge& edge : edges) {
      if (edge.angle <= kCoplanarAngle && edge.is_bent_only_by(rounding))
        sets.join(edge.faces[0], edge.faces[1]);
    }
    facet_of_.resize(mesh_.faces.size());
    facets_.reserve(mesh_.faces.size());
    for (std::uint32_t face = 0; face < facet_of_.size(); ++face) {
      Interruptible::after(1);
      const std::uint32_t first = sets.find(face);
      facet_of_[face] = first == face ? facets_.size() : facet_of_[first];
      if (first == face) facets_.emplace_back();
      const float area = length(
          area_normal(kernels::math::triangle_at<float>(mesh_.vertices.data(), mesh_.faces[face])));
      facets_[facet_of_[face]].area += area;
      area_ += area;
    }
    faces_ = Buckets(facet_of_.size(), facets_.size(), [&](auto face) { return facet_of_[face]; });
  }

  [[nodiscard]] float width_of(std::uint32_t facet, const Edge& edge,
                               const Vec3f& direction) const {
    const std::span<const std::uint32_t> faces = faces_.of(facet);
    float squared = edge.least_height * edge.least_height;
    for (std::size_t i = 0; i < faces.size(); i += 1 + faces.size() / kFacesForWidth) {
      const auto [a, b, c] = mesh_.faces[faces[i]];
      for (const std::uint32_t corner : {a, b, c})
        squared = std::max(squared, squared_sine(vertex(corner) - vertex(edge.from), direction));
    }
    return std::sqrt(squared);
  }

  // Calls `visit(seam, its facet, the other view, the other facet)`.
  void for_each_seam(const auto& visit) {
    for (std::size_t i = 0; i < seams_.size(); ++i) {
      Interruptible::after(1);
      visit(seams_[i], facets_[seams_[i].facet], seams_[i ^ 1], facets_[seams_[i ^ 1].facet]);
    }
  }

  void find_curves() {
    for_each_seam([](const Seam& seam, Facet& own, const Seam& across, const Facet&) {
      own.is_curved |= seam.width <= kFlatWidths * across.width;
      own.has_two_neighbors |= own.neighbor != kNoFacet && own.neighbor != across.facet;
      own.neighbor = across.facet;
    });
    for_each_seam([](const Seam& seam, Facet& own, const Seam& across, const Facet& other) {
      own.is_in_a_run |= own.has_two_neighbors || (other.is_curved && other.has_two_neighbors);
      if (!are_alike(seam.width, across.width)) return;
      own.is_between_likes |= own.like_neighbor != kNoFacet && own.like_neighbor != across.facet &&
                              are_alike(own.like_angle, seam.edge->angle);
      own.like_neighbor = across.facet;
      own.like_angle = seam.edge->angle;
    });
    for_each_seam([](const Seam& seam, Facet& own, const Seam& across, const Facet& other) {
      own.is_regular |=
          own.is_between_likes || (other.is_between_likes && are_alike(seam.width, across.width));
    });
  }

  // A seam's angle is shared between its facets as their widths are. A facet that is curved both
  // ways, or cut on a slant, adds up what each of its seams implies.
  void estimate_heights() {
    for_each_seam([](const Seam& seam, Facet& own, const Seam& across, const Facet& other) {
      if (!own.is_curved) return;
      const float width = std::min(seam.width, kUnevenWidths * across.width);
      const float beyond = other.is_curved ? std::min(across.width, kUnevenWidths * width) : 0;
      const float height = seam.edge->angle * width * width / (4 * (width + beyond));
      if (height > own.greatest)
        std::tie(own.main_direction, own.width) = std::tie(seam.direction, seam.width);
      own.greatest = std::max(own.greatest, height);
      own.sum += height * seam.edge->length * seam.width / (2 * own.area);
    });
    for (Facet& facet : facets_)
      facet.estimate = std::clamp(facet.sum, facet.greatest, 3 * facet.greatest);
  }

  // What the coarser chords of this mesh are like. All 0 if it has hardly any.
  struct Resolution {
    float angle = 0, width = 0, height = 0;
  };

  Resolution find_resolution() {
    constexpr std::size_t kLeastSeams = 16;
    std::vector<float> angles, widths, heights;
    for_each_seam([&](const Seam& seam, Facet& own, const Seam&, const Facet& other) {
      if (!own.is_in_a_run || !own.is_curved || !other.is_curved) return;
      angles.push_back(seam.edge->angle);
      widths.push_back(seam.width);
      heights.push_back(own.estimate);
    });
    if (angles.size() < kLeastSeams) return {};
    const auto usual_most = [](std::vector<float>& values) {
      return nth_smallest(values, values.size() * 19 / 20);
    };
    return {usual_most(angles), usual_most(widths), usual_most(heights)};
  }

  // Planes that a designer joined by blunt edges look like chords, but are far coarser than the
  // mesh's true ones, and are seldom equally wide.
  void find_heights(const Resolution& resolution) {
    constexpr float kMostAboveUsual = 3;
    const auto least = static_cast<float>(kMostForOneBend * std::sqrt(area_));
    for (Facet& facet : facets_) {
      if (facet.is_regular) continue;
      const float most = facet.is_in_a_run ? kMostAboveUsual * resolution.height : 0;
      facet.estimate = std::min({facet.estimate, std::max(most, least), kMostIfIrregular});
    }
    // What a cut leaves of a chord is narrower than its neighbours, but as far below the curve.
    for_each_seam([](const Seam&, Facet& own, const Seam&, const Facet& other) {
      if (own.is_curved) own.height = std::max({own.height, own.estimate, other.estimate});
    });
  }

  // A seam is itself a chord if the facet also bends another way. And the side along which a facet
  // was cut short only looks like a seam.
  void find_uncertainties() {
    for_each_seam([](const Seam& seam, Facet& own, const Seam& across, const Facet& other) {
      const float cut = other.is_curved ? 1 - seam.width / across.width : 0;
      const float crosswise = squared_sine(seam.direction, own.main_direction);
      own.uncertainty = std::min(1.0F, std::max({own.uncertainty, 2 * crosswise, 4 * cut}));
    });
  }

  // Where a mesher's triangles are uneven, or an arc got a single chord, the seams tell too little.
  // So a facet that is no wider than this mesh's chords may be one, at this mesh's resolution.
  void allow_for_uneven_chords(const Resolution& resolution) {
    for (std::uint32_t number = 0; number < facets_.size(); ++number) {
      Interruptible::after(1);
      Facet& facet = facets_[number];
      if (facet.is_even() || faces_.of(number).size() > 2) continue;
      float longest = 0;
      for (const std::uint32_t face : faces_.of(number)) {
        const auto [a, b, c] =
            kernels::math::triangle_at<float>(mesh_.vertices.data(), mesh_.faces[face]);
        longest = std::max({longest, length(a - b), length(b - c), length(c - a)});
      }
      const float width = 2 * facet.area / longest;
      if (width <= 2 * resolution.width)
        facet.least_height =
            std::min({resolution.height, width * resolution.angle / 8, kMostIfIrregular});
    }
  }

  // On a surface as gentle as a spring washer's, rounding could explain each bend, and the faces
  // join into one facet. That it does not lie in a plane shows them to be chords all the same.
  void allow_for_gentle_curves(double rounding) {
    constexpr double kLeastWarp = 8;  // In roundings.
    for (std::uint32_t number = 0; number < facets_.size(); ++number) {
      Interruptible::after(1);
      const std::span<const std::uint32_t> faces = faces_.of(number);
      if (faces.size() <= 2) continue;
      const auto triangle = [&](std::uint32_t face) {
        return kernels::math::triangle_at<double>(mesh_.vertices.data(), mesh_.faces[face]);
      };
      Vec3 normal{0, 0, 0};
      for (const std::uint32_t face : faces) {
        const Vec3 own = area_normal(triangle(face));
        normal = dot(own, normal) < 0 ? normal - own : normal + own;
      }
      double low = kAnyReach, high = -kAnyReach;
      for (const std::uint32_t face : faces) {
        const auto [a, b, c] = triangle(face);
        low = std::min({low, dot(a, normal), dot(b, normal), dot(c, normal)});
        high = std::max({high, dot(a, normal), dot(b, normal), dot(c, normal)});
      }
      if (high - low > kLeastWarp * rounding * length(normal))
        facets_[number].least_height = static_cast<float>(rounding);
    }
  }

  kernels::MeshView mesh_;
  double area_ = 0;
  std::vector<std::uint32_t> facet_of_;
  std::vector<Facet> facets_;
  Buckets faces_;
  std::vector<Seam> seams_;
};

}  // namespace

ChordHeights chord_heights(const kernels::MeshView& mesh, std::span<const Edge> edges, double noise,
                           double rounding) {
  return Facets(mesh, edges, noise, rounding).heights();
}

}  // namespace shapedex::align
