#include "host/mesh/cad/import.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <set>

#include "host/io/hash.h"
#include "host/io/packet.h"
#include "host/io/spool.h"
#include "host/mesh/cad/step.h"
#include "host/mesh/formats.h"
#include "host/mesh/worker/pool.h"

namespace shapedex {
namespace {

std::atomic<bool> keeps_cad_meshes = true;
std::atomic<int> cad_keepers = 0;
std::atomic<std::uint64_t> cad_meshings = 0;

// Packed meshes in nameless temporary files. Once one is full, the one before it goes.
class CadMeshCache {
 public:
  // While it exists, no other thread gets one for the same key.
  class Turn {
   public:
    Turn(CadMeshCache& cache, const ContentHash& key) : cache_(cache), key_(key) {
      std::unique_lock lock(cache_.mutex_);
      cache_.forget_parent();
      cache_.turn_ended_.wait(lock, [&] { return cache_.busy_.insert(key_).second; });
    }
    Turn(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(cache_.mutex_);
      cache_.busy_.erase(key_);
      cache_.turn_ended_.notify_all();
    }

   private:
    CadMeshCache& cache_;
    ContentHash key_;
  };

  std::string find(const ContentHash& key) {
    const std::lock_guard lock(mutex_);
    for (const Spool<ContentHash>& spool : spools_) {
      if (std::string packed = spool.read(key); !packed.empty()) return packed;
    }
    return {};
  }

  void add(const ContentHash& key, std::string_view packed) {
    constexpr std::uint64_t kSpoolBytes = 128 << 20;
    const std::lock_guard lock(mutex_);
    try {
      if (spools_.empty() || (bytes_ > kSpoolBytes && cad_keepers == 0)) {
        if (spools_.size() == 2) spools_.pop_back();
        spools_.emplace_front(fs::temp_directory_path() / "shapedex");
        bytes_ = 0;
      }
      spools_.front().add(key, packed);
      bytes_ += packed.size();
    } catch (const std::runtime_error&) {
      spools_.clear();  // A full or missing temporary folder only costs time.
    }
  }

 private:
  // A forked process must not write to its parent's files, nor wait for its threads.
  void forget_parent() {
    if (std::exchange(process_, getpid()) == getpid()) return;
    spools_.clear();
    busy_.clear();
  }

  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::set<ContentHash> busy_;
  std::deque<Spool<ContentHash>> spools_;  // The newest first.
  std::uint64_t bytes_ = 0;                // In that one.
  pid_t process_ = 0;
};

// Another file of an assembly, as it was when the assembly was meshed.
struct CadReference {
  std::string path;
  ContentHash contents;
};

}  // namespace

RawMesh import_cad(ModelFile& file) {
  static CadMeshCache cache;
  const Reader reader = format_of(file.name)->reader;
  const ContentHash key = content_hash(file.bytes, static_cast<std::uint64_t>(reader));
  const CadMeshCache::Turn turn(cache, key);
  if (const std::string packed = cache.find(key); !packed.empty()) {
    Unpacker unpacker(packed);
    const auto is_unchanged = [&](const CadReference& reference) {
      return content_hash(file.read_companion(reference.path).bytes) == reference.contents;
    };
    if (std::ranges::all_of(unpacker.get<std::vector<CadReference>>(), is_unchanged))
      return unpacker.get<RawMesh>();
  }

  static WorkerPool pool(find_worker_program("shapedex-cad-worker"));
  if (reader == Reader::kStep) step::unpack(file.bytes);  // The worker's limits go by the size.
  std::vector<CadReference> references;
  const auto read_companion = [&](std::string_view path) {
    Companion companion = file.read_companion(path);
    references.push_back({std::string(path), content_hash(companion.bytes)});
    return companion;
  };
  ++cad_meshings;
  RawMesh mesh = pool.import({file.name, std::move(file.bytes), read_companion});
  if (keeps_cad_meshes) cache.add(key, Packer().put(references, mesh).seal());
  return mesh;
}

void keep_no_cad_meshes() { keeps_cad_meshes = false; }

std::uint64_t cad_files_meshed() { return cad_meshings; }

KeepCadMeshes::KeepCadMeshes() { ++cad_keepers; }

KeepCadMeshes::~KeepCadMeshes() { --cad_keepers; }

}  // namespace shapedex
