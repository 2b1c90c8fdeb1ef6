#include <atomic>

#include "host/descriptor/channel_kind.h"
#include "host/descriptor/encoder.h"
#include "host/descriptor/limits.h"
#include "host/ingest/mesh_cache.h"

namespace shapedex {
namespace {

class Calibrator final : public FileVisitor {
 public:
  Calibrator(Recipe recipe, Call& call) : recipe_(std::move(recipe)), call_(&call) {
    for (const Channel& channel : recipe_.channels) {
      const kernels::Grid* grid =
          fitters_.emplace_back(make_fitter(recipe_, channel, call))->grid();
      if (grid != nullptr) grids_.push_back(*grid);
    }
  }

  [[nodiscard]] double describing_seconds(std::uint64_t bytes) const override {
    return shapedex::describing_seconds(recipe_, bytes);
  }

  void check(const Item& item) const override { require_describable(recipe_, item.mesh); }

  void process(std::span<Item> items, kernels::Backend& backend) override {
    MeshBatch batch(backend, views_of(meshes_of(items)));
    if (!grids_.empty()) batch.describe(grids_);
    std::size_t grid = 0;
    for (const auto& fitter : fitters_) fitter->add(batch, fitter->grid() != nullptr ? grid++ : 0);
    models_ += batch.size();
  }

  void skip(const Entry& entry, std::string_view cause, bool /*lasting*/) override {
    call_->skipped(entry.name(), cause);
  }

  Calibration finish() {
    if (models_ == 0) throw DataError("there is no readable mesh to calibrate on");
    recipe_.name = "calibrated";
    for (std::size_t c = 0; c < fitters_.size(); ++c)
      fitters_[c]->fit(recipe_.channels[c], call_->backend(0));
    return {recipe_, models_, call_->skipped_count()};
  }

 private:
  Recipe recipe_;
  Call* call_;
  std::vector<std::unique_ptr<ChannelFitter>> fitters_;
  std::vector<kernels::Grid> grids_;
  std::atomic<std::size_t> models_ = 0;
};

}  // namespace

Calibration calibrate(std::span<const fs::path> paths, Recipe start, const Options& options) {
  return with_library_errors(
      [&] { return calibrate(Selection::of(paths), std::move(start), options, nullptr); });
}

Calibration calibrate(const Selection& selection, Recipe start, const Options& options,
                      MeshCache* cache) {
  check_limits(start);
  return run_call(options, [&](Call& call) {
    Calibrator calibrator(std::move(start), call);
    run_pipeline(selection, calibrator, call, cache);
    return calibrator.finish();
  });
}

}  // namespace shapedex
