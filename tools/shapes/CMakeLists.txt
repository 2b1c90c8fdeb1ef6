find_package(Eigen3 REQUIRED NO_MODULE)

add_library(shapedex_shapes STATIC collection.cpp copies.cpp edits.cpp families.cpp solids.cpp)
target_link_libraries(shapedex_shapes PUBLIC shapedex_io Eigen3::Eigen PRIVATE TBB::tbb)

add_executable(shapedex-shapes main.cpp)
target_link_libraries(shapedex-shapes PRIVATE shapedex_shapes)
