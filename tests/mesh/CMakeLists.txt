add_executable(shapedex-mesh-tests off_test.cpp)
target_link_libraries(shapedex-mesh-tests PRIVATE shapedex_mesh shapedex_test_support GTest::gtest_main)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
add_test(NAME mesh COMMAND shapedex-mesh-tests)
