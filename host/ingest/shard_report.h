// What passes between the two halves of the pipeline with workers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/ingest/pipeline.h"

namespace shapedex {

struct ShardFile {
  Place place;
  std::uint64_t inode;
};

struct Shard {
  std::vector<ShardFile> files;
  /// A large archive goes alone to several tasks, each of which takes a part of its members.
  std::uint64_t part = 0, parts = 1;
};

/// What became of a file or a member.
struct Outcome {
  enum class Kind { kProduct, kLastingSkip, kPassingSkip, kEndOfArchive };

  struct Facts {
    Kind kind;
    std::size_t file;  ///< In the shard.
    bool is_member;
    std::uint64_t stamp;
    ContentHash file_hash, shape_hash;
    std::uint64_t triangles;
  };

  Facts facts{};
  std::string path;  ///< Below the file's root.
  std::vector<std::string> companions;
  std::string text;  ///< The product, or the cause of a skip.
};

}  // namespace shapedex
