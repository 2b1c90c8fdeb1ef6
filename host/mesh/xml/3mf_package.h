#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

using PieceSink = std::function<void(std::string_view piece)>;
using PartVisitor =
    std::function<void(const std::string& path, const std::function<void(const PieceSink&)>& read)>;
/// Each call is one pass over the parts of a 3MF file. A part is unpacked only if it is read.
using Package = std::function<void(const PartVisitor&)>;

RawMesh read_3mf_package(const Package& package);

}  // namespace shapedex
