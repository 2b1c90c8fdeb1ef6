// The command that lists copies and changed versions.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/commands/page.h"
#include "host/commands/result_tables.h"
#include "host/duplicates/pairs.h"
#include "shapedex/leaks.h"

namespace shapedex::commands {
namespace {

// Returns whether it left none out.
bool print_redundant(Console& console, char end, const Index& index, const Duplicates& found,
                     const Options& options) {
  std::ptrdiff_t printed = 0;
  for (const std::filesystem::path& path : redundant_files(index, found, options)) {
    // Its lines would be taken for other files.
    if (path.native().find(end) != std::string::npos) {
      console.say(fmt::format("left out {}: a name with a line break needs --null", path.native()));
      continue;
    }
    console.print(path.native() + end);
    ++printed;
  }
  return printed == std::ranges::count(found.pairs, true, &DuplicatePair::is_redundant);
}

void say_totals(Console& console, const DuplicateRequest& request, const Duplicates& found) {
  const std::size_t loose = std::ranges::count(found.pairs, 0U, &DuplicatePair::group);
  const auto loose_from = [&](CopyKind least) -> std::size_t {
    return std::ranges::count_if(found.pairs, [&](const DuplicatePair& pair) {
      return pair.group == 0 && pair.kind >= least;
    });
  };
  const std::size_t changed = loose_from(CopyKind::kChanged);
  const std::size_t across = loose - loose_from(CopyKind::kScaled);
  console.say(fmt::format(
      "groups: {}; pairs in them: {}; in none: {} changed, {} scaled or mirrored{}; "
      "meshes aligned: {} pairs",
      found.groups, found.pairs.size() - loose, changed, loose - changed - across,
      across > 0 ? fmt::format(", {} copies across groups", across) : "", found.checks));
  console.say(fmt::format("tolerance: {}; {}", tolerance_in_words(request),
                          request.allow_changed
                              ? "changed versions within it are in the groups"
                              : "a pair within it that is not the same part is listed as changed"));
  if (!found.contained.empty()) {
    console.say(fmt::format(
        "pairs in which one file is contained in another: {}; that makes neither redundant",
        found.contained.size()));
  }
  if (found.reached_twice > 0) {
    console.say(fmt::format("files reached twice, and not paired with themselves: {}",
                            found.reached_twice));
  }
  if (found.skipped > 0) {
    console.say(fmt::format("files not judged: {}; `shapedex index` brings an index up to date",
                            found.skipped));
  }
}

// Of the models on one side of the pairs.
std::string matches_text(const Duplicates& found, std::uint32_t DuplicatePair::*side,
                         std::size_t models, std::string_view whose) {
  std::set<std::uint32_t> listed, copied;
  for (const DuplicatePair& pair : found.pairs) {
    listed.insert(pair.*side);
    if (pair.kind != CopyKind::kChanged) copied.insert(pair.*side);
  }
  return duplicates::copies_in_words(copied.size(), listed.size() - copied.size(), models, whose);
}

void say_outcome(Console& console, const DuplicateRequest& request, const Index& index,
                 const Duplicates& found) {
  if (!found.against) {
    return console.say(
        fmt::format("removing the {} redundant files would free {}",
                    std::ranges::count(found.pairs, true, &DuplicatePair::is_redundant),
                    size_text(found.redundant_bytes)));
  }
  const auto models_of = [](const Index& one) {
    return one.roots().size() == 1 ? one.roots()[0].alias + " models" : "models";
  };
  const bool is_index = request.against.has_value();
  if (is_index) console.say(matches_text(found, &DuplicatePair::a, index.size(), models_of(index)));
  console.say(matches_text(found, &DuplicatePair::b, found.against->size(),
                           is_index ? models_of(*found.against) : "new models"));
}

struct DuplicatesCommand final : Command {
  std::string collection, against;
  DuplicateRequest request;
  bool redundant = false, null = false;
  fs::path leak_folder;

  OptionList declare() override {
    return {
        index_argument(collection),
        path(Option::kIndex, "against", "DB2|MESH",
             "Compare with this index, or with a file, archive or folder that is in none", against),
        duplicate_options(request),
        flag("redundant", "Print only the paths that are safe to remove", redundant),
        flag("null", "End each path with a NUL, for xargs -0", null).needing("redundant"),
        path(Option::kOutput, "leak-check", "FOLDER",
             "DB is a test set and DB2 the training set: write the clean list and suspects",
             leak_folder)
            .needing("against"),
        html_option(html),
        title_option(),
        format_option().excluding("redundant"),
        resource_options(options),
        cluster_option()};
  }

  int run(Console& console) override {
    const Index index(collection);
    Page page(*this);
    if (against.empty() || Index::exists(against)) {
      request.against = open_if_named(against);
    } else {
      request.against_files = {against};
    }
    if (!leak_folder.empty()) {
      if (!request.against) throw UsageError("a leak check needs the training set's index");
      check_leaks_destination(leak_folder);
    }
    const Duplicates found = find_duplicates(index, request, options);
    bool is_whole = found.skipped == 0;
    if (redundant) {
      is_whole = print_redundant(console, null ? '\0' : '\n', index, found, options) && is_whole;
    } else {
      print_pairs(console, format, index, found);
    }
    say_totals(console, request, found);
    if (leak_folder.empty()) say_outcome(console, request, index, found);

    if (page.is_wanted())
      page->add_duplicates(title, index, request, found, options, !leak_folder.empty());
    page->add_skipped(index.skipped());
    if (found.against) page->add_skipped(found.against->skipped());
    const int status = is_whole ? kDone : kSomeSkipped;
    if (leak_folder.empty()) return page.finish(console, status);

    const Leaks leaks = find_leaks(index, found, options);
    write_leaks(index, *found.against, leaks, leak_folder);
    console.say(fmt::format("wrote {} and {}", (leak_folder / "clean.txt").native(),
                            (leak_folder / "suspects.csv").native()));
    if (page.is_wanted()) page->add_leaks("Suspects", index, *found.against, leaks);
    const int last_status = page.finish(console, status);
    console.conclude(leaks.summary(index.size()));
    return last_status;
  }

  // Files are deleted on the word of that list, so it is never an old one.
  TaskFacts facts() const override { return {.reads_models = true, .is_reusable = !redundant}; }
  Forecast forecast(const TaskInputs& inputs) const override { return {inputs.queries}; }
};

}  // namespace

CommandType duplicates_command() {
  return {"duplicates",
          "List the copies and changed versions in a collection, or across two",
          "models.idx --prefer newest --html duplicates.html",
          make_command<DuplicatesCommand>,
          CommandType::kStep,
          "Duplicates"};
}

}  // namespace shapedex::commands
