shapedex_test(align shapedex-align-tests)
# Unoptimised, Eigen's templates from here could replace the library's own at link time.
target_compile_options(shapedex-align-tests PRIVATE -O1)
