find_package(PNG REQUIRED)
find_path(THREE_DIR build/three.min.js PATHS /usr/share/javascript/three REQUIRED)

# In the folder's unit, GCC makes a fifth more instructions of its loops.
set_source_files_properties(rasteriser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
shapedex_folder(host/report USES PNG::PNG)

shapedex_embed(shapedex_report page_text kHead page/head.html)
shapedex_embed(shapedex_report page_text kStyle page/style.css)
shapedex_embed(shapedex_report page_text kThree
  page/three-notice.js ${THREE_DIR}/build/three.min.js ${THREE_DIR}/examples/js/controls/OrbitControls.js)
shapedex_embed(shapedex_report page_text kSharedScripts page/common.js page/models.js page/diff.js)
shapedex_embed(shapedex_report page_text kReportScripts page/charts.js page/tables.js page/gallery.js page/scores.js
  page/duplicates.js page/match.js page/lists.js page/main.js)
