find_package(LibArchive REQUIRED)

add_executable(shapedex-mesh-tests packing.cpp
  archive_test.cpp obj_test.cpp off_test.cpp plain_lines_test.cpp ply_test.cpp polygon_test.cpp samples_test.cpp
  stl_test.cpp)
target_link_libraries(shapedex-mesh-tests PRIVATE
  shapedex_mesh shapedex_test_support GTest::gtest_main LibArchive::LibArchive)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
add_test(NAME mesh COMMAND shapedex-mesh-tests)

add_subdirectory(../fuzz fuzz)
