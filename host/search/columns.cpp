#include "host/search/columns.h"

namespace shapedex {
namespace {

std::shared_ptr<const Distance> distance_to(const Columns& columns, const Metric& metric) {
  auto distance = std::make_shared<Distance>(*columns.encoder, metric);
  // What is kept would point into pages that come and go, and take memory that there is not.
  if (columns.pages->fits()) distance->keep(columns.models, columns.engine);
  return distance;
}

}  // namespace

Columns::Columns(const Encoder& encoder, const Metric& metric, ModelList models, const Call& call)
    : encoder(&encoder), engine(call.engine()), models(models) {
  const std::uint64_t model_bytes = Distance(encoder, metric).costs().model_bytes;
  pages = std::make_shared<PageBudget>(
      models, std::max<std::uint64_t>(model_bytes, encoder.record_bytes()), call);
  distance = distance_to(*this, metric);
}

Columns Columns::with(const Metric& metric, ModelList some) const {
  Columns other = *this;
  other.models = some;
  other.distance = distance_to(other, metric);
  return other;
}

Columns Columns::part(Range range) const {
  Columns other = *this;
  other.models = part_of(models, range);
  return other;
}

}  // namespace shapedex
