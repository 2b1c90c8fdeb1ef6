#include <fmt/format.h>

#include "host/ingest/describe.h"
#include "host/ingest/known_files.h"
#include "host/ingest/locate.h"
#include "host/ingest/mesh_cache.h"
#include "host/ingest/missing_files.h"
#include "host/ingest/shards.h"
#include "host/io/text.h"
#include "host/mesh/formats.h"
#include "host/store/writer.h"

namespace shapedex {
namespace {

// A model changes with its companions and its reader. An archive's member has the archive's stamp.
std::uint64_t stamp_with_companions(const Entry& entry, std::string_view companions) {
  std::uint64_t stamp = entry.stamp;
  if (stamp != 0 && !entry.is_member)
    stamp += std::uint64_t{2} * reading_revision(entry.place.path);
  while (stamp != 0 && !entry.is_member && !companions.empty()) {
    struct stat status {};
    const bool is_there = stat((entry.root_path() / take_line(companions)).c_str(), &status) == 0;
    const std::uint64_t other = is_there ? stamp_of(status) : 0;
    stamp = other == 0 ? 0 : short_hash(bytes_of(std::array{stamp, other})) | 1;
  }
  return stamp;
}

ModelRow row_of(const Item& item) {
  std::string companions = fmt::format("{}", fmt::join(item.companions, "\n"));
  return {item.entry.name(),
          0,
          stamp_with_companions(item.entry, companions),
          item.entry.is_member ? 0 : item.entry.inode,
          item.file_hash,
          std::move(companions)};
}

// Lets through only the work that the index lacks.
class Updater final : public FileVisitor {
 public:
  Updater(IndexWriter& writer, const Selection& selection, Call& call)
      : writer_(&writer),
        selection_(&selection),
        call_(&call),
        wants_parts_(writer.with_catalog(std::mem_fn(&Catalog::has_parts))),
        known_(writer.with_catalog([](Catalog& catalog) { return KnownFiles(catalog); })),
        missing_(selection) {}

  [[nodiscard]] bool wants_parts() const override { return wants_parts_; }
  [[nodiscard]] double describing_seconds(std::uint64_t bytes) const override {
    return shapedex::describing_seconds(writer_->encoder().recipe(), bytes);
  }

  bool should_read(Entry& entry) override {
    std::string name = entry.name();
    std::optional<KnownFiles::Model> model = known_.model(name);
    if (!model && !entry.is_member && entry.kind == FileKind::kMesh && take_known_name(entry)) {
      name = entry.name();
      model = known_.model(name);
    }
    if (entry.is_gone &&
        writer_->with_catalog([&](Catalog& catalog) { return catalog.has_models_under(name); }))
      return false;  // Missing, not skipped.
    missing_.meet(name);
    if (entry.stamp == 0) return true;
    if (model) return has_changed(entry, *model);
    return entry.kind == FileKind::kArchive ? is_new_archive(entry, name)
                                            : is_new_file(entry, name);
  }

  bool should_parse(const Item& item) override {
    return !count_copy(writer_->add_if_known(row_of(item), item.file_hash));
  }

  void check(const Item& item) const override {
    require_describable(writer_->encoder().recipe(), item.mesh);
  }

  bool should_process(const Item& item) override {
    return !count_copy(writer_->add(row_of(item), item.shape_hash));
  }

  void process(std::span<Item> batch, kernels::Backend& backend) override {
    std::vector<StoredShape> shapes = describe_items(writer_->encoder(), batch, backend);
    for (std::size_t i = 0; i < batch.size(); ++i)
      writer_->add_shape(batch[i].shape_hash, std::move(shapes[i]));
    described_ += batch.size();
  }

  RemoteStage on_workers() {
    return {TaskKind::kDescribe,
            Packer().put(writer_->encoder().recipe().toml(), wants_parts_).seal(),
            [this](const Item& item, const std::string& packed) {
              if (!should_process(item)) return false;
              writer_->add_shape(item.shape_hash, Unpacker(packed).get<StoredShape>());
              ++described_;
              return true;
            }};
  }

  void skip(const Entry& entry, std::string_view cause, bool lasting) override {
    const std::string name = entry.name();
    call_->skipped(name, cause);
    // A file that cannot be opened today keeps the descriptor that it has.
    if (!lasting && known_.model(name)) return;
    writer_->add({name, lasting ? skip_stamp(entry.stamp) : 0, std::string(cause)});
  }

  void end_archive(const Entry& archive) override {
    missing_.meet_archive(archive.name(), 0);
    const std::lock_guard lock(mutex_);
    read_archives_.push_back({archive.name(), archive_stamp(archive)});
  }

  void pause() override { writer_->commit_if_due(); }

  // Only now is every member of each archive sure to be stored.
  IndexSummary finish(const IndexRequest& request, bool may_prune) {
    IndexSummary summary;
    summary.described = described_;
    summary.copies = copies_;
    summary.unchanged = unchanged_;
    writer_->with_catalog([&](Catalog& catalog) {
      for (const auto& [name, stamp] : read_archives_) catalog.put_archive(name, stamp);
      missing_.settle(catalog, request, may_prune, summary);
      for (const SkippedRow& skipped : catalog.skipped_under("")) {
        if (skipped.cause == kLostToDamage) call_->skipped(skipped.name, skipped.cause);
      }
      summary.skipped = call_->skipped_count();
      catalog.drop_empty_roots();
      catalog.finish_run();
      summary.models = catalog.count_models_under("");
      summary.parts = catalog.count_parts();
    });
    return summary;
  }

 private:
  bool count_copy(bool is_copy) {
    if (is_copy) ++copies_;
    return is_copy;
  }

  // Which of a file's names a walk meets first can change from run to run.
  bool take_known_name(Entry& entry) const {
    if (!known_.has_inode(entry.inode)) return false;
    const Roots& roots = selection_->roots;
    const std::vector<std::string> names = writer_->with_catalog(
        [&](Catalog& catalog) { return catalog.models_with_inode(entry.inode); });
    for (const std::string& name : names) {
      const Place place = roots.place_of_name(name);
      if (identity_of(roots.path_of(place)) != entry.identity) continue;
      entry.place = place;
      return true;
    }
    return false;
  }

  bool has_changed(const Entry& entry, const KnownFiles::Model& model) {
    // Its archive is being read again, perhaps for newer readers. The member's hash will tell.
    if (entry.is_member && reading_revision(entry.place.path) > 0) return true;
    if (model.stamp == 0 || model.stamp != stamp_with_companions(entry, model.companions))
      return true;
    ++unchanged_;
    return false;
  }

  bool is_new_file(const Entry& entry, const std::string& name) {
    const SkippedRow* const skipped = known_.skipped(name);
    if (skipped == nullptr || skipped->stamp != skip_stamp(entry.stamp)) return true;
    call_->skipped(name, skipped->cause);
    return false;
  }

  bool is_new_archive(const Entry& entry, const std::string& name) {
    if (known_.archive_stamp(name) != archive_stamp(entry)) return true;
    return writer_->with_catalog([&](Catalog& catalog) {
      const std::vector<SkippedRow> skipped = catalog.skipped_under(name);
      if (std::ranges::count(skipped, 0U, &SkippedRow::stamp) > 0) return true;
      for (const SkippedRow& member : skipped) call_->skipped(member.name, member.cause);
      catalog.visit_models_under(name, [&](const ModelRow& member) {
        if (member.stamp == entry.stamp) ++unchanged_;
        return true;
      });
      missing_.meet_archive(name, entry.stamp);
      return false;
    });
  }

  // Another shard, other exclusions or newer readers would take other members.
  [[nodiscard]] std::uint64_t archive_stamp(const Entry& archive) const {
    return short_hash(fmt::format("{}/{} {}", selection_->shard, selection_->shards,
                                  fmt::join(selection_->exclude, "\n")),
                      skip_stamp(archive.stamp));
  }

  IndexWriter* writer_;
  const Selection* selection_;
  Call* call_;
  bool wants_parts_;
  KnownFiles known_;
  MissingFiles missing_;
  std::atomic<std::uint64_t> described_ = 0;
  std::atomic<std::uint64_t> copies_ = 0;
  std::atomic<std::uint64_t> unchanged_ = 0;
  std::mutex mutex_;
  std::vector<ArchiveRow> read_archives_;
};

PipelineSummary run_and_commit(const Selection& selection, Updater& updater, IndexWriter& writer,
                               Call& call, MeshCache* cache) {
  try {
    const PipelineSummary summary =
        call.runner() != nullptr
            ? run_pipeline_on_workers(selection, updater, updater.on_workers(), call)
            : run_pipeline(selection, updater, call, cache);
    writer.commit();
    return summary;
  } catch (...) {
    // What was finished before an interrupt or a device failure is sound.
    if (!writer.has_failed()) writer.commit();
    throw;
  }
}

}  // namespace

IndexSummary update_index(const fs::path& folder, const IndexRequest& request,
                          const Options& options) {
  return update_index(folder, request, options, nullptr);
}

IndexSummary update_index(const fs::path& folder, const IndexRequest& request,
                          const Options& options, MeshCache* cache) {
  if (request.shard >= request.shards)
    throw UsageError("a shard's number must be below the number of shards");
  return run_call(options, [&](Call& call) {
    if (!fs::exists(folder))
      Selection::of(request.paths);  // A mistyped path leaves no folder behind.
    const double at_start = thread_seconds();
    IndexWriter writer(folder, request.recipe, call, request.parts, request.views);
    const Location location =
        writer.with_catalog([&](Catalog& catalog) { return locate(request, catalog, call); });
    const Selection& selection = location.selection;
    Updater updater(writer, selection, call);
    const double before_files = thread_seconds();
    const PipelineSummary done = run_and_commit(selection, updater, writer, call, cache);
    const double after_files = thread_seconds();

    IndexSummary summary = updater.finish(request, location.may_prune);
    writer.commit();
    if (request.prune || summary.described + summary.copies + summary.skipped > 0)
      writer.compact(request.prune);
    writer.finish();
    summary.other_files = done.other_files;
    summary.triangles = done.triangles;
    summary.times = done.times;
    summary.times.commit = writer.write_seconds() + writer.commit_seconds();
    summary.serial = {done.locked_seconds, writer.gather_seconds(), writer.commit_seconds(),
                      before_files - at_start + thread_seconds() - after_files};
    return summary;
  });
}

}  // namespace shapedex
