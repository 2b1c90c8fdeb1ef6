#include "tools/shapes/examples.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <iterator>
#include <numbers>

#include "host/io/file.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/drawn_parts.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/families.h"
#include "tools/shapes/parts.h"
#include "tools/shapes/scanner.h"

namespace shapedex::shapes {
namespace {

// Dated at noon, which is the same day in nearly every time zone.
void save_example(const fs::path& path, std::string_view bytes, int year = 2024) {
  using namespace std::chrono_literals;
  fs::create_directories(path.parent_path());
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write_at(0, std::as_bytes(std::span(bytes)));
  const std::chrono::sys_seconds day = std::chrono::sys_days(std::chrono::year(year) / 3 / 1);
  fs::last_write_time(path, std::chrono::file_clock::from_sys(day + 12h));
}

void save_example(const fs::path& path, const RawMesh& mesh, int year = 2024) {
  save_example(path, path.extension() == ".stl" ? binary_stl(mesh) : off_text(mesh), year);
}

RawMesh motor_mount(double middle_hole) {
  return holed_plate({60, 40, 5}, {{8, 10, 2}, {30, 20, middle_hole}, {52, 30, 2}}, {48});
}

RawMesh corner_bracket() {
  RawMesh mesh = bracket({50, 35, 20}, 10);
  add_box(mesh, {0, 0, 0}, {10, 10, 10}, 1);
  // The first three sides of a box face inward.
  for (std::size_t i = 0; i < mesh.faces.size(); ++i)
    if (i % 12 < 6) std::swap(mesh.faces[i].b, mesh.faces[i].c);
  return mesh;
}

RawMesh spur_gear(std::uint32_t teeth) { return scaled(gear(teeth, 0.2, 0.4), teeth); }

RawMesh side_by_side(std::initializer_list<RawMesh> parts) {
  RawMesh plate;
  double x = 0;
  for (const RawMesh& part : parts) {
    const auto first = static_cast<std::uint32_t>(plate.vertices.size());
    for (const Vertex& p : part.vertices) plate.vertices.push_back({p[0] + x, p[1], p[2]});
    for (const auto [a, b, c] : part.faces)
      plate.faces.push_back({first + a, first + b, first + c});
    x += 45;
  }
  return plate;
}

void write_print_library(const fs::path& folder, Random& random) {
  const fs::path printer = folder / "library/printer";
  const fs::path downloads = folder / "library/downloads";
  const RawMesh spacer = tube(6, 2, 15, {64});
  save_example(printer / "bracket_left.stl", corner_bracket());
  save_example(printer / "bracket_right.stl", mirrored(corner_bracket()));
  save_example(printer / "gear_20.stl", spur_gear(20));
  save_example(printer / "gear_24.stl", spur_gear(24));
  save_example(printer / "knob.stl", cup(15, 3, 12, 2, {48}));
  save_example(printer / "mount_v1.stl", motor_mount(11), 2023);
  save_example(printer / "mount_v2.stl", motor_mount(11.5));
  save_example(printer / "spacer.stl", spacer);
  save_example(downloads / "gear.stl", spur_gear(20), 2022);
  save_example(downloads / "tube.off", rotated(tube(6, 2, 15, {40}), random), 2022);
  save_example(downloads / "plate.stl", side_by_side({spacer, spacer, spur_gear(24)}), 2022);
  save_example(folder / "new.stl", rotated(spur_gear(24), random));
}

void write_machine_parts(const fs::path& folder) {
  save_example(folder / "parts/bolt.stl", scaled(bolt(0.55, 5), 3.5));
  save_example(folder / "parts/bush.stl", tube(3, 1, 12, {48}));
  save_example(folder / "parts/long_bush.stl", tube(15, 5, 60, {48}));
  save_example(folder / "parts/mount_v1.stl", motor_mount(11), 2023);
  save_example(folder / "parts/mount_v2.stl", motor_mount(11.5));
  RawMesh pin;  // That of tests/mesh/cad/assembly.step.
  const std::array<std::array<double, 2>, 4> profile{{{0, 0}, {2, 0}, {2, 10}, {0, 10}}};
  add_patch(pin, 48, 3, [&](double u, double v) {
    const auto [radius, z] = profile[std::lround(3 * v)];
    const double angle = 2 * std::numbers::pi * std::fmod(u, 1);
    return Vertex{radius * std::cos(angle), radius * std::sin(angle), z};
  });
  save_example(folder / "pin.stl", pin);
}

// One view of a bracket whose longest arm has a dent of 1 mm.
void write_worn_scan(const fs::path& folder, Random& random) {
  RawMesh worn = corner_bracket();
  for (int i = 0; i < 5; ++i) worn = quartered(worn);
  const PreparedMesh mesh = prepare(mapped(std::move(worn), [](Vertex p) {
    p[2] -= std::exp(-std::pow(std::hypot(p[0] - 40, p[1], p[2] - 5) / 3, 4));
    return p;
  }));
  const Points seen = single_view(mesh, align::Vector(1, 1, 2).normalized(), 400);
  const align::Similarity motion = random_motion(100, random);
  std::string text;
  for (const align::Vector& point : measured(seen, 0.05, 0, random)) {
    const align::Vector p = motion(point);
    fmt::format_to(std::back_inserter(text), "{:.3f} {:.3f} {:.3f}\n", p.x(), p.y(), p.z());
  }
  save_example(folder / "scan.xyz", text);
}

// Two test models are training models in disguise.
void write_leaky_split(const fs::path& folder, Random& random) {
  for (const Family& family : families()) {
    const std::string kind = family.name;
    const auto place = [&](const char* set, int number) {
      return folder / set / kind / fmt::format("{}_{}.off", kind, number);
    };
    RawMesh last;
    for (int number = 0; number < 8; ++number) {
      last = stretched_and_bent(family.make(random, 600), random);
      save_example(place(number < 2 ? "test" : "train", number), last);
    }
    if (kind == "chair") save_example(place("test", 8), rotated(scaled(last, 10), random));
    if (kind == "vase") save_example(place("test", 8), noisy(last, 0.001, random));
  }
}

}  // namespace

void write_examples(const fs::path& folder) {
  Random random(1);
  write_print_library(folder, random);
  write_machine_parts(folder);
  write_worn_scan(folder, random);
  write_leaky_split(folder, random);
}

}  // namespace shapedex::shapes
