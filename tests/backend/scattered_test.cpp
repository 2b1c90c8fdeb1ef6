// Meshes whose bodies lie far apart, which the encoder describes by a stand-in.
#include "host/descriptor/bodies.h"
#include "kernels/reference/reference.h"
#include "tests/backend/backend_test.h"
#include "tests/support/collection.h"
#include "tools/shapes/parts.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::Each;
using ::testing::Gt;
using ::testing::Lt;

RawMesh with(RawMesh mesh, const RawMesh& body, const Vertex& at) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const auto [x, y, z] : body.vertices)
    mesh.vertices.push_back({x + at[0], y + at[1], z + at[2]});
  for (const auto [a, b, c] : body.faces) mesh.faces.push_back({first + a, first + b, first + c});
  return mesh;
}

// Of each other mesh from the first, in the first pose of the first channel.
std::vector<double> distances(kernels::Backend& backend, std::vector<RawMesh> meshes) {
  const Encoder encoder(small_visible_recipe());
  kernels::Symmetry one_pose = histogram(encoder, 0).symmetry();
  one_pose.poses = 1;
  const Batch prepared(std::move(meshes));
  MeshBatch batch = encoder.measure(backend, prepared.views);
  const std::vector<ExactValues> densities = encoder.channel(0).exact_values(batch);
  std::vector<double> found;
  for (const ExactValues& other : std::span(densities).subspan(1))
    found.push_back(kernels::reference::invariant_l1(one_pose, densities[0].data(), other.data()));
  return found;
}

TEST_P(Backend, DistantSpecksLeaveAModelAsItWas) {
  Random random(1);
  const RawMesh speck = box({0.02, 0.03, 0.02}, 1);
  for (const RawMesh& clean : {blob(1, 150), nut(6, 0.6, 1)}) {
    RawMesh dusty = clean;
    for (int i = 0; i < 30; ++i) {
      dusty = with(dusty, scaled(speck, 0.2),
                   {random.between(-200, 200), random.between(-200, 200), random.between(9, 200)});
    }
    const RawMesh two = with(with(clean, speck, {2000, 0, 900}), speck, {-8, 9, 3});
    EXPECT_THAT(distances(*backend, {clean, with(clean, speck, {90, -200, 150}), dusty,
                                     rotated(two, random)}),
                Each(Lt(0.02)));
  }
}

TEST_P(Backend, BodiesFarApartAreToldByTheirShapes) {
  Random random(2);
  const auto pair = [](const RawMesh& body, double gap) {
    return with(body, scaled(body, 0.8), {gap, 0.3 * gap, 0});
  };
  for (const double gap : {60, 200, 20'000}) {
    const RawMesh blobs = pair(blob(1, 100), gap);
    const auto found =
        distances(*backend, {blobs, rotated(quartered(blobs), random), pair(blob(1, 100), 2 * gap),
                             pair(box({2, 1, 0.2}, 1), gap)});
    EXPECT_LT(found[0], 0.02) << gap;
    EXPECT_GT(found[1], 0) << gap;
    EXPECT_GT(found[2], std::max(0.2, 2 * found[1])) << gap;
  }
}

TEST_P(Backend, NothingFallsBetweenTheRows) {
  Random random(3);
  const auto cloud = [&](double height) {
    RawMesh mesh;
    for (int i = 0; i < 300; ++i) {
      mesh = with(mesh, {{{0, 0, 0}, {1e-5, 0, 0}, {0, 1e-5, 0}}, {{0, 1, 2}}},
                  {random.between(-1, 1), random.between(-1, 1), random.between(0, height)});
    }
    return mesh;
  };
  EXPECT_THAT(distances(*backend, {cloud(2), cloud(0)}), Each(Gt(0.1)));

  const auto hair = [](double turn) {
    RawMesh mesh;
    add_patch(mesh, 40, 1, [&](double u, double v) {
      return Vertex{std::cos(turn * u), std::sin(turn * u), u + 6e-7 * v};
    });
    return mesh;
  };
  EXPECT_THAT(distances(*backend, {hair(2), hair(9)}), Each(Gt(0.1)));
}

TEST(StandIn, IsNotMadeForOrdinaryAssemblies) {
  const RawMesh body = box({1, 1, 1}, 1);
  const RawMesh bead = scaled(body, 0.01);
  RawMesh kite = body;
  for (int link = 0; link < 9; ++link)
    kite = with(kite, box({1, 1e-4, 1e-4}, 1), {1.0 + link, 0, 0});
  for (const RawMesh& mesh : {body, with(body, body, {5, 0, 0}), with(body, bead, {2, 0, 0}), kite,
                              box({1000, 1, 1}, 1)}) {
    EXPECT_FALSE(may_need_stand_in(prepare(mesh).view()));
  }
}

TEST_P(Backend, AModelWithASpeckHasThePoseOfTheModel) {
  const Encoder encoder(small_visible_recipe());
  const Batch batch({blob(1, 100), with(blob(1, 100), box({0.05, 0.05, 0.05}, 1), {500, 0, 0})});
  std::array<PoseRecord, 2> poses{};
  for (std::size_t i = 0; i < 2; ++i) {
    encoder.describe(*backend, std::array{&batch.meshes[i]})[0].copy(
        reinterpret_cast<char*>(&poses[i]), sizeof(PoseRecord));
  }
  EXPECT_NEAR(poses[1].radius, poses[0].radius, 1e-4);
  EXPECT_THAT(poses[1].centre, ::testing::Pointwise(::testing::DoubleNear(1e-4), poses[0].centre));
}

}  // namespace
}  // namespace shapedex::testing
