#include "host/ingest/walker.h"

#include <mutex>
#include <set>
#include <thread>

#include "tests/support/scratch_folder.h"
#include "tools/shapes/solids.h"

namespace shapedex::testing {
namespace {

// The plain walk: depth first, by name, with the first name of each file or folder.
void walk_plainly(const fs::path& folder, const std::string& name, std::set<std::uint64_t>& met,
                  std::vector<std::string>& names) {
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.extension() == ".txt" || !met.insert(identity_of(path)).second) continue;
    const std::string inner = name + '/' + path.filename().string();
    if (fs::is_directory(path)) {
      walk_plainly(path, inner, met, names);
    } else {
      names.push_back(inner);
    }
  }
}

// Wide and deep folders. Links lead only out of the root, where they keep their own names.
TEST(Walker, AnyNumberOfThreadsFindsTheFirstNameOfEachFile) {
  const ScratchFolder scratch;
  shapes::Random random(1);
  std::vector<fs::path> folders{scratch / "root", scratch / "away"};
  std::vector<fs::path> files, far_folders{scratch / "away"};
  for (const fs::path& folder : folders) fs::create_directory(folder);
  std::uint64_t other_files = 0;
  for (int i = 0; i < 3000; ++i) {
    const fs::path parent = folders[random.below(i % 2 == 0 ? 2 : folders.size())];
    const fs::path path = parent / (std::to_string(random.below(1000)) + '_' + std::to_string(i));
    const std::size_t kind = i < 10 ? 10 : random.below(20);
    if (kind < 4) {
      fs::create_directory(folders.emplace_back(path));
      if (is_within(path.native(), far_folders[0].native())) far_folders.push_back(path);
    } else if (kind == 4) {
      fs::create_directory_symlink(far_folders[random.below(far_folders.size())], path);
    } else if (kind < 7) {
      fs::create_hard_link(files[random.below(files.size())], path.string() + ".off");
    } else if (kind == 7) {
      scratch.write(path.string() + ".txt", "");
      ++other_files;
    } else {
      files.push_back(scratch.write(path.string() + ".off", ""));
    }
  }
  fs::create_directory_symlink(scratch / "away", scratch / "root/last");
  std::set<std::uint64_t> met{identity_of(folders[0])};
  std::vector<std::string> expected;
  walk_plainly(folders[0], "root", met, expected);
  ASSERT_EQ(expected.size(), files.size());

  const Selection selection = Selection::of(std::span(folders).first(1));
  Walker alone(selection);
  std::vector<std::string> names;
  while (const auto entry = alone.next()) names.push_back(entry->name());
  EXPECT_EQ(names, expected);

  Walker shared(selection);
  std::mutex mutex;
  names.clear();
  const auto take_batches = [&] {
    for (std::vector<Entry> batch; !(batch = shared.next_batch()).empty();) {
      const std::lock_guard lock(mutex);
      for (const Entry& entry : batch) names.push_back(entry.name());
    }
  };
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) thread = std::jthread(take_batches);
  threads.clear();
  std::ranges::sort(names);
  std::ranges::sort(expected);
  EXPECT_EQ(names, expected);
  EXPECT_EQ(shared.other_files(), other_files);
}

TEST(Walker, BracketsInAGlobAlsoStandForThemselves) {
  const ScratchFolder scratch;
  for (const char* name : {"[a]_clip.off", "a_clip.off", "b_clip.off"}) scratch.write(name, "");
  Selection selection = Selection::of(std::array{scratch.path()});
  selection.set_exclusions(std::array{std::string("[a]_*")});
  Walker walker(selection);
  EXPECT_EQ(walker.next().value().place.path, "b_clip.off");
  EXPECT_FALSE(walker.next());
}

}  // namespace
}  // namespace shapedex::testing
