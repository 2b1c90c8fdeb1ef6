find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(shapedex-duplicates-tests acting_test.cpp diff_test.cpp files_test.cpp
  geometry_test.cpp groups_test.cpp rule_test.cpp library.cpp ../host/command.cpp ../mesh/packing.cpp)
target_link_libraries(shapedex-duplicates-tests PRIVATE shapedex_test_support shapedex_shapes
  shapedex GTest::gtest_main LibArchive::LibArchive nlohmann_json::nlohmann_json)
set_source_files_properties(../host/command.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_COMMAND="$<TARGET_FILE:shapedex_cli>")
set_source_files_properties(rule_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_NEAR_PARTS="${CMAKE_CURRENT_SOURCE_DIR}/near-parts.tar.xz")
add_dependencies(shapedex-duplicates-tests shapedex_cli)
add_test(NAME duplicates COMMAND shapedex-duplicates-tests)
