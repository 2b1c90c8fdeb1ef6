// The page: its scripts and style, each view's data, and the pictures inside it or beside it.

#include <algorithm>
#include <map>
#include <set>

#include "host/io/marked_file.h"
#include "host/io/output_folder.h"
#include "host/io/sequences.h"
#include "host/io/spool.h"
#include "host/mesh/formats.h"
#include "host/report/page_text.h"
#include "host/report/renderer.h"
#include "host/runtime/call.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

constexpr std::string_view kPolicy =
    R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
    R"(img-src 'self' file: data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">)";
constexpr MarkPlace kMark{"<!DOCTYPE html>\n<!-- ", " -->"};
constexpr const char* kFolderKind = "a report";
constexpr const char* kPageName = "index.html";
constexpr std::uint32_t kPicturesPerFolder = 1000;

bool is_one_file(const fs::path& destination) {
  return has_ending(destination.native(), ".html .htm ");
}

// With every '<' escaped, nothing in a name can end the element.
void write_data(OutputFile& page, std::string_view id, std::string_view json) {
  page.write(fmt::format(R"(<script type="application/json" id="{}">)", id));
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  while (!json.empty()) {
    const std::size_t plain =
        std::min(json.substr(0, kPiece).find('<'), std::min(json.size(), kPiece));
    page.write(json.substr(0, plain));
    json.remove_prefix(plain);
    if (!json.starts_with('<')) continue;
    page.write("\\u003c");
    json.remove_prefix(1);
  }
  page.write("</script>\n");
}

// "cannot open /home/me/a.bin: why" becomes "cannot open a.bin: why".
std::string without_folders(std::string cause) {
  cause.insert(cause.begin(), ' ');
  for (std::size_t at = cause.find(" /"); at != std::string::npos; at = cause.find(" /", at + 1))
    cause.erase(at + 1, cause.rfind('/', cause.find(": ", at)) - at);
  return cause.substr(1);
}

View skipped_view(std::span<const SkippedFile> files) {
  std::vector<std::string> names;
  for (const SkippedFile& file : files) names.push_back(file.name);
  names = shown_names(std::move(names));
  std::vector<Json> rows;
  for (std::size_t i = 0; i < files.size(); ++i)
    rows.push_back(Json::list(std::array{names[i], without_folders(files[i].cause)}));
  return {"skipped", "Skipped files", Json::list(rows).text()};
}

void write_page(const fs::path& file, const std::string& title,
                std::span<const std::shared_ptr<const View>> views, const Renderer& renderer,
                std::span<const SkippedFile> skipped, const Spool<std::uint32_t>* pictures) {
  MarkedFile page(file, kMark);
  page.write(fmt::format(
      "{}{}\n<style>\n{}</style>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n",
      page_text::kHead, kPolicy, page_text::kStyle));
  std::vector<Json> contents;
  const auto write_view = [&](const View& view, std::span<const std::uint32_t> numbers) {
    write_data(page, fmt::format("view-{}", contents.size()), view.data);
    write_data(page, fmt::format("pictures-{}", contents.size()), packed(numbers).text());
    contents.push_back(Json::object({{"kind", view.kind}, {"title", view.title}}));
  };
  for (std::size_t i = 0; i < views.size(); ++i) write_view(*views[i], renderer.numbers(i));
  write_view(skipped_view(skipped), {});
  // In the order of their numbers, so that the page is the same every time.
  for (std::uint32_t number = 0; pictures != nullptr && number < renderer.count(); ++number) {
    if (const std::string png = pictures->read(number); !png.empty())
      write_data(page, fmt::format("picture-{}", number), '"' + base64(png) + '"');
  }
  write_data(page, "report",
             Json::object({{"title", title},
                           {"version", SHAPEDEX_VERSION},
                           {"skipped", skipped.size()},
                           {"picturesPerFolder", pictures != nullptr ? 0 : kPicturesPerFolder},
                           {"views", Json::list(contents)}})
                 .text());
  if (std::ranges::any_of(views, [](const auto& view) { return view->has_3d; }))
    page.write(fmt::format("<script>\n{}</script>\n", page_text::kThree));
  page.write(fmt::format("<script>\n{}{}</script>\n", page_text::kSharedScripts,
                         page_text::kReportScripts));
  page.commit();
}

}  // namespace

std::vector<std::string> shown_names(std::vector<std::string> names) {
  const auto tails_of = [](const std::string& name) {  // The shortest first.
    std::vector<std::string> tails;
    if (!name.starts_with('/')) return tails;
    for (std::size_t start = name.size() - 1; start > 0; --start) {
      if (name[start - 1] == '/') tails.push_back(name.substr(start));
    }
    return tails;
  };
  std::map<std::string, std::size_t> owners;
  for (const std::string& name : std::set<std::string>(names.begin(), names.end())) {
    for (const std::string& tail : tails_of(name)) ++owners[tail];
  }
  for (std::string& name : names) {
    for (const std::string& tail : tails_of(name)) {
      name = tail;
      if (owners[tail] == 1) break;
    }
  }
  return names;
}

std::uint32_t View::add_picture(const Index& index, std::uint32_t model) {
  const std::string_view file = index.name(index.snapshot().listing->file_of(model));
  const Roots& known = index.snapshot().roots;
  Place place = known.place_of_name(file);
  const std::string& root = known[place.root].path.native();
  const auto number = static_cast<std::uint32_t>(std::ranges::find(roots, root) - roots.begin());
  if (number == roots.size()) roots.push_back(root);
  pictures.push_back({number, std::move(place.path)});
  if (index.part(model)) pictures.back().part = index.name(model).substr(file.size() + 1);
  return pictures.size() - 1;
}

std::uint32_t View::add_picture(std::string png) {
  if (png.empty()) throw UsageError("a report's thumbnail is empty");
  pictures.push_back({0, "", std::move(png)});
  return pictures.size() - 1;
}

std::shared_ptr<const View> View::finish(const Json::Members& members) {
  data = Json::object(members).text();
  return std::make_shared<View>(std::move(*this));
}

Report::Report(std::string title) : title_(std::move(title)) {}

void Report::add_skipped(std::span<const SkippedFile> files) {
  skipped_.insert(skipped_.end(), files.begin(), files.end());
  sort_unique(skipped_, [](const SkippedFile& file) { return std::tie(file.name, file.cause); });
}

fs::path Report::page_of(const fs::path& destination) {
  return is_one_file(destination) ? destination : destination / kPageName;
}

void Report::check_destination(const fs::path& destination) {
  with_library_errors([&] {
    if (!is_one_file(destination)) return OutputFolder::check(destination, kFolderKind);
    MarkedFile::check(destination, kMark, "a page");
  });
}

std::size_t Report::write(const fs::path& destination, const Options& options) const {
  check_destination(destination);
  return with_library_errors([&] {
    const Renderer renderer(views_);
    std::optional<Spool<std::uint32_t>> inlined;
    std::optional<OutputFolder> folder;
    if (is_one_file(destination)) {
      inlined.emplace(destination);
    } else {
      folder.emplace(destination, kFolderKind);
    }
    const std::vector<SkippedFile> undrawn = renderer.render(
        [&](std::uint32_t number, std::string_view png) {
          if (inlined) return inlined->add(number, png);
          folder->write(fmt::format("pictures/{}/{}.png", number / kPicturesPerFolder, number),
                        png);
        },
        options);
    std::vector<SkippedFile> skipped = skipped_;
    skipped.insert(skipped.end(), undrawn.begin(), undrawn.end());
    write_page(folder ? folder->staged(kPageName) : destination, title_, views_, renderer, skipped,
               inlined ? &*inlined : nullptr);
    if (folder) {
      folder->add(kPageName);
      folder->commit();
    }
    return undrawn.size();
  });
}

}  // namespace shapedex
