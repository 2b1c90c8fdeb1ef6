# Compiled once, and linked with the real back ends here and with the emulated one in ../simt.
shapedex_glob(sources ${CMAKE_CURRENT_SOURCE_DIR} cpp real_backends)
add_library(shapedex_backend_suite OBJECT)
shapedex_unity_sources(shapedex_backend_suite cpp ${sources})
target_link_libraries(shapedex_backend_suite PUBLIC shapedex_test_support GTest::gtest_main)

add_executable(shapedex-backend-tests real_backends.cpp)
target_link_libraries(shapedex-backend-tests PRIVATE shapedex_backend_suite)
add_test(NAME backends COMMAND shapedex-backend-tests)
