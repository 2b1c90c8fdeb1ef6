#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/mesh/packing.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

using nlohmann::json;

// Starts as one node with one triangle, of legs 2 along x and 3 along y.
class Gltf : public ::testing::Test {
 protected:
  Gltf() { accessor<float>("VEC3", 5126, {0, 0, 0, 2, 0, 0, 0, 3, 0}); }

  int view(const std::string& bytes) {
    document["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", data.size()}, {"byteLength", bytes.size()}});
    data += bytes + std::string(-bytes.size() % 4, '\0');
    document["buffers"][0]["byteLength"] = data.size();
    return document["bufferViews"].size() - 1;
  }

  template <class T>
  int accessor(const std::string& type, int component_type, const std::vector<T>& values) {
    const int components = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
    document["accessors"].push_back({{"bufferView", view(bytes_of(values))},
                                     {"type", type},
                                     {"componentType", component_type},
                                     {"count", values.size() / components}});
    return document["accessors"].size() - 1;
  }

  void set(const std::string& pointer, const std::string& value) {
    document[json::json_pointer(pointer)] = json::parse(value);
  }
  json& primitive() { return document["meshes"][0]["primitives"][0]; }

  [[nodiscard]] std::string glb() const {
    std::string text = document.dump();
    text.append(-text.size() % 4, ' ');
    const auto word = [](std::uint32_t value) { return bytes_of<std::uint32_t>({value}); };
    return "glTF" + word(2) + word(28 + text.size() + data.size()) + word(text.size()) + "JSON" +
           text + word(data.size()) + "BIN" + '\0' + data;
  }
  [[nodiscard]] MeshInfo read() const { return parse("m.glb", glb()); }
  [[nodiscard]] std::string refused() const { return refusal("m.glb", glb()); }
  std::string refused_with(const std::string& pointer, const std::string& value) {
    const json before = document;
    set(pointer, value);
    std::string message = refused();
    document = before;
    return message;
  }

  json document = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  std::string data;
};

TEST_F(Gltf, ADataUriMayHaveAnyPaddingAndLineBreaks) {
  const std::string text =
      "AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAQEAAAAAAAA";  // And a spare byte.
  const auto embedded = [&](const std::string& base64) {
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64;
    return document.dump();
  };
  for (const char* end : {"", "=", "==", "====", "==\r\n"})
    EXPECT_EQ(parse("m.gltf", embedded(text + end)).area, 3) << end;
  EXPECT_EQ(parse("m.gltf", embedded(text.substr(0, 21) + "\r\n" + text.substr(21))).area, 3);
  EXPECT_THAT(refusal("m.gltf", embedded("*" + text)),
              ::testing::HasSubstr("base64 text is damaged"));
  EXPECT_THAT(refusal("m.gltf", embedded("==")), ::testing::HasSubstr("buffers[0] is empty"));
}

TEST_F(Gltf, TheDefaultSceneIsTakenWithItsTransformsAndInstances) {
  set("/nodes", R"([{"mesh": 0, "scale": [9, 9, 9]}, {"children": [2, 3, 4], "scale": [2, 2, 2]},
      {"mesh": 0, "rotation": [0.70710678, 0, 0, 0.70710678], "scale": [1, 2, 1]},
      {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 10,0,0,1]},
      {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}])");
  set("/scenes/1", R"({"nodes": [1]})");
  set("/scene", "1");
  EXPECT_THAT(read(), has_shape(36, 24, 6, 12));
  EXPECT_EQ(read().metres_per_unit, 1);
}

TEST_F(Gltf, MirroringKeepsTrianglesFacingOutward) {
  set("/nodes/0/scale", "[-1, 1, 1]");
  const PreparedMesh mesh = parse_model({"m.glb", glb(), nullptr});
  const auto [a, b, c] = mesh.faces[0];
  const auto& v = mesh.vertices;
  EXPECT_GT((v[b].x - v[a].x) * (v[c].y - v[a].y), (v[b].y - v[a].y) * (v[c].x - v[a].x));
  EXPECT_EQ(mesh.origin[0], -1);
}

TEST_F(Gltf, WithoutAScenePartsAreTakenAsTheyAre) {
  for (const char* key : {"scenes", "nodes"}) {
    document.erase(key);
    EXPECT_THAT(read(), has_shape(3, 2, 3, 0));
  }
}

TEST_F(Gltf, GpuInstancesAreCopies) {
  document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", accessor<float>("VEC3", 5126, {0, 0, 0, 10, 0, 0})},
      {"SCALE", accessor<float>("VEC3", 5126, {1, 1, 1, 1, 2, 1})},
      {"ROTATION", accessor<std::int16_t>("VEC4", 5122, {0, 0, 0, 32767, 23170, 0, 0, 23170})}};
  document["accessors"].back()["normalized"] = true;
  set("/nodes/0/scale", "[2, 1, 1]");
  EXPECT_THAT(read(), has_shape(18, 24, 3, 6));
}

TEST_F(Gltf, StripsAndFansMakeSurfaceAndLinesDoNot) {
  primitive()["attributes"]["POSITION"] =
      accessor<float>("VEC3", 5126, {0, 0, 0, 2, 0, 0, 0, 3, 0, 2, 3, 0});
  primitive()["mode"] = 5;
  EXPECT_THAT(read(), has_shape(6, 2, 3, 0));
  primitive()["mode"] = 6;
  primitive()["indices"] = accessor<std::uint8_t>("SCALAR", 5121, {0, 1, 3, 2});
  set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "mode": 1})");
  EXPECT_THAT(read(), has_shape(6, 2, 3, 0));
  EXPECT_THAT(refused_with("/meshes/0/primitives/0/mode", "0"), HasSubstr("lines but no faces"));
  EXPECT_THAT(refused_with("/meshes/0/primitives", R"([{"mode": 0}])"), HasSubstr("point cloud"));
}

TEST_F(Gltf, NormalisedIntegersAreScaled) {
  primitive()["attributes"]["POSITION"] =
      accessor<std::int8_t>("VEC3", 5120, {-128, 0, 0, 127, 0, 0, 0, 127, 0});
  document["accessors"].back()["normalized"] = true;
  EXPECT_THAT(read(), has_shape(1, 2, 1, 0));
}

TEST_F(Gltf, SparseValuesReplaceStoredOnesOrZeros) {
  const int indices = view(bytes_of<std::uint16_t>({1, 2}));
  document["accessors"][0]["sparse"] = {
      {"count", 2},
      {"indices", {{"bufferView", indices}, {"componentType", 5123}}},
      {"values", {{"bufferView", view(bytes_of<float>({4, 0, 0, 0, 0, 5}))}}}};
  EXPECT_THAT(read(), has_shape(10, 4, 0, 5));
  document["accessors"][0].erase("bufferView");
  EXPECT_THAT(read(), has_shape(10, 4, 0, 5));
  EXPECT_THAT(refused_with("/accessors/0/count", "90000000"), HasSubstr("promises 90000000"));
}

TEST_F(Gltf, DefaultMorphWeightsApply) {
  primitive()["targets"][0]["POSITION"] =
      accessor<float>("VEC3", 5126, {0, 0, 0, 4, 0, 0, 0, 0, 0});
  EXPECT_THAT(read(), has_shape(3, 2, 3, 0));
  set("/meshes/0/weights", "[0.5]");
  EXPECT_THAT(read(), has_shape(6, 4, 3, 0));
  set("/nodes/0/weights", "[1]");
  EXPECT_THAT(read(), has_shape(9, 6, 3, 0));
}

TEST_F(Gltf, JointsPlaceASkinnedMeshAndItsNodeDoesNot) {
  primitive()["attributes"]["JOINTS_0"] =
      accessor<std::uint8_t>("VEC4", 5121, {0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0});
  primitive()["attributes"]["WEIGHTS_0"] =
      accessor<float>("VEC4", 5126, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0});
  set("/nodes", R"([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
      {"children": [2], "scale": [1, 2, 1]}, {"translation": [5, 0, 0]}])");
  set("/skins/0/joints", "[1, 2]");
  document["skins"][0]["inverseBindMatrices"] =
      accessor<float>("MAT4", 5126, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, 0, 1,
                                     1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1});
  EXPECT_THAT(read(), has_shape(12, 4, 6, 0));
}

TEST_F(Gltf, DracoIsDecoded) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), &data[0], &data[12], &data[24]);
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
  const std::string bytes(encoded.data(), encoded.size());
  EXPECT_THAT(parse("m.drc", bytes), has_shape(3, 2, 3, 0));

  document["accessors"][0].erase("bufferView");
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", view(bytes)},
                                                             {"attributes", {{"POSITION", id}}}};
  set("/extensionsRequired", R"(["KHR_draco_mesh_compression"])");
  set("/nodes/0/scale", "[2, 1, 1]");
  EXPECT_THAT(read(), has_shape(6, 4, 3, 0));
  EXPECT_THAT(refused_with("/bufferViews/1/byteLength", "20"), HasSubstr("Draco data is damaged"));
}

TEST_F(Gltf, MeshoptIsDecoded) {
  const auto compress = [&](int target, const char* mode, int stride, const auto& encode) {
    std::vector<unsigned char> bytes(1000);
    bytes.resize(encode(bytes.data(), bytes.size()));
    const int source = view(bytes_of(bytes));
    json stream = document["bufferViews"][source];
    stream.update({{"mode", mode}, {"count", 3}, {"byteStride", stride}});
    document["bufferViews"][target].update(
        {{"buffer", 1}, {"extensions", {{"EXT_meshopt_compression", stream}}}});
  };
  const std::vector<unsigned> corners{0, 1, 2};
  primitive()["indices"] = accessor("SCALAR", 5125, corners);
  set("/buffers/1/byteLength", "48");
  meshopt_encodeVertexVersion(0);
  compress(0, "ATTRIBUTES", 12, [&](auto* to, auto room) {
    return meshopt_encodeVertexBuffer(to, room, data.data(), 3, 12);
  });
  compress(1, "TRIANGLES", 4, [&](auto* to, auto room) {
    return meshopt_encodeIndexBuffer(to, room, corners.data(), 3);
  });
  EXPECT_THAT(read(), has_shape(3, 2, 3, 0));
  const std::string stream = "/bufferViews/0/extensions/EXT_meshopt_compression/";
  EXPECT_THAT(refused_with(stream + "count", "4000000000"), HasSubstr("promises"));
  EXPECT_THAT(refused_with(stream + "byteStride", "7"), HasSubstr("stride 7"));
}

TEST_F(Gltf, OnlyRequiredExtensionsThatMayChangeTheShapeAreRefused) {
  set("/extensionsRequired",
      R"(["KHR_texture_basisu", "EXT_texture_webp", "KHR_materials_unlit"])");
  EXPECT_THAT(read(), has_shape(3, 2, 3, 0));
  EXPECT_THAT(refused_with("/extensionsRequired/0", R"("ACME_mesh_lightweight")"),
              HasSubstr("requires the glTF extension ACME_mesh_lightweight"));
}

TEST_F(Gltf, ImagesStayOnTheDisk) {
  document["images"][0]["bufferView"] = view(std::string(1 << 20, 'x'));
  primitive()["indices"] = accessor<std::uint16_t>("SCALAR", 5123, {0, 1, 2});
  document["images"][1]["bufferView"] = view(std::string(1 << 20, 'y'));
  const ScratchFolder folder;
  folder.write("m.glb", glb());
  const ModelFile file = open_model(folder.path(), "m.glb");
  EXPECT_LT(file.bytes.size(), 1000);
  EXPECT_THAT(parse_model(file).info, has_shape(3, 2, 3, 0));
  EXPECT_THAT([&] { Mesh(folder.write("m.glb", glb().substr(0, 1 << 21))); },
              throws<DataError>("truncated"));
}

TEST_F(Gltf, BuffersAreCompanionsAndImagesAreNot) {
  set("/buffers/0/uri", R"("parts/a%20b.bin")");
  set("/buffers/1", R"({"uri": "animation.bin", "byteLength": 4})");
  set("/images/0/uri", R"("missing.png")");
  const ScratchFolder folder;
  const fs::path file = folder.write("m.gltf", document.dump());
  EXPECT_THAT([&] { Mesh{file}; }, throws<FileError>("a b.bin"));
  folder.write("parts/a b.bin", "version https://git-lfs.");
  EXPECT_THAT([&] { Mesh{file}; }, throws<DataError>("buffers[0] is a Git LFS pointer"));
  folder.write("parts/a b.bin", data);
  EXPECT_THAT(Mesh(file).info(), has_shape(3, 2, 3, 0));
  folder.write("a.zip", pack("a.zip", {{"d/parts/a b.bin", data}, {"d/m.gltf", document.dump()}}));
  EXPECT_THAT(Mesh(folder / "a.zip/d/m.gltf").info(), has_shape(3, 2, 3, 0));
}

TEST_F(Gltf, AGlbsLengthNeedNotBeFilledIn) {
  EXPECT_THAT(parse("m.glb", glb().replace(8, 4, 4, '\0')), has_shape(3, 2, 3, 0));
}

TEST_F(Gltf, ErrorsGiveThePlaceAndTheCause) {
  EXPECT_THAT(refused_with("/accessors/0/count", "3000"), HasSubstr("accessors[0] promises 3000"));
  EXPECT_THAT(refused_with("/accessors/0/type", R"("VEC2")"), HasSubstr("has 2 components"));
  EXPECT_THAT(refused_with("/bufferViews/0/byteOffset", "4"),
              HasSubstr("bufferViews[0] reaches past"));
  EXPECT_THAT(refused_with("/nodes/0/mesh", "1"),
              HasSubstr("nodes[0].mesh is 1, but there are only 1"));
  EXPECT_THAT(refused_with("/nodes/0/scale", "[1, 1]"),
              HasSubstr("nodes[0].scale is not 3 numbers"));
  EXPECT_THAT(refused_with("/nodes/0/children", "[0]"), HasSubstr("contains itself"));
  EXPECT_THAT(refused_with("/asset/version", R"("3.0")"), HasSubstr("version 3.0"));
  EXPECT_THAT(refusal("m.gltf", std::string(5000, '[') + std::string(5000, ']')),
              HasSubstr("too deep"));
  const std::string whole = glb();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(parse("m.glb", whole.substr(0, size)), DataError) << size;
  }
  data.replace(4, 4, bytes_of<float>({NAN}));
  EXPECT_THAT(refused(), HasSubstr("triangle 0 is not finite"));
  primitive()["indices"] = accessor<std::uint16_t>("SCALAR", 5123, {0, 1, 3});
  EXPECT_THAT(refused(), HasSubstr("primitives[0] uses vertex 3"));
}

TEST_F(Gltf, ScenesOverTheLimitsAreRefusedBeforeTheyAreBuilt) {
  const auto chain = [&](int length, int branches) {
    document["nodes"] = json::array();
    for (int i = 1; i <= length; ++i) {
      document["nodes"].push_back({{"children", std::vector<int>(branches, i)}});
    }
    document["nodes"].push_back({{"mesh", 0}});
  };
  chain(900, 1);
  EXPECT_THAT(read(), has_shape(3, 2, 3, 0));
  chain(1100, 1);
  EXPECT_THAT(refused(), HasSubstr("nested over 1000 deep"));
  chain(64, 2);
  EXPECT_THAT(refused(), HasSubstr("over 10000000 nodes"));
  chain(10, 2);
  primitive()["indices"] = accessor("SCALAR", 5121, std::vector<std::uint8_t>(300'000));
  EXPECT_THAT(refused(), HasSubstr("over 50000000 triangles"));
}

}  // namespace
}  // namespace shapedex::testing
