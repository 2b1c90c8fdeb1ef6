#include "host/duplicates/parallel_verifier.h"

#include <algorithm>
#include <map>
#include <set>

#include "host/align/interrupt.h"
#include "host/runtime/workers.h"

namespace shapedex {

// A worker gets the meshes to check, and none of a request's indexes.
auto members_of(std::optional<Index>& /*left_behind*/) { return std::tie(); }

}  // namespace shapedex

namespace shapedex::duplicates {
namespace {

// Work is counted in faces, each of which takes about a microsecond.
constexpr std::uint64_t kWorkPerCheck = 2000;
constexpr std::uint64_t kLeastTaskWork = 50'000;
// A task may carry its meshes, at 18 bytes a face.
constexpr std::uint64_t kMostTaskWork = 4'000'000;

using ShapeName = std::pair<Side, std::uint32_t>;

// In a fixed order, which is that of a task's meshes.
std::set<ShapeName> shapes_in(std::span<const LinkSearch> searches) {
  std::set<ShapeName> names;
  for (const LinkSearch& search : searches) {
    names.insert({search.side, search.shape});
    for (const LinkSearch::Check& check : search.to_check)
      names.insert({search.other_side(), check.shape});
  }
  return names;
}

void run_locally(std::span<LinkSearch> searches, const ShapeOf& shape_of, Verifier& verifier,
                 Progress& progress, Call& call) {
  std::atomic<std::uint64_t> done = progress.done;
  share_out(searches.size(), call.threads(), [&](std::size_t i) {
    const align::Interruptible scope([&] { call.report({progress.unit, done, progress.total}); });
    searches[i].run(shape_of, verifier);
    call.report({progress.unit, ++done, progress.total});
  });
  progress.done = done;
}

}  // namespace

ParallelVerifier::ParallelVerifier(std::span<const Shape* const> involved,
                                   const DuplicateRequest& request, Call& call)
    : call_(call),
      store_(involved, call),
      local_([this](const Shape& shape) { return load(store_.source_of(shape)); },
             [this](const Shape& shape, std::string_view cause) {
               store_.mark_unreadable(shape, cause);
             },
             request, call) {}

void ParallelVerifier::run(std::span<LinkSearch> searches, const ShapeSet& a, const ShapeSet& b) {
  sets_ = {&a, &b};
  for (LinkSearch& search : searches) {
    const ContentHash& own = shape_of(search.side, search.shape).contents;
    for (const LinkSearch::Check& check : search.to_check) {
      const ContentHash& other = shape_of(search.other_side(), check.shape).contents;
      if (a.distinct.contains(own, other) || b.distinct.contains(own, other))
        search.checked.push_back(check.shape);
    }
  }
  progress.total = std::max(progress.total, progress.done + searches.size());
  std::uint64_t work = 0;
  for (const LinkSearch& search : searches) work += work_of(search);
  // Less is done here before a worker could answer.
  if (call_.runner() != nullptr && work > 2 * kLeastTaskWork) return hand_out(searches, work);
  run_locally(searches, std::bind_front(&ParallelVerifier::shape_of, this), local_, progress,
              call_);
}

const Shape& ParallelVerifier::shape_of(Side side, std::uint32_t number) const {
  return sets_[static_cast<std::size_t>(side)]->shapes[number];
}

std::uint64_t ParallelVerifier::work_of(const LinkSearch& search) const {
  std::uint64_t work = shape_of(search.side, search.shape).signature.faces;
  for (const LinkSearch::Check& check : search.to_check)
    work += kWorkPerCheck + shape_of(search.other_side(), check.shape).signature.faces;
  return work;
}

void ParallelVerifier::hand_out(std::span<LinkSearch> searches, std::uint64_t work) {
  if (!tasks_) tasks_ = start_tasks(TaskKind::kCheck, call_, request());
  tasks_->progress = progress;
  const std::uint64_t share = std::clamp(work / ample_tasks(call_), kLeastTaskWork, kMostTaskWork);
  while (!searches.empty()) {
    std::size_t count = 0;
    for (std::uint64_t taken = 0; count < searches.size() && taken < share; ++count)
      taken += work_of(searches[count]);
    submit(searches.first(count));
    searches = searches.subspan(count);
  }
  tasks_->finish();
  progress = tasks_->progress;
}

void ParallelVerifier::submit(std::span<LinkSearch> tile) {
  Packer task;
  task.put(tile);
  for (const auto& [side, number] : shapes_in(tile))
    task.put(shape_of(side, number).signature, store_.source_of(shape_of(side, number)));
  tasks_->submit(task, [this, tile](Unpacker& result) {
    std::ranges::move(result.get<std::vector<LinkSearch>>(), tile.begin());
    remote_checks_ += result.get<std::uint64_t>();
    for (const auto& [side, number] : shapes_in(tile)) {
      const auto cause = result.get<std::string>();
      if (!cause.empty()) store_.mark_unreadable(shape_of(side, number), cause);
    }
    tasks_->progress.done += tile.size();
  });
}

void check_tile(Task& task, Call& call) {
  struct Shipped : Shape {
    MeshSource source;
    mutable std::string failure;
  };
  const auto request = task.shared.get<DuplicateRequest>();
  auto searches = task.input.get<std::vector<LinkSearch>>();
  std::map<ShapeName, Shipped> shapes;
  for (const ShapeName& name : shapes_in(searches)) {
    Shipped& shape = shapes[name];
    task.input.read(shape.signature, shape.source);
    shape.contents = shape.source.contents;
  }

  std::mutex mutex;
  Verifier verifier(
      [](const Shape& shape) { return load(static_cast<const Shipped&>(shape).source); },
      [&](const Shape& shape, std::string_view cause) {
        const std::lock_guard lock(mutex);
        static_cast<const Shipped&>(shape).failure = cause;
      },
      request, call);
  const auto shape_of = [&](Side side, std::uint32_t number) -> const Shape& {
    return shapes.at({side, number});
  };
  Progress progress{"models checked", 0, searches.size()};
  run_locally(searches, shape_of, verifier, progress, call);
  task.result.put(searches, verifier.checks());
  for (const auto& [name, shape] : shapes) task.result.put(shape.failure);
}

}  // namespace shapedex::duplicates
