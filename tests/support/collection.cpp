#include "tests/support/collection.h"

#include <algorithm>
#include <thread>

#include "host/ingest/walker.h"
#include "host/store/snapshot.h"
#include "tools/shapes/collection.h"

namespace shapedex::testing {

const Encoder& paper() {
  static const Encoder encoder(Recipe::preset("paper"));
  return encoder;
}

Recipe small_recipe() {
  return Recipe::parse(R"(
    name = "small"
    channel = [
      { name = "R", axes = [{ feature = "R", bins = 3, range = [0.3, 2], bandwidth = 0.3 }, { feature = "Rhat", level = 0, bandwidth = 0.5 }] },
      { name = "N", weight = 0.7, axes = [{ feature = "Nhat", level = 1, bandwidth = 0.3 }] },
      { name = "A", weight = 0.3, axes = [{ feature = "A", bins = 7, bandwidth = 0.1 }] },
    ])",
                       "the small recipe");
}

Recipe small_visible_recipe() {
  return Recipe::parse(R"(
    name = "small and visible"
    channel = [
      { name = "PN", surface = "visible", square_root = true, axes = [{ feature = "P", bins = 2, bandwidth = 0.4 }, { feature = "Nhat", directions = "cube", bandwidth = 0.2 }] },
      { name = "O", surface = "visible", weight = 0.6, axes = [{ feature = "O", directions = "cube", bandwidth = 0.3 }] },
      { name = "L", surface = "visible", axes = [{ feature = "R", bins = 3, range = [0, 2], bandwidth = 0.3 }, { feature = "H", bins = 3, range = [0, 1], bandwidth = 0.2 }, { feature = "C", bins = 4, bandwidth = 0.2 }, { feature = "E", bins = 2, bandwidth = 0.2 }] },
      { name = "I", surface = "visible", square_root = true, axes = [{ feature = "I", range = [0, 0.4], bandwidth = 0.03 }] },
    ])",
                       "the small visible recipe");
}

Collection::Collection(std::size_t models, std::size_t triangles, std::uint64_t seed) {
  shapes::write_collection(meshes(), models, triangles, seed);
}

Index Collection::index(const Recipe& recipe) const {
  update_index(path() / "db.idx", {.paths = {meshes()}, .recipe = recipe},
               {.device = Device::kCpu});
  return Index(path() / "db.idx");
}

std::map<std::string, Record> contents(const fs::path& index) {
  const Index opened(index);
  const Snapshot& snapshot = opened.snapshot();
  std::map<std::string, Record> records;
  const ModelList entries = snapshot.entries();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    records[std::string(opened.name(i))] =
        entries.segments[segment_of(entries.slots[i])].record(row_of(entries.slots[i]));
  }
  return records;
}

Ranking all_neighbors(const Index& index, const Search& search, const Options& options,
                      const std::optional<Index>& against) {
  Ranking ranking;
  neighbors(
      index, against, search,
      [&](std::size_t query, std::span<const Neighbor> found) {
        EXPECT_EQ(query, ranking.size());
        ranking.emplace_back();
        for (const auto [distance, model] : found) ranking.back().emplace_back(distance, model);
      },
      options);
  return ranking;
}

Ranking ranking_of(std::span<const float> matrix, std::size_t rows, const Search& search,
                   bool skip_self) {
  const std::size_t columns = matrix.size() / rows;
  Ranking ranking(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    auto& hits = ranking[row];
    for (std::uint32_t column = 0; column < columns; ++column) {
      const float distance = matrix[row * columns + column];
      if (!(skip_self && column == row) && distance <= search.radius)
        hits.emplace_back(distance, column);
    }
    const auto end = hits.begin() + static_cast<std::ptrdiff_t>(std::min(search.k, hits.size()));
    std::partial_sort(hits.begin(), end, hits.end());
    hits.erase(end, hits.end());
  }
  return ranking;
}

std::vector<float> read_floats(const fs::path& file) {
  const std::string bytes = read_file(file);
  std::vector<float> values(bytes.size() / sizeof(float));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float));
  return values;
}

void let_files_settle() {
  const ScratchFolder newest;
  struct stat status {};
  ASSERT_EQ(stat(newest.path().c_str(), &status), 0);
  while (stamp_of(status) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace shapedex::testing
