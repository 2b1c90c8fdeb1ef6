// Two meshes in one pose, and where their correspondences fall in the pictures.
#include "host/report/rasteriser.h"
#include "host/report/view.h"
#include "shapedex/match.h"

namespace shapedex {

void Report::add_match(const std::string& title, const std::array<std::string, 2>& names,
                       const Mesh& a, const Mesh& b, const Match& match) {
  constexpr int kSide = 720;
  const Rotation view_a = natural_view(a.prepared());
  const Projection onto_a(a.prepared(), view_a);
  const Projection onto_b(b.prepared(), view_of_copy(view_a, match.transform));
  View view{"match", title};
  view.add_picture(draw(a.prepared(), onto_a, kSide));
  view.add_picture(draw(b.prepared(), onto_b, kSide));
  const auto link = [&](const Correspondence& pair) {
    const kernels::Point p = onto_a.of_file_point(pair.a);
    const kernels::Point q = onto_b.of_file_point(pair.b);
    return Json::list(std::array{p.x, p.y, q.x, q.y, static_cast<float>(pair.cost)});
  };
  add(view.finish({{"names", Json::list(shown_names({names[0], names[1]}))},
                   {"cost", match.cost},
                   {"scale", match.scale},
                   {"mirrored", match.mirrored},
                   {"residual", match.residual},
                   {"largestResidual", match.largest_residual},
                   {"transform", match.transform},
                   {"affine", match.affine},
                   {"links", Json::list(match.correspondences, link)}}));
}

}  // namespace shapedex
