# Every test build compiles the targets; scripts/fuzz links them with libFuzzer.
foreach(name readers tables)
  add_library(shapedex_fuzz_${name} OBJECT ${name}.cpp)
  target_link_libraries(shapedex_fuzz_${name} PUBLIC shapedex_jobs)

  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(shapedex-fuzz-${name})
    target_link_libraries(shapedex-fuzz-${name} PRIVATE shapedex_fuzz_${name})
    target_link_options(shapedex-fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
