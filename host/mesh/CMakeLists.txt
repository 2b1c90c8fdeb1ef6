find_package(assimp REQUIRED)
find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

add_library(shapedex_mesh STATIC
  archive.cpp assimp.cpp byte_source.cpp formats.cpp impostors.cpp mesh.cpp open_model.cpp
  parse_model.cpp point_tree.cpp raw_mesh.cpp ear_clipping.cpp prepare.cpp references.cpp rounding.cpp utf16.cpp
  bulk/obj.cpp bulk/off.cpp bulk/plain_lines.cpp bulk/ply.cpp bulk/ply_header.cpp bulk/stl.cpp bulk/tokenizer.cpp
  packed/finder.cpp packed/gunzip.cpp packed/unpacker.cpp packed/walk.cpp)
target_link_libraries(shapedex_mesh PUBLIC shapedex_io
  PRIVATE assimp::assimp FastFloat::fast_float LibArchive::LibArchive ZLIB::ZLIB)
