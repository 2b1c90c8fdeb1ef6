#include "host/commands/shared_options.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "host/io/text.h"

namespace shapedex::commands {
namespace {

std::uint64_t bytes_of_size(const std::string& text) {
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string unit =
      ascii_lower(trimmed({std::from_chars(text.data(), end, count).ptr, end}));
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool is_unit = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (is_unit && count >= 1 && count < 1e18) return static_cast<std::uint64_t>(count);
    count *= 1024;
  }
  throw UsageError("expected a size such as 512M or 1.5G");
}

template <class Field>
Option names(std::string name, std::string help, Field field) {
  return {std::move(name), "LIST", std::move(help),
          [field](Arguments& a, const std::string& list) {
            for (std::string& one : comma_separated(list)) field(a).push_back(std::move(one));
          },
          Option::kRepeated};
}

Shortlist& shortlist_of(Arguments& a) {
  return a.metric.shortlist ? *a.metric.shortlist : a.metric.shortlist.emplace();
}

void set_shortlist(Arguments& a, const std::string& size) {
  if (size.ends_with('%')) {
    shortlist_of(a).share = number_of(size.substr(0, size.size() - 1), 0, 100) / 100;
  } else {
    shortlist_of(a).models = whole_number_of(size, 1, INT64_MAX);
  }
}

}  // namespace

std::pair<unsigned, unsigned> part_of_many(std::string_view text) {
  unsigned part = 0;
  unsigned parts = 0;
  const auto first = std::from_chars(text.begin(), text.end(), part);
  const bool is_fraction = first.ec == std::errc() && first.ptr != text.end() &&
                           *first.ptr == '/' &&
                           std::from_chars(first.ptr + 1, text.end(), parts).ptr == text.end();
  if (!is_fraction || parts == 0 || part > parts)
    throw UsageError("expected I/N, with I at most N");
  return {part % parts, parts};
}

Option index_argument() {
  return text("collection", "DB", "The index", FIELD(target))
      .as(Option::kIndex)
      .positional()
      .required();
}

Option paths_argument(std::string name, std::string value_text, std::string help) {
  return texts(std::move(name), std::move(value_text), std::move(help), FIELD(paths))
      .as(Option::kMesh)
      .positional();
}

Option output_option(std::string value_text, std::string help) {
  return text("output", std::move(value_text), std::move(help), FIELD(output)).as(Option::kOutput);
}

Option format_option() {
  return choice<Format>("format", {"table", "csv", "json"},
                        "How results are printed (default: table)", FIELD(format));
}

Option against_option() {
  return text("against", "DB2", "Compare with this index instead of DB itself", FIELD(against))
      .as(Option::kIndex);
}

Option k_option(std::string help) {
  return {"k", "N", std::move(help),
          [](Arguments& a, const std::string& k) { a.k = whole_number_of(k, 1, INT64_MAX); }};
}

Option matching_option() {
  return choice<Matching>("matching", {"hard", "soft", "representative"},
                          "How shape contexts are matched (default: as in the recipe)",
                          FIELD(metric.matching));
}

Option unit_option() {
  return one_of(
      "assume-unit", {"mm", "cm", "m", "in", "ft"},
      "The unit of files that declare none, such as STL (default: mm)",
      [](Arguments& a, std::size_t unit) {
        a.metric.assumed_metres_per_unit = std::array{0.001, 0.01, 1.0, 0.0254, 0.3048}[unit];
      });
}

Option html_option() {
  return text("html", "FILE", "Also write a page with pictures: a .html file, or a folder",
              FIELD(html))
      .as(Option::kOutput);
}

Option title_option() { return text("title", "TEXT", "The page's title", FIELD(title)); }

OptionList resource_options() {
  return {{"threads", "N", "Use at most this many threads (default: all cores, or the cgroup's)",
           [](Arguments& a, const std::string& n) {
             a.options.threads = whole_number_of(n, 1, 1 << 20);
           }},
          {"memory", "SIZE",
           "Memory to stay within, such as 2G (default: 4G, or half of the machine's or cgroup's)",
           [](Arguments& a, const std::string& size) { a.options.memory = bytes_of_size(size); }}};
}

OptionList device_options() {
  return joined(choice<Device>("device", {"auto", "cpu", "cuda"},
                               "auto takes a GPU if the job is large enough to repay starting it",
                               FIELD(options.device)),
                resource_options());
}

OptionList recipe_options() {
  return {text("preset", "NAME",
               fmt::format("A built-in recipe: {}", fmt::join(Recipe::preset_names(), ", ")),
               FIELD(preset)),
          text("config", "FILE", "A recipe in TOML", FIELD(config))
              .as(Option::kInput)
              .excluding("preset")};
}

OptionList metric_options() {
  return joined(
      names("channels", "Compare only these channels, such as N,O", FIELD(metric.channels)),
      one_of("metric", {"inv-l1", "l1"},
             "inv-l1 (the default) tries all 48 axis swaps and mirrorings",
             [](Arguments& a, std::size_t word) { a.metric.invariant = word == 0; }),
      flag("distinguish-mirrors", "Treat mirror images as different: try only the 24 rotations",
           FIELD(metric.distinguish_mirrors)),
      Option{"size-weight", "W", "Add W to a distance for each doubling in size (default: 0)",
             [](Arguments& a, const std::string& w) {
               a.metric.size_weight = number_of(w, -HUGE_VAL, HUGE_VAL);
             }},
      unit_option().needing("size-weight"),
      flag("rerank", "Bring forward the models that chains of close neighbours lead to",
           FIELD(metric.rerank)),
      matching_option(),
      Option{"shortlist", "N|P%", "Match shape contexts only with this many of the nearest models",
             set_shortlist},
      names(
          "shortlist-by",
          "The channels that pick them, or `representatives` (default: all channels)",
          [](Arguments & a) -> auto& { return shortlist_of(a).by; })
          .needing("shortlist"),
      device_options());
}

OptionList search_options() {
  return joined(
      k_option("How many neighbours (default: 10)"),
      Option{"radius", "R", "All neighbours within this distance, or with -k the nearest of them",
             [](Arguments& a, const std::string& r) {
               a.radius = static_cast<float>(number_of(r, 0, HUGE_VAL));
             }},
      html_option(), title_option(), format_option(), metric_options());
}

OptionList label_options() {
  return {text("labels", "FILE",
               "A .cla or .csv file (default: a class is the first folder below the root)",
               FIELD(benchmark.labels.file))
              .as(Option::kInput),
          text("label-pattern", "REGEX", "Its first group, found in a model's name, is the class",
               FIELD(benchmark.labels.pattern))
              .excluding("labels")};
}

OptionList benchmark_options() {
  return joined(
      against_option(), label_options(),
      text("target-labels", "FILE", "The targets and their classes, if they differ",
           FIELD(benchmark.target_labels.file))
          .as(Option::kInput),
      text("target-pattern", "REGEX", "The targets are the models in whose names it finds a class",
           FIELD(benchmark.target_labels.pattern))
          .excluding("target-labels"));
}

OptionList matrix_options() {
  return {{"values", "LIST",
           "What each matrix holds: distances, similarities, or N x D embeddings to compare by "
           "cosine or euclidean",
           [](Arguments& a, const std::string& list) {
             for (const std::string& word : comma_separated(list))
               a.eval.matrices.values.push_back(values_named(word));
           },
           Option::kRepeated},
          texts("rows", "FILE",
                "The names of a matrix's rows, one to a line (default: MATRIX.rows.txt); may be "
                "repeated, once for each matrix",
                FIELD(eval.matrices.rows))
              .as(Option::kInput),
          texts("columns", "FILE", "The same for columns, if they are other models",
                FIELD(eval.matrices.columns))
              .as(Option::kInput),
          flag("label-order", "A matrix without names is in the order of the label file",
               FIELD(eval.matrices.label_order))
              .needing("labels")};
}

OptionList fusion_options() {
  return {texts("fuse", "MATRIX|DB2", "Add these distances; may be repeated", FIELD(eval.fused))
              .as(Option::kInput),
          {"weights", "LIST", "Of the first source and each fused one",
           [](Arguments& a, const std::string& list) {
             for (const std::string& weight : comma_separated(list))
               a.eval.weights.push_back(number_of(weight, -1e30, 1e30));
           }},
          one_of("fuse-by", {"spread", "raw"},
                 "spread (the default) first divides each source by its interquartile range",
                 [](Arguments& a, std::size_t word) { a.eval.equalise = word == 0; })
              .needing("fuse")};
}

}  // namespace shapedex::commands
