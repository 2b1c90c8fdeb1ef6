// Browsing the models, and looking at one of them or at an upload.
#include "host/align/interrupt.h"
#include "host/commands/result_tables.h"
#include "host/duplicates/distinct_pairs.h"
#include "host/report/view.h"
#include "host/search/model_filter.h"
#include "host/server/api.h"
#include "host/server/geometry.h"

namespace shapedex::server {
namespace {

using commands::Option;
using commands::OptionList;

constexpr std::size_t kMostListed = 1000;
constexpr std::size_t kMostVerdicts = 100;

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

Reply describe_model(Context& context) {
  return Reply::of(context.index->describe(*context.model));
}

Reply describe_upload(Context& context) {
  const Mesh mesh = context.mesh();
  return Reply::of(Json::object({{"name", context.arguments.name},
                                 {"triangles", mesh.info().triangles},
                                 {"points", mesh.info().points},
                                 {"size", sides_of(mesh.size(), context.assumed_metres_per_unit())},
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
                 commands::duplicate_options(own.duplicates),
                 commands::partial_options(own.partial)};
  // These are about groups.
  std::erase_if(all, [](const Option& one) { return one.name == "prefer" || one.name == "allow"; });
  return all;
}

Reply judge_models(Context& context) {
  const ServedIndex& served = *context.index;
  if (context.arguments.with.size() > kMostVerdicts)
    throw UsageError(fmt::format("with: at most {} models", kMostVerdicts));
  const align::Interruptible scope([&] { context.deadline.check(); });
  const Mesh mesh = context.mesh();
  const commands::PartialRequest& partial = context.arguments.partial;
  std::optional<Verdicts> verdicts;
  const auto verdict_on = [&](const Mesh& other, bool is_part) {
    // Two clouds have no surfaces to compare, and are copies only with the same points.
    if (other.info().points > 0) {
      const bool is_same =
          bytes_of(mesh.prepared().vertices) == bytes_of(other.prepared().vertices) &&
          mesh.prepared().unit == other.prepared().unit;
      return verdict_members(is_same ? std::optional(DuplicatePair()) : std::nullopt, is_part);
    }
    if (partial.takes(mesh)) {
      return verdict_members(match_partial(other, mesh, partial.scan,
                                           context.deadline.options(context.services.background)));
    }
    if (!verdicts) verdicts.emplace(mesh, context.arguments.duplicates);
    return verdict_members(verdicts->pair_with(other), is_part);
  };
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
      members = is_marked ? verdict_members(std::nullopt, false)
                          : verdict_on(served.mesh_of(model), is_part);
    } catch (const Refusal& refusal) {
      if (refusal.status == kTimedOut) throw;
      members = {{"verdict", "unknown"}, {"cause", std::string_view(refusal.what())}};
    }
    members.emplace(members.begin(), "id", id);
    return Json::object(members);
  }));
}

OptionList comparing_options(Arguments& own) {
  Option with =
      commands::text("with", "ID", "The other model. It is B, but a scan is always B", own.with);
  return {with.as(Option::kSingle).required(), commands::diff_options(own.diff),
          commands::partial_options(own.partial),
          details_option(own, "Also send both surfaces, coloured by gap")};
}

Reply compare_with(Context& context) {
  const Mesh other = context.index->mesh_of(context.index->model_with(context.arguments.with[0]));
  const Mesh own = context.mesh();
  const commands::PartialRequest& partial = context.arguments.partial;
  const bool is_scan = partial.takes(own);
  Diff found = partial.diff(is_scan ? other : own, is_scan ? own : other, context.arguments.diff,
                            context.deadline.options(context.services.background));
  const Json result = Json::object(commands::diff_members(found));
  if (!context.arguments.details) return Reply::of(result);
  simplify(found);
  return Reply::of(
      Json::object({{"diff", result}, {"is_scan", is_scan}, {"scene", scene_of(found)}}));
}

}  // namespace

std::vector<Operation> model_operations() {
  const std::string one = "/api/models/{id}";
  std::vector<Operation> all{
      {"/api/inspect", "inspect", "A file's dimensions and picture", Operation::kUpload, "Upload",
       nullptr, describe_upload, true},
      {"/api/models", "models", "The models, in the order of their names", Operation::kNothing,
       "ModelList", listing_options, list_models},
      {one, "model", "One model", Operation::kModel, "Model", nullptr, describe_model},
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
