# `cpack --config build/CPackConfig.cmake` makes a .deb for the system that built it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The shapedex project" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Indexes folders of meshes, finds similar models and duplicates, and scores
retrieval. This package holds the command, the C++ library and its headers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
# A package goes to other machines, so cpack first brings a local build up to every GPU.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_COMMANDS
  "\"${CMAKE_COMMAND}\" -DSHAPEDEX_ALL_GPUS=ON \"${CMAKE_BINARY_DIR}\""
  "\"${CMAKE_COMMAND}\" --build \"${CMAKE_BINARY_DIR}\"")
include(CPack)
