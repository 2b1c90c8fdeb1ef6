find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)

add_library(shapedex_kernels STATIC
  bound.cpp fixed_point.cpp grid.cpp octahedron.cpp pose.cpp stance.cpp symmetry.cpp views.cpp
  contexts/backend.cpp contexts/model.cpp contexts/pairing.cpp contexts/sampling.cpp
  contexts/shapemes.cpp
  cpu/backend.cpp cpu/contexts.cpp cpu/dispatch.cpp cpu/distances.cpp cpu/match_kernels.cpp
  cpu/match_plan.cpp cpu/nearest.cpp cpu/refiner.cpp cpu/simd.cpp cpu/visible.cpp
  reference/backend.cpp reference/contexts.cpp reference/gauss_problem.cpp reference/ifgt.cpp
  reference/surface.cpp reference/visible.cpp)
target_link_libraries(shapedex_kernels PUBLIC TBB::tbb PRIVATE Eigen3::Eigen shapedex_highway)
# The formulas are written with plain operators and rely on the compiler to fuse them.
# GCC's partial redundancy elimination keeps each integer accumulator twice, and spills them.
set_source_files_properties(cpu/simd.cpp cpu/match_kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=fast;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>")
# Those of shape contexts must not be fused, to round alike on every device.
set_source_files_properties(contexts/pairing.cpp cpu/contexts.cpp PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=off;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>")
set_source_files_properties(cuda/context_costs.cu PROPERTIES COMPILE_OPTIONS -fmad=false)

# One target of each width is enough. Those with sizeless vectors cannot be wrapped in a struct.
add_library(shapedex_highway INTERFACE)
# Its headers alone: see cpu/dispatch.h.
target_include_directories(shapedex_highway SYSTEM INTERFACE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(shapedex_highway INTERFACE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")

set(cuda_sources
  assignment.cu backend.cu context_costs.cu contexts.cu curvature.cu draw.cu gauss.cu match.cu
  mesh_batch.cu nearest.cu poses.cu samples.cu sources.cu stream.cu)
list(TRANSFORM cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/)
set(SHAPEDEX_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)

if(SHAPEDEX_HAS_CUDA)
  add_library(shapedex_cuda STATIC ${cuda_sources})
  target_link_libraries(shapedex_cuda PRIVATE CUDA::cudart_static)
else()
  add_library(shapedex_cuda STATIC cuda/absent.cpp)
endif()
target_link_libraries(shapedex_cuda PUBLIC shapedex_kernels)
