add_library(shapedex_io STATIC io/file.cpp)
target_include_directories(shapedex_io PUBLIC include)
target_link_libraries(shapedex_io PUBLIC fmt::fmt)

add_subdirectory(mesh)
