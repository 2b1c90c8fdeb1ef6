#include "host/io/packet.h"

#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "shapedex/error.h"
#include "shapedex/search.h"

namespace shapedex {
namespace {

Search unusual_search() {
  return {.k = 3,
          .radius = 0.5F,
          .metric = {.channels = {"N", "O"},
                     .size_weight = 0.25,
                     .matching = Matching::kSoft,
                     .shortlist = Shortlist{7, 0.5, {"L"}}},
          .approximate = true};
}

TEST(Packet, AStructComesBackWithNoListOfItsMembers) {
  const std::string sealed = Packer().put(unusual_search()).seal();
  const auto back = Unpacker(sealed).get<Search>();
  EXPECT_EQ(back.k, 3);
  EXPECT_EQ(back.metric.channels, unusual_search().metric.channels);
  EXPECT_EQ(back.metric.matching, Matching::kSoft);
  EXPECT_EQ(back.metric.shortlist.value().by, std::vector<std::string>{"L"});
  EXPECT_TRUE(back.approximate);
  EXPECT_EQ(Packer().put(back).seal(), sealed);
}

TEST(Packet, AHashTellsValuesApartAndIgnoresPadding) {
  std::set<std::uint64_t> hashes;
  const std::vector<Metric> metrics{{},
                                    {.channels = {"N", "O"}},
                                    {.channels = {"NO"}},
                                    {.invariant = false},
                                    {.size_weight = 1},
                                    {.rerank = true},
                                    {.matching = Matching::kHard},
                                    {.shortlist = Shortlist{}},
                                    {.shortlist = Shortlist{.share = 0.1}}};
  for (const Metric& metric : metrics) hashes.insert(Packer().put(metric).hash());
  EXPECT_EQ(hashes.size(), metrics.size());

  struct Padded {
    bool flag;
    double number;
  } dirty{}, clean{true, 2};
  std::memset(&dirty, 0xAB, sizeof dirty);
  dirty.flag = true;
  dirty.number = 2;
  EXPECT_EQ(Packer().put(dirty).hash(), Packer().put(clean).hash());
}

TEST(Packet, BadBytesAreRefused) {
  const std::string sealed = Packer().put(unusual_search()).seal();
  for (std::size_t size = 0; size < sealed.size(); ++size) {
    EXPECT_THROW(Unpacker(sealed.substr(0, size)).get<Search>(), UsageError) << size;
    std::string changed = sealed;
    changed[size] ^= 1;
    EXPECT_THROW(Unpacker(changed).get<Search>(), UsageError) << size;
  }
  // These are sealed well, but hold less than is asked of them.
  EXPECT_THROW(Unpacker(Packer().put(Metric()).seal()).get<Search>(), UsageError);
  EXPECT_THROW(Unpacker(Packer().put(SIZE_MAX).seal()).get<std::string>(), UsageError);
}

}  // namespace
}  // namespace shapedex
