# Sets SHAPEDEX_HAS_CUDA and, if so, enables the language.
set(SHAPEDEX_HAS_CUDA OFF)
if(SHAPEDEX_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT (SHAPEDEX_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE))
  message(STATUS "No nvcc 12 or later: building without CUDA")
  return()
endif()

set(SHAPEDEX_HAS_CUDA ON)
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(${CMAKE_CURRENT_LIST_DIR}/GpuArchitectures.cmake)
endif()
# Flushing denormals makes exp2f one instruction.
string(APPEND CMAKE_CUDA_FLAGS " -ftz=true -Xcompiler=-Wall,-Wextra")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake 3.25.1 does not know it.
