if(NOT SHAPEDEX_HAS_CUDA)
  add_test(NAME emulated-cuda COMMAND ${CMAKE_COMMAND} -E echo "Skipped: needs the CUDA toolkit")
  set_tests_properties(emulated-cuda PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()
find_package(Boost REQUIRED CONFIG COMPONENTS context)

# Thrust binds references to null policies to pick overloads. A real null access still crashes.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=null -fno-sanitize-recover=all)
set(toolkit_headers ${CUDAToolkit_INCLUDE_DIRS})
list(TRANSFORM toolkit_headers APPEND /cccl OUTPUT_VARIABLE cccl_headers)
add_library(shapedex_simt_headers INTERFACE)
target_include_directories(shapedex_simt_headers SYSTEM INTERFACE ${toolkit_headers} ${cccl_headers})
target_compile_definitions(shapedex_simt_headers INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)

# The product's own .cu files, and the benchmark's, through the host compiler. As objects they come
# before the real CUDA back end in the link, and so take its place.
shapedex_glob(cuda_sources ${PROJECT_SOURCE_DIR}/kernels/cuda cu "")
add_library(shapedex_simt OBJECT)
shapedex_unity_sources(shapedex_simt cpp
  block.cpp runtime.cpp device.h ${cuda_sources} ${PROJECT_SOURCE_DIR}/bench/gpu_sweep.cu)
target_compile_options(shapedex_simt PRIVATE ${sanitizers} -O1 -g1 -Wno-unknown-pragmas)
target_link_libraries(shapedex_simt PUBLIC shapedex_simt_headers shapedex_kernels Boost::context)

set_source_files_properties(harness_test.cpp PROPERTIES
  COMPILE_OPTIONS "-fsanitize=address;-include;tests/simt/device.h")
shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR} cpp "^(block|runtime).cpp")
add_executable(shapedex-simt-tests)
shapedex_unity_sources(shapedex-simt-tests cpp ${sources})
target_link_options(shapedex-simt-tests PRIVATE ${sanitizers})
target_link_libraries(shapedex-simt-tests PRIVATE shapedex_simt shapedex_backend_suite)

add_test(NAME emulated-cuda COMMAND shapedex-simt-tests --gtest_filter=*/EmulatedCuda)
add_test(NAME emulated-cuda-reversed COMMAND shapedex-simt-tests --gtest_filter=*/EmulatedCudaReversed)
add_test(NAME emulated-machine COMMAND shapedex-simt-tests --gtest_filter=-*/EmulatedCuda*)
