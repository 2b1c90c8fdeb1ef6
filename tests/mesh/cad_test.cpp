// STEP and IGES. Open CASCADE's writers made the files in cad/, of a 9 x 5 x 3 block and a pin of
// radius 2 and length 10.
#include <fmt/core.h>

#include <Eigen/Geometry>
#include <numbers>
#include <thread>

#include "host/mesh/cad/import.h"
#include "host/mesh/cad/step.h"
#include "host/mesh/readers.h"
#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

constexpr double kPinArea = 48 * std::numbers::pi;

std::string cad_sample(const std::string& name) {
  return read_file(fs::path(SHAPEDEX_SAMPLES) / "../cad" / name);
}

// Chords make a round face a little smaller.
auto is_about(double area, double x, double y, double z) {
  const auto near = [](double value) { return ::testing::DoubleNear(value, 0.006 * value); };
  return ::testing::AllOf(
      ::testing::Field("area", &MeshInfo::area, near(area)),
      ::testing::Field("extent", &MeshInfo::extent, ElementsAre(near(x), near(y), near(z))));
}

auto is_the_assembly() { return is_about(4 * kPinArea + 174, 41, 52, 25); }

RawMesh raw_cad(const std::string& name, const std::string& bytes) {
  ModelFile file{name, bytes, nullptr};
  return read_model(file);
}

std::vector<std::string> objects_in(const RawMesh& mesh) {
  std::vector<std::string> objects;
  for (const RawObject& object : mesh.objects)
    objects.push_back(fmt::format("{} x{}", object.name, object.count));
  return objects;
}

// #1 is a context in millimetres and #2 one in inches. #10 is the origin, and #11 is 2 along x.
std::string step_file(const std::string& entities) {
  return R"(ISO-10303-21; HEADER; FILE_NAME('a; b'); ENDSEC; DATA;
    #1=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#3)) REPRESENTATION_CONTEXT('',''));
    #2=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#4)) REPRESENTATION_CONTEXT('',''));
    #3=(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.));
    #4=(CONVERSION_BASED_UNIT('INCH',#5) LENGTH_UNIT() NAMED_UNIT(#6));
    #5=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#3); /* it's a comment; */
    #6=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);
    #10=AXIS2_PLACEMENT_3D('',#12,$,$); #12=CARTESIAN_POINT('',(0.,0.,0.));
    #11=AXIS2_PLACEMENT_3D('',#13,$,$); #13=CARTESIAN_POINT('',(+2.E0,0.,0.));
    #20=COORDINATES_LIST('',5,((9.,9.,9.),(0.,0.,0.),(1.,0.,0.),(1.,1.,0.),(0.,1.,0.)));
    #21=TRIANGULATED_FACE('',#20,4,(),$,(2,3,4,5),((1,2,3),(1,3,4)));
    #22=TESSELLATED_SHELL('',(#21),$);)" +
         entities + "ENDSEC; END-ISO-10303-21;";
}

// #N is the definition and #N+1 its representation.
std::string step_product(int n, std::string_view name, std::string_view items, int context = 1) {
  return fmt::format(
      "#{0}=PRODUCT_DEFINITION('','',#{2},$); #{1}=SHAPE_REPRESENTATION('',({7}),#{8});"
      "#{2}=PRODUCT_DEFINITION_FORMATION('','',#{3}); #{3}=PRODUCT('','{6}','',());"
      "#{4}=PRODUCT_DEFINITION_SHAPE('','',#{0}); #{5}=SHAPE_DEFINITION_REPRESENTATION(#{4},#{1});",
      n, n + 1, n + 2, n + 3, n + 4, n + 5, name, items, context);
}

std::string step_occurrence(int n, int assembly, int part, int target) {
  return fmt::format(
      "#{0}=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#{5},#{6},$);"
      "#{1}=PRODUCT_DEFINITION_SHAPE('','',#{0}); #{2}=ITEM_DEFINED_TRANSFORMATION('','',#10,#{9});"
      "#{3}=(REPRESENTATION_RELATIONSHIP('','',#{8},#{7})"
      "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{2})SHAPE_REPRESENTATION_RELATIONSHIP());"
      "#{4}=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{3},#{1});",
      n, n + 1, n + 2, n + 3, n + 4, assembly, part, assembly + 1, part + 1, target);
}

TEST(Step, AnAssemblyHasItsInstancesInPlaceAndNamed) {
  const std::string text = cad_sample("assembly.step");
  EXPECT_THAT(parse("a.STP", text), is_the_assembly());
  const RawMesh mesh = raw_cad("a.step", text);
  EXPECT_THAT(objects_in(mesh), UnorderedElementsAre("Pin x4", "Block x1"));
  EXPECT_EQ(mesh.metres_per_unit, 0.001);
}

TEST(Step, SolidsAreClosedAndFaceOutward) {
  const RawMesh mesh = raw_cad("a.step", cad_sample("assembly.step"));
  double volume = 0;
  for (const auto [a, b, c] : mesh.faces) {
    const auto at = [&](std::uint32_t i) { return Eigen::Vector3d(mesh.vertices[i].data()); };
    volume += at(a).dot(at(b).cross(at(c))) / 6;
  }
  EXPECT_NEAR(volume, 160 * std::numbers::pi + 135, 6);
  EXPECT_GT(Mesh(fs::path(SHAPEDEX_SAMPLES) / "../cad/assembly.step").size().volume, 0);
}

TEST(Step, ARepeatedSolidIsMeshedOnce) {
  int calls = 0;
  const RawMesh mesh = step::read({"", cad_sample("assembly.step"), nullptr}, [&](const auto&) {
    ++calls;
    return RawMesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  });
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(mesh.faces.size(), 5);
}

TEST(Step, TheMeshDependsNeitherOnTheUnitNorOnEarlierFiles) {
  const std::string text = cad_sample("assembly.step");
  const RawMesh first = raw_cad("a.step", text + "\n");
  const RawMesh metres = raw_cad("a.step", replaced(text, ".MILLI.", "$"));
  EXPECT_EQ(metres.metres_per_unit, 1);
  EXPECT_THAT(prepare(metres).info, is_the_assembly());
  EXPECT_EQ(metres.faces.size(), first.faces.size());
  EXPECT_EQ(raw_cad("a.step", text + "\n\n").vertices, first.vertices);
}

TEST(Step, APartMayHaveAnotherUnitThanItsAssembly) {
  const auto model = [](int outer, int inner) {
    return step_file(step_product(100, "", "#10,#11", outer) +
                     step_product(200, "", "#10,#22", inner) + step_occurrence(300, 100, 200, 10) +
                     step_occurrence(400, 100, 200, 11));
  };
  EXPECT_THAT(parse("a.step", model(1, 2)), has_shape(2 * 25.4 * 25.4, 27.4, 25.4, 0));
  EXPECT_THAT(parse("a.step", model(2, 2)), has_shape(2, 3, 1, 0));
  EXPECT_DOUBLE_EQ(parse("a.step", model(2, 1)).metres_per_unit, 0.0254);
}

TEST(Step, ARelationshipMayBeWrittenBackwards) {
  const std::string text =
      step_file(step_product(100, "", "#11,#22") + step_product(200, "", "#10,#21") +
                step_occurrence(300, 100, 200, 11));
  const std::string reversed = replaced(text, "#201,#101)", "#101,#201)");
  for (const std::string& form : {text, reversed, replaced(reversed, "'',#10,#11", "'',#11,#10")})
    EXPECT_EQ(std::ranges::max(raw_cad("a.step", form).vertices)[0], 3);
}

TEST(Step, AMappedItemPlacesAndScalesARepresentation) {
  const std::string text =
      step_file(step_product(100, "", "#300,#301") + step_product(200, "Tile", "#22") +
                "#300=MAPPED_ITEM('',#302,#10); #301=MAPPED_ITEM('',#302,#303);"
                "#302=REPRESENTATION_MAP(#10,#201);"
                "#303=CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',$,$,#13,2.,$);");
  EXPECT_THAT(parse("a.step", text), has_shape(5, 4, 2, 0));
}

TEST(Step, TessellatedGeometryIsReadInEachForm) {
  for (const char* surface :
       {"COMPLEX_TRIANGULATED_FACE('',#20,4,(),$,(2,3,4,5),((1,2,4,3)),())",
        "COMPLEX_TRIANGULATED_SURFACE_SET('',#20,5,(),(),(),((2,3,4,5)))",
        "TRIANGULATED_SURFACE_SET('',#20,5,((0.,0.,1.)),(),((2,3,4),(2,4,5)))",
        "TESSELLATED_SOLID('',(#21),$)"}) {
    const std::string text = step_file(step_product(100, "", "#30") + "#30=" + surface + ";");
    EXPECT_THAT(parse("a.step", text), has_shape(1, 1, 1, 0)) << surface;
  }
  const std::string text = step_file(step_product(100, "", "#22"));
  EXPECT_THAT(refusal("a.step", replaced(text, "(1,3,4)", "(1,3,5)")), HasSubstr("point 5"));
}

TEST(Step, TrianglesThatRepeatExactGeometryAreLeftOut) {
  const std::string text =
      replaced(cad_sample("assembly.step"), "DATA;",
               "DATA; #900=TESSELLATED_SHAPE_REPRESENTATION('',(#901),#27);"
               "#901=TRIANGULATED_SURFACE_SET('',#902,3,(),(),((1,2,3)));"
               "#902=COORDINATES_LIST('',3,((0.,0.,0.),(99.,0.,0.),(0.,99.,0.)));"
               "#903=SHAPE_REPRESENTATION_RELATIONSHIP('','',#67,#900);");
  EXPECT_THAT(parse("a.step", text), is_the_assembly());
}

TEST(Step, NamesAreDecoded) {
  const std::string name = R"(Bob''s \X2\00D80416\X0\ \X\E9)";
  EXPECT_THAT(objects_in(raw_cad("a.step", step_file(step_product(100, name, "#22")))),
              ElementsAre("Bob's ØЖ é x1"));
}

TEST(Step, PartsMayBeInOtherFiles) {
  const ScratchFolder folder;
  const fs::path top = folder.write(
      "top.step",
      step_file(step_product(100, "", "#22") + step_product(200, "", "#10") +
                step_occurrence(300, 100, 200, 11) +
                "#400=DOCUMENT_FILE('tile.stp','','',$,'',$);"
                "#401=APPLIED_DOCUMENT_REFERENCE(#402,'',(#200)); #402=DOCUMENT('','',$,$);"
                "#403=DOCUMENT_PRODUCT_EQUIVALENCE('',$,#402,#404);"
                "#404=PRODUCT_DEFINITION_FORMATION('','',#203);"
                "#405=PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS('','',#404,$,(#400));"));
  EXPECT_THAT([&] { Mesh{top}; }, throws<FileError>("tile.stp"));
  folder.write("tile.stp", step_file(step_product(100, "", "#22")));
  EXPECT_THAT(Mesh(top).info(), has_shape(2, 3, 1, 0));
  folder.write("tile.stp", step_file(step_product(100, "", "#22", 2)));
  EXPECT_THAT(Mesh(top).info(), has_shape(1 + 25.4 * 25.4, 27.4, 25.4, 0));
}

TEST(Step, MayBeCompressed) {
  const std::string text = cad_sample("assembly.step");
  EXPECT_THAT(parse("a.stpZ", pack("a.off.gz", {{"a.stp", text}})), is_the_assembly());
  EXPECT_THAT(parse("a.stpz", pack("a.zip", {{"about.txt", "x"}, {"a.stp", text}})),
              is_the_assembly());
}

TEST(Step, AFaceThatFailsIsReported) {
  const std::string text = cad_sample("assembly.step");
  EXPECT_THAT(refusal("a.step", replaced(text, "PLANE('',#108)", "UNKNOWN_SURFACE('',#108)")),
              HasSubstr("body #68 (Pin): 1 of its 3 faces cannot be meshed"));
  EXPECT_THAT(refusal("a.step", replaced(text, "(#70,#103,", "(#70,#9999,")),
              HasSubstr("#9999 is used, but missing"));
}

TEST(Step, WhatCannotBeReadIsNamed) {
  const std::string text = cad_sample("assembly.step");
  for (std::size_t size = 100; size < text.size() - 30; size += text.size() / 7)
    EXPECT_THAT(refusal("a.step", text.substr(0, size)), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.stp", "solid a"), HasSubstr("ISO-10303-21"));
  const auto holding = [](const std::string& item) {
    return refusal("a.step", step_file(step_product(100, "", "#30") + "#30=" + item + ";"));
  };
  EXPECT_THAT(holding("CSG_SOLID('',#10)"), HasSubstr("CSG_SOLID, which cannot be read"));
  EXPECT_THAT(holding("GEOMETRIC_CURVE_SET('',(#12))"), HasSubstr("drawing"));
  EXPECT_THAT(refusal("a.step",
                      step_file(step_product(100, "", "#22") + step_occurrence(300, 100, 100, 11))),
              HasSubstr("contains itself"));
}

TEST(Iges, LooseFacesAreSewnAndKeepTheirUnit) {
  const Mesh mesh(fs::path(SHAPEDEX_SAMPLES) / "../cad/pin_faces_inch.igs");
  EXPECT_THAT(mesh.info(), is_about(8 * std::numbers::pi, 2, 2, 3));
  EXPECT_DOUBLE_EQ(mesh.info().metres_per_unit, 0.0254);
  EXPECT_NEAR(mesh.size().volume, 3 * std::numbers::pi, 0.1);
}

TEST(Iges, SubfiguresAreInstances) {
  const std::string text = cad_sample("three_pins.igs");
  EXPECT_THAT(parse("a.iges", text), is_about(3 * kPinArea, 24, 32, 10));
  EXPECT_THAT(objects_in(raw_cad("a.igs", text)), ElementsAre("Pin x3"));
  EXPECT_THAT(refusal("a.igs", text.substr(0, 81 * 60)), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.igs", "solid a"), HasSubstr("IGES"));
}

TEST(CadMeshes, AreMadeOnceForEqualBytes) {
  const std::string text = cad_sample("assembly.step") + "/* not met before */";
  const std::uint64_t before = cad_files_meshed();
  std::vector<std::thread> threads;
  for (const char* name : {"a.step", "b.stp", "c.step"})
    threads.emplace_back([&text, name] { EXPECT_THAT(parse(name, text), is_the_assembly()); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(objects_in(raw_cad("d.step", text)), UnorderedElementsAre("Pin x4", "Block x1"));
  EXPECT_EQ(cad_files_meshed(), before + 1);
}

}  // namespace
}  // namespace shapedex::testing
