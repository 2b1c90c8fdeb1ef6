find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)

add_executable(shapedex-unruly-worker unruly_worker.cpp)
target_link_libraries(shapedex-unruly-worker PRIVATE shapedex_mesh)

shapedex_test(mesh shapedex-mesh-tests EXCEPT "^(packing|unruly_worker).cpp"
  USES draco::draco meshoptimizer::meshoptimizer)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
  SHAPEDEX_UNRULY_WORKER="$<TARGET_FILE:shapedex-unruly-worker>")
add_dependencies(shapedex-mesh-tests shapedex-unruly-worker)
