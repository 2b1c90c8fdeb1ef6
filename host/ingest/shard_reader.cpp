// The half of the pipeline that runs on a worker.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "host/ingest/describe.h"
#include "host/ingest/shard_report.h"
#include "host/ingest/shards.h"
#include "host/io/output_file.h"

namespace shapedex {
namespace {

class ShardReader final : public FileVisitor {
 public:
  ShardReader(const Selection& whole, const Shard& shard, const ProductMaker& make,
              const ShardWork& work)
      : whole_(whole), shard_(shard), make_(make), work_(work) {
    for (std::size_t file = 0; file < shard.files.size(); ++file)
      numbers_.emplace(shard.files[file].place, file);
  }

  [[nodiscard]] bool wants_parts() const override { return work_.wants_parts; }
  [[nodiscard]] double describing_seconds(std::uint64_t bytes) const override {
    return work_.recipe != nullptr ? shapedex::describing_seconds(*work_.recipe, bytes) : 0;
  }

  bool should_read(Entry& entry) override {
    if (entry.is_member) {
      const std::string name = entry.name();
      return whole_.in_shard(name) && short_hash(name, 1) % shard_.parts == shard_.part;
    }
    const std::size_t file = number_of(entry);
    if (file == shard_.files.size()) return false;
    entry.place = shard_.files[file].place;
    // An identity means nothing on another machine, so it carries the number, to members too.
    entry.identity = file;
    return true;
  }

  void check(const Item& item) const override {
    if (work_.recipe != nullptr) require_describable(*work_.recipe, item.mesh);
  }

  void process(std::span<Item> batch, kernels::Backend& backend) override {
    std::vector<std::string> products = make_(batch, backend);
    for (std::size_t i = 0; i < batch.size(); ++i)
      add(Outcome::Kind::kProduct, batch[i].entry, std::move(products[i]), batch[i]);
  }

  void skip(const Entry& entry, std::string_view cause, bool lasting) override {
    add(lasting ? Outcome::Kind::kLastingSkip : Outcome::Kind::kPassingSkip, entry,
        std::string(cause));
  }

  void end_archive(const Entry& archive) override {
    add(Outcome::Kind::kEndOfArchive, archive, {});
  }

  /// In an order that the threads do not decide, with each archive after its members.
  std::vector<Outcome> take_outcomes() {
    std::ranges::stable_sort(outcomes_, {}, [](const Outcome& outcome) {
      return std::tuple(outcome.facts.file, !outcome.facts.is_member,
                        std::string_view(outcome.path));
    });
    return std::move(outcomes_);
  }

 private:
  // A walk gives a link the name of its target, where the sender may have kept the link's own.
  [[nodiscard]] std::size_t number_of(const Entry& entry) const {
    if (const auto found = numbers_.find(entry.place); found != numbers_.end())
      return found->second;
    return std::ranges::find(shard_.files, entry.inode, &ShardFile::inode) - shard_.files.begin();
  }

  void add(Outcome::Kind kind, const Entry& entry, std::string text, const Item& item = {}) {
    const std::lock_guard lock(mutex_);
    outcomes_.push_back({{kind, entry.identity, entry.is_member, entry.stamp, item.file_hash,
                          item.shape_hash, item.mesh.info.triangles},
                         entry.place.path,
                         item.companions,
                         std::move(text)});
  }

  const Selection& whole_;
  const Shard& shard_;
  const ProductMaker& make_;
  ShardWork work_;
  std::map<Place, std::size_t> numbers_;
  std::mutex mutex_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

void read_shard(Task& task, const ProductMaker& make, Call& call, const ShardWork& work) {
  Selection whole;
  whole.roots = Roots(task.shared.get<std::vector<Root>>());
  task.shared.read(whole.exclude, whole.shard, whole.shards);
  const auto shard = task.input.get<Shard>();
  Selection own{whole.roots, {}, whole.exclude};
  for (const ShardFile& file : shard.files) own.starts.push_back(file.place);

  ShardReader reader(whole, shard, make, work);
  const PipelineSummary summary = run_pipeline(own, reader, call);
  const std::vector<Outcome> outcomes = reader.take_outcomes();
  for (const Outcome& outcome : outcomes) {
    // The fault is then this machine's, and no reason to skip a model.
    const fs::path& root = whole.roots[shard.files[outcome.facts.file].place.root].path;
    if (outcome.facts.kind == Outcome::Kind::kPassingSkip && !holds_something(root)) {
      throw FileError(fmt::format("a worker cannot see {}; all must have the files at one path",
                                  root.string()));
    }
  }
  task.result.put(outcomes, summary);
}

void describe_shard(Task& task, Call& call) {
  const auto packed = task.shared.get<std::string>();
  Unpacker settings(packed);
  const auto recipe = settings.get<std::string>();
  const auto encoder = task.cache.get<Encoder>(Packer().put(recipe).hash(), [&] {
    return std::make_shared<Encoder>(Recipe::parse(recipe, "a task"));
  });
  read_shard(task,
             [&](std::span<Item> batch, kernels::Backend& backend) {
               std::vector<std::string> products;
               for (const StoredShape& shape : describe_items(*encoder, batch, backend))
                 products.push_back(Packer().put(shape).seal());
               return products;
             },
             call, {&encoder->recipe(), settings.get<bool>()});
}

}  // namespace shapedex
