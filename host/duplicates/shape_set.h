// An index's models, read again from their files and gathered by equal contents.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/duplicates/distinct_pairs.h"
#include "host/duplicates/signature.h"
#include "host/ingest/pipeline.h"
#include "host/runtime/tasks.h"
#include "host/store/snapshot.h"

namespace shapedex::duplicates {

/// The files of one index that have the same contents.
struct Shape {
  const Snapshot* snapshot = nullptr;  ///< A worker has neither this nor the models.
  std::vector<std::uint32_t> models;   ///< The most preferred first.
  ContentHash contents{};
  Signature signature;

  [[nodiscard]] const std::string& name() const { return snapshot->listing->names()[models[0]]; }
};

struct ShapeSet {
  /// Reads the file of each model once; `models` are in rising order. A file that has changed or
  /// gone is reported as skipped and left out. So, silently, is a second name for one file.
  ShapeSet(const Snapshot& snapshot, std::vector<std::uint32_t> models, Call& call);

  const Snapshot* snapshot;
  std::vector<Shape> shapes;  ///< By rank: the most triangles first, and then by name.
  /// By model, and equal for one file whatever path leads to it.
  std::vector<std::uint64_t> identities;
  std::vector<std::uint64_t> sizes;     ///< By model, in bytes.
  std::vector<std::uint32_t> unjudged;  ///< The models that were skipped.
  std::uint64_t repeated_names = 0;
  DistinctPairs distinct{*snapshot};
};

inline constexpr std::string_view kChanged = "it has changed since it was indexed";
inline constexpr std::string_view kCopyUnreadable =
    "a file with the same contents could not be read";

/// Computes the signatures of a task's files, on a worker.
void compute_signatures(Task& task, Call& call);

/// The model's file, or the archive that holds it.
Place file_on_disk(const Snapshot& snapshot, std::uint32_t model);

inline bool is_in_archive(const Snapshot& snapshot, std::uint32_t model) {
  return snapshot.roots.name_of(file_on_disk(snapshot, model)) != snapshot.listing->names()[model];
}

/// Reads the shapes' first files, each archive in one pass, and hands on the meshes of those that
/// are unchanged. `take` is called from many threads.
void read_shapes(std::span<const Shape* const> shapes, Call& call,
                 const std::function<void(const Shape&, const PreparedMesh&)>& take);

/// The same for the parts of some models, which are in rising order.
void read_parts_of(const Snapshot& snapshot, std::vector<std::uint32_t> models, Call& call,
                   const std::function<void(std::uint32_t model, const PreparedPart&)>& take);

/// Whether it is a STEP or IGES file, whose exact surfaces no mesh can stand in for.
bool is_cad(const Snapshot& snapshot, std::uint32_t model);

/// Puts the preferred files and shapes first, as `DuplicateRequest::prefer` describes. They then
/// become the representatives, so that every other member is proved against the file that is kept.
void rank_by_preference(ShapeSet& set, std::span<const std::string> prefer);

/// Throws a UsageError for a glob that no model matches, since a slip would keep the wrong files.
void check_preferences(const Snapshot& snapshot, std::span<const std::string> prefer);

}  // namespace shapedex::duplicates
