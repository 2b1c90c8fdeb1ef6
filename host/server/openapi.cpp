// The OpenAPI description: paths and parameters from the operations, and results from schemas.json.
#include "host/server/api.h"
#include "host/server/texts.h"

namespace shapedex::server {
namespace {

using commands::Option;

Json schema_named(const std::string& name) {
  return Json::object({{"$ref", "#/components/schemas/" + name}});
}

Json content_of(std::string_view type, const Json& schema) {
  return Json::object({{type, Json::object({{"schema", schema}})}});
}

Json json_response(std::string_view description, const Json& schema) {
  return Json::object(
      {{"description", description}, {"content", content_of("application/json", schema)}});
}

Json parameter_of(const Option& option) {
  Json::Members value{{"type", option.type == Option::kFlag     ? "boolean"
                               : option.type == Option::kWhole  ? "integer"
                               : option.type == Option::kNumber ? "number"
                                                                : "string"}};
  if (!option.words.empty()) value.emplace_back("enum", Json::list(option.words));
  if (option.form != Option::kSingle) value = {{"type", "array"}, {"items", Json::object(value)}};
  return Json::object({{"name", option.name},
                       {"in", "query"},
                       {"description", option.help},
                       {"required", option.is_required},
                       {"schema", Json::object(value)}});
}

Json responses_of(const Operation& operation, bool has_details) {
  Json::Members responses;
  if (operation.result.find('/') != std::string::npos) {
    responses.emplace_back(
        "200", Json::object({{"description", "Done"},
                             {"content", content_of(operation.result, Json::object({}))}}));
  } else if (has_details) {
    const std::array forms{schema_named(operation.result),
                           schema_named(operation.result + "WithDetails")};
    responses.emplace_back("200", json_response("Done", Json::object({{"oneOf", forms}})));
  } else {
    responses.emplace_back("200", json_response("Done", schema_named(operation.result)));
  }
  Arguments unused;
  if (operation.options(unused).find("wait") != nullptr)
    responses.emplace_back("202", json_response("Under way", schema_named("Progress")));
  responses.emplace_back("default", json_response("Refused", schema_named("Error")));
  return Json::object(responses);
}

Json operation_json(const Operation& operation) {
  Arguments unused;
  const commands::OptionList options = operation.options(unused);
  std::vector<Json> parameters;
  if (operation.input == Operation::kModel) {
    parameters.push_back(
        Json::raw(R"({"name":"id","in":"path","required":true,"schema":{"type":"string"}})"));
  }
  for (const Option& option : options) parameters.push_back(parameter_of(option));
  Json::Members members{{"operationId", operation.name},
                        {"summary", operation.summary},
                        {"parameters", Json::list(parameters)},
                        {"responses", responses_of(operation, options.find("details") != nullptr)}};
  if (operation.method() == "POST") {
    const Json content = operation.input == Operation::kUpload
                             ? content_of("application/octet-stream",
                                          Json::object({{"type", "string"}, {"format", "binary"}}))
                             : content_of("text/plain", Json::object({{"type", "string"}}));
    members.emplace_back("requestBody", Json::object({{"required", true}, {"content", content}}));
  }
  if (operation.path == kHealthPath) members.emplace_back("security", Json::raw("[]"));
  return Json::object(members);
}

}  // namespace

std::string openapi_description() {
  std::map<std::string, Json::Members> methods;
  for (const Operation& operation : operations()) {
    methods[operation.path].emplace_back(operation.method() == "GET" ? "get" : "post",
                                         operation_json(operation));
  }
  Json::Members paths;
  for (const auto& [path, members] : methods) paths.emplace_back(path, Json::object(members));
  const Json components = Json::object(
      {{"securitySchemes", Json::raw(R"({"token":{"type":"http","scheme":"bearer"}})")},
       {"schemas", Json::raw(std::string(kSchemas))}});
  return Json::object(
             {{"openapi", "3.0.3"},
              {"info", Json::object({{"title", "shapedex"}, {"version", SHAPEDEX_VERSION}})},
              {"security", Json::raw(R"([{"token":[]}])")},
              {"paths", Json::object(paths)},
              {"components", components}})
             .indented() +
         '\n';
}

}  // namespace shapedex::server
