// Writes the collections for bench/duplicates.py, and prints the truth about them as CSV.
#include <fcntl.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/readers/model_writers.h"
#include "bench/tools.h"
#include "host/align/deviation.h"
#include "host/align/hull.h"
#include "host/io/file.h"
#include "host/mesh/model_file.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/copies.h"
#include "tools/shapes/decimate.h"
#include "tools/shapes/drawn_parts.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/parts.h"

namespace shapedex::bench {
namespace {

using namespace shapes;

// The first ten leave the surface as it was.
constexpr std::array<std::string_view, 13> kKinds{
    "bytes",    "format",  "moved",      "rotated",   "scaled", "mirrored",   "reordered",
    "unwelded", "rewound", "subdivided", "decimated", "noisy",  "all at once"};
constexpr std::size_t kExactKinds = 10;

void save(const fs::path& path, std::string_view bytes) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write_at(0, std::as_bytes(std::span(bytes)));
}

RawMesh in_file_coordinates(const PreparedMesh& mesh) {
  RawMesh raw;
  const auto [x0, y0, z0] = mesh.origin;
  for (const auto [x, y, z] : mesh.vertices)
    raw.vertices.push_back({x0 + mesh.unit * x, y0 + mesh.unit * y, z0 + mesh.unit * z});
  raw.faces = mesh.faces;
  return raw;
}

// The ending, and the bytes.
std::pair<const char*, std::string> in_any_format(const RawMesh& mesh, Random& random) {
  Surface surface;
  for (const auto& [x, y, z] : mesh.vertices)
    surface.vertices.push_back(
        {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  for (const auto [a, b, c] : mesh.faces) surface.faces.push_back({a, b, c});
  constexpr std::array<std::pair<const char*, std::string (*)(const Surface&)>, 6> kWriters{
      {{"obj", obj},
       {"stl", text_stl},
       {"stl", binary_stl},
       {"ply", text_ply},
       {"ply", binary_ply},
       {"glb", glb}}};
  const auto [ending, write] = kWriters[random.below(kWriters.size())];
  return {ending, write(surface)};
}

// Before the copy is moved, so that no alignment comes into it.
const char* band_of(const PreparedMesh& original, const RawMesh& copy, double tolerance) {
  const align::Surface target(original);
  const align::Surface source(prepare(copy));
  const double limit = tolerance * align::Hull(original).diameter;
  if (deviation(target, source, {}, limit / 2).is_within) return "half";
  return deviation(target, source, {}, limit).is_within ? "whole" : "beyond";
}

// Returns the truth's row, or nothing if the mesh has no face to spare for decimation.
std::string plant(const fs::path& file, std::string_view kind, const fs::path& stem,
                  double tolerance, Random& random) {
  const auto row = [&](const std::string& copy, const char* band) {
    return fmt::format("{},{},{},{}\n", kind, file.string(), copy, band);
  };
  if (kind == "bytes") {
    const std::string copy = stem.string() + file.extension().string();
    save(copy, read_file(file));
    return row(copy, "half");
  }
  const auto is = [&](std::string_view edit) { return kind == edit || kind == kKinds.back(); };
  const PreparedMesh original = parse_model(open_lone_model(file));
  RawMesh mesh = in_file_coordinates(original);
  if (is("decimated")) {
    const double share = random.between(0.2, 0.7);
    mesh = decimated(mesh, share, tolerance * random.between(0.05, 0.4));
    if (kind == "decimated" && mesh.faces.size() == original.faces.size()) return {};
  }
  if (is("noisy")) mesh = noisy(mesh, tolerance * random.between(0.02, 0.14), random);
  const char* band = is("decimated") || is("noisy") ? band_of(original, mesh, tolerance) : "half";
  if (kind == "subdivided") mesh = quartered(mesh);
  if (is("reordered")) mesh = reordered(mesh, random);
  if (is("rewound")) mesh = rewound(mesh, random);
  if (is("unwelded")) mesh = unwelded(mesh);

  align::Similarity move = random_similarity(random, original.unit / 4, is("mirrored"));
  if (!is("scaled")) move = {move.rotation, 1, move.translation / move.scale};
  // Some are scaled by only a little more than could pass for the same size.
  if (is("scaled") && std::abs(std::log(move.scale)) < 4 * tolerance)
    move.scale = 1 + 4 * tolerance;
  if (kind == "format") move = {};
  if (kind == "moved" || kind == "reordered" || kind == "unwelded") move.rotation.setIdentity();
  mesh = mapped(std::move(mesh), [&](const Vertex& p) {
    const align::Vector moved = move(align::Vector(p.data()));
    return Vertex{moved.x(), moved.y(), moved.z()};
  });
  const auto [ending, bytes] =
      kind == "format" ? in_any_format(mesh, random) : std::pair("off", off_text(mesh));
  const std::string copy = fmt::format("{}.{}", stem.string(), ending);
  save(copy, bytes);
  return row(copy, band);
}

// Half of them are of the exact kinds.
void plant_copies(const fs::path& out, const std::vector<fs::path>& folders, std::size_t every,
                  double tolerance) {
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (kind_of(entry.path().native()) == FileKind::kMesh) files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  std::vector<std::string> rows(files.size() / every);
  tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t i) {
    Random random(i);
    const std::string_view kind =
        kKinds[i % 2 == 0 ? i / 2 % kExactKinds
                          : kExactKinds + i / 2 % (kKinds.size() - kExactKinds)];
    rows[i] = plant(files[i * every], kind, out / fmt::format("copy{}", i), tolerance, random);
  });
  fmt::print("kind,original,copy,band\n{}", fmt::join(rows, ""));
}

void write_parts(const fs::path& out, std::size_t count) {
  Random random(1);
  for (std::size_t i = 0; i < count; ++i) {
    const auto cells = [&] { return static_cast<std::uint32_t>(2 + random.below(4)); };
    const double first = random.between(0, 1);
    const double second = random.between(0, 1);
    const std::array grid{cells(), cells(), cells()};
    const RawMesh part =
        i % 7 == 4   ? bolt(0.4 + 0.3 * first, 2 + 10 * second)
        : i % 7 == 5 ? drilled_plate(grid[0], grid[1], grid[2], 0.3 + 0.5 * first, 0.2 + second)
        : i % 7 == 6 ? bracket({1, 1.4 + first, 2.8 + second}, 0.1 * grid[0])
                     : symmetric_part(i % 7, random);
    save(out / fmt::format("part{}.stl", i),
         shapes::binary_stl(scaled(part, std::exp2(random.between(1, 6)))));
  }
}

// Plates of one size, which differ only in where their letters stand.
void write_tags(const fs::path& out, std::size_t count) {
  Random random(3);
  for (std::size_t i = 0; i < count; ++i) {
    RawMesh tag = drilled_plate(4, 2, 1, 0.4, 0.3);
    for (int word = 0; word < 3; ++word)
      tag = embossed(tag, {random.between(2.5, 7.5), random.between(0.5, 3.5), 0.3}, 0.4, 0.15);
    save(out / fmt::format("tag{}.stl", i), shapes::binary_stl(tag));
  }
}

// One gear, turned another way in each file.
void write_crowd(const fs::path& out, std::size_t count) {
  Random random(4);
  const RawMesh part = gear(20, 0.3, 0.4);
  for (std::size_t i = 0; i < count; ++i)
    save(out / fmt::format("gear{}.stl", i), shapes::binary_stl(rotated(part, random)));
}

// Plates of one outline, with three holes in different places. Each fiftieth is there twice, and
// the second is meshed more finely.
void write_plates(const fs::path& out, std::size_t count) {
  Random random(5);
  fmt::print("original,copy\n");
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<Hole> holes;
    for (const double left : {0, 40, 80})
      holes.push_back({left + random.between(5, 35), random.between(5, 75), 2.5});
    const std::string stem = out / fmt::format("plate{}", i);
    save(stem + ".stl", shapes::binary_stl(holed_plate({120, 80, 3}, holes, {32})));
    if (i % 50 != 0) continue;
    save(stem + "fine.stl",
         shapes::binary_stl(rotated(holed_plate({120, 80, 3}, holes, {75}), random)));
    fmt::print("{0}.stl,{0}fine.stl\n", stem);
  }
}

// Two files of large triangles that lie on each other: in one plane, or nearly in one place.
void write_stack(const fs::path& out, std::size_t count, bool is_flat) {
  Random random(6);
  RawMesh mesh;
  for (std::uint32_t i = 0; i < 3 * count; ++i) {
    const Vertex anywhere{random.between(0, 10), random.between(0, 7), random.between(0, 5)};
    const std::array<Vertex, 3> corners{{{0, 0, 0}, {10, 0, 0}, {3, 7, 0}}};
    Vertex& vertex =
        mesh.vertices.emplace_back(is_flat ? Vertex{anywhere[0], anywhere[1], 0} : corners[i % 3]);
    for (int axis = 0; axis < 3 && !is_flat; ++axis) vertex[axis] += anywhere[axis] / 200;
    if (i % 3 == 2) mesh.faces.push_back({i - 2, i - 1, i});
  }
  save(out / "a.stl", shapes::binary_stl(mesh));
  save(out / "b.stl", shapes::binary_stl(rotated(reordered(mesh, random), random)));
}

// One pair that takes seconds to check.
void write_large(const fs::path& out, std::size_t triangles) {
  Random random(7);
  save(out / "a.stl", shapes::binary_stl(blob(1, triangles)));
  save(out / "b.stl", shapes::binary_stl(rotated(blob(1, triangles * 2 / 3), random)));
}

// Of the originals in turn: decimated, noisy, stretched or cropped, and then turned.
void write_leaks(const fs::path& out, const std::vector<fs::path>& files) {
  Random random(8);
  fmt::print("kind,original,copy\n");
  for (std::size_t i = 0; i < files.size(); ++i) {
    RawMesh mesh = in_file_coordinates(parse_model(open_lone_model(files[i])));
    constexpr std::array kEdits{"decimated", "noisy", "stretched", "cropped"};
    if (i % 4 == 0) mesh = decimated(mesh, 0.25, 0.02);
    if (i % 4 == 1) mesh = noisy(mesh, 0.003, random);
    mesh = rotated(mesh, random);
    if (i % 4 == 2)
      mesh = mapped(mesh, [](const Vertex& p) { return Vertex{1.1 * p[0], p[1], p[2]}; });
    if (i % 4 == 3) {
      std::ranges::sort(mesh.faces, {},
                        [&](kernels::Face face) { return mesh.vertices[face.a][0]; });
      mesh.faces.resize(mesh.faces.size() - mesh.faces.size() / 10);
    }
    const fs::path copy = out / fmt::format("leak{}.off", i);
    save(copy, off_text(mesh));
    fmt::print("{},{},{}\n", kEdits[i % 4], files[i].string(), copy.string());
  }
}

// Pairs that differ in one way. Each pair has proportions of its own.
void write_alike(const fs::path& out, std::size_t count) {
  Random random(2);
  fmt::print("kind,first,second\n");
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto write = [&](std::string_view kind, const RawMesh& first, const RawMesh& second) {
      const std::string stem = out / fmt::format("{} {}", kind, i);
      const double size = std::exp2(random.between(1, 6));
      save(stem + "a.stl", shapes::binary_stl(scaled(first, size)));
      save(stem + "b.stl", shapes::binary_stl(rotated(scaled(second, size), random)));
      fmt::print("{0},{1}a.stl,{1}b.stl\n", kind, stem);
    };
    const double share = (i + 0.5) / count;
    const double height = random.between(0.2, 0.6);
    write("one more tooth", gear(12 + i, 0.3, height), gear(13 + i, 0.3, height));
    const double length = 2 * std::pow(25, share);
    write("5% longer", bolt(0.6, length), bolt(0.6, 1.05 * length));
    const std::uint32_t columns = 2 + i % 5;
    const std::uint32_t rows = 2 + i / 5 % 4;
    const double radius = random.between(0.15, 0.6);
    const RawMesh plate = drilled_plate(columns, rows, 1 + i % 3, radius, height);
    write("one more hole", plate, drilled_plate(columns, rows, 2 + i % 3, radius, height));
    const RawMesh sign = drilled_plate(columns, rows, 0, 0, 0.2 + height);
    const double letter = 0.02 * 2 * std::hypot(columns, rows);
    write("embossed", sign, embossed(sign, {1 + share, 1.3, 0.2 + height}, letter, letter / 2));
    const RawMesh washer = nut(12, 0.3 + 0.4 * share, height / 2);
    write("larger washer", washer, scaled(washer, 4.0 / 3));
    const RawMesh left = bracket({1, 1.5 + share, 3 + height}, height);
    write("other hand", left, mirrored(left));
  }
}

}  // namespace

int plant_main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  using Write = void (*)(const fs::path&, std::size_t);
  const std::map<std::string, Write> writers{
      {"parts", write_parts},
      {"tags", write_tags},
      {"crowd", write_crowd},
      {"alike", write_alike},
      {"plates", write_plates},
      {"large", write_large},
      {"flat", [](const fs::path& out, std::size_t n) { write_stack(out, n, true); }},
      {"heap", [](const fs::path& out, std::size_t n) { write_stack(out, n, false); }},
      {"plain", [](const fs::path& out, std::size_t n) { write_collection(out, n, 1000, 1); }},
      {"bent",
       [](const fs::path& out, std::size_t n) { write_collection(out, n, 1000, 1, true); }}};
  const bool plants = words.size() >= 5 && words[0] == "copies";
  const bool leaks = words.size() >= 3 && words[0] == "leaks";
  if (!plants && !leaks && (words.size() != 3 || !writers.contains(words[0]))) {
    return usage(
        "plant parts|tags|crowd|alike|plain|bent|plates|flat|heap|large OUT COUNT | leaks OUT "
        "FILE... | copies OUT EVERY TOLERANCE FOLDER...");
  }
  fs::create_directories(words[1]);
  if (plants) {
    plant_copies(words[1], {words.begin() + 4, words.end()}, std::max(1UL, std::stoul(words[2])),
                 std::stod(words[3]));
  } else if (leaks) {
    write_leaks(words[1], {words.begin() + 2, words.end()});
  } else {
    writers.at(words[0])(words[1], std::stoul(words[2]));
  }
  return 0;
}

}  // namespace shapedex::bench
