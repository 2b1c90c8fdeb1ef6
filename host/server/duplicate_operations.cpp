// Reviewing duplicates. Nothing here changes a model's file.
#include <sstream>

#include "host/commands/request_options.h"
#include "host/commands/result_tables.h"
#include "host/duplicates/distinct_pairs.h"
#include "host/server/api.h"

namespace shapedex::server {
namespace {

using commands::Option;
using commands::OptionList;
using duplicates::DistinctPairs;

std::vector<std::array<std::string, 2>> id_pairs_in(const std::string& body) {
  constexpr std::size_t kMostPairs = 100'000;
  std::vector<std::array<std::string, 2>> pairs;
  std::istringstream words(body);
  for (std::array<std::string, 2> ids; words >> ids[0]; pairs.push_back(ids)) {
    if (!(words >> ids[1])) throw UsageError("the body needs two ids to a line");
    if (pairs.size() == kMostPairs)
      throw UsageError(fmt::format("the body has over {} pairs, the limit", kMostPairs));
  }
  return pairs;
}

OptionList finding_options(Arguments& own) {
  return {commands::duplicate_options(own.duplicates),
          commands::number("wait", "SECONDS", "How long to wait for the result (default: 10)",
                           own.wait, 0, 3600)
              .changing(Option::kSpeed),
          details_option(own, "Also describe each row's models, and list the files not judged")};
}

Reply duplicates_reply(const DuplicateSearch::Result& result, bool with_details) {
  const ServedIndex& served = *result.index;
  Printed rows;
  commands::print_pairs(rows, commands::Format::kJson, served.index(), result.found);
  if (!with_details) return {std::move(rows.text)};
  const auto pair_json = [&](const DuplicatePair& pair) {
    return Json::object({{"a", served.describe(pair.a)},
                         {"b", served.describe(pair.b)},
                         {"a_in_archive", pair.file_a.is_in_archive},
                         {"b_in_archive", pair.file_b.is_in_archive},
                         {"redundant", pair.is_redundant}});
  };
  const auto skipped_json = [](const SkippedFile& file) {
    return Json::object({{"name", file.name}, {"cause", file.cause}});
  };
  return Reply::of(Json::object({{"rows", Json::raw(std::move(rows.text))},
                                 {"pairs", Json::list(result.found.rows(), pair_json)},
                                 {"skipped", Json::list(result.skipped, skipped_json)}}));
}

Reply list_duplicates(Context& context) {
  const Arguments& own = context.arguments;
  const auto state = context.services.duplicates.ask(
      context.index, own.duplicates,
      context.options + DistinctPairs(context.index->index().snapshot()).text(),
      std::min(seconds_from_now(own.wait), context.deadline.time()));
  if (const auto* result = std::get_if<DuplicateSearch::SharedResult>(&state))
    return duplicates_reply(**result, own.details);
  const auto& [unit, done, total] = std::get<DuplicateSearch::Underway>(state);
  Reply reply = Reply::of(Json::object({{"unit", unit}, {"done", done}, {"total", total}}));
  reply.status = kAccepted;
  return reply;
}

OptionList removal_options(Arguments& own) {
  return commands::flag("null", "End each path with a NUL, for xargs -0", own.null);
}

Reply list_removals(Context& context) {
  const char end = context.arguments.null ? '\0' : '\n';
  Reply reply{"", "text/plain"};
  for (const fs::path& path :
       chosen_files(*context.services.duplicates.last(), id_pairs_in(*context.body),
                    context.deadline.options(context.services.background))) {
    // Its lines would be taken for other files.
    if (path.native().find(end) == std::string::npos) reply.body += path.native() + end;
  }
  return reply;
}

Reply list_marks(Context& context) {
  const ServedIndex& served = *context.index;
  const DistinctPairs marks(served.index().snapshot());
  std::map<ContentHash, std::optional<std::uint32_t>> models;
  for (const auto& [a, b] : marks.all()) models[a] = models[b] = std::nullopt;
  for (std::uint32_t model = 0; !models.empty() && model < served.index().size(); ++model) {
    const auto found = models.find(served.contents_of(model));
    if (found != models.end() && !found->second) found->second = model;
  }
  std::vector<Json> pairs;
  for (const auto& [a, b] : marks.all()) {
    if (!models[a] || !models[b]) continue;
    pairs.push_back(
        Json::object({{"a", served.describe(*models[a])}, {"b", served.describe(*models[b])}}));
  }
  return Reply::of(Json::list(pairs));
}

OptionList marking_options(Arguments& own) {
  return commands::flag("undo", "Take the marks away", own.undo);
}

Reply mark_pairs(Context& context) {
  const ServedIndex& served = *context.index;
  std::vector<DistinctPairs::Pair> pairs;
  const auto contents_of = [&](const std::string& id) {
    const std::uint32_t model = served.model_with(id);
    if (served.index().part(model)) throw UsageError("only whole files can be marked");
    return served.contents_of(model);
  };
  for (const auto& [a, b] : id_pairs_in(*context.body))
    pairs.push_back({contents_of(a), contents_of(b)});
  DistinctPairs::mark(served.index().snapshot(), pairs, !context.arguments.undo);
  return list_marks(context);
}

}  // namespace

std::vector<Operation> duplicate_operations() {
  return {
      {"/api/duplicates", "duplicates",
       "The rows of `duplicates`. Until they are found the status is 202; ask again",
       Operation::kNothing, "Duplicates", finding_options, list_duplicates},
      {"/api/redundant", "redundant",
       "For lines of an id to keep and an id to remove, from the last duplicates, the paths to "
       "remove. A path is left out if either file has changed",
       Operation::kPairs, "text/plain", removal_options, list_removals, true},
      {"/api/not-the-same", "marks", "The pairs that are marked as not the same",
       Operation::kNothing, "Marks", nullptr, list_marks},
      {"/api/not-the-same", "mark", "Marks pairs as not the same, so `duplicates` leaves them out",
       Operation::kPairs, "Marks", marking_options, mark_pairs}};
}

}  // namespace shapedex::server
