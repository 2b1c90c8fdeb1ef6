# The outside headers that nearly every folder includes, parsed once. clang-tidy reads the sources
# without them, and so still finds a missing #include.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(shapedex_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(shapedex_precompiled PRIVATE Eigen3::Eigen fmt::fmt TBB::tbb)
target_precompile_headers(shapedex_precompiled PRIVATE
  <Eigen/Geometry> <fmt/format.h> <tbb/parallel_for.h> <tbb/task_arena.h>
  <algorithm> <array> <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <memory>
  <mutex> <numeric> <optional> <set> <span> <unordered_map> <unordered_set> <variant> <vector>)

# For a library that is compiled with the project's own options.
function(shapedex_use_precompiled target)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt TBB::tbb)
  target_precompile_headers(${target} REUSE_FROM shapedex_precompiled)
endfunction()
