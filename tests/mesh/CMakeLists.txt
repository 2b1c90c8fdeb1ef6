find_package(draco REQUIRED)
find_package(liblzf REQUIRED)
find_package(meshoptimizer REQUIRED)

add_executable(shapedex-faulty-worker faulty_worker.cpp)
target_link_libraries(shapedex-faulty-worker PRIVATE shapedex_mesh)

shapedex_test(mesh shapedex-mesh-tests EXCEPT "^(packing|faulty_worker).cpp"
  USES draco::draco Eigen3::Eigen liblzf::liblzf meshoptimizer::meshoptimizer TBB::tbb)
target_compile_definitions(shapedex-mesh-tests PRIVATE
  SHAPEDEX_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  SHAPEDEX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
  SHAPEDEX_FAULTY_WORKER="$<TARGET_FILE:shapedex-faulty-worker>")
add_dependencies(shapedex-mesh-tests shapedex-faulty-worker)
