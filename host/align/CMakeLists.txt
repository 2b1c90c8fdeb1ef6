# So that each instruction set measures a hull alike.
set_source_files_properties(hull.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

shapedex_folder(host/align)
target_link_libraries(shapedex_align PUBLIC Eigen3::Eigen)
# Wide vectors pass only between functions of face_tree.cpp.
target_compile_options(shapedex_align PRIVATE -Wno-psabi)
