// What a kind of channel has to say for itself. channel_kinds.cpp lists the kinds, and nothing else
// asks which one a channel has.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/descriptor/aligned_mean.h"
#include "host/descriptor/mesh_batch.h"
#include "host/segments/model_list.h"
#include "shapedex/recipe.h"
#include "shapedex/search.h"

namespace shapedex {

class Call;
class Distance;

/// A channel's part of an InvariantKey.
class KeyPart {
 public:
  virtual ~KeyPart() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  /// A length that it stays well within.
  [[nodiscard]] virtual double reach() const = 0;
  /// `out` starts as zeros.
  virtual void write(const ModelList& models, std::size_t model, std::span<float> out) const = 0;
};

/// A channel of one mesh in float64, before it is rounded for storage.
using ExactValues = std::vector<double>;

/// What `verify` checks a channel's comparison on.
struct ComparisonCheck {
  ModelList models;                    ///< As the reference describes them.
  std::span<const ExactValues> exact;  ///< This channel of each.
  std::span<kernels::Backend* const> tuned;
  kernels::Backend& reference;
  /// Gets how far a test is off for two of the models.
  std::function<void(const std::string& subject, const std::string& test, double limit,
                     double value, std::size_t a, std::size_t b)>
      record;

  /// For every model with every model.
  struct Answers {
    std::vector<float> distances;
    std::vector<std::vector<kernels::Hit>> nearest;
  };
  /// Records where a tuned back end's answers differ from those of the reference, and returns
  /// those.
  Answers compare(const std::string& test,
                  const std::function<Answers(kernels::Backend&)>& ask) const;
};

class ChannelKind;

/// Where a channel comes among those of its recipe.
struct ChannelPlace {
  std::size_t first_field, first_byte;
  std::size_t grid;  ///< How many channels before it have one.
  std::span<const std::shared_ptr<const ChannelKind>> earlier;  ///< Only while it is being made.
};

/// One channel of a recipe, ready to work with. Immutable.
class ChannelKind {
 public:
  virtual ~ChannelKind() = default;

  [[nodiscard]] virtual std::vector<Field> fields() const = 0;
  /// The density that it is made from, if any. A back end sums all of a recipe's in one pass.
  [[nodiscard]] virtual const kernels::Grid* grid() const { return nullptr; }
  /// Appends its fields to each mesh's record.
  virtual void encode(MeshBatch& batch, std::span<Record> records) const = 0;

  /// Whether a metric that names no channels compares only this one.
  [[nodiscard]] virtual bool stands_alone() const { return false; }
  /// Adds its comparison and its bound to one of the distance's terms.
  virtual void add_to(Distance& distance) const = 0;
  /// Null if it has none.
  [[nodiscard]] virtual std::unique_ptr<KeyPart> key() const { return nullptr; }
  /// Sets its own among a record's `fields` to the mean of some models, each turned towards the
  /// others as far as the metric allows.
  virtual void average(const Distance& distance, const ModelList& members,
                       std::span<std::string> fields,
                       const std::function<void()>& after_each_member) const = 0;

  /// The numbers that users see of one model, and the shape of their array.
  [[nodiscard]] virtual std::vector<float> values(const ModelList& /*models*/,
                                                  std::size_t /*model*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<std::size_t> shape() const { return {}; }
  /// How the transforms act on one pose of them. Just one, or none, if they do not.
  [[nodiscard]] virtual Moves moves() const { return {}; }

  /// For each mesh. Empty if every back end stores the same bits.
  [[nodiscard]] virtual std::vector<ExactValues> exact_values(MeshBatch& /*batch*/) const {
    return {};
  }
  /// With no transform, in the closer pose, and whatever the channel's weight.
  [[nodiscard]] virtual double plain_distance(const ExactValues& /*a*/,
                                              const ExactValues& /*b*/) const {
    return 0;
  }
  /// How far apart two back ends' values of one mesh are, and how far rounding may put them.
  struct Disagreement {
    const char* test;
    double value, limit;
  };
  [[nodiscard]] virtual Disagreement disagreement(const ExactValues& /*a*/,
                                                  const ExactValues& /*b*/) const {
    return {};
  }
  virtual void check_comparison(const ComparisonCheck& check) const = 0;
};

/// Fits what a channel leaves to `calibrate`.
class ChannelFitter {
 public:
  virtual ~ChannelFitter() = default;

  /// A density that it needs summed, if any.
  [[nodiscard]] virtual const kernels::Grid* grid() const { return nullptr; }
  /// `grid` is the place of that in the descriptions. From several threads at once. The result does
  /// not depend on the order.
  virtual void add(MeshBatch& batch, std::size_t grid) = 0;
  /// After at least one mesh.
  virtual void fit(Channel& channel, kernels::Backend& backend) const = 0;
};

/// Throws a DataError if anything fitted is missing.
std::unique_ptr<ChannelKind> make_channel(const Recipe& recipe, const Channel& channel,
                                          ChannelPlace place);
std::unique_ptr<ChannelFitter> make_fitter(const Recipe& recipe, const Channel& channel,
                                           Call& call);

}  // namespace shapedex
