#include "host/duplicates/shape_set.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "host/ingest/shards.h"
#include "host/mesh/archive.h"
#include "host/search/groups.h"

namespace shapedex::duplicates {
namespace {

// Takes some of an index's models through the pipeline, as far as their meshes.
class ModelVisitor : public FileVisitor {
 public:
  /// The models are in rising order.
  ModelVisitor(const Snapshot& snapshot, std::vector<std::uint32_t> models)
      : snapshot_(snapshot), models_(std::move(models)) {}

  [[nodiscard]] Selection selection() const {
    Selection selection;
    selection.roots = snapshot_.roots;
    std::vector<Place>& starts = selection.starts;
    for (const std::uint32_t model : models_) {
      Place place = file_on_disk(snapshot_, model);
      if (starts.empty() || starts.back() != place) starts.push_back(std::move(place));
    }
    return selection;
  }

  bool should_read(Entry& entry) override {
    return entry.kind == FileKind::kArchive || model_of(entry) || !entry.problem.empty();
  }

 protected:
  [[nodiscard]] std::optional<std::uint32_t> model_of(const Entry& entry) const {
    const std::string name = entry.name();
    const auto found = std::ranges::partition_point(
        models_, [&](std::uint32_t model) { return snapshot_.listing->names()[model] < name; });
    if (found == models_.end() || snapshot_.listing->names()[*found] != name) return std::nullopt;
    return *found;
  }

  const Snapshot& snapshot_;
  std::vector<std::uint32_t> models_;
};

// Checks each file against its hash, and takes the signature of one file of each shape.
class ShapeSetBuilder final : public ModelVisitor {
 public:
  ShapeSetBuilder(ShapeSet& set, std::vector<std::uint32_t> models)
      : ModelVisitor(*set.snapshot, std::move(models)),
        set_(set),
        by_contents_(snapshot_.listing->slots()),
        signatures_(by_contents_.size()),
        is_claimed_(by_contents_.size()) {}

  bool should_read(Entry& entry) override {
    if (!entry.is_member && entry.problem.empty()) {
      const std::lock_guard lock(mutex_);
      met_.emplace(entry.identity, entry.place);
    }
    return ModelVisitor::should_read(entry);
  }

  bool should_parse(const Item& item) override {
    const std::uint32_t model = *model_of(item.entry);
    // The hashes also differ for a model with companion files, which only parsing can find.
    if (item.file_hash != snapshot_.listing->contents()[model]) return true;
    keep(model, item.entry);
    return !is_claimed_[by_contents_.group_of(model)].exchange(true);
  }

  bool should_process(const Item& item) override {
    take(item, Signature(item.mesh));
    return false;
  }

  void run(Call& call) {
    const auto take_packed = [this](const Item& item, const std::string& packed) {
      take(item, Unpacker(packed).get<Signature>());
      return true;
    };
    if (call.runner() != nullptr) {
      run_pipeline_on_workers(selection(), *this, {TaskKind::kSignatures, {}, take_packed}, call);
    } else {
      run_pipeline(selection(), *this, call);
    }
  }

  void skip(const Entry& entry, std::string_view cause, bool /*lasting*/) override {
    if (const auto model = model_of(entry)) set_.identities[*model] = 0;
    const std::lock_guard lock(mutex_);
    causes_.emplace(entry.name(), entry.is_gone ? kGone : cause);
  }

  void finish(Call& call) {
    for (const std::uint32_t model : models_) {
      const std::uint64_t skipped = call.skipped_count();
      if (set_.identities[model] == 0) {
        report_unread(model, call);
      } else if (signatures_[by_contents_.group_of(model)].faces == 0) {
        call.skipped(snapshot_.listing->names()[model], kCopyUnreadable);
      }
      if (call.skipped_count() > skipped) set_.unjudged.push_back(model);
    }
    for (std::size_t group = 0; group < by_contents_.size(); ++group) {
      const ContentHash& contents = snapshot_.listing->contents()[by_contents_.members(group)[0]];
      Shape shape{set_.snapshot, {}, contents, signatures_[group]};
      for (const std::uint32_t model : by_contents_.members(group)) {
        if (set_.identities[model] != 0) shape.models.push_back(model);
      }
      if (!shape.models.empty() && shape.signature.faces > 0)
        set_.shapes.push_back(std::move(shape));
    }
    std::ranges::sort(set_.shapes, [](const Shape& a, const Shape& b) {
      return std::pair(b.signature.faces, a.models[0]) < std::pair(a.signature.faces, b.models[0]);
    });
  }

 private:
  static constexpr std::string_view kGone = "it is missing";

  void take(const Item& item, const Signature& signature) {
    const std::uint32_t model = *model_of(item.entry);
    if (item.shape_hash != snapshot_.listing->contents()[model])
      return skip(item.entry, kChanged, true);
    keep(model, item.entry);
    const std::lock_guard lock(mutex_);
    signatures_[by_contents_.group_of(model)] = signature;
  }

  void keep(std::uint32_t model, const Entry& entry) {
    std::string_view member;
    if (entry.is_member) {
      member = entry.place.path;
      member.remove_prefix(std::min(archive_length(entry.root_path(), member), member.size()));
    }
    set_.sizes[model] = entry.size;
    set_.identities[model] = short_hash(member, entry.identity) | 1;
  }

  // Says why a model was not read. The walk visits each file once, so this name may be a link to
  // a file that was read under another name.
  void report_unread(std::uint32_t model, Call& call) {
    const std::string& name = snapshot_.listing->names()[model];
    const Place place = file_on_disk(snapshot_, model);
    for (const std::string& own : {name, snapshot_.roots.name_of(place)}) {
      if (const auto cause = causes_.find(own); cause != causes_.end())
        return call.skipped(name, cause->second);
    }
    const auto met = met_.find(identity_of(snapshot_.roots.path_of(place)));
    if (met == met_.end() || met->second == place) return call.skipped(name, kGone);
    if (!std::ranges::binary_search(snapshot_.listing->names(),
                                    snapshot_.roots.name_of(met->second)) &&
        snapshot_.roots.name_of(place) == name) {
      return call.skipped(name, "it has become a link to a file that is not indexed");
    }
    ++set_.repeated_names;
  }

  ShapeSet& set_;
  Groups by_contents_;
  std::vector<Signature> signatures_;
  std::vector<std::atomic<bool>> is_claimed_;
  std::mutex mutex_;
  std::map<std::string, std::string> causes_;
  std::unordered_map<std::uint64_t, Place> met_;
};

class MeshVisitor final : public ModelVisitor {
 public:
  using ModelVisitor::ModelVisitor;

  bool should_process(const Item& item) override {
    const std::uint32_t model = *model_of(item.entry);
    if (item.shape_hash == snapshot_.listing->contents()[model]) take(model, item);
    return false;
  }

  [[nodiscard]] bool wants_parts() const override { return with_parts; }

  std::function<void(std::uint32_t model, const Item&)> take;
  bool with_parts = false;
};

}  // namespace

ShapeSet::ShapeSet(const Snapshot& snapshot, std::vector<std::uint32_t> models, Call& call)
    : snapshot(&snapshot), identities(snapshot.listing->size()), sizes(identities.size()) {
  ShapeSetBuilder builder(*this, std::move(models));
  builder.run(call);
  builder.finish(call);
}

void compute_signatures(Task& task, Call& call) {
  task.shared.get<std::string>();  // There are no settings.
  const auto signature = [](std::span<Item> batch, kernels::Backend& /*backend*/) {
    std::vector<std::string> signatures;
    for (const Item& item : batch) signatures.push_back(Packer().put(Signature(item.mesh)).seal());
    return signatures;
  };
  read_shard(task, signature, call);
}

Place file_on_disk(const Snapshot& snapshot, std::uint32_t model) {
  Place place = snapshot.roots.place_of_name(snapshot.listing->names()[model]);
  place.path = place.path.substr(0, archive_length(snapshot.roots[place.root].path, place.path));
  return place;
}

void read_shapes(std::span<const Shape* const> shapes, Call& call,
                 const std::function<void(const Shape&, const PreparedMesh&)>& take) {
  std::map<const Snapshot*, std::map<std::uint32_t, const Shape*>> by_model;
  for (const Shape* shape : shapes) by_model[shape->snapshot][shape->models[0]] = shape;
  for (const auto& of_index : by_model) {
    std::vector<std::uint32_t> models;
    for (const auto& [model, shape] : of_index.second) models.push_back(model);
    MeshVisitor visitor(*of_index.first, std::move(models));
    visitor.take = [&](auto model, const Item& item) {
      take(*of_index.second.at(model), item.mesh);
    };
    run_pipeline(visitor.selection(), visitor, call);
  }
}

void read_parts_of(const Snapshot& snapshot, std::vector<std::uint32_t> models, Call& call,
                   const std::function<void(std::uint32_t model, const PreparedPart&)>& take) {
  MeshVisitor visitor(snapshot, std::move(models));
  visitor.with_parts = true;
  visitor.take = [&](std::uint32_t model, const Item& item) {
    for (const PreparedPart& part : item.parts) take(model, part);
  };
  run_pipeline(visitor.selection(), visitor, call);
}

}  // namespace shapedex::duplicates
