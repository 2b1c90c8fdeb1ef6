#include <fmt/core.h>

#include <map>

#include "host/ingest/locate.h"
#include "host/store/selection.h"
#include "host/store/writer.h"

namespace shapedex {
namespace {

// Returns their new aliases. One folder is one root, whatever each part calls it.
std::map<std::string, std::string> add_roots(const std::vector<Root>& part_roots, Catalog& merged) {
  std::map<std::string, std::string> aliases;
  Roots roots(merged.roots());
  for (const Root& root : part_roots) {
    const auto place = roots.place_of(root.path);
    const std::size_t number =
        place && place->path.empty() ? place->root : roots.add(root.alias, root.path);
    merged.put(roots[number]);
    aliases[root.alias] = roots[number].alias;
  }
  return aliases;
}

void add_part(const fs::path& part, IndexWriter& writer, Call& call) {
  const auto still = hold_still(part);
  Catalog catalog(part);
  const auto fields = writer.encoder().stored_fields();
  const std::vector<SegmentInfo> infos = catalog.segments();
  // Copying would give damaged descriptors a fresh checksum.
  if (const auto damage = find_damage(part, infos, fields); !damage.empty()) {
    throw DataError(damage.front().description + "; `shapedex index` repairs it");
  }
  std::map<std::uint64_t, Segment> segments;
  for (const SegmentInfo& info : infos) segments.try_emplace(info.id, part, info, fields);
  const auto aliases = writer.with_catalog([&](Catalog& merged) {
    for (const DriveRow& drive : catalog.drives()) merged.put(drive);
    return add_roots(catalog.roots(), merged);
  });
  const auto renamed = [&](const std::string& name) {
    const std::size_t slash = std::min(name.find('/'), name.size());
    return aliases.at(name.substr(0, slash)) + name.substr(slash);
  };

  const std::uint64_t total = catalog.count_models_under("");
  const std::uint64_t between_drops = 1 + call.memory() / 16 / writer.encoder().stored_bytes();
  std::uint64_t done = 0;
  catalog.visit_models_under("", [&](ModelRow& model) {
    model.name = renamed(model.name);
    const ShapeRow shape = catalog.shape(model.slot);
    writer.with_catalog([&](Catalog& merged) {
      const auto known = merged.find_model(model.name);
      if (!known || merged.shape(known->slot).hash == shape.hash) return;
      throw DataError(
          fmt::format("{} has other contents in {}; bring both indexes up to date first",
                      model.name, part.string()));
    });
    if (!writer.add(model, shape.hash)) {
      StoredShape stored{{}, shape.size, catalog.parts_of(shape)};
      for (Slot slot = shape.slot; slot <= shape.slot + shape.parts; ++slot)
        stored.records.push_back(segments.at(segment_of(slot)).record(row_of(slot)));
      writer.add_shape(shape.hash, std::move(stored));
    }
    writer.commit_if_due();
    if (++done % between_drops == 0) {
      for (const auto& [id, segment] : segments) segment.drop_pages();
    }
    call.report({"models", done, total});
    return true;
  });
  for (SkippedRow& skipped : catalog.skipped_under("")) {
    skipped.name = renamed(skipped.name);
    if (!writer.with_catalog(
            [&](Catalog& merged) { return merged.find_model(skipped.name).has_value(); }))
      writer.add(skipped);
  }
  writer.commit();
}

}  // namespace

std::uint64_t merge_indexes(std::span<const fs::path> parts, const fs::path& folder,
                            const Options& options) {
  if (parts.empty()) throw UsageError("there is nothing to merge");
  return run_call(options, [&](Call& call) {
    const Recipe recipe = Catalog(parts[0]).recipe();
    for (const fs::path& part : parts) {
      if (!(Catalog(part).recipe() == recipe)) {
        throw UsageError(fmt::format("{} and {} were made with different recipes",
                                     parts[0].string(), part.string()));
      }
    }
    const bool has_parts = Catalog(parts[0]).has_parts();
    std::vector<fs::path> all(parts.begin(), parts.end());
    if (Catalog::exists(folder)) all.push_back(folder);
    for (const fs::path& other : all) {
      if (Catalog(other).has_parts() != has_parts) {
        throw UsageError(fmt::format("only one of {} and {} was made with --parts",
                                     parts[0].string(), other.string()));
      }
    }
    IndexWriter writer(folder, recipe, call, has_parts);
    for (const fs::path& part : parts) {
      if (!fs::equivalent(part, folder)) add_part(part, writer, call);
    }
    writer.with_catalog([](Catalog& catalog) {
      // Parts that overlap have the same files under two roots.
      for (const Root& outer : catalog.roots()) {
        const Roots roots(catalog.roots());
        const auto root = roots.with_alias(outer.alias);
        if (root)
          join_inner_roots(catalog, roots, {*root, ""},
                           [&](const std::string& name) { return catalog.has_models_under(name); });
      }
      catalog.finish_run();
    });
    writer.compact(false);
    writer.finish();
    return writer.with_catalog([](Catalog& catalog) { return catalog.count_models_under(""); });
  });
}

}  // namespace shapedex
