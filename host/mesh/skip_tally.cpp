#include "host/mesh/skip_tally.h"

#include <algorithm>

namespace shapedex {
namespace {

struct CauseKind {
  std::string_view phrases;  // Any of these, each ended by a '|'.
  std::string_view name;
  std::string_view remedy;
};

// The first that matches counts.
constexpr CauseKind kCauseKinds[] = {
    {"it has no part '|", "no such part", "name a part that `info` lists"},
    {"Git LFS pointer|", "Git LFS pointer", "run `git lfs pull`"},
    {"git-annex pointer|", "git-annex pointer", "run `git annex get`"},
    {"is a web page|is empty|", "web page or empty file", "download it again"},
    {"point cloud|", "point cloud in another format", "save it as PLY, PCD or XYZ"},
    {"it is a drawing|", "drawing of lines", "extrude it, or leave it out with --exclude"},
    {"no geometry|zero area|too thin|leave no surface|", "no surface",
     "export it with its model, or leave it out with --exclude"},
    {"its descriptor was damaged|has changed since|it is missing|with the same contents|",
     "out of date in the index", "run `index` on it again"},
    {"not enough memory|", "too little memory", "try fewer --threads, or a larger machine"},
    {"outside its folder|", "refers to a file outside its folder",
     "index a folder that holds both files"},
    {"holds no file|No such file|", "missing file, or missing file that it refers to",
     "restore the file"},
    {"Permission denied|", "no permission to read it", "ask for permission"},
    {"name holds a line break|name cannot be decoded|add .gz or .zip|no mesh format's ending|",
     "unusable name", "rename it"},
    {"the limit|", "over a limit", "simplify it, or split it up"},
    {"with a password|", "locked with a password", "unpack it first"},
    {"the archive is damaged|gzip data|", "damaged, truncated or locked archive",
     "fetch it again, or unpack it with its own program"},
    {"truncated|", "damaged or truncated", "fetch or export it again"},
    {"cannot be read|cannot read all of it|cannot be meshed|", "feature that cannot be read",
     "export it as plain triangles"},
    {"cannot open |Input/output error|importer stopped|importer was stopped|shapedex-worker|",
     "could not be read just now", "check the drive and run again"},
    {"|", "malformed", "export it again, or mend it at the place named"},
};

bool matches(const CauseKind& kind, std::string_view cause) {
  for (std::string_view rest = kind.phrases; !rest.empty();
       rest.remove_prefix(rest.find('|') + 1)) {
    if (cause.find(rest.substr(0, rest.find('|'))) != std::string_view::npos) return true;
  }
  return false;
}

SkipTally::Row row_for(std::string_view cause) {
  // Each format that has no reader is a kind of its own.
  constexpr std::string_view kOpening = "it is ";
  constexpr std::string_view kUnread = ", which cannot be read as a mesh";
  if (cause.starts_with(kOpening) && cause.ends_with(kUnread) &&
      !cause.starts_with("it is a point")) {
    cause.remove_prefix(kOpening.size());
    cause.remove_suffix(kUnread.size());
    if (cause.starts_with("a ") || cause.starts_with("an "))
      cause.remove_prefix(cause.find(' ') + 1);
    return {std::string(cause), "export a mesh, such as STL or 3MF"};
  }
  const CauseKind& kind = *std::ranges::find_if(
      kCauseKinds, [&](const CauseKind& each) { return matches(each, cause); });
  return {std::string(kind.name), kind.remedy};
}

}  // namespace

std::uint64_t SkipTally::add(std::string_view cause) {
  const Row row = row_for(cause);
  return ++rows_.try_emplace(row.kind, row).first->second.files;
}

std::vector<SkipTally::Row> SkipTally::rows() const {
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  for (const auto& [kind, row] : rows_) rows.push_back(row);
  std::ranges::stable_sort(rows, std::greater(), &Row::files);
  return rows;
}

}  // namespace shapedex
