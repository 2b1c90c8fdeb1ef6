// Pairs of duplicates, gathered by their group and their first model.
#include <fmt/core.h>

#include "host/report/camera.h"
#include "host/report/view.h"
#include "shapedex/duplicates.h"

namespace shapedex {

void Report::add_duplicates(const std::string& title, const Index& index,
                            const DuplicateRequest& request, const Duplicates& found) {
  const Index& other = request.against ? *request.against : index;
  View view{"duplicates", title};
  std::vector<Json> groups;
  for (auto pair = found.pairs.begin(); pair != found.pairs.end();) {
    const DuplicatePair& first = *pair;
    const std::uint32_t original = view.add_picture(index, index.names()[first.a]);
    std::vector<Json> copies;
    for (; pair != found.pairs.end() && pair->group == first.group && pair->a == first.a; ++pair) {
      const std::string& name = other.names()[pair->b];
      // The same bytes give the same picture, which a group of thousands need not draw again.
      const std::uint32_t picture =
          pair->kind == CopyKind::kSameBytes ? original : view.add_picture(other, name);
      if (picture != original) {
        const std::array<double, 9> turn = linear_part(pair->transform);
        view.pictures.back().onto_original.assign(turn.begin(), turn.end());
        view.pictures.back().original = original;
      }
      copies.push_back(Json::object({{"name", name},
                                     {"picture", picture},
                                     {"kind", name_of(pair->kind)},
                                     {"deviation", static_cast<float>(pair->deviation)},
                                     {"scale", static_cast<float>(pair->scale)},
                                     {"mirrored", pair->mirrored}}));
    }
    groups.push_back(Json::object(
        {{"number", first.group > 0 ? Json(first.group) : Json()},
         {"first", Json::object({{"name", index.names()[first.a]}, {"picture", original}})},
         {"copies", Json::list(copies)}}));
  }
  const std::string note = fmt::format(
      "Deviation is the largest gap between the surfaces, over the diameter; at most {:.3g}% "
      "counts.",
      100 * request.tolerance);
  view.data = Json::object({{"note", note}, {"groups", Json::list(groups)}}).text();
  add(std::make_shared<View>(std::move(view)));
}

}  // namespace shapedex
