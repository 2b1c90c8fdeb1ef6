find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(HNSWLIB_INCLUDE_DIR hnswlib/hnswlib.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_compile_definitions(SHAPEDEX_VERSION="${PROJECT_VERSION}")

add_library(shapedex_include INTERFACE)
target_include_directories(shapedex_include INTERFACE include)

shapedex_folder(host/io USES nlohmann_json::nlohmann_json ${NETTLE_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(shapedex_io SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(shapedex_io PUBLIC fmt::fmt)

add_subdirectory(mesh)
add_subdirectory(align)
shapedex_folder(host/labels)
shapedex_folder(host/runtime)
shapedex_folder(host/segments)

# Presets are compiled in, so the command needs no files beside it.
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/presets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
foreach(file IN LISTS preset_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND presets "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@presets@" @ONLY)
shapedex_folder(host/descriptor USES tomlplusplus::tomlplusplus)
target_include_directories(shapedex_descriptor PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

shapedex_folder(host/store USES SQLite::SQLite3 ${UTF8PROC_LIBRARY})
shapedex_folder(host/match)
shapedex_folder(host/ingest)
shapedex_folder(host/search)
target_include_directories(shapedex_search SYSTEM PRIVATE ${HNSWLIB_INCLUDE_DIR})
shapedex_folder(host/eval USES FastFloat::fast_float)
shapedex_folder(host/duplicates USES nanoflann::nanoflann)
shapedex_folder(host/verify)
add_subdirectory(report)
shapedex_folder(host/cluster)

# Every row of a result passes through this one.
set_source_files_properties(commands/table.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
shapedex_folder(host/commands PLUMBING USES ${UTF8PROC_LIBRARY})
shapedex_folder(host/jobs PLUMBING USES tomlplusplus::tomlplusplus)
add_subdirectory(server)
shapedex_folder(host/cli PLUMBING EXCEPT ^main USES CLI11::CLI11) # Python links it too.

add_executable(shapedex_command cli/main.cpp)
set_target_properties(shapedex_command PROPERTIES OUTPUT_NAME shapedex)
target_link_libraries(shapedex_command PRIVATE shapedex_cli shapedex)

add_executable(shapedex-server cli/main_server.cpp)
target_link_libraries(shapedex-server PRIVATE shapedex_cli shapedex)
add_dependencies(shapedex_command shapedex-server)
