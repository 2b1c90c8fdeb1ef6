#include <fmt/format.h>

#include "host/python/bindings.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

using commands::kPython;
using commands::Option;

// One value of an option: its annotation, and how a sentence calls it.
std::pair<std::string, std::string> type_of(const Option& option) {
  if (option.role != Option::kPlain) return {"str | PathLike[str]", "a path"};
  switch (option.type) {
    case Option::kFlag:
      return {"bool", "True or False"};
    case Option::kWhole:
      return {"int", "a whole number"};
    case Option::kNumber:
      return {"float", "a number"};
    case Option::kPart:
      return {"tuple[int, int]", "two whole numbers, (i, n)"};
    case Option::kWeights:
      return {"Sequence[float] | Literal['auto']", "three numbers or 'auto'"};
    case Option::kBox:
      return {"Sequence[float] | str", "three numbers"};
    case Option::kWord:
      return {fmt::format("Literal['{}']", fmt::join(option.words, "', '")), "a string"};
    default:
      return {option.value_text == "PATH" ? "str | PathLike[str]" : "str", "a string"};
  }
}

// As the command line would have it. None if the value is of another type.
std::optional<std::string> option_text(const Option& option, nb::handle value) {
  if (option.role != Option::kPlain) {
    std::filesystem::path path;
    return nb::try_cast(value, path) ? std::optional(path.native()) : std::nullopt;
  }
  // Such as a folder, which may also be given by the start of a name.
  if (option.value_text == "PATH" && nb::hasattr(value, "__fspath__"))
    return nb::cast<std::filesystem::path>(value).native();
  if (nb::isinstance<nb::str>(value)) {
    // Never for a flag: the string "False" is true, and `prune` deletes.
    std::string text = bytes_of_text(nb::str(value));
    const bool fits = option.type == Option::kText || option.type == Option::kWord ||
                      option.type == Option::kBox ||
                      (option.type == Option::kWeights && text == "auto");
    return fits ? std::optional(std::move(text)) : std::nullopt;
  }
  if (option.type == Option::kFlag) return nb::bool_(value) ? "true" : "false";
  if (option.type == Option::kWhole && PyIndex_Check(value.ptr()) != 0)
    return nb::str(nb::handle(nb::module_::import_("operator").attr("index")(value))).c_str();
  if (double number = 0; option.type == Option::kNumber && nb::try_cast(value, number))
    return fmt::format("{}", number);
  if (std::array<std::int64_t, 2> part{}; option.type == Option::kPart && nb::try_cast(value, part))
    return fmt::format("{}/{}", part[0], part[1]);
  const bool takes_three = option.type == Option::kWeights || option.type == Option::kBox;
  if (std::array<double, 3> xyz{}; takes_three && nb::try_cast(value, xyz))
    return fmt::format("{}", fmt::join(xyz, ","));
  return std::nullopt;
}

std::string typed_dict(std::string_view name, const commands::OptionList& options) {
  std::string source = fmt::format("\n\nclass {}(TypedDict, total=False):\n", name);
  for (const Option& option : options.of(kPython)) {
    if (option.name == "k") continue;  // It may be given by position, so signatures name it.
    const std::string one = type_of(option).first;
    source +=
        fmt::format("    {}: {}{} | None\n    \"\"\"{}.\"\"\"\n", spelling_of(option.name, kPython),
                    one, option.form == Option::kSingle ? "" : " | Sequence[" + one + "]",
                    option.python_help.empty() ? option.help : option.python_help);
  }
  return source;
}

}  // namespace

void refuse_type(const std::string& name, nb::handle value, const std::string& expected) {
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", name, expected, nb::repr(value).c_str()).c_str());
}

void set_keywords(const nb::dict& keywords, const commands::OptionList& options,
                  commands::Given given) {
  const commands::OptionList own = options.of(kPython);
  for (const auto [key, value] : keywords) {
    const std::string name = bytes_of_text(nb::str(key));
    const auto option = std::ranges::find(
        own, name, [](const Option& one) { return spelling_of(one.name, kPython); });
    if (option == own.end()) nb::raise_type_error("unexpected keyword argument '%s'", name.c_str());
    if (value.is_none()) continue;
    const bool takes_list = option->form != Option::kSingle;
    const bool is_list = takes_list && nb::isinstance<nb::sequence>(value) &&
                         !nb::isinstance<nb::str>(value) && !nb::isinstance<nb::bytes>(value);
    for (const nb::handle item : is_list ? nb::tuple(value) : nb::make_tuple(value)) {
      const std::optional<std::string> text = option_text(*option, item);
      if (!text)
        refuse_type(name, value,
                    type_of(*option).second + (takes_list ? " or a list of them" : ""));
      given[option->name].push_back(*text);
    }
  }
  for (const Option& option : own) set_option(option, own, given, kPython);
}

std::string keyword_types() {
  using namespace commands;
  Options options;
  IndexRequest index;
  Search search;
  MatrixRequest matrix;
  ClassifyRequest classify;
  ListRequest lists;
  ScoringRequest scoring;
  DuplicateRequest duplicates;
  DiffRequest diff;
  MatchRequest match;
  PartialRequest partial;
  std::filesystem::path file;
  return "\"\"\"Made by the build, from the declarations of the options.\"\"\"\n\n"
         "from collections.abc import Sequence\nfrom os import PathLike\nfrom typing import "
         "Literal, TypedDict\n" +
         typed_dict("Device", device_options(options)) +
         typed_dict("Recipe", recipe_options(index.recipe)) +
         typed_dict("Index", index_options(index)) +
         typed_dict("Metric", metric_options(scoring.metric)) +
         typed_dict("Search", search_options(search)) +
         typed_dict("Approximate", approximate_option(search)) +
         typed_dict("Matrix", rows_option(matrix)) + typed_dict("Lists", list_options(lists)) +
         typed_dict("Classify", {label_options(classify.labels), vote_options(classify)}) +
         typed_dict("Scoring", scoring_options(scoring)) +
         typed_dict("Sample", sample_options(scoring.benchmark)) +
         typed_dict("Duplicates", duplicate_options(duplicates)) +
         typed_dict("Diff", {diff_options(diff), coloured_option(file), html_option(file)}) +
         typed_dict("Partial", partial_options(partial)) +
         typed_dict("Match",
                    {match_options(match), scan_options(partial), model_unit_option(partial)});
}

}  // namespace shapedex::python
