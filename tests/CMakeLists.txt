find_package(GTest REQUIRED)

# Optimising test code takes far longer than running it.
add_compile_options(-O0 -Wno-missing-field-initializers)

add_library(shapedex_test_support STATIC support/scratch_folder.cpp)
target_link_libraries(shapedex_test_support PUBLIC shapedex_io GTest::gmock GTest::gtest)

add_library(shapedex_test_collections STATIC support/collection.cpp)
target_link_libraries(shapedex_test_collections PUBLIC shapedex_test_support shapedex_shapes shapedex_host)

add_subdirectory(align)
add_subdirectory(backend)
add_subdirectory(duplicates)
add_subdirectory(host)
add_subdirectory(jobs)
add_subdirectory(mesh)
add_subdirectory(simt)
if(SHAPEDEX_PYTHON)
  add_subdirectory(python)
endif()
