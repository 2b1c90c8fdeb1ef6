find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(suite IN ITEMS api calls cluster cluster_duplicates examples)
  add_test(NAME python-${suite}
    COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(python-${suite} PROPERTIES ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
endforeach()
