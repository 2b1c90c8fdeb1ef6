shapedex_test(scans shapedex-scan-tests)
# Unoptimised, Eigen's templates from here could replace the library's own at link time.
target_compile_options(shapedex-scan-tests PRIVATE -O1)
add_dependencies(shapedex-scan-tests shapedex_command)
