#pragma once

#include <filesystem>
#include <string>

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

std::string off_text(const RawMesh& mesh);
std::string binary_stl(const RawMesh& mesh);

/// Writes FOLDER/CLASS/CLASS_N files: twelve classes in turn, each model with its own proportions,
/// pose, size and resolution, two in OFF to one in STL. A class has few proportions to vary, so
/// among thousands of models many are near copies, unless each is also stretched and bent.
void write_collection(const std::filesystem::path& folder, std::size_t models,
                      std::size_t triangles, std::uint64_t seed, bool is_bent = false);

/// Writes lifelike shapes, each drawn by itself and unlabelled, as STL, a thousand to a subfolder.
/// A model depends only on the seed and its number, so a smaller collection is part of a larger.
void write_unrelated(const std::filesystem::path& folder, std::size_t models, std::uint64_t seed);

}  // namespace shapedex::shapes
