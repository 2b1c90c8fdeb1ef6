find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
list(TRANSFORM suites REPLACE "^test_(.*).py$" "\\1")
foreach(suite IN LISTS suites)
  add_test(NAME python-${suite}
    COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(python-${suite} PROPERTIES ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
endforeach()
