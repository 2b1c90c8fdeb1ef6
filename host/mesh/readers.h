// The parsers that run in the caller's process. All throw a DataError for bad content.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "host/mesh/gltf/codecs.h"
#include "host/mesh/model_file.h"
#include "host/mesh/raw_mesh.h"

namespace shapedex {

/// Picks the parser by the file's name, or hands the file to a worker. May change its bytes.
RawMesh read_model(ModelFile& file);

RawMesh read_off(std::string_view bytes);
RawMesh read_stl(std::string_view bytes);
RawMesh read_obj(std::string_view bytes);
RawMesh read_ply(std::string_view bytes);
RawMesh read_pcd(std::string_view bytes);
RawMesh read_xyz(std::string_view bytes);  ///< And PTS.
RawMesh read_3mf(std::string_view bytes);
RawMesh read_amf(std::string_view bytes);
/// None for glTF 1, and for compressed geometry if `codecs` is null.
std::optional<RawMesh> read_gltf(const ModelFile& file, const gltf::Codecs* codecs);

using PieceSink = std::function<void(std::string_view piece)>;
using PartVisitor =
    std::function<void(const std::string& path, const std::function<void(const PieceSink&)>& read)>;
/// Each call is one pass over the parts of a 3MF file. A part is unpacked only if it is read.
using Package = std::function<void(const PartVisitor&)>;

RawMesh read_3mf_package(const Package& package);

}  // namespace shapedex
