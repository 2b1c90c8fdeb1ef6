find_package(Eigen3 REQUIRED NO_MODULE)

add_library(shapedex_align STATIC
  affine_fit.cpp align.cpp allowance.cpp cells.cpp chords.cpp common_fit.cpp copy_fit.cpp deviation.cpp directed_overlay.cpp edges.cpp face_tree.cpp
  frame.cpp gap_map.cpp hull.cpp icp.cpp precision.cpp regions.cpp ridge_matches.cpp surface.cpp start_rotations.cpp)
target_link_libraries(shapedex_align PUBLIC shapedex_kernels shapedex_mesh Eigen3::Eigen)
# So that each instruction set measures a hull alike.
set_source_files_properties(hull.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# Wide vectors pass only between functions of that file.
set_source_files_properties(face_tree.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
