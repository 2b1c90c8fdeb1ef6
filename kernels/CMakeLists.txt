find_package(hwy REQUIRED)

# Its headers alone: see cpu/dispatch.h.
add_library(shapedex_highway INTERFACE)
target_include_directories(shapedex_highway SYSTEM INTERFACE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
# One target of each width is enough. Those with sizeless vectors cannot be wrapped in a struct.
target_compile_definitions(shapedex_highway INTERFACE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")

# A source that Highway compiles for each instruction set includes itself, so it is a unit alone.
# Its formulas are written with plain operators and rely on the compiler to fuse them.
# GCC's partial redundancy elimination keeps each integer accumulator twice, and spills them.
set(no_pre $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)
shapedex_glob(cpu_sources ${CMAKE_CURRENT_SOURCE_DIR}/cpu cpp "")
foreach(source IN LISTS cpu_sources)
  file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target")
  if(includes_itself)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;${no_pre}")
  endif()
endforeach()
# Those of shape contexts must not be fused, to round alike on every device.
set_source_files_properties(contexts/pairing.cpp cpu/contexts.cpp PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=off;${no_pre}")
set_source_files_properties(cuda/context_costs.cu PROPERTIES COMPILE_OPTIONS -fmad=false)

shapedex_folder(kernels EXCEPT / USES Eigen3::Eigen)
target_link_libraries(shapedex_kernels PUBLIC TBB::tbb)
add_library(shapedex_kernels_math INTERFACE)
shapedex_folder(kernels/code USES Eigen3::Eigen)
shapedex_folder(kernels/contexts)
shapedex_folder(kernels/cpu USES shapedex_highway)
shapedex_folder(kernels/reference)

if(SHAPEDEX_HAS_CUDA)
  shapedex_folder(kernels/cuda EXCEPT absent USES CUDA::cudart_static)
  shapedex_glob(cuda_sources ${CMAKE_CURRENT_SOURCE_DIR}/cuda cu "")
  shapedex_unity_sources(shapedex_kernels_cuda cu ${cuda_sources})
else()
  shapedex_folder(kernels/cuda)
endif()
