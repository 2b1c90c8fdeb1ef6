find_package(Eigen3 REQUIRED NO_MODULE)
find_package(meshoptimizer REQUIRED)

add_library(shapedex_shapes STATIC collection.cpp copies.cpp decimate.cpp drawn_parts.cpp edits.cpp
  families.cpp parts.cpp solids.cpp)
target_link_libraries(shapedex_shapes PUBLIC shapedex_io Eigen3::Eigen
  PRIVATE TBB::tbb meshoptimizer::meshoptimizer)

add_executable(shapedex-shapes main.cpp)
target_link_libraries(shapedex-shapes PRIVATE shapedex_shapes)
