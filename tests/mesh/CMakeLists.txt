find_package(draco REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(LibArchive REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_executable(shapedex-unruly-worker unruly_worker.cpp)
target_link_libraries(shapedex-unruly-worker PRIVATE shapedex_readers)

add_executable(shapedex-mesh-tests packing.cpp
  archive_test.cpp assimp_test.cpp flaws_test.cpp gltf_test.cpp obj_test.cpp off_test.cpp
  plain_lines_test.cpp ply_test.cpp polygon_test.cpp printing_formats_test.cpp samples_test.cpp
  slicer_test.cpp stl_test.cpp subtract_test.cpp worker_test.cpp)
target_link_libraries(shapedex-mesh-tests PRIVATE
  shapedex_mesh shapedex_test_support GTest::gtest_main
  draco::draco Eigen3::Eigen LibArchive::LibArchive meshoptimizer::meshoptimizer
  nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
  SHAPEDEX_UNRULY_WORKER="$<TARGET_FILE:shapedex-unruly-worker>")
add_dependencies(shapedex-mesh-tests shapedex-unruly-worker)
add_test(NAME mesh COMMAND shapedex-mesh-tests)

add_executable(shapedex-reread-tests packing.cpp reread_test.cpp)
target_link_libraries(shapedex-reread-tests PRIVATE
  shapedex_test_collections shapedex GTest::gtest_main LibArchive::LibArchive ZLIB::ZLIB)
target_compile_definitions(shapedex-reread-tests PRIVATE
  SHAPEDEX_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
add_test(NAME reread COMMAND shapedex-reread-tests)

add_subdirectory(../fuzz fuzz)
