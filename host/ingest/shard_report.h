// What passes between the two halves of the pipeline on a cluster.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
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

inline auto members_of(Root& root) { return std::tie(root.alias, root.path); }
inline auto members_of(ShardFile& file) {
  return std::tie(file.place.root, file.place.path, file.inode);
}
inline auto members_of(Shard& shard) { return std::tie(shard.files, shard.part, shard.parts); }
inline auto members_of(Outcome& outcome) {
  return std::tie(outcome.facts, outcome.path, outcome.companions, outcome.text);
}

}  // namespace shapedex
