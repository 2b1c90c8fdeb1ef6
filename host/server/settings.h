// What `serve` is asked to do. docs/reference/server.md lists the same limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "shapedex/search.h"

namespace shapedex::server {

inline constexpr std::size_t kMostNeighbors = 1000;
inline constexpr std::size_t kMostConnections = 256;
inline constexpr std::size_t kMostHeadBytes = 16 << 10;
inline constexpr std::size_t kMostUploadTriangles = 10'000'000;

struct Limits {
  std::uint64_t upload_bytes = std::uint64_t{256} << 20;
  std::size_t queue = 128;  ///< Requests that wait for each kind of work.
  double seconds = 60;      ///< From a request's first byte to its answer.
};

struct Settings {
  std::filesystem::path index;
  std::string address = "127.0.0.1";
  int port = 8137;
  std::vector<std::string> host_names;  ///< Under which it is reached, besides its address.
  Metric metric;
  Limits limits;
  double update_seconds = 0;  ///< 0 for never.
  IndexRequest update;        ///< Without paths, it is for the index's roots.
};

}  // namespace shapedex::server
