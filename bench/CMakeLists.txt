find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

add_executable(shapedex-bench codes.cpp float_baseline.cpp kernels_bench.cpp workload.cpp)
target_link_libraries(shapedex-bench PRIVATE
  shapedex shapedex_highway hwy::hwy benchmark::benchmark)

if(SHAPEDEX_HAS_CUDA)
  add_executable(shapedex-gpu-bench gpu_bench.cpp gpu_sweep.cu workload.cpp)
  target_link_libraries(shapedex-gpu-bench PRIVATE shapedex CUDA::cudart_static)
endif()

find_package(assimp REQUIRED)
add_executable(shapedex-bench-tools)
shapedex_unity_sources(shapedex-bench-tools cpp
  readers/model_writers.cpp readers/readers.cpp readers/write_model.cpp
  bend.cpp contexts.cpp library.cpp resample.cpp robustness.cpp searcher.cpp serial_work.cpp
  filters.cpp plant.cpp scans.cpp tools.cpp)
target_link_libraries(shapedex-bench-tools PRIVATE shapedex assimp::assimp benchmark::benchmark)
