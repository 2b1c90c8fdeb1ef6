#include "host/descriptor/code.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "host/descriptor/code_term.h"

namespace shapedex {
namespace {

namespace code = kernels::code;

// The values that no transform changes, and the length of each triple. A triple whose signs never
// change also gives its sum. Poses are averaged.
class CodeKey final : public KeyPart {
 public:
  explicit CodeKey(const Code& channel) : channel_(&channel), sizes_(channel.basis().sizes) {}

  [[nodiscard]] std::size_t size() const override {
    return sizes_.invariants + sizes_.all_triples() + sizes_.triples[0];
  }
  [[nodiscard]] double reach() const override {
    return 2 * channel_->basis().length * channel_->record().step;
  }

  void write(const ModelList& models, std::size_t model, std::span<float> out) const override {
    const std::vector<float> values = channel_->values(models, model);
    std::copy(values.end() - static_cast<std::ptrdiff_t>(sizes_.invariants), values.end(),
              out.end() - static_cast<std::ptrdiff_t>(sizes_.invariants));
    const std::size_t triples = sizes_.all_triples();
    const auto poses = static_cast<float>(sizes_.poses);
    for (std::size_t pose = 0; pose < sizes_.poses; ++pose) {
      for (std::size_t t = 0; t < triples; ++t) {
        const float* const x = &values[3 * pose * triples + t];
        const float mean = t < sizes_.triples[0] ? (x[0] + x[triples] + x[2 * triples]) / 3 : 0;
        out[t] += std::hypot(x[0] - mean, x[triples] - mean, x[2 * triples] - mean) / poses;
        if (t < sizes_.triples[0]) out[triples + t] += std::sqrt(3.0F) * mean / poses;
      }
    }
  }

 private:
  const Code* channel_;
  code::Sizes sizes_;
};

}  // namespace

std::vector<Field> Code::fields() const {
  if (number_ > 0) return {};
  return {{"code", record_->layout.sizes().record_bytes()}};
}

void Code::encode(MeshBatch& batch, std::span<Record> records) const {
  const std::span places = record_->layout.places(number_);
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (number_ == 0) records[i].append(record_->layout.sizes().record_bytes(), '\0');
    const kernels::Code& bytes = batch.description(i).codes[grid_number_];
    for (std::size_t v = 0; v < places.size(); ++v)
      records[i][record_->first_byte + places[v]] = static_cast<char>(bytes[v]);
  }
}

void Code::add_to(Distance& distance) const { distance.term<CodeTerm>().add(*this); }

std::unique_ptr<KeyPart> Code::key() const { return std::make_unique<CodeKey>(*this); }

// The chosen codes turn together, so the first of them averages them all.
void Code::average(const Distance& distance, const ModelList& members,
                   std::span<std::string> fields,
                   const std::function<void()>& after_each_member) const {
  const CodeTerm& term = *distance.find<CodeTerm>();
  if (term.chosen().front() != number_) return;
  const code::Metric& metric = term.metric();
  Moves transforms;
  for (const kernels::Transform& transform :
       std::span(kernels::transforms()).first(metric.transforms))
    transforms.push_back(metric.sizes.moves(transform));
  const std::vector<code::Move> mirror = metric.sizes.moves(code::kMirror);
  const std::size_t turning = metric.sizes.turning_values();
  for (std::size_t pose = 0; pose < metric.sizes.poses; ++pose) {
    const auto counts = [&](std::size_t v) {
      return metric.used[v] && (v >= turning || v * metric.sizes.poses / turning == pose);
    };
    const auto member = [&](std::size_t i) {
      const CodeTerm::List one = term.list(part_of(members, {i, i + 1}));
      std::vector<std::int8_t> values(mirror.size());
      for (std::uint32_t v = 0; v < values.size(); ++v) {
        const auto [from, sign] = one.models().is_mirrored(0) ? mirror[v] : code::Move{v, 1};
        if (counts(v)) values[v] = static_cast<std::int8_t>(sign * one.records[0][from]);
      }
      members.require_readable();
      return values;
    };
    // Each channel gets its whole length back, or a loose class would lie near every model.
    const auto rounded = [&](std::span<const double> sums) {
      std::vector<std::int8_t> values(sums.size());
      for (const std::size_t channel : term.chosen()) {
        const std::span places = record_->layout.places(channel);
        const double length = record_->grids[channel].projection()->basis().length;
        double squares = 0;
        for (const std::uint32_t v : places) squares += sums[v] * sums[v];
        for (const std::uint32_t v : places) {
          const double value = squares > 0 ? sums[v] * length / std::sqrt(squares) : 0;
          values[v] = static_cast<std::int8_t>(std::lround(std::clamp(value, -127.0, 127.0)));
        }
      }
      return values;
    };
    const std::vector<std::int8_t> mean =
        AlignedMean<std::int8_t, 2>{transforms, members.size(), member, rounded}.find(
            after_each_member);
    for (std::size_t v = 0; v < mean.size(); ++v) {
      if (counts(v)) fields[record_->field][v] = static_cast<char>(mean[v]);
    }
  }
}

std::vector<float> Code::values(const ModelList& models, std::size_t model) const {
  const std::string_view bytes = models.field(record_->field, model);
  std::vector<float> all;
  for (const std::uint32_t place : record_->layout.places(number_))
    all.push_back(record_->step * static_cast<float>(static_cast<std::int8_t>(bytes[place])));
  models.require_readable();
  return all;
}

std::vector<std::size_t> Code::shape() const {
  const std::size_t poses = grid()->projection()->poses();
  const std::size_t values = basis().sizes.values() / poses;
  return poses > 1 ? std::vector{poses, values} : std::vector{values};
}

Moves Code::moves() const {
  Moves all;
  for (const kernels::Transform& transform : kernels::transforms()) {
    all.emplace_back(basis().sizes.moves(transform)).resize(shape().back());
    if (!grid()->projection()->has_triples()) break;
  }
  return all;
}

// A back end gives only bytes. Those of the reference are rounded from float64.
std::vector<ExactValues> Code::exact_values(MeshBatch& batch) const {
  std::vector<ExactValues> all;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const kernels::Code& bytes = batch.description(i).codes[grid_number_];
    all.emplace_back(bytes.begin(), bytes.end());
  }
  return all;
}

std::vector<double> Code::differences(const ExactValues& a, const ExactValues& b,
                                      const Moves& transforms) const {
  std::vector<double> all;
  for (std::size_t first = 0; first < a.size(); first += shape().back()) {
    double least = HUGE_VAL;
    for (const auto& transform : transforms) {
      double squares = 0;
      for (std::size_t v = 0; v < transform.size(); ++v)
        squares += std::pow(transform[v].sign * a[first + transform[v].from] - b[first + v], 2);
      least = std::min(least, squares);
    }
    all.push_back(std::sqrt(least) / basis().length);
  }
  return all;
}

double Code::plain_distance(const ExactValues& a, const ExactValues& b) const {
  return std::ranges::min(differences(a, b, {moves().front()})) / std::sqrt(2.0);
}

// In the worse pose. Each value may round the other way, and whitening magnifies a few pixels.
ChannelKind::Disagreement Code::disagreement(const ExactValues& a, const ExactValues& b) const {
  constexpr double kPixels = 0.03;
  return {"code against float64 (share of its length)",
          std::ranges::max(differences(a, b, moves())),
          kPixels + code::rounding_allowance(shape().back()) / basis().length};
}

// With the channels before it, so that each subset from the first to the whole code is tried.
void Code::check_comparison(const ComparisonCheck& check) const {
  std::vector<std::size_t> channels(number_ + 1);
  std::iota(channels.begin(), channels.end(), 0);
  const code::Metric metric{record_->layout.sizes(), record_->layout.values_of(channels),
                            kernels::kTransformCount, record_->step};
  const std::size_t count = check.models.size();
  std::vector<const std::int8_t*> records(count);
  for (std::size_t i = 0; i < count; ++i)
    records[i] = reinterpret_cast<const std::int8_t*>(check.models.field(record_->field, i).data());
  check.compare("distances against the 96-fold loop", [&](kernels::Backend& backend) {
    const auto prepared = backend.codes().prepare(metric, {records});
    ComparisonCheck::Answers found{
        std::vector<float>(count * count),
        prepared->nearest({records}, prepared->all(), 3, std::vector(count, HUGE_VALF))};
    prepared->distances({records}, prepared->all(), found.distances.data(), count);
    return found;
  });
}

}  // namespace shapedex
