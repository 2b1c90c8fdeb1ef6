find_package(GTest REQUIRED)

add_library(shapedex_test_support STATIC support/scratch_folder.cpp)
target_link_libraries(shapedex_test_support PUBLIC shapedex_io GTest::gmock GTest::gtest)

add_subdirectory(mesh)
