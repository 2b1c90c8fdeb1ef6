// Pictures as bytes for a page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace shapedex {

inline constexpr int kShades = 64;

/// Pixels run from 0, a dark blue, to kShades - 1, white.
std::string shaded_png(std::span<const std::uint8_t> pixels, std::size_t width);

}  // namespace shapedex
