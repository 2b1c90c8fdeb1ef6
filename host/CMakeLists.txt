find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(HNSWLIB_INCLUDE_DIR hnswlib/hnswlib.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS io/*.cpp)
add_library(shapedex_io STATIC ${sources})
target_include_directories(shapedex_io PUBLIC include ${XXHASH_INCLUDE_DIR})
target_link_libraries(shapedex_io PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_subdirectory(mesh)
add_subdirectory(align)

# Presets are compiled in, so the command needs no files beside it.
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/presets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
foreach(file IN LISTS preset_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND presets "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@presets@" @ONLY)

# Everything but the CUDA back end, which the tests swap for its emulated twin.
set(sources)
foreach(folder IN ITEMS labels runtime segments descriptor store ingest search match eval duplicates
    verify cluster)
  file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(APPEND sources ${found})
endforeach()
add_library(shapedex_host STATIC ${sources})
set_source_files_properties(io/packet.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_VERSION="${PROJECT_VERSION}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(segments/bulk_hash_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
target_include_directories(shapedex_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(shapedex_host SYSTEM PRIVATE ${HNSWLIB_INCLUDE_DIR})
target_link_libraries(shapedex_host
  PUBLIC shapedex_kernels shapedex_mesh shapedex_align
  PRIVATE SQLite::SQLite3 tomlplusplus::tomlplusplus ${UTF8PROC_LIBRARY} Eigen3::Eigen
    nanoflann::nanoflann shapedex_shapes FastFloat::fast_float)

# For code that only hands work on, which takes far longer to optimise than to run.
set(plumbing_options $<$<CONFIG:Release>:-Og>)
add_subdirectory(report)
add_subdirectory(commands)
add_subdirectory(jobs)

add_library(shapedex INTERFACE)
target_compile_features(shapedex INTERFACE cxx_std_20)
target_link_libraries(shapedex INTERFACE shapedex_jobs shapedex_host shapedex_cuda)

# The Python module links it too.
add_library(shapedex_program STATIC
  cli/command_line.cpp cli/program.cpp cli/run_command.cpp cli/terminal.cpp)
target_compile_options(shapedex_program PRIVATE ${plumbing_options})
target_compile_definitions(shapedex_program PRIVATE SHAPEDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapedex_program PUBLIC shapedex PRIVATE CLI11::CLI11)

add_executable(shapedex_cli cli/main.cpp)
set_target_properties(shapedex_cli PROPERTIES OUTPUT_NAME shapedex)
target_link_libraries(shapedex_cli PRIVATE shapedex_program)
