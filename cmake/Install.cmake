# The shared library, and what `cmake --install` puts where.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The very objects of the static command, so nothing is compiled twice.
shapedex_targets_below(host/cli archives)
list(REMOVE_ITEM archives shapedex_include shapedex_kernels_math) # Headers only.
list(REMOVE_ITEM archives shapedex_server) # A program of its own.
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
install(TARGETS shapedex_command)
# Not CMAKE_INSTALL_LIBEXECDIR: this is where the library and the command look for it.
install(TARGETS shapedex-server DESTINATION libexec)
install(TARGETS shapedex-worker shapedex-cad-worker DESTINATION libexec)
install(DIRECTORY host/include/shapedex TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/shapedex)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

# The library keeps its dependencies to itself, so the exported target is the whole package.
install(EXPORT shapedex NAMESPACE shapedex:: FILE shapedexConfig.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(shapedexConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shapedexConfigVersion.cmake DESTINATION ${package_folder})
