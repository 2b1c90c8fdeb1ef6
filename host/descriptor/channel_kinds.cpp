// The one place that tells the kinds of channel apart.
#include "host/descriptor/density.h"
#include "host/descriptor/shapemes.h"

namespace shapedex {
namespace {

// Calls `use` with a null pointer to the channel's class.
template <class Use>
auto with_kind_of(const Channel& channel, const Use& use) {
  if (channel.shapemes != 0 || !channel.codebook.empty())
    return use(static_cast<Shapemes*>(nullptr));
  return use(static_cast<Density*>(nullptr));
}

}  // namespace

void check_channel(const Recipe& recipe, const Channel& channel) {
  with_kind_of(channel, [&]<class Kind>(Kind*) { Kind::check(recipe, channel); });
}

std::unique_ptr<ChannelKind> make_channel(const Recipe& recipe, const Channel& channel,
                                          ChannelPlace place) {
  return with_kind_of(channel, [&]<class Kind>(Kind*) -> std::unique_ptr<ChannelKind> {
    return std::make_unique<Kind>(recipe, channel, place);
  });
}

std::unique_ptr<ChannelFitter> make_fitter(const Recipe& recipe, const Channel& channel,
                                           Call& call) {
  return with_kind_of(channel,
                      [&]<class Kind>(Kind*) { return Kind::fitter(recipe, channel, call); });
}

}  // namespace shapedex
