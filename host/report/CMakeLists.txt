find_package(PNG REQUIRED)

# The page is compiled in, so the command needs no files beside it.
set(scripts common.js charts.js gallery.js scores.js diff.js duplicates.js match.js lists.js main.js)
foreach(name IN ITEMS head.html style.css ${scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} text)
  cmake_path(GET name EXTENSION ending)
  string(APPEND page${ending} "${text}")
endforeach()
find_path(THREE_DIR build/three.min.js PATHS /usr/share/javascript/three REQUIRED)
foreach(name IN ITEMS build/three.min.js examples/js/controls/OrbitControls.js)
  file(READ ${THREE_DIR}/${name} text)
  string(APPEND three "${text}\n")
endforeach()
file(CONFIGURE OUTPUT page.inc @ONLY CONTENT [[
constexpr std::string_view kHead = R"page(@page.html@<style>
@page.css@</style>
<body>
<noscript>This report needs JavaScript.</noscript>
)page";
// An array, since a compiler would give up on counting so long a string.
constexpr char kThreeText[] = R"page(<script>
/* three.js, copyright its authors, under the MIT licence: https://threejs.org/license */
@three@</script>
)page";
constexpr std::string_view kThree{kThreeText, sizeof kThreeText - 1};
constexpr std::string_view kTail = R"page(<script>
@page.js@</script>
)page";
]])

# In the folder's unit, GCC makes a fifth more instructions of its loops.
set_source_files_properties(rasteriser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
shapedex_folder(host/report USES PNG::PNG)
target_include_directories(shapedex_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
