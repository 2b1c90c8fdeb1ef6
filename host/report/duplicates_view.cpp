// Pairs of duplicates, gathered by their group and their first model.
#include <algorithm>

#include "host/align/interrupt.h"
#include "host/duplicates/diff.h"
#include "host/duplicates/mesh_store.h"
#include "host/io/sequences.h"
#include "host/report/camera.h"
#include "host/report/view.h"
#include "host/runtime/call.h"
#include "host/runtime/workers.h"
#include "shapedex/leaks.h"

namespace shapedex {
namespace {

// A page should open at once and be fit to send on, whatever the collection.
constexpr std::size_t kMostScenes = 200;
constexpr std::size_t kMostSceneBytes = 48 << 20;
constexpr std::uint64_t kMostSceneTriangles = 400'000;

std::optional<PreparedMesh> mesh_of(const Index& index, std::uint32_t model) {
  try {
    PreparedMesh mesh = load(duplicates::source_of(index.snapshot(), model));
    if (mesh.faces.size() <= kMostSceneTriangles) return mesh;
  } catch (const DataError&) {
  } catch (const FileError&) {
  }
  return std::nullopt;  // Drawing its picture reports a file that cannot be read.
}

// By pair; null for those that get none.
std::vector<Json> scenes_of(const Index& first, const Index& second,
                            const DuplicateRequest& request, std::span<const DuplicatePair> pairs,
                            Call& call) {
  // Exact copies have least to show. Of the rest the small ones go first, so that most get room.
  std::vector<std::uint32_t> order = first_numbers(pairs.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(pairs[i].kind <= CopyKind::kSameGeometry || pairs[i].kind > CopyKind::kChanged,
                     pairs[i].file_a.bytes + pairs[i].file_b.bytes);
  });
  order.resize(std::min(order.size(), kMostScenes));
  std::vector<Json> scenes(pairs.size());
  constexpr std::size_t kBatch = 16;
  for (std::size_t done = 0, bytes = 0; done < order.size() && bytes < kMostSceneBytes * 0.9;) {
    const auto batch = std::span(order).subspan(done, std::min(kBatch, order.size() - done));
    share_out(batch.size(), call.threads(), [&](std::size_t i) {
      const align::Interruptible scope([&] { call.report({"pairs drawn", done, order.size()}); });
      const DuplicatePair& pair = pairs[batch[i]];
      const std::optional<PreparedMesh> a = mesh_of(first, pair.a);
      const std::optional<PreparedMesh> b = a ? mesh_of(second, pair.b) : std::nullopt;
      if (b) scenes[batch[i]] = scene_of(duplicates::diff_of_pair(*a, *b, pair, request));
    });
    for (const std::size_t pair : batch) {
      if (bytes + scenes[pair].text().size() > kMostSceneBytes) scenes[pair] = {};
      bytes += scenes[pair].text().size();
    }
    done += batch.size();
  }
  return scenes;
}

Json::Members member_of(std::string_view name, std::uint32_t picture, const DuplicateFile& file) {
  return {{"name", name}, {"picture", picture}, {"bytes", file.bytes}, {"modified", file.modified}};
}

}  // namespace

void Report::add_duplicates(const std::string& title, const Index& index,
                            const DuplicateRequest& request, const Duplicates& found,
                            const Options& options, bool is_leak_check) {
  const Index& other = found.against ? *found.against : index;
  const std::vector<DuplicatePair> pairs = is_leak_check ? found.pairs : found.rows();
  std::vector<Json> scenes = run_call(
      on_cpu(options), [&](Call& call) { return scenes_of(index, other, request, pairs, call); });
  View view{"duplicates", title};
  std::vector<Json> groups;
  for (auto pair = pairs.begin(); pair != pairs.end();) {
    const DuplicatePair& first = *pair;
    const std::uint32_t original = view.add_picture(index, first.a);
    std::vector<Json> copies;
    for (; pair != pairs.end() && pair->group == first.group && pair->a == first.a; ++pair) {
      const std::string_view name = other.name(pair->b);
      // The same bytes give the same picture, which a group of thousands need not draw again.
      const std::uint32_t picture =
          pair->kind == CopyKind::kSameBytes ? original : view.add_picture(other, pair->b);
      if (picture != original) {
        view.pictures.back().onto_original = pair->transform;
        view.pictures.back().original = original;
      }
      Json& scene = scenes[pair - pairs.begin()];
      view.has_3d = view.has_3d || scene.text() != "null";
      Json::Members copy = member_of(name, picture, pair->file_b);
      copy.insert(copy.end(), {{"kind", name_of(pair->kind)},
                               {"gap", static_cast<float>(pair->gap)},
                               {"shared", static_cast<float>(pair->shared)},
                               {"scale", static_cast<float>(pair->scale)},
                               {"mirrored", pair->mirrored},
                               {"scene", std::move(scene)}});
      copies.push_back(Json::object(copy));
    }
    groups.push_back(Json::object(
        {{"number", first.group > 0 ? Json(first.group) : Json()},
         {"first", Json::object(member_of(index.name(first.a), original, first.file_a))},
         {"copies", Json::list(copies)}}));
  }
  add(view.finish({{"tolerance", tolerance_in_words(request)},
                   {"isAcross", found.against.has_value()},
                   {"isLeakCheck", is_leak_check},
                   {"freed", found.redundant_bytes},
                   {"groups", Json::list(groups)}}));
}

void Report::add_leaks(const std::string& title, const Index& test, const Index& train,
                       const Leaks& leaks) {
  View view{"suspects", title};
  const auto model = [&](const Index& index, std::uint32_t number) {
    return Json::object(
        {{"name", index.name(number)}, {"picture", view.add_picture(index, number)}});
  };
  const auto suspect = [&](const Suspect& one) {
    return Json::object({{"test", model(test, one.test)},
                         {"train", model(train, one.train)},
                         {"distance", one.distance},
                         {"next", one.next_distance}});
  };
  add(view.finish({{"summary", leaks.summary(test.size())},
                   {"suspects", Json::list(leaks.suspects, suspect)}}));
}

}  // namespace shapedex
