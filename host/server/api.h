// The API's operations. Each declares its options as a command does, and the OpenAPI description is
// made from the same table that routes requests.
#pragma once

#include "host/commands/console.h"
#include "host/commands/request_options.h"
#include "host/server/duplicate_search.h"
#include "host/server/search_queue.h"
#include "host/server/upload.h"
#include "shapedex/diff.h"

namespace shapedex::server {

/// What lasts from one request to the next.
struct Services {
  Services(const Settings& settings, const Options& options, const LiveIndex::Say& say);

  Settings settings;
  Engine engine;
  Engine background;  ///< For long work, whose tasks a search would otherwise wait behind.
  LiveIndex index;
  DuplicateSearch duplicates;
  UploadParser uploads;
  SearchQueue searches;
  TaskQueue mesh_work;
};

/// What the operations' options set.
struct Arguments {
  std::string name, words, folder;
  Search search;
  DiffRequest diff;
  DuplicateRequest duplicates;
  commands::PartialRequest partial;
  std::vector<std::string> with;
  std::size_t offset = 0, limit = 100;
  int side = 128;
  double wait = 10;
  bool details = false, sizes = false, null = false, undo = false;
};

/// A request that has been admitted and read.
struct Context {
  Services& services;
  Deadline deadline;
  SharedIndex index{};
  Arguments arguments{};
  std::string options{};  ///< Those that decide a result, as text.
  std::optional<std::uint32_t> model{};
  std::optional<Mesh> upload{};
  Body body{};

  [[nodiscard]] double assumed_metres_per_unit() const {
    return services.settings.metric.assumed_metres_per_unit;
  }
  /// The model in the path, or else the upload.
  [[nodiscard]] Mesh mesh() const { return model ? index->mesh_of(*model) : *upload; }
};

struct Operation {
  enum Input {
    kNothing,
    kModel,   ///< The path has its id.
    kUpload,  ///< The body is a file.
    kPairs    ///< The body has two ids to a line.
  };

  std::string path, name, summary;
  Input input;
  /// A name in schemas.json, or a media type. With details, the name gets "WithDetails".
  std::string result;
  commands::OptionList (*declare)(Arguments&);
  Reply (*answer)(Context&);
  bool reads_meshes = false;  ///< It then waits its turn.

  [[nodiscard]] std::string_view method() const { return input >= kUpload ? "POST" : "GET"; }
  [[nodiscard]] commands::OptionList options(Arguments& arguments) const;
};

inline constexpr std::string_view kHealthPath = "/api/health";

std::span<const Operation> operations();
std::vector<Operation> search_operations();
std::vector<Operation> model_operations();
std::vector<Operation> duplicate_operations();

/// For a request that has passed `Access`. Throws a Refusal, or one of the library's errors.
Reply answer(Services& services, const Request& request);

std::string openapi_description();

// What several operations share.

commands::Option details_option(Arguments& arguments, std::string help);

/// Collects what a command would print.
struct Printed final : commands::Console {
  void print(std::string_view piece) override { text += piece; }
  void say(std::string_view /*message*/) override {}

  std::string text;
};

}  // namespace shapedex::server
