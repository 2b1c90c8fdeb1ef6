// 3MF and AMF.
#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

const std::string triangle = R"(<mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex z="0" y=" 3.0e0" x="0"/>
</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh>)";

std::string model(const std::string& attributes, const std::string& objects,
                  const std::string& items) {
  return "<model " + attributes + "><resources>" + objects + "</resources><build>" + items +
         "</build></model>";
}

std::string package(const std::string& root, std::vector<Packed> more = {}) {
  more.push_back({"3D/root.model", root});
  more.push_back({"_rels/.rels", R"(<Relationships><Relationship Target="/3D/Root.model"
      Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"});
  return pack("m.zip", more);
}

const std::string simple =
    model("", R"(<object id="1">)" + triangle + "</object>", R"(<item objectid="1"/>)");

TEST(ThreeMf, ItemsAndComponentsPlaceObjectsOfOtherPartsAndUnits) {
  const std::string part =
      model(R"(unit="centimeter")",
            R"(<object id="1">)" + triangle + R"(</object><object id="2" type="other">)" +
                triangle + "</object>",
            R"(<item objectid="1"/>)");
  const std::string root = model(
      R"(requiredextensions="q" xmlns:q="http://schemas.microsoft.com/3dmanufacturing/production/2015/06")",
      R"(<object id="1"><components>
         <component objectid="1" q:path="/3D/a%20b.model" transform="1 0 0 0 0 1 0 -1 0 0 0 0"/>
         <component objectid="2" q:path="/3D/a%20b.model"/></components></object>
         <object id="2">)" +
          triangle + "</object>",
      R"(<item objectid="1"/><item objectid="1" transform="-1 0 0 0 1 0 0 0 1 100 7 0"/>)");
  const MeshInfo info = parse("m.3mf", package(root, {{"3D/a b.model", part}}));
  EXPECT_THAT(info, has_shape(600, 100, 7, 30));
  EXPECT_EQ(info.metres_per_unit, 0.001);
  EXPECT_THAT(refusal("m.3mf", package(root)),
              HasSubstr("object 1 of 3d/a b.model is used but missing"));
}

TEST(ThreeMf, TheUnitIsRecorded) {
  const MeshInfo info =
      parse("m.3mf", package(replaced(simple, "<model ", R"(<model unit="inch")")));
  EXPECT_THAT(info, has_shape(3, 2, 3, 0));
  EXPECT_EQ(info.metres_per_unit, 0.0254);
}

TEST(ThreeMf, PrusaSlicersModifiersAreLeftOut) {
  const std::string twice =
      replaced(simple, "</triangles>", R"(<triangle v1="2" v2="1" v3="0"/></triangles>)");
  const std::string config = R"(<config><object id="1">
      <volume firstid="0" lastid="0"><metadata key="volume_type" value="ModelPart"/></volume>
      <volume firstid="1" lastid="1"><metadata key="volume_type" value="SupportBlocker"/></volume>
      </object></config>)";
  EXPECT_EQ(parse("m.3mf", package(twice)).triangles, 2);
  EXPECT_EQ(parse("m.3mf", package(twice, {{"Metadata/Slic3r_PE_model.config", config}})).triangles,
            1);
}

TEST(ThreeMf, BambuStudiosModifiersAreLeftOut) {
  const std::string root = model(
      "",
      R"(<object id="1">)" + triangle + R"(</object><object id="2">)" + triangle +
          R"(</object><object id="3"><component objectid="1"/><component objectid="2"/></object>)",
      R"(<item objectid="3"/>)");
  const std::string config = R"(<config><object id="3">
      <part id="1" subtype="normal_part"/><part id="2" subtype="modifier_part"/></object></config>)";
  EXPECT_EQ(parse("m.3mf", package(root)).triangles, 2);
  EXPECT_EQ(parse("m.3mf", package(root, {{"Metadata/model_settings.config", config}})).triangles,
            1);
}

TEST(ThreeMf, ErrorsGiveThePlaceAndTheCause) {
  const auto with = [](auto from, auto to) {
    return refusal("m.3mf", package(replaced(simple, from, to)));
  };
  EXPECT_THAT(with(R"(v3="2")", R"(v3="3")"), HasSubstr("3D/root.model, line 3: vertex 3 is used"));
  EXPECT_THAT(with(R"(x="2")", R"(x="two")"), HasSubstr("line 2: x is 'two', not a number"));
  EXPECT_THAT(with(R"(x="2")", R"(x="NaN")"), HasSubstr("triangle 0 is not finite"));
  EXPECT_THAT(with("</model>", ""), HasSubstr("damaged or truncated"));
  EXPECT_THAT(with("</mesh>", "<b:beamlattice/></mesh>"), HasSubstr("beamlattice"));
  EXPECT_THAT(with("<model ", R"(<model requiredextensions="s" xmlns:s="urn:slices")"),
              HasSubstr("extension urn:slices"));
  EXPECT_THAT(with("</mesh>", R"(</mesh><component objectid="1"/>)"), HasSubstr("contains itself"));
  EXPECT_THAT(refusal("m.3mf", pack("m.zip", {{"a.txt", "a"}})), HasSubstr("names no 3D model"));
}

const std::string constellation =
    read_file(fs::path(SHAPEDEX_SAMPLES) / "../../fuzz/seeds/constellation.amf");

TEST(Amf, ConstellationsPlaceObjectsInPlainAndZippedFiles) {
  for (const std::string& bytes : {constellation, pack("m.zip", {{"m.amf", constellation}})}) {
    const MeshInfo info = parse("m.amf", bytes);
    EXPECT_THAT(info, has_shape(6, 10, 3, 3));
    EXPECT_EQ(info.metres_per_unit, 0.0254);
  }
}

TEST(Amf, ErrorsGiveTheLineAndTheCause) {
  EXPECT_THAT(refusal("m.amf", replaced(constellation, "<v3>2", "<v3>3")),
              HasSubstr("line 8: vertex 3"));
  EXPECT_THAT(refusal("m.amf", replaced(constellation, "<y>3</y>", "")),
              HasSubstr("needs x, y and z"));
  EXPECT_THAT(refusal("m.amf", replaced(constellation, R"(object id="1")", R"(object id="7")")),
              HasSubstr("object 1 is used but missing"));
  for (std::size_t size = 0; size + 1 < constellation.size(); ++size) {
    EXPECT_THROW(parse("m.amf", constellation.substr(0, size)), DataError) << size;
  }
}

}  // namespace
}  // namespace shapedex::testing
