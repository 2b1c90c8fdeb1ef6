#include "host/duplicates/link_search.h"

#include <algorithm>
#include <array>

namespace shapedex::duplicates {
namespace {

constexpr int kMostChanges = 2;

bool is_change(const Link& link) { return link.pair.kind == CopyKind::kChanged; }

// Noise moves creases, so those say nothing about a changed version.
bool signatures_alike(const Signature& a, const Signature& b, Relation relation,
                      const DuplicateRequest& request) {
  return relation != Relation::kRevision && have_same_hull(a, b) &&
         (request.allow_changed || have_like_creases(a, b));
}

}  // namespace

void LinkSearch::run(const ShapeOf& shape_of, Verifier& verifier) {
  int changes_left = wants_changes ? kMostChanges : 0;
  const DuplicateRequest& request = verifier.request();
  // Candidates come likeliest first, so a copy seldom follows many failures. It may if signatures
  // cannot tell the candidates apart, so those have a larger count of their own. By relation:
  std::array failures_left{request.allow_changed ? 4 : 3, 2, 2};
  std::array failures_left_if_alike{24, 24, 24};
  bool follows_mirror = false;
  for (const auto [other, is_mirror_group] : to_check) {
    if (is_grouped(request)) break;
    if (!std::exchange(follows_mirror, false) && is_mirror_group) continue;
    const Shape& a = shape_of(Side::kA, side == Side::kA ? shape : other);
    const Shape& b = shape_of(Side::kB, side == Side::kB ? shape : other);
    const std::optional<Relation> relation = relation_of(a.signature, b.signature, request);
    if (!relation || std::ranges::count(checked, other) > 0) continue;
    const bool are_alike = signatures_alike(a.signature, b.signature, *relation, request);
    int& left = (are_alike ? failures_left_if_alike : failures_left)[static_cast<int>(*relation)];
    if (left <= 0 || (*relation == Relation::kOtherSize && link && !is_change(*link)) ||
        (*relation == Relation::kRevision && changes_left <= 0)) {
      continue;
    }
    checked.push_back(other);
    const std::optional<DuplicatePair> pair = verifier.verify(a, b, changes_left > 0);
    if (!pair || pair->kind == CopyKind::kChanged) --left;
    if (!pair) continue;
    if (pair->kind == CopyKind::kChanged && changes_left-- <= 0 &&
        !may_group_ignoring_mirror(*pair, request)) {
      continue;
    }
    offer({other, *pair}, request);
    follows_mirror = differs_only_by_mirror(*pair, request);
  }
  if (is_grouped(request)) verifier.forget(shape_of(side, shape));
}

void LinkSearch::offer(const Link& found, const DuplicateRequest& request) {
  const auto rank = [&](const Link& one) {
    return std::tuple(may_group(one.pair, request), differs_only_by_mirror(one.pair, request),
                      !is_change(one), is_change(one) ? -one.pair.deviation : 0);
  };
  std::optional<Link> lesser = found;
  if (!link || rank(found) > rank(*link)) std::swap(link, lesser);
  if (lesser && (is_change(*lesser) || is_change(*link))) further.push_back(*lesser);
  // The group's representative has the changed versions in its own rows.
  if (is_grouped(request) && !is_change(*link)) further.clear();
}

}  // namespace shapedex::duplicates
