find_package(nlohmann_json REQUIRED)

add_executable(shapedex-host-tests
  approximate_test.cpp classify_test.cpp cli_test.cpp command.cpp contexts_test.cpp eval_test.cpp
  index_test.cpp interruption_test.cpp match_test.cpp method_test.cpp metric_test.cpp
  cgroup_test.cpp damage_test.cpp drives_test.cpp
  recipe_test.cpp released_test.cpp rerank_test.cpp search_test.cpp)
target_link_libraries(shapedex-host-tests PRIVATE
  shapedex_test_collections shapedex GTest::gtest_main nlohmann_json::nlohmann_json)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_COMMAND="$<TARGET_FILE:shapedex_cli>")
set_source_files_properties(released_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
add_dependencies(shapedex-host-tests shapedex_cli)
add_test(NAME host COMMAND shapedex-host-tests)
