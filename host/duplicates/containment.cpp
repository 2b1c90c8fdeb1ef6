#include "host/duplicates/containment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/align/interrupt.h"
#include "host/duplicates/mesh_store.h"
#include "host/duplicates/pair_check.h"
#include "host/duplicates/verifier.h"
#include "host/io/sequences.h"

namespace shapedex::duplicates {
namespace {

// Two meshes of one part differ in area by less.
constexpr double kAreaRatio = 1.05;
// These bound the work for one part, among however many files that are alike.
constexpr std::ptrdiff_t kMostOfLikeArea = 4096;
constexpr int kMostFailures = 8;
constexpr std::size_t kMostFilesForAPart = 32;

// A file without a unit may be in the assumed one or in the other file's, so areas are looked up
// both as they stand and in square metres.
class ShapesByArea {
 public:
  ShapesByArea(const ShapeSet& set, double assumed_unit) : assumed_unit_(assumed_unit) {
    for (const Shape& shape : set.shapes) {
      const MeshInfo& info = shape.signature.info;
      if (info.points > 0) continue;
      as_given_.emplace_back(info.area, &shape);
      in_metres_.emplace_back(in_metres(info.area, info.metres_per_unit), &shape);
    }
    std::ranges::sort(as_given_);
    std::ranges::sort(in_metres_);
  }

  [[nodiscard]] std::vector<const Shape*> like(const Size& size) const {
    std::vector<const Shape*> found;
    add_near(as_given_, size.area, found);
    add_near(in_metres_, in_metres(size.area, size.metres_per_unit), found);
    sort_unique(found);
    return found;
  }

 private:
  using Entry = std::pair<double, const Shape*>;

  [[nodiscard]] double in_metres(double area, double unit) const {
    return area * std::pow(unit > 0 ? unit : assumed_unit_, 2);
  }

  static void add_near(std::span<const Entry> sorted, double area,
                       std::vector<const Shape*>& found) {
    const auto place = [&](double value) {
      return std::ranges::lower_bound(sorted, value, {}, &Entry::first) - sorted.begin();
    };
    const std::ptrdiff_t middle = place(area);
    const std::ptrdiff_t end = std::min(place(area * kAreaRatio), middle + kMostOfLikeArea);
    for (auto i = std::max(place(area / kAreaRatio), middle - kMostOfLikeArea); i < end; ++i)
      found.push_back(sorted[i].second);
  }

  double assumed_unit_;
  std::vector<Entry> as_given_, in_metres_;
};

double moment_distance(const Signature& a, const Signature& b) {
  double sum = 0;
  for (std::size_t i = 0; i < Signature::kMoments; ++i)
    sum += std::abs(a.moments[i] - b.moments[i]);
  return sum;
}

class ContainmentFinder {
 public:
  ContainmentFinder(const ShapeSet& files, const Snapshot& holders, CopyKind kind,
                    const DuplicateRequest& request, Call& call)
      : holders_(holders),
        kind_(kind),
        request_(request),
        call_(call),
        by_area_(files, request.assumed_metres_per_unit) {}

  std::vector<DuplicatePair> run() && {
    const Listing& listing = *holders_.listing;
    std::vector<std::uint32_t> models;
    std::set<const Shape*> involved;
    for (auto entry = static_cast<std::uint32_t>(listing.size()); entry < listing.entries();
         ++entry) {
      const std::vector<const Shape*> like = by_area_.like(listing.size_of(entry));
      if (like.empty()) continue;
      involved.insert(like.begin(), like.end());
      parts_.emplace(listing.name(entry), entry);
      models.push_back(listing.file_of(entry));
    }
    if (models.empty()) return {};
    sort_unique(models);
    store_.emplace(std::vector(involved.begin(), involved.end()), call_);
    read_parts_of(holders_, std::move(models), call_,
                  [&](std::uint32_t model, const PreparedPart& part) {
                    const auto entry = parts_.find(listing.names()[model] + '#' + part.label);
                    if (entry != parts_.end()) check_part(entry->second, part.mesh);
                  });
    return std::move(found_);
  }

 private:
  // The likeliest first.
  [[nodiscard]] std::vector<const Shape*> candidates_for(std::uint32_t entry,
                                                         const Signature& part) const {
    std::vector<const Shape*> shapes = by_area_.like(holders_.listing->size_of(entry));
    const ContentHash& holder = holders_.listing->contents()[holders_.listing->file_of(entry)];
    std::erase_if(shapes, [&](const Shape* shape) {
      return shape->contents == holder || !may_be_same_size(shape->signature, part, request_) ||
             !may_be_copies(shape->signature, part, request_);
    });
    std::ranges::stable_sort(
        shapes, {}, [&](const Shape* shape) { return moment_distance(shape->signature, part); });
    return shapes;
  }

  std::optional<DuplicatePair> verify(const Shape& shape, const CheckedMesh& part) try {
    const align::Surface surface(load(store_->source_of(shape)));
    const CheckedMesh file{surface, shape.signature};
    const std::optional<DuplicatePair> pair = kind_ == CopyKind::kContainedIn
                                                  ? check_pair(file, part, request_, false)
                                                  : check_pair(part, file, request_, false);
    return pair && may_group(*pair, request_) ? pair : std::nullopt;
  } catch (const DataError& error) {
    store_->mark_unreadable(shape, error.what());
    return std::nullopt;
  } catch (const FileError& error) {
    store_->mark_unreadable(shape, error.what());
    return std::nullopt;
  }

  void check_part(std::uint32_t entry, const PreparedMesh& mesh) {
    const align::Interruptible scope([&] {
      call_.report({"parts checked", done_, parts_.size()});
    });
    const Signature signature(mesh);
    std::optional<align::Surface> surface;
    std::vector<DuplicatePair> pairs;
    int failures = 0;
    for (const Shape* shape : candidates_for(entry, signature)) {
      if (failures == kMostFailures || pairs.size() >= kMostFilesForAPart) break;
      if (!surface) surface.emplace(mesh);
      std::optional<DuplicatePair> pair = verify(*shape, {*surface, signature});
      failures += pair ? 0 : 1;
      for (const std::uint32_t model : shape->models) {
        if (!pair || pairs.size() == kMostFilesForAPart) break;
        pair->kind = kind_;
        pair->a = kind_ == CopyKind::kContainedIn ? model : entry;
        pair->b = kind_ == CopyKind::kContainedIn ? entry : model;
        pairs.push_back(*pair);
      }
    }
    ++done_;
    const std::lock_guard lock(mutex_);
    found_.insert(found_.end(), pairs.begin(), pairs.end());
  }

  const Snapshot& holders_;
  CopyKind kind_;
  const DuplicateRequest& request_;
  Call& call_;
  ShapesByArea by_area_;
  std::map<std::string, std::uint32_t> parts_;  // Those with candidates, by name.
  std::optional<MeshStore> store_;
  std::atomic<std::uint64_t> done_ = 0;
  std::mutex mutex_;
  std::vector<DuplicatePair> found_;
};

}  // namespace

std::vector<DuplicatePair> find_contained(const ShapeSet& files, const Snapshot& holders,
                                          CopyKind kind, DuplicateRequest request, Call& call) {
  if (holders.listing->entries() == holders.listing->size()) return {};
  request.allow_scaled = request.allow_changed = false;
  return ContainmentFinder(files, holders, kind, request, call).run();
}

}  // namespace shapedex::duplicates
