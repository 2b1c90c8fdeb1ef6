// Checks and makes a recipe's channels: the one place that tells their kinds apart.
#include <fmt/core.h>

#include <set>

#include "host/descriptor/channel_kind.h"
#include "host/descriptor/code.h"
#include "host/descriptor/context_settings.h"
#include "host/descriptor/density.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/shapemes.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Calls `use` with a null pointer to the channel's class.
template <class Use>
auto with_kind_of(const Channel& channel, const Use& use) {
  if (channel.values != 0 || !channel.projection.empty()) return use(static_cast<Code*>(nullptr));
  if (channel.shapemes != 0 || !channel.codebook.empty())
    return use(static_cast<Shapemes*>(nullptr));
  return use(static_cast<Density*>(nullptr));
}

// Names end up in file names and in comma-separated options.
bool is_plain_name(const std::string& name) {
  return within(static_cast<double>(name.size()), 1, 32) &&
         ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
             std::string::npos;
}

}  // namespace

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

void require(bool holds, const Channel& channel, std::string_view rule) {
  if (!holds) throw DataError(fmt::format("channel '{}': {}", channel.name, rule));
}

void check_limits(const Recipe& recipe) {
  constexpr std::size_t kMaxChannels = 32;
  if ((recipe.channels.empty() && !recipe.contexts) || recipe.channels.size() > kMaxChannels) {
    throw DataError(fmt::format("a recipe needs from 1 to {} channels", kMaxChannels));
  }
  if (const auto limit = recipe.contexts ? broken_limit(*recipe.contexts) : std::nullopt)
    throw DataError("contexts: " + *limit);
  std::set<std::string> names;
  for (const Channel& channel : recipe.channels) {
    require(is_plain_name(channel.name), channel, "a name is 1 to 32 letters, digits, '_' or '-'");
    require(names.insert(ascii_lower(channel.name)).second, channel,
            "another channel has this name");
    require(within(channel.weight, 1e-6, 1e6), channel, "weight must be from 0.000001 to 1000000");
    require(
        !recipe.contexts || (channel.name != kContextsName && channel.name != kRepresentativesName),
        channel, "the shape contexts go by this name");
    with_kind_of(channel, [&]<class Kind>(Kind*) { Kind::check(recipe, channel); });
  }
}

}  // namespace shapedex
