add_library(shapedex_jobs STATIC
  check.cpp codec.cpp document.cpp gathering.cpp indexes.cpp inputs.cpp keys.cpp manifest.cpp
  outputs.cpp plan.cpp recipes.cpp reuse.cpp run.cpp sizes.cpp step_reader.cpp steps.cpp store.cpp
  supplies.cpp variants.cpp)
set_source_files_properties(inputs.cpp manifest.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_VERSION="${PROJECT_VERSION}")
target_link_libraries(shapedex_jobs
  PUBLIC shapedex_commands
  PRIVATE shapedex_shapes nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_compile_options(shapedex_jobs PRIVATE ${plumbing_options})
