// The roles and poses that slicers add to 3MF and AMF.
#include <fmt/core.h>

#include <cmath>

#include "tests/mesh/boxes.h"
#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

RawMesh block() { return box({0, 0, 0}, {40, 20, 10}); }
RawMesh window() { return box({5, 3, -5}, {35, 17, 15}); }
auto is_the_block() { return has_shape(2800, 40, 20, 10); }
auto has_the_window() { return has_shape(2840, 40, 20, 10); }

std::string object(int id, const RawMesh& mesh, const std::string& before_mesh = "",
                   const std::string& in_mesh = "") {
  std::string text = fmt::format(R"(<object id="{}">{}<mesh><vertices>)", id, before_mesh);
  for (const auto& [x, y, z] : mesh.vertices)
    text += fmt::format(R"(<vertex x="{}" y="{}" z="{}"/>)", x, y, z);
  text += "</vertices><triangles>";
  for (const auto& [a, b, c] : mesh.faces)
    text += fmt::format(R"(<triangle v1="{}" v2="{}" v3="{}"/>)", a, b, c);
  return text + "</triangles>" + in_mesh + "</mesh></object>";
}

std::string group(int id, const std::vector<int>& members, const std::string& after = "") {
  std::string text = fmt::format(R"(<object id="{}"><components>)", id);
  for (const int member : members) text += fmt::format(R"(<component objectid="{}"/>)", member);
  return text + "</components>" + after + "</object>";
}

std::string project(const std::string& objects, const std::string& items,
                    std::vector<Packed> more = {}) {
  more.push_back(
      {"3D/3dmodel.model", R"(<model xmlns="urn:core" xmlns:v="urn:vendor"><resources>)" + objects +
                               "</resources><build>" + items + "</build></model>"});
  return pack("m.zip", more);
}

std::string item(int id) { return fmt::format(R"(<item objectid="{}"/>)", id); }

Packed bambu_config(const std::vector<std::pair<int, std::string>>& parts) {
  std::string text = R"(<config><object id="3">)";
  for (const auto& [id, role] : parts)
    text += fmt::format(R"(<part id="{}" subtype="{}"/>)", id, role);
  return {"Metadata/model_settings.config", text + "</object></config>"};
}

// A box for each role.
std::string prusa_project(const RawMesh& boxes, const std::vector<std::string>& roles) {
  std::string text = R"(<config><object id="1">)";
  for (std::size_t i = 0; i < roles.size(); ++i) {
    text +=
        fmt::format(R"(<volume firstid="{}" lastid="{}"><metadata key="{}" value="{}"/></volume>)",
                    12 * i, 12 * i + 11, roles[i] == "1" ? "modifier" : "volume_type", roles[i]);
  }
  return project(object(1, boxes), item(1),
                 {{"Metadata/Slic3r_PE_model.config", text + "</object></config>"}});
}

TEST(Cases, HaveTheirAreas) {
  for (const auto& [name, area] : {std::pair{"bambu_negative.3mf", 2840},
                                   {"bambu_shared_with_pin.3mf", 3312},
                                   {"bambu_shared_only.3mf", 2800},
                                   {"cura_blocker.3mf", 2800},
                                   {"vendor_attribute.3mf", 2800},
                                   {"no_rels.3mf", 22},
                                   {"slic3r_two_objects.amf", 3312},
                                   {"slic3r_scaled.amf", 7600},
                                   {"slic3r_modifier.amf", 2800},
                                   {"picture_first.amf", 2800},
                                   {"big_integer.gltf", 2800},
                                   {"unused_nan.ply", 2800},
                                   {"count_never_filled.stl", 22}}) {
    EXPECT_NEAR(parse(name, sample(std::string("../cases/") + name)).area, area, 1e-6) << name;
  }
}

TEST(Bambu, ANegativePartCutsItsOwnObjectInEveryInstance) {
  const std::string objects = object(1, block()) + object(2, window()) + group(3, {2, 1});
  const Packed config = bambu_config({{2, "negative_part"}, {1, "normal_part"}});
  const std::string mirrored = R"(<item objectid="3" transform="-2 0 0 0 2 0 0 0 2 0 0 0"/>)";
  EXPECT_THAT(parse("m.3mf", project(objects, item(3), {config})), has_the_window());
  EXPECT_THAT(parse("m.3mf", project(objects, item(3) + item(1) + mirrored, {config})),
              has_shape(5 * 2840 + 2800, 120, 40, 20));
}

TEST(Bambu, AMeshOfTypeOtherMayServeAsAPart) {
  const std::string objects =
      replaced(object(1, block()), R"(id="1")", R"(id="1" type="other")") + group(3, {1, 1});
  const auto with = [&](const std::string& role) {
    return project(objects, item(3), {bambu_config({{1, role}, {1, "normal_part"}})});
  };
  EXPECT_THAT(parse("m.3mf", with("support_blocker")), is_the_block());
  EXPECT_THAT(refusal("m.3mf", with("negative_part")), HasSubstr("leave no surface"));
}

TEST(Prusa, VolumesTakeTheirRolesByEitherSlicersNames) {
  const RawMesh both = joined(block(), window());
  EXPECT_THAT(parse("m.3mf", prusa_project(both, {"ModelPart", "NegativeVolume"})),
              has_the_window());
  EXPECT_THAT(parse("m.3mf", prusa_project(both, {"normal_part", "negative_part"})),
              has_the_window());
  for (const char* role : {"ParameterModifier", "SupportEnforcer", "modifier_part", "1"})
    EXPECT_THAT(parse("m.3mf", prusa_project(both, {"ModelPart", role})), is_the_block()) << role;
  EXPECT_THAT(refusal("m.3mf", prusa_project(block(), {"ModelPart", "NegativeVolume"})),
              HasSubstr("triangles 12 to 23 does not fit"));
}

TEST(Prusa, ANegativeVolumeCutsTheVolumesBeforeIt) {
  const RawMesh three = joined(joined(block(), window()), box({9, 9, 0}, {11, 11, 2}));
  EXPECT_THAT(parse("m.3mf", prusa_project(three, {"ModelPart", "NegativeVolume", "ModelPart"})),
              has_shape(2864, 40, 20, 10));
  EXPECT_THAT(
      parse("m.3mf", prusa_project(joined(window(), block()), {"NegativeVolume", "ModelPart"})),
      has_the_window());
}

TEST(Slic3r, ModifiersInTheMeshOfA3mfAreLeftOut) {
  const std::string volumes = R"(<s:volumes><s:volume ts="0" te="11" modifier="0"/>
                                 <s:volume ts="12" te="23" modifier="1"/></s:volumes>)";
  EXPECT_THAT(parse("m.3mf", project(object(1, joined(block(), window()), "", volumes), item(1))),
              is_the_block());
}

std::string cura_setting(const std::string& name, const std::string& value) {
  return fmt::format(R"(<metadatagroup><metadata name="{}">{}</metadata></metadatagroup>)", name,
                     value);
}

TEST(Cura, HelperMeshesAreLeftOut) {
  const auto with = [](const std::string& settings) {
    return parse("m.3mf",
                 project(object(1, block()) + object(2, window(), settings), item(1) + item(2)));
  };
  for (const std::string role :
       {"anti_overhang_mesh", "cutting_mesh", "infill_mesh", "support_mesh"}) {
    EXPECT_THAT(with(cura_setting("cura:" + role, "True")), is_the_block()) << role;
    EXPECT_EQ(with(cura_setting("cura:" + role, "False")).triangles, 24) << role;
  }
  EXPECT_THAT(with(R"(<settings><setting key="infill_mesh">True</setting></settings>)"),
              is_the_block());
  EXPECT_EQ(with(cura_setting("cura:support_mesh_drop_down", "True")).triangles, 24);
}

TEST(Cura, ARoleMayBeOnAnItemOrOnTheParentOfItsMesh) {
  const std::string meshes = object(1, block()) + object(2, window());
  const std::string role = cura_setting("cura:cutting_mesh", "True");
  EXPECT_THAT(
      parse("m.3mf", project(meshes, R"(<item objectid="1">)" + role + "</item>" + item(1))),
      is_the_block());
  const std::string parent = group(3, {1, 2}, role + cura_setting("mesh_node_objectid", "2"));
  EXPECT_THAT(parse("m.3mf", project(meshes + parent, item(3))), is_the_block());
}

TEST(ThreeMf, ForeignAttributesAndElementsArePassedOver) {
  const std::string objects =
      replaced(object(1, block(), R"(<v:notes><object id="1"/></v:notes>)", "<v:vertex/><v:mesh/>"),
               "<vertex ", R"(<vertex v:x="left" xmlns:y="urn:y" )");
  const std::string items = R"(<v:item/><item v:path="a" v:transform="b" objectid="1"/>)";
  EXPECT_THAT(parse("m.3mf", project(objects, items)), is_the_block());
}

std::string amf(const std::string& cad, const RawMesh& boxes, const std::vector<std::string>& roles,
                const std::string& pose) {
  std::string text =
      fmt::format(R"(<amf><metadata type="cad">{}</metadata><object id="1"><mesh><vertices>)", cad);
  for (const auto& [x, y, z] : boxes.vertices) {
    text += fmt::format("<vertex><coordinates><x>{}</x><y>{}</y><z>{}</z></coordinates></vertex>",
                        x, y, z);
  }
  text += "</vertices>";
  for (std::size_t i = 0; i < roles.size(); ++i) {
    text += "<volume>";
    if (!roles[i].empty())
      text += fmt::format(R"(<metadata type="slic3r.volume_type">{}</metadata>)", roles[i]);
    for (const auto& [a, b, c] : std::span(boxes.faces).subspan(12 * i, 12))
      text += fmt::format("<triangle><v1>{}</v1><v2>{}</v2><v3>{}</v3></triangle>", a, b, c);
    text += "</volume>";
  }
  return text + R"(</mesh></object><constellation id="1"><instance objectid="1"/>
      <instance objectid="1">)" +
         pose + "</instance></constellation></amf>";
}

TEST(Amf, Slic3rsAnglesAreRadians) {
  const auto turned = [](const std::string& cad, const std::string& angle) {
    return parse("m.amf", amf(cad, block(), {""}, "<rz>" + angle + "</rz>"));
  };
  EXPECT_THAT(turned("Slic3r 1.3.0", "1.57079633"), has_shape(5600, 60, 40, 10));
  EXPECT_THAT(turned("Another program", "90"), has_shape(5600, 60, 40, 10));
}

TEST(Amf, InstancesAreScaledAndMirroredBeforeTheyAreTurned) {
  const auto posed = [](const std::string& pose) {
    return parse("m.amf", amf("Slic3r 2.5.0", block(), {""}, pose));
  };
  EXPECT_THAT(posed("<scale>2</scale>"), has_shape(5 * 2800, 80, 40, 20));
  EXPECT_THAT(posed("<rz>1.57079633</rz><scalex>3</scalex><mirrorx>-1</mirrorx>"),
              has_shape(2800 + 7600, 60, 140, 10));
}

TEST(Amf, NegativeVolumesAreSubtracted) {
  EXPECT_THAT(parse("m.amf", amf("", joined(block(), window()), {"ModelPart", "NegativeVolume"},
                                 "<deltaz>20</deltaz>")),
              has_shape(2 * 2840, 40, 20, 30));
}

}  // namespace
}  // namespace shapedex::testing
