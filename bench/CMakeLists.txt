find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)

add_executable(shapedex-bench float_baseline.cpp kernels_bench.cpp workload.cpp)
target_link_libraries(shapedex-bench PRIVATE
  shapedex shapedex_highway hwy::hwy benchmark::benchmark)

if(SHAPEDEX_HAS_CUDA)
  add_executable(shapedex-gpu-bench gpu_bench.cpp gpu_sweep.cu workload.cpp)
  target_link_libraries(shapedex-gpu-bench PRIVATE shapedex CUDA::cudart_static)
endif()

add_subdirectory(readers)

add_executable(shapedex-contexts contexts.cpp)
target_link_libraries(shapedex-contexts PRIVATE shapedex)

add_executable(shapedex-library-bench library.cpp)
target_link_libraries(shapedex-library-bench PRIVATE shapedex)

add_executable(shapedex-bend bend.cpp)
target_link_libraries(shapedex-bend PRIVATE shapedex)

add_executable(shapedex-robustness robustness.cpp)
target_link_libraries(shapedex-robustness PRIVATE shapedex)

add_executable(shapedex-plant plant.cpp)
target_link_libraries(shapedex-plant PRIVATE
  shapedex_shapes shapedex_model_writers)
