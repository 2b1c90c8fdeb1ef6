// The models nearest to an upload, to a scan, or to one of themselves.
#include "host/commands/neighbor_table.h"
#include "host/commands/scan_table.h"
#include "host/server/api.h"

namespace shapedex::server {
namespace {

using commands::Option;
using commands::OptionList;

OptionList nearest_options(Arguments& own) {
  OptionList all{commands::search_options(own.search),
                 commands::sizes_option(own.sizes).changing(Option::kPresentation),
                 details_option(own, "Also describe each row's model")};
  Option& k = *std::ranges::find(all, "k", &Option::name);
  k = commands::whole("k", k.help, own.search.k, 1, kMostNeighbors);
  return all;
}

OptionList query_options(Arguments& own) {
  return {nearest_options(own), commands::partial_options(own.partial)};
}

// A radius alone sets no k. One more than the limit shows whether that cuts the list short.
Nearest bounded_nearest(const Context& context) {
  Nearest nearest = nearest_of(context.arguments.search);
  nearest.k = std::min(nearest.k, kMostNeighbors + 1);
  return nearest;
}

// The first few of those that were folded into a model.
Json folded_copies(const Context& context, std::uint32_t model) {
  constexpr std::size_t kMostNamed = 5;
  const Search& search = context.arguments.search;
  std::vector<std::uint32_t> copies;
  if (search.fold_copies) copies = context.index->searcher().copies_of(model, search.filter);
  std::erase_if(copies, [&](std::uint32_t one) { return one == model || one == context.model; });
  copies.resize(std::min(copies.size(), kMostNamed));
  return Json::list(copies, [&](std::uint32_t one) { return context.index->describe(one); });
}

Reply rows_reply(const Context& context, std::string rows, const auto& found) {
  if (found.size() > kMostNeighbors) {
    throw UsageError(
        fmt::format("over {} models, the limit, are within that radius; give a k", kMostNeighbors));
  }
  if (!context.arguments.details) return {std::move(rows)};
  const auto model_json = [&](const auto& one) { return context.index->describe(one.model); };
  const auto copies_json = [&](const auto& one) { return folded_copies(context, one.model); };
  return Reply::of(Json::object({{"rows", Json::raw(std::move(rows))},
                                 {"models", Json::list(found, model_json)},
                                 {"copies", Json::list(found, copies_json)}}));
}

Reply neighbors_reply(const Context& context, std::string_view query,
                      std::span<const Neighbor> found) {
  Printed rows;
  commands::NeighborTable table(
      rows, {commands::Format::kJson, context.arguments.sizes, context.assumed_metres_per_unit()},
      context.index->searcher(), bounded_nearest(context));
  table.add(query, found, context.model);
  table.finish();
  return rows_reply(context, std::move(rows.text), found);
}

Reply query_scan(const Context& context) {
  const Index& index = context.index->index();
  const ScanRequest& request = context.arguments.partial.scan;
  const Engine& engine = context.services.background;
  const std::vector<ScanMatch> found = ScanSearcher(index, engine)
                                           .query(*context.upload, bounded_nearest(context),
                                                  request, context.deadline.options(engine));
  Printed rows;
  commands::ScanTable table(rows, commands::Format::kJson, index, request);
  table.add(context.arguments.name, found);
  table.finish();
  return rows_reply(context, std::move(rows.text), found);
}

Reply query_upload(Context& context) {
  Services& services = context.services;
  // It reads models' files, and takes long enough to hold up the other searches.
  if (context.arguments.partial.is_partial)
    return services.mesh_work.run(context.deadline, [context] { return query_scan(context); });
  return neighbors_reply(
      context, context.arguments.name,
      services.searches.search(context.index, *context.upload, bounded_nearest(context),
                               context.options, context.deadline));
}

Reply query_model(Context& context) {
  std::vector<Neighbor> found;
  context.index->searcher().neighbors_of(
      *context.model, bounded_nearest(context),
      [&](std::size_t, std::span<const Neighbor> row) { found.assign(row.begin(), row.end()); },
      context.deadline.options(context.services.engine));
  return neighbors_reply(context, context.index->index().name(*context.model), found);
}

}  // namespace

std::vector<Operation> search_operations() {
  return {{"/api/query", "query", "The models nearest to a file, as `query` lists them",
           Operation::kUpload, "Neighbors", query_options, query_upload},
          {"/api/models/{id}/neighbors", "neighbors",
           "The models nearest to it, as `neighbors` lists them", Operation::kModel, "Neighbors",
           nearest_options, query_model, true}};
}

}  // namespace shapedex::server
