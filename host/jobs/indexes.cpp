// A job's indexes, made a collection at a time so that its recipes share the parsed meshes.
#include <fmt/format.h>

#include "host/descriptor/encoder.h"
#include "host/ingest/mesh_cache.h"
#include "host/io/output_file.h"
#include "host/jobs/run.h"
#include "host/runtime/kept.h"
#include "host/runtime/stopwatch.h"

namespace shapedex::jobs {
namespace {

// A collection's files, from their names and times alone.
struct FileSummary {
  std::uint64_t files = 0;
  std::string signature;
};

std::string definition_of(const IndexRequest& request) {
  std::string text = fmt::format("{}\n{}/{}\n{}\n", request.alias, request.shard, request.shards,
                                 fmt::join(request.exclude, "\n"));
  if (request.parts) text += "parts\n";
  if (request.views) text += "views\n";
  for (const fs::path& path : request.paths) text += resolved(path).native() + '\0';
  return text;
}

Selection selection_of(const IndexRequest& request) {
  Selection selection = Selection::of(request.paths);
  selection.set_exclusions(request.exclude);
  selection.shard = request.shard;
  selection.shards = request.shards;
  return selection;
}

FileSummary file_summary_of(const IndexRequest& request) {
  const Selection selection = selection_of(request);
  FileSummary summary;
  Walker walker(selection);
  while (const std::optional<Entry> entry = walker.next()) {
    ++summary.files;
    summary.signature =
        fingerprint_of(fmt::format("{} {} {}", summary.signature, entry->stamp, entry->name()));
  }
  summary.files = (summary.files + request.shards - 1) / request.shards;
  return summary;
}

// The least index there can be. It tells, like any other, whether a collection has changed.
Recipe inventory_recipe() {
  return Recipe::parse(R"([[channel]]
  name = "R"
  axes = [{ feature = "R", bins = 1, range = [0, 2], bandwidth = 1 }])",
                       "inventory");
}

class Indexer {
 public:
  explicit Indexer(Run& run) : run_(&run), plan_(&run.plan) {}

  void index_all() {
    std::vector<std::size_t> uses(plan_->collections.size());
    std::vector<std::size_t> order;
    const auto count = [&](std::size_t collection, std::size_t passes) {
      if (uses[collection] == 0) order.push_back(collection);
      uses[collection] += passes;
    };
    for (const PlannedIndex& index : plan_->indexes) {
      if (index.recipe && index.recipe->is_calibrated())
        count(plan_->collection_named(index.recipe->calibrate), 2);
    }
    for (const PlannedIndex& index : plan_->indexes) count(index.collection, 1);
    for (const std::size_t collection : order) {
      start_cache(uses[collection] > 1);
      for (std::size_t i = 0; i < plan_->indexes.size(); ++i) {
        if (plan_->indexes[i].collection == collection)
          run_->indexes[i] = state_of(plan_->indexes[i]);
      }
    }
    for (const Step& step : plan_->steps) {
      for (const Task& task : step.tasks) {
        if (!task.recipe) continue;
        if (const auto recipe = recipe_of(*task.recipe)) run_->recipes[task.recipe.get()] = *recipe;
      }
    }
    start_cache(false);
  }

 private:
  // The cache takes half of the budget, if the rest is enough to work in.
  void start_cache(bool is_useful) {
    const std::uint64_t whole = plan_->options.memory;
    const std::uint64_t share = is_useful && whole >= (32 << 20) ? whole / 2 : 0;
    if (cache_) run_->summary.parsed += cache_->misses();
    cache_.emplace(share);
    reservation_.emplace(run_->engine).add(share);
  }

  const FileSummary& files_of(std::size_t collection) {
    if (!summaries_.contains(collection))
      summaries_[collection] = file_summary_of(plan_->collections[collection].request);
    return summaries_[collection];
  }

  // Nothing in a plan, if it is yet to be calibrated.
  std::optional<Recipe> recipe_of(const PlannedRecipe& planned) {
    if (!planned.is_calibrated()) return planned.finished(planned.start);
    const std::size_t number = plan_->collection_named(planned.calibrate);
    const std::string key = fmt::format("{} {}", number, planned.start.toml());
    if (!calibrations_.contains(key)) calibrations_[key] = calibration_of(planned.start, number);
    const std::optional<Recipe>& fitted = calibrations_[key];
    return fitted ? std::optional(planned.finished(*fitted)) : std::nullopt;
  }

  std::optional<Recipe> calibration_of(const Recipe& start, std::size_t number) {
    const Collection& collection = plan_->collections[number];
    const IndexState files =
        update({"inventory of " + collection.name, number, nullptr}, inventory_recipe());
    const std::string key =
        fingerprint_of(build_fingerprint() + files.contents_hash + start.toml());
    std::optional<std::string> text =
        files.fingerprint.empty() ? std::nullopt : run_->store.load(key);
    JobTask task{.name = fmt::format("calibrate {} on {}", start.name, collection.name),
                 .is_reused = text.has_value(),
                 .models = files.models};
    if (!text && !run_->is_dry) {
      run_->note(task.name);
      const Stopwatch watch;
      text = calibrate(selection_of(collection.request), start, plan_->options, &*cache_)
                 .recipe.toml();
      run_->store.save(key, *text);
      task.seconds = watch.seconds();
    }
    run_->summary.tasks.push_back(task);
    return text ? std::optional(Recipe::parse(*text, task.name)) : std::nullopt;
  }

  IndexState state_of(const PlannedIndex& index) {
    if (index.recipe) return update(index, recipe_of(*index.recipe));
    return IndexState::of(plan_->collections[index.collection].given_index);
  }

  IndexState update(const PlannedIndex& index, std::optional<Recipe> recipe) {
    IndexRequest request = plan_->collections[index.collection].request;
    request.recipe = recipe;
    if (recipe) recipe->name.clear();
    const std::string identity =
        fingerprint_of(definition_of(request) + (recipe ? recipe->toml() : ""));
    const Store& store = run_->store;
    const fs::path folder =
        index.output.empty() ? store.cache_path(identity + ".idx") : index.output;
    const bool is_ours = index.output.empty() || store.origin_of(folder) == identity;
    const FileSummary& files = files_of(index.collection);
    const std::string files_key = fingerprint_of(identity + index.output.filename().native());

    JobTask task{.name = index.name, .models = files.files};
    if (!index.output.empty()) task.outputs = {folder};
    IndexState state{.folder = folder, .models = files.files};
    if (run_->is_dry) {
      task.is_reused = is_ours && Index::exists(folder) && store.load(files_key) == files.signature;
      if (task.is_reused) state = IndexState::of(folder);
    } else {
      const Stopwatch watch;
      if (!is_ours) {
        if (holds_something(folder)) store.set_aside(folder, "it has another collection or recipe");
        store.claim(folder);
        store.record(folder, identity);
      }
      const IndexSummary done = update_index(folder, request, plan_->options, &*cache_);
      if (done.models == 0) throw DataError(index.name + ": no readable mesh files were found");
      if (done.missing > 0) {
        throw FileError(
            fmt::format("{}: {} models are missing, as on an unplugged drive; if they are gone "
                        "for good, add force = true to the collection",
                        index.name, done.missing));
      }
      state = IndexState::of(folder);
      // By contents, since a file that was fresh in the last run has another stamp in this one.
      const std::string state_key = fingerprint_of(files_key + " state");
      task.is_reused = done.described == 0 && store.load(state_key) == state.fingerprint;
      if (store.load(files_key) != files.signature) store.save(files_key, files.signature);
      if (!task.is_reused) {
        store.save(state_key, state.fingerprint);
        run_->note(
            fmt::format("{}: {} models, {} described", index.name, done.models, done.described));
      }
      task.seconds = watch.seconds();
    }
    task.models = state.models;
    if (recipe) task.bytes = state.models * Encoder(*recipe).stored_bytes();
    run_->summary.tasks.push_back(task);
    return state;
  }

  Run* run_;
  const Plan* plan_;
  std::optional<Reservation> reservation_;
  std::optional<MeshCache> cache_;
  std::map<std::size_t, FileSummary> summaries_;
  std::map<std::string, std::optional<Recipe>> calibrations_;
};

}  // namespace

void run_indexes(Run& run) { Indexer(run).index_all(); }

}  // namespace shapedex::jobs
