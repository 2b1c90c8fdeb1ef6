# The shared library, and what `cmake --install` puts where.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Appends to `out` the static libraries of ours that `target` brings along.
function(shapedex_collect_archives target out)
  get_target_property(linked ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "shapedex_[a-z_]+" ours "${linked}")
  foreach(library IN LISTS ours)
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY AND NOT library IN_LIST ${out})
      list(APPEND ${out} ${library})
      shapedex_collect_archives(${library} ${out})
    endif()
  endforeach()
  set(${out} ${${out}} PARENT_SCOPE)
endfunction()

# The very objects of the static command, so nothing is compiled twice.
set(archives)
shapedex_collect_archives(shapedex archives)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(shapedex_shared SHARED ${objects})
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(shapedex_shared PROPERTIES
  OUTPUT_NAME shapedex EXPORT_NAME shapedex LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(shapedex_shared PRIVATE shapedex)
target_link_options(shapedex_shared PRIVATE LINKER:--version-script=${exports},--no-undefined)
target_compile_features(shapedex_shared INTERFACE cxx_std_20)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shapedex)
install(TARGETS shapedex_shared EXPORT shapedex INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS shapedex_cli)
# Not CMAKE_INSTALL_LIBEXECDIR: this is where the library and the command look for it.
install(TARGETS shapedex-worker DESTINATION libexec)
install(DIRECTORY host/include/shapedex TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/shapedex)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

# The library keeps its dependencies to itself, so the exported target is the whole package.
install(EXPORT shapedex NAMESPACE shapedex:: FILE shapedexConfig.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(shapedexConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shapedexConfigVersion.cmake DESTINATION ${package_folder})
