#include "host/mesh/parts.h"

#include <fmt/core.h>

#include "host/io/hash.h"
#include "tests/mesh/packing.h"
#include "tests/mesh/shapes.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<PreparedPart> parts_in(const std::string& name, const std::string& bytes) {
  return parse_with_parts({name, bytes, nullptr}).parts;
}

std::vector<PreparedPart> parts_in(const RawMesh& mesh) {
  return parts_in("a.stl", as_binary_stl(mesh));
}

// "label xcount area".
std::vector<std::string> listed(const std::vector<PreparedPart>& parts) {
  std::vector<std::string> lines;
  for (const PreparedPart& part : parts)
    lines.push_back(fmt::format("{} x{} {:.4g}", part.label, part.count, part.mesh.info.area));
  return lines;
}

std::string bits_of(const PreparedMesh& mesh) {
  return fmt::format("{} {} {} {} {} {}", short_hash(shapedex::bytes_of(mesh.vertices)),
                     short_hash(shapedex::bytes_of(mesh.faces)), mesh.rounding, mesh.origin[0],
                     mesh.unit, mesh.info.area);
}

RawMesh cube_at(double x, double side) { return box({x, 0, 0}, {x + side, side, side}); }

// It differs from its mirror image.
RawMesh handed(double tip = 4) {
  return {{{0, 0, 0}, {10, 0, 0}, {1, 7, 0}, {2, 1, tip}},
          {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
}

TEST(Parts, AFileOfOneBodyHasNone) {
  EXPECT_THAT(parts_in(l_bracket()), IsEmpty());
  EXPECT_THAT(parts_in("a.3mf", sample("plain.3mf")), IsEmpty());
  EXPECT_THAT(parts_in(joined(l_bracket(), {{{90, 0, 0}, {91, 0, 0}, {90, 1, 0}}, {{0, 1, 2}}})),
              IsEmpty());
}

TEST(Parts, KeepTheirLabelsAndPlacesWhenTrianglesAreReordered) {
  RawMesh plate = joined(joined(cube_at(70, 2), cube_at(50, 2)), l_bracket());
  plate = joined(plate, shifted_by(handed(), 0, 60));
  plate = joined(plate,
                 inside_out(moved_by(shifted_by(handed(), 20, 60), Eigen::Scaling(-1., 1., 1.))));
  std::mt19937 random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const std::string bytes = as_binary_stl(reordered(plate, random));
    const ParsedModel model = parse_with_parts({"a.stl", bytes, nullptr});
    EXPECT_EQ(bits_of(model.whole), bits_of(parse_model({"a.stl", bytes, nullptr})));
    ASSERT_THAT(listed(model.parts),
                ElementsAre("1 x1 1552", "2 x1 103.9", "3 x1 103.9", "4 x2 24"));
    EXPECT_THAT(model.parts[1].centre, ElementsAre(-25, 63.5, 2));
    EXPECT_THAT(model.parts[3].centre, ElementsAre(51, 1, 1));
  }
}

TEST(Parts, TurnedCopiesAreCountedAndNearMissesAreNot) {
  RawMesh keyed = spur_gear(60, 5);
  keyed.vertices[2][0] -= 0.05;
  std::mt19937 random(4);
  RawMesh plate;
  int place = 0;
  for (const RawMesh& part :
       {spur_gear(60, 5), keyed, l_bracket(), l_bracket(40.01), handed(), handed(4.005)}) {
    for (int copy = 0; copy < 5; ++copy, ++place)
      plate = joined(plate, shifted_by(turned_somehow(part, random), place % 6 * 99, copy * 99));
  }
  const std::vector<PreparedPart> parts = parts_in(reordered(plate, random));
  EXPECT_EQ(parts.size(), 6);
  for (const PreparedPart& part : parts) EXPECT_EQ(part.count, 5);
}

TEST(Parts, ACavityStaysWithItsBodyAndWhatLiesInItDoesNot) {
  const RawMesh cavity = box({1, 1, 1}, {9, 9, 9});
  const RawMesh hollow = joined(cube_at(0, 10), inside_out(cavity));
  EXPECT_THAT(parts_in(hollow), IsEmpty());
  EXPECT_THAT(parts_in(joined(cube_at(0, 10), cavity)), IsEmpty());
  const RawMesh rattle = joined(hollow, box({4, 4, 4}, {6, 6, 6}));
  for (const RawMesh& mesh : {rattle, inside_out(rattle)})
    EXPECT_THAT(listed(parts_in(mesh)), ElementsAre("1 x1 984", "2 x1 24"));
  EXPECT_THAT(listed(parts_in(joined(joined(hollow, shifted_by(hollow, 20)), cube_at(40, 10)))),
              ElementsAre("1 x2 984", "2 x1 600"));
  // Within the bracket's box, but not in the bracket; and a pin that sticks out of it.
  EXPECT_EQ(parts_in(joined(l_bracket(), inside_out(box({5, 5, 1}, {7, 7, 3})))).size(), 2);
  EXPECT_EQ(parts_in(joined(l_bracket(), box({5, 1, 1}, {7, 7, 3}))).size(), 2);
}

TEST(Parts, SoupsAndLeavesGiveNoneAndTheRestAreLimited) {
  std::mt19937 random(5);
  RawMesh soup;
  RawMesh tree = box({-9, -9, -9}, {-5, -5, 300});
  RawMesh gravel;
  const RawMesh leaf{{{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}, {1, 1, 0.3}},
                     {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}};
  for (int i = 0; i < 1000; ++i) {
    soup = joined(std::move(soup), shifted_by({leaf.vertices, {leaf.faces[0]}}, 3 * i));
    tree = joined(std::move(tree), shifted_by(turned_somehow(leaf, random), 0, 0, 0.3 * i));
    gravel = joined(std::move(gravel),
                    shifted_by(handed(4 + 0.01 * i), 11 * (i % 30), std::floor(i / 3.0)));
  }
  EXPECT_THAT(parts_in(soup), IsEmpty());
  EXPECT_THAT(listed(parts_in(tree)), ElementsAre("1 x1 4976"));
  const std::vector<PreparedPart> largest = parts_in(gravel);
  ASSERT_EQ(largest.size(), kMaxParts);
  EXPECT_NEAR(largest.back().mesh.info.extent[2], 9, 0.05);
}

std::string mesh_in_3mf(int id, const std::string& name, const RawMesh& mesh) {
  std::string text = fmt::format(R"(<object id="{}" name="{}"><mesh><vertices>)", id, name);
  for (const auto& [x, y, z] : mesh.vertices)
    text += fmt::format(R"(<vertex x="{}" y="{}" z="{}"/>)", x, y, z);
  text += "</vertices><triangles>";
  for (const auto& [a, b, c] : mesh.faces)
    text += fmt::format(R"(<triangle v1="{}" v2="{}" v3="{}"/>)", a, b, c);
  return text + "</triangles></mesh></object>";
}

std::string plate_3mf(const std::string& objects, const std::string& items,
                      const std::string& config = "<config/>") {
  return pack("m.zip",
              {{"3D/3dmodel.model", "<model><resources>" + objects + "</resources><build>" + items +
                                        "</build></model>"},
               {"Metadata/model_settings.config", config}});
}

TEST(Parts, AreTheObjectsOfA3mf) {
  const std::string objects =
      mesh_in_3mf(1, "Left/right #2&#10;", joined(cube_at(0, 3), cube_at(5, 3))) +
      mesh_in_3mf(2, "Tip", handed()) +
      R"(<object id="3"><components><component objectid="1"/><component objectid="2"/></components></object>)";
  const std::string items = R"(<item objectid="3"/>
      <item objectid="2" transform="0 1 0 -1 0 0 0 0 1 50 0 0"/>
      <item objectid="2" transform="-1 0 0 0 1 0 0 0 1 70 0 0"/>
      <item objectid="2" transform="2 0 0 0 2 0 0 0 2 90 0 0"/>)";
  const std::vector<PreparedPart> parts = parts_in("a.3mf", plate_3mf(objects, items));
  ASSERT_THAT(listed(parts), ElementsAre("Tip x1 415.7", "Left_right _2 x1 108", "Tip~2 x2 103.9",
                                         "Tip~3 x1 103.9"));
  EXPECT_THAT(parts[0].centre, ElementsAre(100, 7, 4));
  EXPECT_EQ(parts[0].mesh.info.metres_per_unit, 1e-3);

  const std::string config = R"(<config><object id="3"><metadata key="name" value="Kit.stl"/>
      <part id="1"><metadata key="name" value="no"/></part><part id="2"/></object></config>)";
  EXPECT_THAT(listed(parts_in("a.3mf", plate_3mf(objects, items, config))),
              ::testing::Contains("Kit.stl x1 211.9"));
  // A single object is split into its bodies.
  EXPECT_THAT(listed(parts_in("a.3mf", plate_3mf(objects, R"(<item objectid="1"/>)"))),
              ElementsAre("1 x2 54"));
}

std::string triangle_gltf(const std::string& nodes) {
  return R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin", "byteLength": 36}],
      "bufferViews": [{"buffer": 0, "byteLength": 36}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
      "meshes": [{"name": "Mesh", "primitives": [{"attributes": {"POSITION": 0}}]},
                 {"name": "Own", "primitives": [{"attributes": {"POSITION": 0}}]}],
      "nodes": )" +
         nodes + "}";
}

TEST(Parts, AreTheMeshesOfAGltfAndFollowItsBuffer) {
  const ScratchFolder folder;
  folder.write("a.gltf", triangle_gltf(R"([{"mesh": 0, "name": "Fin"}, {"mesh": 0, "name": 5,
      "translation": [9, 0, 0]}, {"mesh": 1, "scale": [2, 2, 2]}])"));
  for (const float side : {2.0F, 2.0F, 4.0F}) {
    folder.write("a.bin", bytes_of(std::vector<float>{0, 0, 0, side, 0, 0, 0, 1, 0}));
    ModelFile file = open_model(folder.path(), "a.gltf#Own");
    int reads = 0;
    file.read_companion = [&reads, read = file.read_companion](std::string_view reference) {
      ++reads;
      return read(reference);
    };
    EXPECT_EQ(parse_model(file).info.area, 2 * side);
    EXPECT_EQ(reads, 1);
  }
  EXPECT_THAT(listed(parse_with_parts(open_model(folder.path(), "a.gltf")).parts),
              ElementsAre("Own x1 8", "Fin x2 2"));
}

TEST(Parts, AreTheObjectsOfAnAmfAndOfAssimpsFormats) {
  const auto amf_object = [](int id, const std::string& name, int side) {
    std::string text = fmt::format(
        R"(<object id="{}"><metadata type="name">{}</metadata><mesh><vertices>)", id, name);
    for (const auto& [x, y] : {std::pair{0, 0}, {side, 0}, {0, 2}}) {
      text += fmt::format("<vertex><coordinates><x>{}</x><y>{}</y><z>0</z></coordinates></vertex>",
                          x, y);
    }
    return text + R"(</vertices><volume><metadata type="name">no</metadata><triangle><v1>0</v1>
        <v2>1</v2><v3>2</v3></triangle></volume></mesh></object>)";
  };
  EXPECT_THAT(listed(parts_in("a.amf",
                              "<amf>" + amf_object(0, "Lid", 3) + amf_object(1, "", 5) + "</amf>")),
              ElementsAre("1 x1 5", "Lid x1 3"));

  const auto frame = [](const std::string& name, int side, int z) {
    return fmt::format(
        "Frame {0} {{ Mesh {{ 3; 0;0;{2};, {1};0;{2};, 0;2;{2};; 1; 3;0,1,2;; }} }}\n", name, side,
        z);
  };
  EXPECT_THAT(listed(parts_in("a.x", "xof 0303txt 0032\n" + frame("Lid", 3, 0) +
                                         frame("Base", 5, 1) + frame("Spare", 3, 2))),
              ElementsAre("Base x1 5", "Lid x2 3"));
}

TEST(Parts, AreOpenedByName) {
  const ScratchFolder folder;
  const std::string plate = as_binary_stl(joined(l_bracket(), cube_at(50, 2)));
  const std::string cube = as_binary_stl(cube_at(0, 1));
  const std::string named =
      plate_3mf(mesh_in_3mf(1, "a.stl", cube_at(0, 2)) + mesh_in_3mf(2, "b.zip", cube_at(5, 3)),
                R"(<item objectid="1"/><item objectid="2"/>)");
  folder.write("plate.stl", plate);
  folder.write("p.3mf", named);
  folder.write("plate.stl#real.stl", cube);
  folder.write("one.zip", pack("one.zip", {{"plate.stl", plate}}));
  folder.write("a.zip",
               pack("a.zip", {{"plate.stl", plate}, {"p.3mf", named}, {"p.3mf#c.stl", cube}}));

  const std::string expected = bits_of(parts_in("a.stl", plate)[1].mesh);
  for (const char* name : {"plate.stl#2", "a.zip/plate.stl#2", "one.zip#2"})
    EXPECT_EQ(bits_of(Mesh(folder / name).prepared()), expected) << name;
  EXPECT_EQ(bits_of(parse_model(open_model(folder.path(), "a.zip/plate.stl#2"))), expected);
  EXPECT_EQ(Mesh(folder / "plate.stl#real.stl").info().area, 6);
  EXPECT_EQ(Mesh(folder / "a.zip/p.3mf#c.stl").info().area, 6);
  EXPECT_EQ(Mesh(folder / "a.zip/p.3mf#a.stl").info().area, 24);
  EXPECT_EQ(Mesh(folder / "p.3mf#b.zip").info().area, 54);
  EXPECT_THAT([&] { Mesh(folder / "p.3mf#Lid"); },
              throws<DataError>("no part 'Lid'; its parts are 'b.zip', 'a.stl'"));
  EXPECT_THAT([&] { Mesh(folder / "absent.stl#1"); }, throws<FileError>("absent.stl"));

  const std::vector<Part> parts = read_parts(folder / "plate.stl");
  ASSERT_EQ(parts.size(), 2);
  EXPECT_NEAR(parts[1].mesh.size().volume, 8, 1e-5);
  folder.write("plate.stl", cube);
  EXPECT_THAT([&] { Mesh(folder / "plate.stl#2"); }, throws<DataError>("single body"));
}

}  // namespace
}  // namespace shapedex::testing
