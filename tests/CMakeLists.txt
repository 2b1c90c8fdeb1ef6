find_package(GTest REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_package(ZLIB REQUIRED)

# Optimising test code takes far longer than running it.
add_compile_options(-O0 -Wno-missing-field-initializers)

shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR}/support cpp "")
add_library(shapedex_test_support STATIC)
shapedex_unity_sources(shapedex_test_support cpp ${sources} host/command.cpp mesh/packing.cpp)
target_link_libraries(shapedex_test_support PUBLIC
  shapedex GTest::gmock GTest::gtest LibArchive::LibArchive nlohmann_json::nlohmann_json ZLIB::ZLIB)

# Makes the test `name`, and its program from this folder's .cpp files, less any that match EXCEPT.
function(shapedex_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" EXCEPT USES)
  shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR} cpp "${arg_EXCEPT}")
  add_executable(${program})
  shapedex_unity_sources(${program} cpp ${sources})
  target_link_libraries(${program} PRIVATE shapedex_test_support GTest::gtest_main ${arg_USES})
  add_test(NAME ${name} COMMAND ${program})
endfunction()

# Makes the test `prefix`-NAME for each NAME_test.py in this folder.
function(shapedex_script_tests prefix)
  file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.py)
  list(TRANSFORM scripts REPLACE "_test.py$" "")
  foreach(name IN LISTS scripts)
    add_test(NAME ${prefix}-${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}_test
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${prefix}-${name} PROPERTIES
      ENVIRONMENT SHAPEDEX_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
  endforeach()
endfunction()

add_subdirectory(align)
add_subdirectory(backend)
add_subdirectory(duplicates)
add_subdirectory(fuzz)
add_subdirectory(host)
add_subdirectory(jobs)
add_subdirectory(mesh)
add_subdirectory(scans)
add_subdirectory(simt)
add_subdirectory(tooling)
add_subdirectory(threads)
if(SHAPEDEX_PYTHON)
  add_subdirectory(python)
endif()
