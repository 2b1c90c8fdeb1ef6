find_package(meshoptimizer REQUIRED)

shapedex_folder(tools/shapes EXCEPT ^main USES meshoptimizer::meshoptimizer)

add_executable(shapedex-shapes main.cpp)
target_link_libraries(shapedex-shapes PRIVATE shapedex_shapes)
