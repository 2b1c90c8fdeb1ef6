// From the public settings of shape contexts to what the kernels take.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/contexts/pairing.h"
#include "shapedex/contexts.h"

namespace shapedex {

/// In the order of their enumerations.
inline constexpr std::array<std::string_view, 3> kFrameNames{"principal", "file", "centre"};
inline constexpr std::array<std::string_view, 3> kMatchingNames{"hard", "soft", "representative"};

/// The first limit that the settings break, in words. The functions below need there to be none.
std::optional<std::string> broken_limit(const ShapeContexts& settings);

kernels::contexts::Sampling sampling_of(const ShapeContexts& settings);
kernels::contexts::Matcher matcher_of(const ShapeContexts& settings);
/// For shapemes, which have to be the same however a model's axes fall.
kernels::contexts::Bins shapeme_bins_of(const ShapeContexts& settings);
kernels::contexts::PairingRules pairing_rules_of(const ShapeContexts& settings, bool invariant,
                                                 bool distinguish_mirrors);

/// Whether a distance is the same both ways, to the last bit.
bool is_symmetric(const ShapeContexts& settings);

}  // namespace shapedex
