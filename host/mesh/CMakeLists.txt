find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(EXPAT REQUIRED)
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# What the library and its worker program share.
add_library(shapedex_readers STATIC
  byte_source.cpp ear_clipping.cpp flaws.cpp formats.cpp placeholders.cpp point_tree.cpp prepare.cpp
  raw_mesh.cpp rounding.cpp unicode.cpp
  bulk/obj.cpp bulk/off.cpp bulk/plain_lines.cpp bulk/ply.cpp bulk/ply_header.cpp bulk/stl.cpp
  bulk/tokenizer.cpp
  gltf/accessor.cpp gltf/buffers.cpp gltf/glb.cpp gltf/gltf.cpp gltf/json.cpp gltf/odd_json.cpp
  gltf/primitive.cpp
  packed/archive_reader.cpp packed/finder.cpp packed/gunzip.cpp packed/rar_headers.cpp
  packed/walk.cpp packed/zip_directory.cpp
  scenes/scene.cpp scenes/uri.cpp
  solids/partition.cpp solids/subtract.cpp solids/volume_tree.cpp
  worker/channel.cpp worker/serve.cpp
  xml/3mf.cpp xml/amf.cpp xml/roles.cpp xml/slicer_config.cpp xml/units.cpp xml/xml_reader.cpp)
target_link_libraries(shapedex_readers PUBLIC shapedex_io PRIVATE
  Eigen3::Eigen EXPAT::EXPAT FastFloat::fast_float LibArchive::LibArchive simdjson::simdjson
  Threads::Threads ${UTF8PROC_LIBRARY} ZLIB::ZLIB)

add_executable(shapedex-worker worker/assimp.cpp worker/assimp_repairs.cpp worker/assimp_scene.cpp
  worker/draco.cpp worker/main.cpp worker/meshopt.cpp)
target_link_libraries(shapedex-worker PRIVATE
  shapedex_readers assimp::assimp draco::draco Eigen3::Eigen EXPAT::EXPAT FastFloat::fast_float
  meshoptimizer::meshoptimizer)

add_library(shapedex_mesh STATIC
  archive.cpp mesh.cpp open_model.cpp parse_model.cpp references.cpp skip_tally.cpp utf16.cpp
  worker/pool.cpp worker/process.cpp)
target_link_libraries(shapedex_mesh PUBLIC shapedex_readers)
add_dependencies(shapedex_mesh shapedex-worker)
set_source_files_properties(worker/process.cpp PROPERTIES
  COMPILE_DEFINITIONS SHAPEDEX_BUILT_WORKER="$<TARGET_FILE:shapedex-worker>")
