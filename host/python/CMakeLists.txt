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

nanobind_add_module(shapedex_python NB_SUPPRESS_WARNINGS NB_DOMAIN shapedex
  call.cpp cluster_bridge.cpp comparing.cpp duplicates.cpp errors.cpp indexing.cpp jobs.cpp keywords.cpp
  meshes.cpp module.cpp scoring.cpp)
set_target_properties(shapedex_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_source_files_properties(module.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapedex_python PRIVATE shapedex_program)
# Other modules bring their own CUDA runtime, Eigen or fmt.
target_link_options(shapedex_python PRIVATE LINKER:--exclude-libs,ALL)
nanobind_add_stub(shapedex_python_stub MODULE _core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${package} DEPENDS shapedex_python)

if(SKBUILD)
  install(TARGETS shapedex_python shapedex-worker DESTINATION shapedex)
  install(FILES ${package}/_core.pyi DESTINATION shapedex)
endif()
