# Compiles text files, one after the other, into a target as the std::string_view
# shapedex::`scope`::`name`, so that a program needs no files beside it.
function(shapedex_embed target scope name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} piece)
    string(APPEND text "${piece}\n")
  endforeach()
  # Through an array, since a compiler would give up on counting so long a string.
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [[
#include <string_view>
namespace shapedex::@scope@ {
constexpr char kText[] = R"embedded(@text@)embedded";
extern const std::string_view @name@{kText, sizeof kText - 1};
}
]])
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
