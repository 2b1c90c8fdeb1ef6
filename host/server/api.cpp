#include "host/server/api.h"

#include "host/runtime/call.h"
#include "host/store/selection.h"

namespace shapedex::server {
namespace {

using commands::Option;
using commands::OptionList;

constexpr std::string_view kIdPlace = "{id}";

// The id in the path, which is empty if the operation takes none.
std::optional<std::string_view> match_path(std::string_view pattern, std::string_view path) {
  const std::size_t place = pattern.find(kIdPlace);
  if (place == std::string_view::npos)
    return pattern == path ? std::optional(std::string_view()) : std::nullopt;
  if (!path.starts_with(pattern.substr(0, place))) return std::nullopt;
  const std::string_view id = path.substr(place, path.find('/', place) - place);
  if (path.substr(place + id.size()) != pattern.substr(place + kIdPlace.size())) return {};
  return id;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): flags are filled in.
void set_arguments(const Operation& operation, commands::Given given, Context& context) {
  const OptionList options = operation.options(context.arguments);
  for (auto& [name, values] : given) {
    const Option* option = options.find(name);
    if (option == nullptr) throw UsageError(fmt::format("'{}' is not an option here", name));
    if (option->form == Option::kSingle && values.size() > 1)
      throw UsageError(fmt::format("'{}' is given twice", name));
    if (option->type == Option::kFlag) {
      if (values[0].empty()) values[0] = "true";
      if (values[0] != "true" && values[0] != "false")
        throw UsageError(fmt::format("{}: expected true or false, not '{}'", name, values[0]));
    }
    if (option->effect == Option::kResult)
      context.options += Json::object({{name, Json::list(values)}}).text();
  }
  for (const Option& option : options) set_option(option, options, given, commands::kJobs);
}

Reply run_operation(const Operation& operation, std::string_view id, const Request& request,
                    Services& services) {
  const auto context = std::make_shared<Context>(Context{services, request.deadline});
  Arguments& own = context->arguments;
  own.diff.assumed_metres_per_unit = own.duplicates.assumed_metres_per_unit =
      own.partial.scan.assumed_metres_per_unit = context->assumed_metres_per_unit();
  set_arguments(operation, request.parameters, *context);
  if (operation.input == Operation::kUpload) {
    context->upload = services.uploads.parse(own.name, request.read_body(), request.deadline);
  }
  if (operation.input == Operation::kPairs) context->body = request.read_body();
  if (operation.path != kHealthPath) context->index = services.index.current();
  if (operation.input == Operation::kModel) context->model = context->index->model_with(id);
  if (!operation.reads_meshes) return operation.answer(*context);
  return services.mesh_work.run(request.deadline,
                                [&operation, context] { return operation.answer(*context); });
}

Reply index_summary(Context& context) {
  const Index& index = context.index->index();
  const Services& services = context.services;
  const Limits& limits = services.settings.limits;
  return Reply::of(Json::object({{"name", resolved(services.settings.index).filename().string()},
                                 {"version", SHAPEDEX_VERSION},
                                 {"models", index.size()},
                                 {"skipped", index.skipped().size()},
                                 {"views", index.recipe().views},
                                 {"searches", services.searches.searches()},
                                 {"batches", services.searches.batches()},
                                 {"limits", Json::object({{"upload_bytes", limits.upload_bytes},
                                                          {"k", kMostNeighbors},
                                                          {"queue", limits.queue},
                                                          {"seconds", limits.seconds}})}}));
}

Options without_callbacks(const Options& options) {
  return {.device = options.device, .threads = options.threads, .memory = options.memory};
}

}  // namespace

// A few more parsers than cores, so that some slow files do not hold up all the others.
Services::Services(const Settings& settings, const Options& options, const LiveIndex::Say& say)
    : settings(settings),
      engine(engine_of(options)),
      background(without_callbacks(options)),
      index(settings.index, settings.metric, engine, say),
      duplicates(background),
      uploads(engine.threads() + 2, settings.limits),
      searches(settings.limits.queue),
      mesh_work(engine.threads() + 2, settings.limits.queue) {}

OptionList Operation::options(Arguments& arguments) const {
  OptionList all = declare != nullptr ? declare(arguments).of(commands::kJobs) : OptionList();
  if (input == kUpload) {
    all.push_back(commands::text("name", "FILE", "The file's name, whose ending tells its format",
                                 arguments.name)
                      .required()
                      .changing(Option::kPresentation));
  }
  return all;
}

Option details_option(Arguments& arguments, std::string help) {
  return commands::flag("details", std::move(help), arguments.details)
      .changing(Option::kPresentation);
}

std::span<const Operation> operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> list{
        {std::string(kHealthPath), "health", "Whether the server is up", Operation::kNothing,
         "Health", nullptr,
         [](Context&) {
           return Reply::of(Json::object({{"status", "ok"}}));
         }},
        {"/api/openapi.json", "description", "This description", Operation::kNothing,
         "application/json", nullptr, [](Context&) { return Reply{openapi_description()}; }},
        {"/api/index", "index", "The index, and the server's limits", Operation::kNothing, "Index",
         nullptr, index_summary}};
    for (const std::vector<Operation>& some :
         {search_operations(), model_operations(), duplicate_operations()})
      list.insert(list.end(), some.begin(), some.end());
    return list;
  }();
  return all;
}

Reply answer(Services& services, const Request& request) {
  std::string_view method;
  for (const Operation& operation : operations()) {
    const std::optional<std::string_view> id = match_path(operation.path, request.path);
    if (id && (method = operation.method()) == request.method)
      return run_operation(operation, *id, request, services);
  }
  if (method.empty()) throw Refusal(kNotFound, "there is no such path; see /api/openapi.json");
  throw Refusal(kWrongMethod, fmt::format("this path takes {}", method));
}

}  // namespace shapedex::server
