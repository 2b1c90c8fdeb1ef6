// The formats that go through the worker. Each holds a triangle of legs 2 along x and 3 along y.
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

const std::string collada = R"(<?xml version="1.0"?>
<COLLADA version="1.4.1"><asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique><phong><diffuse>
<color>red</color></diffuse></phong></technique></profile_COMMON></effect></library_effects>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 2 0 0 0 3 0</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polygons count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></polygons>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s">
<node id="one"><instance_geometry url="#g"/></node>
<node id="two"><translate>10 0 0</translate><scale>-2 1 1</scale><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";

TEST(Collada, IsInMetresAndItsOwnAxesWhateverItsMaterials) {
  const MeshInfo info = parse("Würfel.DAE", collada);
  EXPECT_THAT(info, has_shape(2.25, 5, 1.5, 0));
  EXPECT_EQ(info.metres_per_unit, 1);
}

TEST(Collada, ASkinPlacesItsMesh) {
  const std::string skin = R"(<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix>2 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
<source id="j"><Name_array id="ja" count="1">bone</Name_array><technique_common>
<accessor source="#ja" count="1"><param name="JOINT" type="name"/></accessor></technique_common></source>
<source id="m"><float_array id="ma" count="16">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</float_array>
<technique_common><accessor source="#ma" count="1" stride="16">
<param name="TRANSFORM" type="float4x4"/></accessor></technique_common></source>
<source id="w"><float_array id="wa" count="1">1</float_array><technique_common>
<accessor source="#wa" count="1"><param name="WEIGHT" type="float"/></accessor></technique_common></source>
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#m"/></joints>
<vertex_weights count="3"><input semantic="JOINT" source="#j" offset="0"/>
<input semantic="WEIGHT" source="#w" offset="1"/><vcount>1 1 1</vcount><v>0 0 0 0 0 0</v>
</vertex_weights></skin></controller></library_controllers><library_visual_scenes>)";
  const std::string text = replaced(
      replaced(collada, "<library_visual_scenes>", skin),
      R"(<node id="one"><instance_geometry url="#g"/>)",
      R"(<node id="bone" sid="bone" type="JOINT"><translate>0 0 4</translate></node><node id="one">
         <instance_controller url="#c"><skeleton>#bone</skeleton></instance_controller>)");
  EXPECT_THAT(parse("m.dae", text), has_shape(3, 5, 1.5, 2));
}

TEST(Collada, WhatAssimpWouldLoseIsRefused) {
  EXPECT_THAT(refusal("m.dae", replaced(collada, "</p>", "</p><ph><p>0 1 2</p></ph>")),
              HasSubstr("holes"));
  EXPECT_THAT(refusal("m.dae", collada.substr(0, 700)), HasSubstr("Assimp cannot read it"));
}

TEST(Fbx, HasItsTransformsAndUnit) {
  const MeshInfo info = parse("m.fbx", R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UnitScaleFactor", "double", "Number", "", 2.54
  }
}
Objects: {
  Geometry: 1, "Geometry::g", "Mesh" {
    Vertices: *9 {
      a: 0,0,0,2,0,0,0,3,0
    }
    PolygonVertexIndex: *3 {
      a: 0,1,-3
    }
  }
  Model: 2, "Model::m", "Mesh" {
    Version: 232
    Properties70: {
      P: "Lcl Rotation", "Lcl Rotation", "", "A", 90,0,0
      P: "Lcl Scaling", "Lcl Scaling", "", "A", 2,1,1
    }
  }
}
Connections: {
  C: "OO", 2, 0
  C: "OO", 1, 2
}
)");
  EXPECT_THAT(info, has_shape(6, 4, 0, 3));
  EXPECT_NEAR(info.metres_per_unit, 0.0254, 1e-8);
}

TEST(ThreeDs, IsInItsOwnAxesWithoutAUnit) {
  const auto chunk = [](std::uint16_t id, const std::string& body) {
    return bytes_of<std::uint16_t>({id, static_cast<std::uint16_t>(6 + body.size()), 0}) + body;
  };
  const std::string mesh =
      chunk(0x4110, bytes_of<std::uint16_t>({3}) + bytes_of<float>({0, 0, 0, 2, 0, 0, 0, 3, 0})) +
      chunk(0x4120, bytes_of<std::uint16_t>({1, 0, 1, 2, 0}));
  const std::string object = chunk(0x4000, std::string("m\0", 2) + chunk(0x4100, mesh));
  const MeshInfo info = parse("m.3ds", chunk(0x4D4D, chunk(0x3D3D, object)));
  EXPECT_THAT(info, has_shape(3, 2, 3, 0));
  EXPECT_EQ(info.metres_per_unit, 0);
}

TEST(X3d, HasItsUnitAndNoticesTruncation) {
  const std::string text = R"(<?xml version="1.0"?><X3D version="3.3"><head>
<unit category="length" name="mm" conversionFactor="0.001"/></head><Scene><Shape>
<IndexedFaceSet coordIndex="0 1 2 -1"><Coordinate point="0 0 0, 2 0 0, 0 3 0"/></IndexedFaceSet>
</Shape></Scene></X3D>)";
  EXPECT_THAT(parse("m.x3d", text), has_shape(3, 2, 3, 0));
  EXPECT_EQ(parse("m.x3d", text).metres_per_unit, 0.001);
  EXPECT_THAT(refusal("m.x3d", text.substr(0, 150)), HasSubstr("truncated"));
}

TEST(Dxf, BlocksAreReadUnlessAssimpWouldMisplaceThem) {
  const std::string face =
      "0 3DFACE 8 0 10 0 20 0 30 0 11 2 21 0 31 0 12 0 22 3 32 0 13 0 23 3 33 0";
  const auto dxf = [&](const std::string& in_block, const std::string& in_insert) {
    return replaced("0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC 0 SECTION 2 BLOCKS 0 BLOCK 2 b " +
                        face + in_block + " 0 ENDBLK 0 ENDSEC 0 SECTION 2 ENTITIES " + face +
                        " 0 INSERT 2 b 10 10 20 0 30 0 41 1" + in_insert + " 0 ENDSEC 0 EOF ",
                    " ", "\n");
  };
  EXPECT_THAT(parse("m.dxf", dxf("", "")), has_shape(6, 12, 3, 0));
  EXPECT_EQ(parse("m.dxf", dxf("", "")).metres_per_unit, 0.001);
  for (const char* change : {" 42 2", " 50 90", " 70 2"}) {
    EXPECT_THAT(refusal("m.dxf", dxf("", change)), HasSubstr("explode"));
  }
  EXPECT_THAT(refusal("m.dxf", dxf("", " 0 3DSOLID")), HasSubstr("3DSOLID"));
  EXPECT_THAT(refusal("m.dxf", dxf(" 0 INSERT 2 b", "")), HasSubstr("INSERT within a BLOCK"));
  EXPECT_THAT(refusal("m.dxf", dxf("", "").substr(0, 250)), HasSubstr("truncated"));
}

}  // namespace
}  // namespace shapedex::testing
