find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(EXPAT REQUIRED)
find_package(LibArchive REQUIRED)
find_package(liblzf REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Only the worker program loads Assimp, Draco and meshoptimizer.
set(worker_only "worker/(assimp.*|draco|main|meshopt)\\.cpp$")
shapedex_folder(host/mesh EXCEPT "${worker_only}|^cad/occt/" USES
  Eigen3::Eigen EXPAT::EXPAT FastFloat::fast_float LibArchive::LibArchive liblzf::liblzf
  nanoflann::nanoflann simdjson::simdjson Threads::Threads ${UTF8PROC_LIBRARY} ZLIB::ZLIB)

shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR} cpp "")
list(FILTER sources INCLUDE REGEX ${worker_only})
add_executable(shapedex-worker)
shapedex_unity_sources(shapedex-worker cpp ${sources})
target_link_libraries(shapedex-worker PRIVATE
  shapedex_mesh assimp::assimp draco::draco Eigen3::Eigen EXPAT::EXPAT FastFloat::fast_float
  meshoptimizer::meshoptimizer)

# Only the CAD worker loads Open CASCADE.
include(${PROJECT_SOURCE_DIR}/cmake/OpenCascade.cmake)
shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR}/cad/occt cpp "")
add_executable(shapedex-cad-worker)
shapedex_unity_sources(shapedex-cad-worker cpp ${sources})
target_compile_options(shapedex-cad-worker PRIVATE $<$<CONFIG:Release>:-Og>) # It only hands work on.
target_link_libraries(shapedex-cad-worker PRIVATE shapedex_mesh shapedex_opencascade Eigen3::Eigen)

# A program that takes shapedex in with add_subdirectory is not built beside the worker.
if(NOT PROJECT_IS_TOP_LEVEL)
  target_compile_definitions(shapedex_mesh PRIVATE SHAPEDEX_WORKER_FOLDER="${PROJECT_BINARY_DIR}")
endif()
