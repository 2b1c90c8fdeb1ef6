// Makes a large index of compact codes from a smaller one, far faster than describing as many
// meshes. A second index gets a sample of it.
//
// Each new code is drawn from a distribution with the mean and covariance of one model and its
// nearest, all turned to fit that model. So the new collection has the old one's kinds of shape,
// and no copies: two codes of one neighbourhood are about as far apart as two of its members.
#include <cmath>
#include <numeric>

#include "bench/code_record.h"
#include "bench/derived_index.h"
#include "bench/tools.h"
#include "shapedex/search.h"
#include "tools/shapes/solids.h"

namespace shapedex::bench {
namespace {

constexpr std::size_t kNeighborhood = 16;

class Resampler {
 public:
  explicit Resampler(const Index& index)
      : models_(index.snapshot().models()),
        code_(code_record_of(index)),
        sizes_(code_.layout.sizes()),
        members_(index.size() * kNeighborhood) {
    for (const kernels::Transform& transform : kernels::transforms())
      moves_.push_back(sizes_.moves(transform));
    neighbors(index, std::nullopt, {.k = kNeighborhood - 1, .metric = {}},
              [&](std::size_t model, std::span<const Neighbor> nearest) {
                Member* member = &members_[model * kNeighborhood];
                member->model = model;
                for (const Neighbor& neighbor : nearest) (++member)->model = neighbor.model;
              });
    tbb::parallel_for(std::size_t{0}, index.size(), [&](std::size_t model) { align(model); });
  }

  /// Codes of one neighbourhood do not sort together, so name order gives a search no hint.
  [[nodiscard]] Record draw(std::size_t number) const {
    const std::size_t model = number % models_.size();
    const std::vector<float> values = mixed(model, number);
    const Slot slot = models_.slots[model];
    Record record = models_.segments[segment_of(slot)].record(row_of(slot));
    // Each channel keeps the model's own length in each pose, as a described one would.
    const std::int8_t* const own = code_of(model);
    for (std::size_t channel = 0; channel < code_.grids.size(); ++channel) {
      const std::span all = code_.layout.places(channel);
      const std::size_t length = all.size() / code_.grids[channel].projection()->poses();
      for (const Range pose : pieces({0, all.size()}, length)) {
        const std::span places = all.subspan(pose.begin, length);
        float wanted = 0;
        float squares = 0;
        for (const std::uint32_t v : places) {
          wanted += static_cast<float>(own[v] * own[v]);
          squares += values[v] * values[v];
        }
        const float factor = squares > 0 ? std::sqrt(wanted / squares) : 0;
        for (const std::uint32_t v : places) {
          record[code_.first_byte + v] =
              static_cast<char>(std::rint(std::clamp(values[v] * factor, -127.0F, 127.0F)));
        }
      }
    }
    return record;
  }

 private:
  struct Member {
    std::uint32_t model = 0;
    std::array<std::uint8_t, kernels::kVisiblePoses> transform{};  // The first is the identity.
  };

  [[nodiscard]] const std::int8_t* code_of(std::size_t model) const {
    return reinterpret_cast<const std::int8_t*>(models_.field(code_.field, model).data());
  }
  [[nodiscard]] Range values_of_pose(std::size_t pose) const {
    const std::size_t length = sizes_.turning_values() / sizes_.poses;
    return {pose * length, (pose + 1) * length};
  }

  // Turns the model back by each transform, which is cheaper than turning every neighbour.
  void align(std::size_t model) {
    const std::int8_t* const own = code_of(model);
    std::vector<std::int16_t> turned(sizes_.turning_values());
    for (std::size_t pose = 0; pose < sizes_.poses; ++pose) {
      const auto [begin, end] = values_of_pose(pose);
      std::array<int, kNeighborhood> best{};
      for (std::size_t t = 0; t < moves_.size(); ++t) {
        for (std::size_t v = begin; v < end; ++v)
          turned[moves_[t][v].from] = static_cast<std::int16_t>(moves_[t][v].sign * own[v]);
        for (std::size_t m = 1; m < kNeighborhood; ++m) {
          Member& member = members_[model * kNeighborhood + m];
          const std::int8_t* const other = code_of(member.model);
          const int product = std::inner_product(other + begin, other + end, &turned[begin], 0);
          if (product <= best[m]) continue;
          best[m] = product;
          member.transform[pose] = t;
        }
      }
    }
  }

  // The members' mean, plus a random multiple of each one's difference from it.
  [[nodiscard]] std::vector<float> mixed(std::size_t model, std::size_t seed) const {
    shapes::Random random(seed);
    const double reach = std::sqrt(3.0 / (kNeighborhood - 1));
    std::array<double, kNeighborhood> shares{};
    for (double& share : shares) share = random.between(-reach, reach);
    const double rest = (1 - std::reduce(shares.begin(), shares.end())) / kNeighborhood;

    std::vector<float> values(sizes_.values());
    for (std::size_t m = 0; m < kNeighborhood; ++m) {
      const Member& member = members_[model * kNeighborhood + m];
      const std::int8_t* const code = code_of(member.model);
      const auto share = static_cast<float>(shares[m] + rest);
      const auto add = [&](Range part, std::span<const kernels::code::Move> moves) {
        for (std::size_t v = part.begin; v < part.end; ++v)
          values[v] += share * static_cast<float>(moves[v].sign * code[moves[v].from]);
      };
      for (std::size_t pose = 0; pose < sizes_.poses; ++pose)
        add(values_of_pose(pose), moves_[member.transform[pose]]);
      add({sizes_.turning_values(), sizes_.values()}, moves_.front());
    }
    return values;
  }

  ModelList models_;
  CodeRecord code_;
  kernels::code::Sizes sizes_;
  Moves moves_;
  std::vector<Member> members_;  // [model][member]. A model is its own first.
};

}  // namespace

int resample_main(int argc, char** argv) {
  if (argc != 5) return usage("resample DB COUNT OUT_DB SAMPLE_DB");
  const Index index(argv[1]);
  if (index.size() < kNeighborhood) throw std::invalid_argument("the index is too small");
  const Resampler resampler(index);
  run_call({}, [&](Call& call) {
    write_derived_index(
        index.recipe(), std::stoull(argv[2]), [&](std::size_t i) { return resampler.draw(i); },
        argv[3], argv[4], call);
  });
  return 0;
}

}  // namespace shapedex::bench
