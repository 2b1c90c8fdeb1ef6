# One target to a folder: host/search makes shapedex_search, and kernels/cpu shapedex_kernels_cpu.
include(${CMAKE_CURRENT_LIST_DIR}/Embed.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Unity.cmake)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/layers.txt)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/layers.txt SHAPEDEX_LAYERS REGEX "^[a-z][a-z_/ ]*$")

function(shapedex_target_of folder out)
  string(REGEX REPLACE "^(host|tools)/" "" name ${folder})
  string(REPLACE / _ name ${name})
  set(${out} shapedex_${name} PARENT_SCOPE)
endfunction()

# The targets of all the folders on earlier lines of layers.txt, highest first.
function(shapedex_targets_below folder out)
  set(below)
  foreach(layer IN LISTS SHAPEDEX_LAYERS)
    separate_arguments(layer)
    if(folder IN_LIST layer)
      set(${out} ${below} PARENT_SCOPE)
      return()
    endif()
    foreach(lower IN LISTS layer)
      shapedex_target_of(${lower} target)
      list(PREPEND below ${target})
    endforeach()
  endforeach()
  message(FATAL_ERROR "${folder} is not in cmake/layers.txt")
endfunction()

# Makes a folder's library from its .cpp files and those of its subfolders, less any whose path
# matches EXCEPT. It links the folders below it, and the outside libraries after USES.
# PLUMBING is for code that only hands work on, which takes far longer to optimise than to run.
function(shapedex_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg PLUMBING EXCEPT USES)
  shapedex_target_of(${folder} target)
  shapedex_targets_below(${folder} below)
  shapedex_glob(sources ${PROJECT_SOURCE_DIR}/${folder} cpp "${arg_EXCEPT}")
  add_library(${target} STATIC)
  shapedex_unity_sources(${target} cpp ${sources})
  target_link_libraries(${target} PUBLIC ${below} PRIVATE ${arg_USES})
  if(arg_PLUMBING)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  elseif(sources)
    shapedex_use_precompiled(${target})
  endif()
endfunction()
