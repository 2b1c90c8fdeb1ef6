#include "tests/backend/backend_test.h"

#include "host/runtime/call.h"

namespace shapedex::testing {

void Backend::SetUp() {
  try {
    backend = GetParam().make();
  } catch (const kernels::DeviceFailure& failure) {
    if (has_gpu()) throw;
    GTEST_SKIP() << failure.what();
  }
}

Batch::Batch(std::vector<RawMesh> raw) {
  for (RawMesh& mesh : raw) meshes.push_back(prepare(std::move(mesh)));
  for (const PreparedMesh& mesh : meshes) views.push_back(mesh.view());
}

INSTANTIATE_TEST_SUITE_P(All, Backend, ::testing::ValuesIn(backend_cases()),
                         ::testing::PrintToStringParamName());

}  // namespace shapedex::testing
