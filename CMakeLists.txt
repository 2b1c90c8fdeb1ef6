cmake_minimum_required(VERSION 3.25)
project(shapedex VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Shape descriptors and search for collections of 3D meshes")

option(SHAPEDEX_CUDA "Build the CUDA back end if nvcc 12 or later is found" ON)
option(SHAPEDEX_ALL_GPUS "Compile CUDA for every supported GPU, not only for this machine's" OFF)
option(SHAPEDEX_TESTS "Build the tests" OFF)
option(SHAPEDEX_BENCHMARKS "Build the benchmarks" OFF)
option(SHAPEDEX_PYTHON "Build the Python package, with the nanobind of Python_EXECUTABLE" OFF)
option(SHAPEDEX_INSTALL "Build the shared library, and the rules to install and package it"
  ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The same objects go into the command, the shared library and the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-math-errno;-fno-semantic-interposition>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>) # False alarms inside std::string.
endif()
# In units as large as ours, this warning is false and GCC spends a tenth of its time collecting
# garbage.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage;--param=ggc-min-heapsize=786432>")
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  # Lets it store what uses a precompiled header, and spares it a pass of the preprocessor.
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1)
endif()
# No binary says where it was built.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -ffile-prefix-map=${PROJECT_BINARY_DIR}/=)
# A folder links all those below it, but a program loads only the libraries that it calls.
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})

include(cmake/Cuda.cmake)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
include(cmake/Folders.cmake)

add_subdirectory(kernels)
add_subdirectory(host)
add_subdirectory(tools/manual)
add_subdirectory(tools/shapes)

add_library(shapedex INTERFACE)
add_library(shapedex::shapedex ALIAS shapedex)
target_compile_features(shapedex INTERFACE cxx_std_20)
target_link_libraries(shapedex INTERFACE shapedex_jobs)
add_dependencies(shapedex shapedex-worker shapedex-cad-worker)

if(SHAPEDEX_INSTALL)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()
if(SHAPEDEX_PYTHON)
  add_subdirectory(host/python)
endif()
if(SHAPEDEX_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(SHAPEDEX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
