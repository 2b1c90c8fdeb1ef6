#include <algorithm>
#include <mutex>

#include "host/descriptor/bodies.h"
#include "host/ingest/drives.h"
#include "host/ingest/locate.h"
#include "host/ingest/pipeline.h"
#include "host/mesh/size.h"
#include "host/runtime/stopwatch.h"

namespace shapedex {
namespace {

class Rechecker final : public FileVisitor {
 public:
  explicit Rechecker(Catalog& catalog) : catalog_(&catalog) {}

  bool should_read(Entry& entry) override {
    const std::lock_guard lock(mutex_);
    bool is_wanted = false;
    catalog_->visit_models_under(entry.name(), [&](const ModelRow& model) {
      is_wanted = catalog_->shape(model.slot).size.area == 0;
      return !is_wanted;
    });
    return is_wanted;
  }

  // A file that has changed since is found by its hash, which is no shape's.
  bool should_process(const Item& item) override {
    const bool is_outdated = may_need_stand_in(item.mesh.view());
    const Size size = size_of(item.mesh);
    const std::lock_guard lock(mutex_);
    const auto model = catalog_->find_model(item.entry.name());
    if (!model) return false;
    const ShapeRow shape = catalog_->shape(model->slot);
    if (shape.hash != item.shape_hash || shape.size.area > 0) return false;
    catalog_->put_size(shape.slot, size);
    if (is_outdated) catalog_->outdate(shape.slot);
    return false;
  }

  // The run itself reports it.
  void skip(const Entry& entry, std::string_view /*cause*/, bool lasting) override {
    const std::lock_guard lock(mutex_);
    const auto model = catalog_->find_model(entry.name());
    if (!model || !lasting) return;
    // Its copies elsewhere are read again too, since this one can no longer speak for them.
    catalog_->outdate(model->slot);
  }

  void pause() override {
    constexpr double kSecondsBetweenCommits = 5;
    const std::lock_guard lock(mutex_);
    if (since_commit_.seconds() < kSecondsBetweenCommits) return;
    catalog_->commit();
    since_commit_.lap();
  }

 private:
  Catalog* catalog_;
  std::mutex mutex_;
  Stopwatch since_commit_;
};

// Models whose files are away stay unmeasured, and must not cost every run a second walk.
bool can_reach_unmeasured(Catalog& catalog, const Selection& selection) {
  return catalog.any_unmeasured_model([&](const std::string& name) {
    const Place place = selection.roots.place_of_name(name);
    const fs::path path = selection.roots.path_of(place);
    if (selection.excludes(place) || !selection.in_shard(name) || !is_on_disk(path)) return false;
    for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
      const auto start = selection.roots.place_of(above);
      if (start && std::binary_search(selection.starts.begin(), selection.starts.end(), *start))
        return true;
    }
    return false;
  });
}

}  // namespace

void recheck_early_shapes(Catalog& catalog, const Selection& selection, Call& call) {
  if (!can_reach_unmeasured(catalog, selection)) return;
  call.note("reading files again, once, for the sizes that an earlier release did not store");
  Rechecker rechecker(catalog);
  run_pipeline(selection, rechecker, call);
  catalog.commit();
}

}  // namespace shapedex
