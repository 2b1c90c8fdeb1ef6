#include "tests/duplicates/library.h"

#include <fmt/core.h>

namespace shapedex::testing {

void Library::add(const std::string& name, const RawMesh& mesh) const {
  write("m/" + name + ".off", shapes::off_text(mesh));
}

void Library::add_turned(const std::string& name, const RawMesh& mesh) {
  const double shift = random.between(-5, 5);
  add(name, shapes::mapped(shapes::rotated(mesh, random), [&](const Vertex& p) {
        return Vertex{p[0] + shift, p[1], p[2] - shift};
      }));
}

Index Library::index() const {
  update_index(path() / "db.idx", {.paths = {path() / "m"}}, {.device = Device::kCpu});
  return Index(path() / "db.idx");
}

Rows Library::rows(const DuplicateRequest& request, const Options& options) const {
  const Index own = index();
  return rows_of(find_duplicates(own, request, options), own, request.against.value_or(own));
}

Rows rows_of(const Duplicates& found, const Index& first, const Index& second) {
  const auto bare = [](const std::string& name) {
    return std::filesystem::path(name).stem().string();
  };
  Rows rows;
  for (const DuplicatePair& pair : found.pairs) {
    rows.push_back(fmt::format("{} {} {} {}", pair.group == 0 ? "-" : std::to_string(pair.group),
                               bare(first.names()[pair.a]), bare(second.names()[pair.b]),
                               name_of(pair.kind)));
  }
  return rows;
}

RawMesh name_tag(int number) {
  const int row = number / 10;
  return shapes::embossed(shapes::drilled_plate(4, 2, 1, 0.4, 0.3),
                          {2.7 + 0.5 * (number % 10), 0.7 + 0.5 * row, 0.3}, 0.3, 0.15);
}

}  // namespace shapedex::testing
