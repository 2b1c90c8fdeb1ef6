find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# The build folder holds a whole package: PYTHONPATH=build/python imports it.
set(package ${PROJECT_BINARY_DIR}/python/shapedex)
file(GLOB python_files CONFIGURE_DEPENDS shapedex/*.py shapedex/py.typed)
file(GLOB old_links ${package}/*.py)
file(REMOVE ${old_links} ${package}/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../shapedex-worker ${package}/shapedex-worker SYMBOLIC)
file(CREATE_LINK ../../shapedex-server ${package}/shapedex-server SYMBOLIC)
file(CREATE_LINK ../../shapedex-cad-worker ${package}/shapedex-cad-worker SYMBOLIC)

nanobind_add_module(shapedex_python NB_SUPPRESS_WARNINGS NB_DOMAIN shapedex)
shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR} cpp "")
shapedex_unity_sources(shapedex_python cpp ${sources})
set_target_properties(shapedex_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(shapedex_python PRIVATE SHAPEDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapedex_python PRIVATE shapedex_cli shapedex)
# Other modules bring their own CUDA runtime, Eigen or fmt.
target_link_options(shapedex_python PRIVATE LINKER:--exclude-libs,ALL)
nanobind_add_stub(shapedex_python_stub MODULE _core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${package} DEPENDS shapedex_python)
# The keywords' types come from the declarations of the options.
add_custom_command(OUTPUT ${package}/_keywords.py DEPENDS shapedex_python VERBATIM
  COMMAND ${Python_EXECUTABLE} -c "import _core; open('_keywords.py', 'w').write(_core.keyword_types())"
  WORKING_DIRECTORY ${package})
add_custom_target(shapedex_python_keywords DEPENDS ${package}/_keywords.py)
add_dependencies(shapedex_python_stub shapedex_python_keywords)

if(SKBUILD)
  install(TARGETS shapedex-server DESTINATION shapedex)
  install(TARGETS shapedex_python shapedex-worker shapedex-cad-worker DESTINATION shapedex)
  install(FILES ${package}/_core.pyi ${package}/_keywords.py DESTINATION shapedex)
endif()
