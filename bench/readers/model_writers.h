// Model files of a chosen size, written as exporters write them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace shapedex::bench {

struct Surface {
  std::vector<std::array<float, 3>> vertices;
  std::vector<std::array<std::uint32_t, 3>> faces;
};

/// A bumpy torus of about that many triangles.
Surface torus(std::size_t triangles);

std::string off(const Surface& surface);
std::string obj(const Surface& surface);
/// With a texture coordinate and a normal at each corner.
std::string textured_obj(const Surface& surface);
std::string text_stl(const Surface& surface);
std::string binary_stl(const Surface& surface);
std::string text_ply(const Surface& surface);
std::string binary_ply(const Surface& surface);
std::string glb(const Surface& surface);
/// With 50 MB of images.
std::string textured_glb(const Surface& surface);
/// An OFF of one polygon, a star with spikes of random length, that makes as many triangles.
std::string star_off(const Surface& surface);

}  // namespace shapedex::bench
