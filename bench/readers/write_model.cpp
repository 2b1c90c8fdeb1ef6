// Writes a torus of about so many triangles, or for 12 a box, in the form that the file's name
// stands for.
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "bench/readers/forms.h"
#include "bench/tools.h"

namespace shapedex::bench {
namespace {

Surface box_surface() {
  Surface surface;
  for (std::uint32_t i = 0; i < 8; ++i)
    surface.vertices.push_back({(i & 1) * 9.0F, (i >> 1 & 1) * 5.0F, (i >> 2) * 3.0F});
  for (const auto& [side, u, v] : {std::array{1U, 2U, 4U}, {2U, 4U, 1U}, {4U, 1U, 2U}}) {
    for (const std::uint32_t first : {0U, side})
      surface.faces.insert(surface.faces.end(),
                           {{first, first + u, first + u + v}, {first, first + u + v, first + v}});
  }
  return surface;
}

}  // namespace

int write_model_main(int argc, char** argv) {
  for (const Form& form : kForms) {
    if (argc != 3 || std::string_view(argv[1]) != form.name) continue;
    std::ofstream out(form.name, std::ios::binary);
    const std::size_t triangles = std::strtoull(argv[2], nullptr, 10);
    return (out << form.write(triangles <= 12 ? box_surface() : torus(triangles))).flush() ? 0 : 1;
  }
  return usage("write-model FORM TRIANGLES, with a form such as binary.stl");
}

}  // namespace shapedex::bench
