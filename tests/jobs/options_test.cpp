// Every member of a request has an option, and every command's options are sound.
#include <gmock/gmock.h>

#include <set>

#include "host/commands/command.h"
#include "host/io/packet.h"

namespace shapedex::commands {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// One hash for each member, and for each member of a struct within it.
struct MemberHashes {
  std::vector<std::uint64_t> all;

  template <class T>
  void add(const T& value) {
    if constexpr (HasMembers<T>) {
      std::apply([this](const auto&... each) { (add(each), ...); }, members_of(value));
    } else {
      all.push_back(Packer().put(value).hash());
    }
  }
  void add(const std::optional<Shortlist>& shortlist) { add(shortlist.value_or(Shortlist())); }
  void add(const std::optional<Recipe>& recipe) { add(recipe.has_value()); }
  // No text can stand for these.
  void add(const std::optional<Index>& /*index*/) {}
  template <class T>
  void add(const std::function<T>& /*callback*/) {}
  template <class T>
  void add(T* const& /*pointer*/) {}
  template <class T>
  void add(const std::shared_ptr<T>& /*pointer*/) {}
};

template <class Request>
std::size_t members_without_an_option(OptionList (*declare)(Request&)) {
  Request usual{};
  MemberHashes before;
  before.add(usual);
  std::set<std::size_t> changed;
  const OptionList options = declare(usual);
  for (std::size_t i = 0; i < options.size(); ++i) {
    std::vector<std::string> texts{"true", "false", "7", "0.02", "1/2", "1,2,3", "1x2x3", "paper"};
    texts.insert(texts.end(), options[i].words.begin(), options[i].words.end());
    for (const std::string& text : texts) {
      Request request{};
      try {
        declare(request)[i].set(text);
      } catch (const Error&) {
        continue;
      }
      MemberHashes after;
      after.add(request);
      for (std::size_t member = 0; member < after.all.size(); ++member) {
        if (after.all[member] != before.all[member]) changed.insert(member);
      }
    }
  }
  return before.all.size() - changed.size();
}

// If this fails for a new member, declare its option in request_options.cpp.
TEST(Options, EveryMemberOfARequestHasOne) {
  EXPECT_EQ(members_without_an_option(metric_options), 0);
  EXPECT_EQ(members_without_an_option(device_options), 0);
  EXPECT_EQ(members_without_an_option(diff_options), 0);
  EXPECT_EQ(members_without_an_option(list_options), 0);
  EXPECT_EQ(members_without_an_option(partial_options), 1) << "the assumed unit is the command's";
  EXPECT_EQ(members_without_an_option(sensitivity_options), 0);
  EXPECT_EQ(
      members_without_an_option<Search>([](Search& search) -> OptionList {
        return {search_options(search), approximate_option(search), metric_options(search.metric)};
      }),
      0);
  EXPECT_EQ(members_without_an_option<MatrixRequest>([](MatrixRequest& request) -> OptionList {
              return {rows_option(request), metric_options(request.metric)};
            }),
            0);
  EXPECT_EQ(members_without_an_option<ClassifyRequest>([](ClassifyRequest& request) -> OptionList {
              return {label_options(request.labels), vote_options(request),
                      metric_options(request.metric)};
            }),
            0);
  EXPECT_EQ(members_without_an_option<ScoringRequest>([](ScoringRequest& request) -> OptionList {
              return {scoring_options(request), sample_options(request.benchmark),
                      metric_options(request.metric)};
            }),
            1)
      << "map_side is for the page to set";
  EXPECT_EQ(members_without_an_option(index_options), 2)
      << "the paths and the recipe have their own";
  EXPECT_EQ(members_without_an_option(duplicate_options), 1) << "against_files is an argument";
  EXPECT_EQ(members_without_an_option(match_options), 8)
      << "only a recipe sets those of its contexts";
}

TEST(Options, AMemberWithoutOneIsNoticed) {
  EXPECT_EQ(members_without_an_option<Metric>([](Metric& metric) {
              OptionList options = metric_options(metric);
              std::erase_if(options, [](const Option& one) { return one.name == "size-weight"; });
              return options;
            }),
            1);
}

TEST(Options, EachCommandsHaveTheirOwnNamesAndReferToEachOther) {
  for (const CommandType& type : command_types()) {
    for (const Front front : {kCommandLine, kJobs}) {
      const OptionList options = type.options(front);
      for (const Option& option : options) {
        SCOPED_TRACE(type.name + " " + option.name);
        EXPECT_EQ(options.find(option.name), &option);
        EXPECT_FALSE(option.help.empty());
        for (const std::string& other : {option.needs, option.excludes, option.stands_for})
          EXPECT_TRUE(other.empty() || options.find(other) != nullptr) << other;
      }
    }
  }
}

TEST(Options, EveryFrontRefusesTheSameInItsOwnSpelling) {
  const auto set = [](const Given& given, Front front) {
    Metric metric;
    const OptionList options = metric_options(metric).of(front);
    for (const Option& option : options) set_option(option, options, given, front);
    return metric;
  };
  for (const auto& one : {std::pair{kCommandLine, "'--assume-unit' needs '--size-weight'"},
                          {kJobs, "'assume-unit' needs 'size-weight'"},
                          {kPython, "'assume_unit' needs 'size_weight'"}}) {
    const Front front = one.first;
    const Given inches{{"assume-unit", {"in"}}};
    EXPECT_THAT([&] { set(inches, front); }, ThrowsMessage<UsageError>(HasSubstr(one.second)));
    EXPECT_EQ(set({{"assume-unit", {"mm"}}}, front).assumed_metres_per_unit, 0.001);
    EXPECT_EQ(set({{"assume-unit", {"in"}}, {"size-weight", {"1"}}}, front).assumed_metres_per_unit,
              0.0254);
    EXPECT_THROW(set({{"size-weight", {"-1"}}}, front), UsageError);
  }
}

}  // namespace
}  // namespace shapedex::commands
