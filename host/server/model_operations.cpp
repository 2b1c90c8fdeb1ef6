// Browsing the models, and all that can be asked of one of them or of an upload.
#include "host/align/interrupt.h"
#include "host/commands/neighbor_table.h"
#include "host/commands/request_options.h"
#include "host/commands/result_tables.h"
#include "host/duplicates/distinct_pairs.h"
#include "host/report/view.h"
#include "host/server/api.h"
#include "host/server/geometry.h"

namespace shapedex::server {
namespace {

using commands::Option;
using commands::OptionList;

constexpr std::size_t kMostListed = 1000;
constexpr std::size_t kMostVerdicts = 100;

double assumed_unit(const Context& context) {
  return context.services.settings.metric.assumed_metres_per_unit;
}

OptionList listing_options(Arguments& own) {
  return {commands::text("words", "TEXT", "Only the models with all these words in their names",
                         own.words),
          commands::text("folder", "NAME", "Only the models below this folder", own.folder),
          *commands::search_options(own.search).find("fits"),
          commands::whole("offset", "How many to pass over", own.offset, 0),
          commands::whole("limit", "How many to list (default: 100, at most 1000)", own.limit, 0,
                          kMostListed)};
}

Reply list_models(Context& context) {
  const ServedIndex& served = *context.index;
  const Arguments& own = context.arguments;
  const std::string folder =
      own.folder + (own.folder.empty() || own.folder.ends_with('/') ? "" : "/");
  std::vector<std::uint32_t> models;
  std::map<std::string_view, std::uint64_t> folders;
  for (const std::uint32_t model : served.models_named(own.words, own.search.filter)) {
    std::string_view name = served.index().name(model);
    if (!name.starts_with(folder)) continue;
    models.push_back(model);
    name.remove_prefix(folder.size());
    if (const std::size_t end = name.find('/'); end != std::string_view::npos)
      ++folders[name.substr(0, end)];
  }
  const std::size_t folder_count = folders.size();
  folders.erase(std::next(folders.begin(), std::min(folder_count, kMostListed)), folders.end());
  const auto rest = std::span(models).subspan(std::min(own.offset, models.size()));
  const auto folder_json = [](const auto& one) {
    return Json::object({{"name", one.first}, {"models", one.second}});
  };
  return Reply::of(Json::object(
      {{"total", models.size()},
       {"models", Json::list(rest.first(std::min(own.limit, rest.size())),
                             [&](std::uint32_t model) { return served.describe(model); })},
       {"total_folders", folder_count},
       {"folders", Json::list(folders, folder_json)}}));
}

OptionList nearest_options(Arguments& own) {
  OptionList all{commands::search_options(own.search),
                 commands::sizes_option(own.sizes).changing(Option::kPresentation),
                 details_option(own, "Also describe each row's model")};
  Option& k = *std::ranges::find(all, "k", &Option::name);
  k = commands::whole("k", k.help, own.search.k, 1, kMostNeighbors);
  return all;
}

Reply find_nearest(Context& context) {
  const ServedIndex& served = *context.index;
  Nearest nearest = nearest_of(context.arguments.search);
  nearest.k = std::min(nearest.k, kMostNeighbors + 1);
  std::vector<Neighbor> found;
  if (context.model) {
    served.searcher().neighbors_of(
        *context.model, nearest,
        [&](std::size_t, std::span<const Neighbor> row) { found.assign(row.begin(), row.end()); },
        context.deadline.options(context.services.engine));
  } else {
    found = context.services.searches.search(context.index, *context.upload, nearest,
                                             context.options, context.deadline);
  }
  if (found.size() > kMostNeighbors) {
    throw UsageError(
        fmt::format("over {} models, the limit, are within that radius; give a k", kMostNeighbors));
  }
  Printed rows;
  commands::NeighborTable table(
      rows, {commands::Format::kJson, context.arguments.sizes, assumed_unit(context)},
      served.searcher(), nearest);
  table.add(context.model ? served.index().name(*context.model) : context.arguments.name, found,
            context.model);
  table.finish();
  if (!context.arguments.details) return {std::move(rows.text)};
  const auto model_json = [&](const Neighbor& one) { return served.describe(one.model); };
  return Reply::of(Json::object(
      {{"rows", Json::raw(std::move(rows.text))}, {"models", Json::list(found, model_json)}}));
}

Reply describe_model(Context& context) {
  return Reply::of(context.index->describe(*context.model));
}

Reply describe_upload(Context& context) {
  const Mesh mesh = context.mesh();
  return Reply::of(Json::object({{"name", context.arguments.name},
                                 {"triangles", mesh.info().triangles},
                                 {"points", mesh.info().points},
                                 {"size", sides_in_millimetres(mesh.size(), assumed_unit(context))},
                                 {"picture", base64(thumbnail(mesh, 256))}}));
}

OptionList picture_options(Arguments& own) {
  return commands::whole("side", "In pixels, from 16 to 1024 (default: 128)", own.side, 16, 1024);
}

Reply draw_picture(Context& context) {
  return {thumbnail(context.mesh(), context.arguments.side), "image/png", kOk, true};
}

Reply send_surface(Context& context) { return Reply::of(surface_json(context.mesh())); }

OptionList verdict_options(Arguments& own) {
  OptionList all{commands::text("with", "ID", "The models to judge, at most 100", own.with)
                     .as(Option::kList)
                     .required(),
                 commands::duplicate_options(own.duplicates)};
  // These are about groups.
  std::erase_if(all, [](const Option& one) { return one.name == "prefer" || one.name == "allow"; });
  return all;
}

Reply judge_models(Context& context) {
  const ServedIndex& served = *context.index;
  if (context.arguments.with.size() > kMostVerdicts)
    throw UsageError(fmt::format("with: at most {} models", kMostVerdicts));
  const align::Interruptible scope([&] { context.deadline.check(); });
  const Verdicts verdicts(context.mesh(), context.arguments.duplicates);
  const duplicates::DistinctPairs distinct(served.index().snapshot());
  return Reply::of(Json::list(context.arguments.with, [&](const std::string& id) {
    context.deadline.check();
    Json::Members members;
    try {
      const std::uint32_t model = served.model_with(id);
      const bool is_part = served.index().part(model).has_value();
      const bool is_marked =
          context.model && !is_part &&
          distinct.contains(served.contents_of(*context.model), served.contents_of(model));
      members = verdict_members(
          is_marked ? std::nullopt : verdicts.pair_with(served.mesh_of(model)), is_part);
    } catch (const Refusal& refusal) {
      if (refusal.status == kTimedOut) throw;
      members = {{"verdict", "unknown"}, {"cause", std::string_view(refusal.what())}};
    }
    members.emplace(members.begin(), "id", id);
    return Json::object(members);
  }));
}

OptionList comparing_options(Arguments& own) {
  Option with = commands::text("with", "ID", "The model that is B", own.with);
  return {with.as(Option::kSingle).required(), commands::diff_options(own.diff),
          details_option(own, "Also send both surfaces, coloured by gap")};
}

Reply compare_with(Context& context) {
  const Mesh other = context.index->mesh_of(context.index->model_with(context.arguments.with[0]));
  Diff found = diff(context.mesh(), other, context.arguments.diff,
                    context.deadline.options(context.services.background));
  const Json result = Json::object(commands::diff_members(found));
  if (!context.arguments.details) return Reply::of(result);
  simplify(found);
  return Reply::of(Json::object({{"diff", result}, {"scene", scene_of(found)}}));
}

}  // namespace

std::vector<Operation> model_operations() {
  const std::string one = "/api/models/{id}";
  std::vector<Operation> all{
      {"/api/query", "query", "The models nearest to a file, as `query` lists them",
       Operation::kUpload, "Neighbors", nearest_options, find_nearest},
      {"/api/inspect", "inspect", "A file's dimensions and picture", Operation::kUpload, "Upload",
       nullptr, describe_upload, true},
      {"/api/models", "models", "The models, in the order of their names", Operation::kNothing,
       "ModelList", listing_options, list_models},
      {one, "model", "One model", Operation::kModel, "Model", nullptr, describe_model},
      {one + "/neighbors", "neighbors", "The models nearest to it, as `neighbors` lists them",
       Operation::kModel, "Neighbors", nearest_options, find_nearest, true},
      {one + "/picture", "picture", "Its picture", Operation::kModel, "image/png", picture_options,
       draw_picture, true}};
  // These take a model or a file alike.
  for (Operation operation :
       {Operation{"", "surface", "Its triangles, simplified if they are many", Operation::kModel,
                  "Surface", nullptr, send_surface, true},
        Operation{"", "verdicts", "Whether some models are copies or versions of it",
                  Operation::kModel, "Verdicts", verdict_options, judge_models, true},
        Operation{"", "diff", "Where a model differs from it, as `diff` prints it",
                  Operation::kModel, "Diff", comparing_options, compare_with, true}}) {
    operation.path = one + '/' + operation.name;
    all.push_back(operation);
    operation.path = "/api/" + operation.name;
    operation.name += "_of_file";
    operation.input = Operation::kUpload;
    all.push_back(operation);
  }
  return all;
}

}  // namespace shapedex::server
