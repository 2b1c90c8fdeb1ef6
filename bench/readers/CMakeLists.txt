find_package(assimp REQUIRED)
find_package(benchmark REQUIRED)

add_executable(shapedex-reader-bench model_writers.cpp readers.cpp)
target_link_libraries(shapedex-reader-bench PRIVATE shapedex_mesh assimp::assimp benchmark::benchmark)
