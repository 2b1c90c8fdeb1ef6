find_package(draco REQUIRED)
find_package(LibArchive REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(shapedex-unruly-worker unruly_worker.cpp)
target_link_libraries(shapedex-unruly-worker PRIVATE shapedex_readers)

add_executable(shapedex-mesh-tests packing.cpp
  archive_test.cpp assimp_test.cpp gltf_test.cpp obj_test.cpp off_test.cpp plain_lines_test.cpp
  ply_test.cpp polygon_test.cpp printing_formats_test.cpp samples_test.cpp stl_test.cpp
  worker_test.cpp)
target_link_libraries(shapedex-mesh-tests PRIVATE
  shapedex_mesh shapedex_test_support GTest::gtest_main
  draco::draco LibArchive::LibArchive meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
  SHAPEDEX_UNRULY_WORKER="$<TARGET_FILE:shapedex-unruly-worker>")
add_dependencies(shapedex-mesh-tests shapedex-unruly-worker)
add_test(NAME mesh COMMAND shapedex-mesh-tests)

add_subdirectory(../fuzz fuzz)
