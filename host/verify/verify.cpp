#include "shapedex/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/ingest/pipeline.h"
#include "host/store/catalog.h"
#include "host/store/snapshot.h"
#include "host/verify/backend_checker.h"

namespace shapedex {
namespace {

// Lists a selection's meshes without reading them.
class Lister final : public FileVisitor {
 public:
  explicit Lister(Call& call) : call_(&call) {}

  bool should_read(Entry& entry) override {
    if (entry.kind == FileKind::kArchive || !entry.problem.empty()) return true;
    const std::lock_guard lock(mutex_);
    names.push_back(entry.name());
    return false;
  }
  void skip(const Entry& entry, std::string_view cause, bool /*lasting*/) override {
    call_->skipped(entry.name(), cause);
  }

  std::vector<std::string> names;

 private:
  Call* call_;
  std::mutex mutex_;
};

void check_backends(const Encoder& encoder, const Roots& roots, std::span<const std::string> names,
                    std::size_t sample, Call& call, Verification& result) {
  std::vector<kernels::Backend*> tuned;
  if (call.device() != Device::kCuda) tuned.push_back(&call.cpu());
  if (call.device() != Device::kCpu && has_gpu()) tuned.push_back(&call.gpu());
  BackendChecker checker(encoder, tuned);
  const std::size_t count = std::min(sample, names.size());
  for (std::size_t i = 0; i < count; ++i) {
    call.report({"meshes", i, count});
    const std::string& name = names[i * names.size() / count];
    const Place place = roots.place_of_name(name);
    try {
      checker.add(name, parse_model(open_model(roots[place.root].path, place.path)));
      ++result.models;
    } catch (const Error& error) {
      call.skipped(name, error.what());
    }
  }
  for (Check& check : checker.finish()) result.checks.push_back(std::move(check));
  result.skipped = call.skipped_count();
}

std::vector<Check> check_storage(const fs::path& folder) {
  if (const auto damage = Catalog(folder).find_damage())
    return {{"index", "damage in the catalogue", 1, 0, *damage}};
  // No transaction stays open meanwhile, since it would hold up a writer's commits.
  const Encoder encoder(Catalog(folder).recipe());
  const std::vector<SegmentInfo> segments = Catalog(folder).segments();
  Check check{"index", fmt::format("damaged segments, of {}", segments.size()), 0, 0, ""};
  for (const Damage& damage : find_damage(folder, segments, encoder.stored_fields())) {
    const std::vector<SegmentInfo> now = Catalog(folder).segments();
    if (std::ranges::count(now, damage.segment, &SegmentInfo::id) == 0) continue;
    ++check.worst;
    check.where += damage.description + "; ";
  }
  if (!check.passed()) check.where += "`shapedex index` repairs this";
  return {{"index", "damage in the catalogue", 0, 0, ""}, check};
}

}  // namespace

Verification verify_meshes(std::span<const fs::path> paths, const Recipe& recipe,
                           std::size_t sample, const Options& options) {
  return run_call(options, [&](Call& call) {
    const Encoder encoder(recipe);
    const Selection selection = Selection::of(paths);
    Lister lister(call);
    run_pipeline(selection, lister, call);
    std::sort(lister.names.begin(), lister.names.end());
    Verification result;
    check_backends(encoder, selection.roots, lister.names, sample, call, result);
    if (result.models == 0) throw DataError("there is no readable mesh to verify on");
    return result;
  });
}

Verification verify_index(const fs::path& folder, std::size_t sample, const Options& options) {
  return run_call(options, [&](Call& call) {
    Verification result{check_storage(folder)};
    if (!result.checks.back().passed()) return result;
    const Index index(folder);
    check_backends(*index.snapshot().encoder, index.snapshot().roots, index.names(), sample, call,
                   result);
    return result;
  });
}

}  // namespace shapedex
