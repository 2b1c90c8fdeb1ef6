# Every test build compiles the target; scripts/fuzz links it with libFuzzer.
add_library(shapedex_fuzz_target OBJECT readers.cpp)
target_link_libraries(shapedex_fuzz_target PUBLIC shapedex_mesh)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(shapedex-fuzz)
  target_link_libraries(shapedex-fuzz PRIVATE shapedex_fuzz_target)
  target_link_options(shapedex-fuzz PRIVATE -fsanitize=fuzzer)
endif()
