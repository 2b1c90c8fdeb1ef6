add_executable(shapedex-align-tests align_test.cpp)
target_link_libraries(shapedex-align-tests PRIVATE
  shapedex_align shapedex_shapes GTest::gmock GTest::gtest_main)
# Unoptimised, Eigen's templates from here could replace the library's own at link time.
target_compile_options(shapedex-align-tests PRIVATE -O1)
add_test(NAME align COMMAND shapedex-align-tests)
