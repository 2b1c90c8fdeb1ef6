shapedex_script_tests(tooling)
if(NOT SHAPEDEX_INSTALL)
  set_tests_properties(tooling-paths PROPERTIES DISABLED ON)
endif()
