# Most of a source's compile time goes to headers, so a target's sources are compiled as one unit.
# A name that is local to a file must therefore be unique in its folder.
#
# CMake's own UNITY_BUILD takes CUDA only from 3.31, and writes absolute paths, which keep two
# checkouts from sharing a ccache.
set(SHAPEDEX_NO_UNITY "" CACHE STRING
  "A regular expression for sources to compile one by one, as while editing them: host/search, or .")

# Lists the files with an extension in and below a folder, less any whose path there matches `except`.
function(shapedex_glob out folder extension except)
  file(GLOB_RECURSE found RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*.${extension})
  if(except)
    list(FILTER found EXCLUDE REGEX "${except}")
  endif()
  list(TRANSFORM found PREPEND ${folder}/)
  set(${out} ${found} PARENT_SCOPE)
endfunction()

# Adds sources to a target, as one unit of the language with this file extension. Those that have
# COMPILE_OPTIONS or SKIP_UNITY_BUILD_INCLUSION by now stay apart.
function(shapedex_unity_sources target extension)
  set(includes)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    get_source_file_property(options ${source} COMPILE_OPTIONS)
    get_source_file_property(skip ${source} SKIP_UNITY_BUILD_INCLUSION)
    if(options OR skip OR (SHAPEDEX_NO_UNITY AND path MATCHES "${SHAPEDEX_NO_UNITY}"
        AND path MATCHES "\\.${extension}$"))
      target_sources(${target} PRIVATE ${source})
      if(options)
        set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
      endif()
    else()
      string(APPEND includes "#include \"${path}\"\n")
    endif()
  endforeach()
  if(includes)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${target}.unity.${extension})
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
    target_sources(${target} PRIVATE ${unit})
  endif()
endfunction()
