find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(HNSWLIB_INCLUDE_DIR hnswlib/hnswlib.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(shapedex_io STATIC
  io/cgroup.cpp io/fault_guard.cpp
  io/file.cpp io/json_text.cpp io/mapped_file.cpp io/npy.cpp io/output_file.cpp
  io/output_folder.cpp io/output_list.cpp io/marked_file.cpp io/this_code.cpp)
target_include_directories(shapedex_io PUBLIC include ${XXHASH_INCLUDE_DIR})
target_link_libraries(shapedex_io PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_subdirectory(mesh)
add_subdirectory(align)

# Presets are compiled in, so the command needs no files beside it.
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/presets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
foreach(file IN LISTS preset_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND presets "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@presets@" @ONLY)

# Everything but the CUDA back end, which the tests swap for its emulated twin.
add_library(shapedex_host STATIC
  cluster/fan_out.cpp cluster/packet.cpp cluster/run_task.cpp cluster/shard_reader.cpp
  cluster/shard_sender.cpp cluster/shipped_models.cpp cluster/tiles.cpp
  contexts/codebook_fitter.cpp contexts/context_encoder.cpp contexts/match.cpp
  contexts/match_files.cpp contexts/settings.cpp
  duplicates/candidates.cpp duplicates/checker.cpp duplicates/coloured_mesh.cpp duplicates/diff.cpp
  duplicates/duplicates.cpp duplicates/gauge.cpp duplicates/gauge_tree.cpp duplicates/grouping.cpp
  duplicates/inquiry.cpp duplicates/judge.cpp duplicates/leaks.cpp duplicates/mesh_store.cpp
  duplicates/pair_check.cpp duplicates/pairs.cpp duplicates/preference.cpp
  duplicates/redundancy.cpp duplicates/ridge_summary.cpp duplicates/stock.cpp
  eval/cla.cpp eval/embeddings.cpp eval/evaluate.cpp eval/fusion.cpp eval/label_table.cpp
  eval/labels.cpp eval/map_maker.cpp eval/matrix_file.cpp eval/matrix_graph.cpp
  eval/matrix_names.cpp eval/matrix_options.cpp eval/matrix_rows.cpp eval/orientation.cpp
  eval/ranked_lists.cpp
  eval/roster.cpp eval/row_source.cpp eval/scorer.cpp eval/sensitivity.cpp eval/statistics.cpp
  index/block_sums.cpp index/bulk_hash.cpp index/bulk_hash_avx2.cpp index/drives.cpp
  index/recheck.cpp
  index/absences.cpp index/catalog.cpp index/database.cpp index/export.cpp index/index.cpp
  index/listing.cpp index/locate.cpp index/merge.cpp index/model_arrays.cpp index/segment.cpp
  index/update.cpp index/writer.cpp
  recipe/bodies.cpp recipe/calibrate.cpp recipe/contexts_toml.cpp recipe/encoder.cpp recipe/limits.cpp
  recipe/recipe.cpp recipe/recipe_toml.cpp recipe/scott.cpp
  schedule/devices.cpp schedule/feed.cpp schedule/job.cpp schedule/pipeline.cpp
  schedule/large_meshes.cpp schedule/selection.cpp schedule/walker.cpp
  search/channels.cpp search/class_means.cpp search/classify.cpp search/comparison.cpp
  search/context_term.cpp search/finder.cpp search/groups.cpp search/harmonics.cpp search/key.cpp
  search/key_index.cpp search/matrix.cpp search/matrix_filler.cpp search/nearest.cpp
  search/neighbor_graph.cpp search/page_budget.cpp search/partial_matrix.cpp search/region.cpp
  search/reranker.cpp search/selves.cpp search/shortlist.cpp
  verify/backend_checker.cpp verify/context_checks.cpp verify/verify.cpp)
set_source_files_properties(cluster/packet.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_VERSION="${PROJECT_VERSION}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(index/bulk_hash_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
target_include_directories(shapedex_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(shapedex_host SYSTEM PRIVATE ${HNSWLIB_INCLUDE_DIR})
target_link_libraries(shapedex_host
  PUBLIC shapedex_kernels shapedex_mesh shapedex_align
  PRIVATE SQLite::SQLite3 tomlplusplus::tomlplusplus ${UTF8PROC_LIBRARY} Eigen3::Eigen
    nanoflann::nanoflann shapedex_shapes FastFloat::fast_float)

# For code that only hands work on, which takes far longer to optimise than to run.
set(plumbing_options $<$<CONFIG:Release>:-Og>)
add_subdirectory(report)
add_subdirectory(commands)
add_subdirectory(jobs)

add_library(shapedex INTERFACE)
target_compile_features(shapedex INTERFACE cxx_std_20)
target_link_libraries(shapedex INTERFACE shapedex_jobs shapedex_host shapedex_cuda)

# The Python module links it too.
add_library(shapedex_program STATIC
  cli/command_line.cpp cli/program.cpp cli/run_command.cpp cli/terminal.cpp)
target_compile_options(shapedex_program PRIVATE ${plumbing_options})
target_compile_definitions(shapedex_program PRIVATE SHAPEDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapedex_program PUBLIC shapedex PRIVATE CLI11::CLI11)

add_executable(shapedex_cli cli/main.cpp)
set_target_properties(shapedex_cli PROPERTIES OUTPUT_NAME shapedex)
target_link_libraries(shapedex_cli PRIVATE shapedex_program)
