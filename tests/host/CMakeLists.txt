shapedex_test(host shapedex-host-tests EXCEPT ^command.cpp)
target_compile_definitions(shapedex-host-tests PRIVATE
  SHAPEDEX_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
add_dependencies(shapedex-host-tests shapedex_command)
