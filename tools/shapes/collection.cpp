#include "tools/shapes/collection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <iterator>

#include "host/io/file.h"
#include "host/io/hash.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/families.h"
#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

void write_model(const fs::path& path, std::string_view bytes) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write_at(0, std::as_bytes(std::span(bytes)));
}

}  // namespace

std::string off_text(const RawMesh& mesh) {
  std::string text = fmt::format("OFF\n{} {} 0\n", mesh.vertices.size(), mesh.faces.size());
  for (const auto& [x, y, z] : mesh.vertices) {
    fmt::format_to(std::back_inserter(text), "{} {} {}\n", static_cast<float>(x),
                   static_cast<float>(y), static_cast<float>(z));
  }
  for (const auto [a, b, c] : mesh.faces)
    fmt::format_to(std::back_inserter(text), "3 {} {} {}\n", a, b, c);
  return text;
}

std::string binary_stl(const RawMesh& mesh) {
  std::string bytes(80, ' ');
  bytes += bytes_of(std::array{static_cast<std::uint32_t>(mesh.faces.size())});
  for (const auto [a, b, c] : mesh.faces) {
    std::array<float, 12> facet{};
    for (int i = 0; i < 9; ++i)
      facet[3 + i] = static_cast<float>(mesh.vertices[std::array{a, b, c}[i / 3]][i % 3]);
    bytes.append(bytes_of(facet)).append(2, '\0');
  }
  return bytes;
}

void write_collection(const fs::path& folder, std::size_t models, std::size_t triangles,
                      std::uint64_t seed, bool is_bent) {
  for (const Family& family : families().first(std::min(models, families().size())))
    fs::create_directories(folder / family.name);
  tbb::parallel_for(std::size_t{0}, models, [&](std::size_t model) {
    Random random(short_hash(bytes_of(std::array{model}), seed));
    const Family& family = families()[model % families().size()];
    const std::size_t number = model / families().size();
    const double size = std::exp2(random.between(-3, 6));
    const double resolution = static_cast<double>(triangles) * random.between(0.5, 1.5);
    RawMesh mesh = family.make(random, resolution);
    if (is_bent) mesh = stretched_and_bent(std::move(mesh), random);
    mesh = mapped(rotated(std::move(mesh), random), [&](const Vertex& p) {
      return Vertex{size * (p[0] + 1), size * p[1], size * (p[2] - 2)};
    });
    const bool is_stl = number % 3 == 2;
    write_model(folder / family.name /
                    fmt::format("{}_{:03}.{}", family.name, number, is_stl ? "stl" : "off"),
                is_stl ? binary_stl(mesh) : off_text(mesh));
  });
}

void write_unrelated(const fs::path& folder, std::size_t models, std::uint64_t seed) {
  constexpr std::size_t kInFolder = 1000;
  const auto home = [&](std::size_t model) {
    return folder / fmt::format("{:04}", model / kInFolder);
  };
  for (std::size_t model = 0; model < models; model += kInFolder)
    fs::create_directories(home(model));
  tbb::parallel_for(std::size_t{0}, models, [&](std::size_t model) {
    Random random(short_hash(bytes_of(std::array{model}), seed));
    write_model(home(model) / fmt::format("{:07}.stl", model), binary_stl(unrelated_shape(random)));
  });
}

}  // namespace shapedex::shapes
