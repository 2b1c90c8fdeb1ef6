find_package(assimp REQUIRED)
find_package(benchmark REQUIRED)

add_library(shapedex_model_writers STATIC model_writers.cpp)
target_link_libraries(shapedex_model_writers PUBLIC shapedex_mesh)

add_executable(shapedex-reader-bench readers.cpp)
target_link_libraries(shapedex-reader-bench PRIVATE
  shapedex_model_writers assimp::assimp benchmark::benchmark)

add_executable(shapedex-write-model write_model.cpp)
target_link_libraries(shapedex-write-model PRIVATE shapedex_model_writers)
