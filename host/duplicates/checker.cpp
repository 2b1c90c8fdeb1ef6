#include "host/duplicates/checker.h"

#include <algorithm>
#include <map>
#include <set>

#include "host/align/interrupt.h"
#include "host/runtime/workers.h"

namespace shapedex::duplicates {

// Outside the unnamed namespace, where a Packer would not find them.
auto members_of(MeshSource& source) {
  auto& [root, path, contents, packed] = source;
  return std::tie(root, path, contents, packed);
}

auto members_of(Inquiry& inquiry) {
  auto& [side, shape, prospects, wants_changes, link, further, checked] = inquiry;
  return std::tie(side, shape, prospects, wants_changes, link, further, checked);
}

namespace {

// Work is counted in faces, each of which takes about a microsecond.
constexpr std::uint64_t kWorkPerCheck = 2000;
constexpr std::uint64_t kLeastTaskWork = 50'000;
// A task may carry its meshes, at 18 bytes a face.
constexpr std::uint64_t kMostTaskWork = 4'000'000;

// All that a check reads of a request.
auto rules_of(auto& request) {
  return std::tie(request.tolerance, request.tolerance_mm, request.allow_scaled,
                  request.allow_mirrored, request.allow_changed, request.assumed_metres_per_unit);
}

struct ShapeName {
  Side side;
  std::uint32_t number;

  auto operator<=>(const ShapeName&) const = default;  // NOLINT(modernize-use-nullptr)
};

// In a fixed order, which is that of a task's meshes.
std::set<ShapeName> shapes_in(std::span<const Inquiry> inquiries) {
  std::set<ShapeName> names;
  for (const Inquiry& inquiry : inquiries) {
    names.insert({inquiry.side, inquiry.shape});
    for (const Inquiry::Prospect& prospect : inquiry.prospects)
      names.insert({inquiry.other_side(), prospect.shape});
  }
  return names;
}

void pursue_here(std::span<Inquiry> inquiries, const ShapeOf& shape_of, Judge& judge,
                 Progress& progress, Call& call) {
  std::atomic<std::uint64_t> done = progress.done;
  share_out(inquiries.size(), call.threads(), [&](std::size_t i) {
    const align::Interruptible scope([&] { call.report({progress.unit, done, progress.total}); });
    inquiries[i].pursue(shape_of, judge);
    call.report({progress.unit, ++done, progress.total});
  });
  progress.done = done;
}

}  // namespace

Checker::Checker(std::span<const Shape* const> involved, const DuplicateRequest& request,
                 Call& call)
    : call_(call),
      store_(involved, call),
      judge_([this](const Shape& shape) { return load(store_.source_of(shape)); },
             [this](const Shape& shape, std::string_view cause) { store_.lose(shape, cause); },
             request, call) {}

void Checker::pursue(std::span<Inquiry> inquiries, const Stock& a, const Stock& b) {
  stocks_ = {&a, &b};
  std::uint64_t work = 0;
  for (const Inquiry& inquiry : inquiries) work += work_of(inquiry);
  // Less is done here before a worker could answer.
  if (call_.cluster() != nullptr && work > 2 * kLeastTaskWork) return fan_out(inquiries, work);
  pursue_here(inquiries, std::bind_front(&Checker::shape_of, this), judge_, progress, call_);
}

const Shape& Checker::shape_of(Side side, std::uint32_t number) const {
  return stocks_[static_cast<std::size_t>(side)]->shapes[number];
}

std::uint64_t Checker::work_of(const Inquiry& inquiry) const {
  std::uint64_t work = shape_of(inquiry.side, inquiry.shape).gauge.faces;
  for (const Inquiry::Prospect& prospect : inquiry.prospects)
    work += kWorkPerCheck + shape_of(inquiry.other_side(), prospect.shape).gauge.faces;
  return work;
}

void Checker::fan_out(std::span<Inquiry> inquiries, std::uint64_t work) {
  const auto pack_request = [this](Packer& shared) {
    std::apply([&](const auto&... all) { shared.put(all...); }, rules_of(request()));
  };
  if (!tasks_) tasks_.emplace(Errand::kCheck, pack_request, call_);
  tasks_->progress = progress;
  const std::uint64_t share =
      std::clamp(work / FanOut::ample_tasks(call_), kLeastTaskWork, kMostTaskWork);
  while (!inquiries.empty()) {
    std::size_t count = 0;
    for (std::uint64_t taken = 0; count < inquiries.size() && taken < share; ++count)
      taken += work_of(inquiries[count]);
    submit(inquiries.first(count));
    inquiries = inquiries.subspan(count);
  }
  tasks_->finish();
  progress = tasks_->progress;
}

void Checker::submit(std::span<Inquiry> tile) {
  Packer task;
  task.put(tile);
  for (const auto [side, number] : shapes_in(tile))
    task.put(shape_of(side, number).gauge, store_.source_of(shape_of(side, number)));
  tasks_->submit(task, [this, tile](Unpacker& result) {
    std::ranges::move(result.get<std::vector<Inquiry>>(), tile.begin());
    remote_checks_ += result.get<std::uint64_t>();
    for (const auto [side, number] : shapes_in(tile)) {
      const auto cause = result.get<std::string>();
      if (!cause.empty()) store_.lose(shape_of(side, number), cause);
    }
    tasks_->progress.done += tile.size();
  });
}

void check_tile(Assignment& assignment, Call& call) {
  struct Shipped : Shape {
    MeshSource source;
    mutable std::string cause_of_loss;
  };
  DuplicateRequest request;
  std::apply([&](auto&... all) { assignment.shared.read(all...); }, rules_of(request));
  auto inquiries = assignment.task.get<std::vector<Inquiry>>();
  std::map<ShapeName, Shipped> shapes;
  for (const ShapeName name : shapes_in(inquiries)) {
    Shipped& shape = shapes[name];
    assignment.task.read(shape.gauge, shape.source);
    shape.contents = shape.source.contents;
  }

  std::mutex mutex;
  Judge judge([](const Shape& shape) { return load(static_cast<const Shipped&>(shape).source); },
              [&](const Shape& shape, std::string_view cause) {
                const std::lock_guard lock(mutex);
                static_cast<const Shipped&>(shape).cause_of_loss = cause;
              },
              request, call);
  const auto shape_of = [&](Side side, std::uint32_t number) -> const Shape& {
    return shapes.at({side, number});
  };
  Progress progress{"models checked", 0, inquiries.size()};
  pursue_here(inquiries, shape_of, judge, progress, call);
  assignment.result.put(inquiries, judge.checks());
  for (const auto& [name, shape] : shapes) assignment.result.put(shape.cause_of_loss);
}

}  // namespace shapedex::duplicates
