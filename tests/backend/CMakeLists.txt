add_library(shapedex_backend_suite_objects OBJECT
  backend_test.cpp contexts_test.cpp describe_test.cpp gauss_test.cpp invariance_test.cpp
  library_test.cpp match_test.cpp scattered_test.cpp visible_test.cpp)
target_link_libraries(shapedex_backend_suite_objects PUBLIC shapedex_test_collections)

# Compiled once, and linked with the real back ends here and with the emulated one in ../simt.
add_library(shapedex_backend_suite INTERFACE)
target_link_libraries(shapedex_backend_suite INTERFACE
  $<TARGET_OBJECTS:shapedex_backend_suite_objects> shapedex_test_collections GTest::gtest_main)

add_executable(shapedex-backend-tests real_backends.cpp)
target_link_libraries(shapedex-backend-tests PRIVATE shapedex_backend_suite shapedex)
add_test(NAME backends COMMAND shapedex-backend-tests)
