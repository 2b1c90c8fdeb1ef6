find_package(Eigen3 REQUIRED NO_MODULE)

add_library(shapedex_align STATIC
  align.cpp deviation.cpp face_tree.cpp frame.cpp hull.cpp icp.cpp surface.cpp turns.cpp)
target_link_libraries(shapedex_align PUBLIC shapedex_kernels shapedex_mesh Eigen3::Eigen)
