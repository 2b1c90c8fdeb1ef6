// Walk, read, parse and process, on all of a call's threads and within its memory. Each thread
// takes a file through every stage, so stages overlap and data stays in cache.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/ingest/walker.h"
#include "host/io/hash.h"
#include "host/mesh/parts.h"
#include "host/runtime/call.h"
#include "host/runtime/memory_gate.h"

namespace shapedex {

class MeshCache;

/// A file on its way through.
struct Item {
  Entry entry;
  MemoryGate::Share memory;
  ContentHash file_hash{};
  ContentHash shape_hash{};             ///< Of the file and its companions.
  std::vector<std::string> companions;  ///< Paths below the root.
  PreparedMesh mesh;
  std::vector<PreparedPart> parts;  ///< If the visitor wants them.

  /// The whole, and then its parts.
  [[nodiscard]] std::vector<const PreparedMesh*> meshes() const;
};

/// The `meshes` of each, end to end.
std::vector<const PreparedMesh*> meshes_of(std::span<const Item> batch);

/// The same bytes under another ending may be another shape, so the ending counts. So does the
/// `reading_revision`, but only in the second half: the first still finds a file from an old index.
ContentHash hash_of(const ModelFile& file);

/// Fills in the mesh, the companions and `shape_hash`, given `file_hash`.
void parse_item(Item& item, ModelFile file, bool with_parts = false);

/// About how much of one core's time a GPU takes over, for a file of this size. Never 0.
double describing_seconds(const Recipe& recipe, std::uint64_t bytes);

/// Decides how far each file goes. Calls come from many threads at once.
class FileVisitor {
 public:
  virtual ~FileVisitor() = default;

  [[nodiscard]] virtual bool wants_parts() const { return false; }
  /// How much of `process` a GPU would take over for a file of this size, for choosing a device.
  [[nodiscard]] virtual double describing_seconds(std::uint64_t /*bytes*/) const { return 0; }

  /// Also asked of archives, and of entries with a problem. It may give the entry another place.
  virtual bool should_read(Entry& /*entry*/) { return true; }
  virtual bool should_parse(const Item& /*item*/) { return true; }
  /// Throws a DataError to have a parsed file skipped.
  virtual void check(const Item& /*item*/) const {}
  virtual bool should_process(const Item& /*item*/) { return true; }
  virtual void process(std::span<Item> /*batch*/, kernels::Backend& /*backend*/) {}
  /// A lasting cause lies in the file's own bytes, so another try would end the same way.
  virtual void skip(const Entry& /*entry*/, std::string_view /*cause*/, bool /*lasting*/) {}
  /// Every member has been met, though some may still be on their way.
  virtual void end_archive(const Entry& /*archive*/) {}
  /// Between files, when a thread holds no lock and no mesh: the time for slow housekeeping.
  virtual void pause() {}
};

struct PipelineSummary {
  StageTimes times;
  std::uint64_t other_files = 0;
  std::uint64_t triangles = 0;
  double locked_seconds = 0;
};

PipelineSummary run_pipeline(const Selection& selection, FileVisitor& visitor, Call& call,
                             MeshCache* cache = nullptr);

}  // namespace shapedex
