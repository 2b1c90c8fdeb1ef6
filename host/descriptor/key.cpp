#include "host/descriptor/key.h"

#include <cmath>

#include "host/descriptor/distance.h"

namespace shapedex {
namespace {

// Near keys lie about this share of their models' distance apart, and size has to keep in step.
constexpr double kKeyPerDistance = 0.4;

}  // namespace

InvariantKey::InvariantKey(const Encoder& encoder, Metric metric) : metric_(std::move(metric)) {
  for (const std::size_t channel : chosen_channels(encoder.recipe(), metric_)) {
    std::unique_ptr<KeyPart> part = encoder.channel(channel).key();
    if (!part) continue;
    size_ += part->size();
    reach_ = std::hypot(reach_, part->reach());
    parts_.push_back(std::move(part));
  }
  if (metric_.size_weight > 0) ++size_;
  reach_ = std::hypot(reach_, kKeyPerDistance * metric_.size_weight * kSizeDoublings / 2);
}

std::vector<float> InvariantKey::of(const ModelList& models, std::size_t model) const {
  std::vector<float> key(size_);
  std::span<float> rest = key;
  for (const auto& part : parts_) {
    part->write(models, model, rest);
    rest = rest.subspan(part->size());
  }
  models.require_readable();
  if (metric_.size_weight > 0) {
    const double doublings = doublings_of(pose_of(models, model), metric_) - kSizeDoublings / 2;
    key.back() = static_cast<float>(kKeyPerDistance * metric_.size_weight * doublings);
  }
  return key;
}

}  // namespace shapedex
