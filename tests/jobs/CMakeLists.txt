add_executable(shapedex-job-tests benchmark_test.cpp foreign_matrix_test.cpp packet_test.cpp)
target_link_libraries(shapedex-job-tests PRIVATE shapedex_test_collections shapedex GTest::gtest_main)
add_test(NAME jobs COMMAND shapedex-job-tests)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
foreach(name job configs report)
  add_test(NAME jobs-${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(jobs-${name} PROPERTIES
    ENVIRONMENT SHAPEDEX_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
