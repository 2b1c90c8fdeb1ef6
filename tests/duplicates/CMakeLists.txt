shapedex_test(duplicates shapedex-duplicates-tests)
target_compile_definitions(shapedex-duplicates-tests PRIVATE
  SHAPEDEX_ASSEMBLY="${PROJECT_SOURCE_DIR}/tests/mesh/cad/assembly.step"
  SHAPEDEX_NEAR_PARTS="${CMAKE_CURRENT_SOURCE_DIR}/near-parts.tar.xz")
add_dependencies(shapedex-duplicates-tests shapedex_command)
