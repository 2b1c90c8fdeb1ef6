// What the readers refuse. docs/reference/formats.md lists the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace shapedex {

inline constexpr std::uint64_t kMaxFileBytes = std::uint64_t{16} << 30;
inline constexpr std::size_t kMaxTriangles = 200'000'000;
inline constexpr std::size_t kMaxVertices = 3 * kMaxTriangles;
inline constexpr std::size_t kMaxPolygonCorners = 10'000'000;
inline constexpr double kMaxCoordinate = 1e60;  ///< Squared areas still fit a double.

/// After instancing. Lower than for plain lists, since a tiny file can ask for all of them.
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::size_t kMaxSceneTriangles = 50'000'000;
#else  // A fuzzer would spend its time building large scenes.
inline constexpr std::size_t kMaxSceneTriangles = 50'000;
#endif
inline constexpr std::size_t kMaxSceneNodes = kMaxSceneTriangles / 5;
/// Of scene nodes, JSON values and XML elements.
inline constexpr std::size_t kMaxNesting = 1000;

/// Of a file with more different parts, the largest are taken.
inline constexpr std::size_t kMaxParts = 500;

inline constexpr std::size_t kMaxArchiveNesting = 3;
inline constexpr std::uint64_t kMaxInnerArchiveBytes = std::uint64_t{1} << 30;
/// Mesh text packs about 5 to 1, and the most regular 50 to 1; a run of zeros packs 1000 to 1.
inline constexpr std::uint64_t kMaxExpansion = 200;
/// What one member, and what a whole archive, may unpack to on top of that.
inline constexpr std::uint64_t kFreeMemberBytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t kFreeArchiveBytes = std::uint64_t{4} << 30;

}  // namespace shapedex
