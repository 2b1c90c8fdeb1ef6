find_package(assimp REQUIRED)
find_package(FastFloat REQUIRED)

add_library(shapedex_mesh STATIC
  assimp.cpp mesh.cpp model_file.cpp off.cpp polygon.cpp prepare.cpp rounding.cpp tokenizer.cpp)
target_link_libraries(shapedex_mesh PUBLIC shapedex_io PRIVATE assimp::assimp FastFloat::fast_float)
