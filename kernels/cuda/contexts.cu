// Shape contexts on CUDA: cuts each call into batches, and moves them to the device and back.
#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "kernels/cuda/context_stages.cuh"
#include "kernels/cuda/stream_pool.cuh"

namespace shapedex::kernels::cuda {
namespace {

using contexts::Bins;
using contexts::Cloud;
using contexts::CostMatrix;
using contexts::Pair;

// About 8,000 pairs of the usual size: two for each solver that an H100 can hold at once.
constexpr std::size_t kBatchBytes = std::size_t{1} << 30;

unsigned longest(std::span<const Cloud> clouds) {
  std::size_t samples = 1;
  for (const Cloud cloud : clouds) samples = std::max(samples, cloud.size());
  return static_cast<unsigned>(samples);
}

// Gathers the sides of a batch, and sends each cloud that they use once.
class ViewList {
 public:
  explicit ViewList(std::span<const Cloud> clouds) : clouds_(clouds) {}

  void add(const contexts::Side& side, std::uint32_t wanted) {
    const Cloud cloud = clouds_[side.cloud];
    const auto [place, is_new] = first_samples_.try_emplace(side.cloud, total_);
    if (is_new) {
      used_.push_back(cloud);
      total_ += cloud.size();
    }
    views_.push_back({side, place->second, static_cast<std::uint32_t>(cloud.size()), wanted});
  }

  /// The result lasts as long as this list.
  CloudViews upload(Stream& stream) {
    device_samples_ = stream.upload(used_);
    device_views_ = stream.upload(views_);
    return {device_samples_.get(), device_views_.get(), static_cast<unsigned>(views_.size()),
            longest(used_)};
  }

 private:
  std::span<const Cloud> clouds_;
  std::unordered_map<std::uint32_t, std::uint32_t> first_samples_;
  std::vector<Cloud> used_;
  std::uint32_t total_ = 0;
  std::vector<CloudView> views_;
  DeviceArray<contexts::Sample> device_samples_;
  DeviceArray<CloudView> device_views_;
};

struct MatrixBatch {
  std::vector<MatrixShape> shapes;
  unsigned stride = 1;
  DeviceArray<std::uint16_t> costs;
  DeviceArray<MatrixShape> device_shapes;

  [[nodiscard]] std::size_t values() const { return shapes.size() * stride * stride; }
  [[nodiscard]] CostMatrices view() const {
    return {costs.get(), device_shapes.get(), static_cast<unsigned>(shapes.size()), stride};
  }
};

MatrixBatch compute_costs(Stream& stream, const contexts::Matcher& matcher,
                          std::span<const Cloud> clouds, std::span<const Pair> pairs) {
  MatrixBatch batch;
  ViewList list(clouds);
  std::vector<contexts::Weights> weights;
  for (const Pair& pair : pairs) {
    const MatrixShape shape{matcher.rows_used(clouds[pair.rows.cloud].size()),
                            static_cast<std::uint32_t>(clouds[pair.columns.cloud].size())};
    list.add(pair.rows, shape.rows);
    list.add(pair.columns, shape.columns);
    batch.shapes.push_back(shape);
    weights.push_back(pair.weights);
  }
  const CloudViews views = list.upload(stream);
  batch.stride = views.stride;
  batch.costs = stream.allocate<std::uint16_t>(batch.values());
  batch.device_shapes = stream.upload(batch.shapes);
  context_costs(stream, matcher.bins, views, stream.upload(weights).get(), batch.view());
  return batch;
}

MatrixBatch upload_costs(Stream& stream, std::span<const CostMatrix> matrices) {
  MatrixBatch batch;
  for (const CostMatrix& matrix : matrices) {
    batch.shapes.push_back({matrix.rows, matrix.columns});
    batch.stride = std::max({batch.stride, matrix.rows, matrix.columns});
  }
  std::vector<std::uint16_t> padded(batch.values());
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [rows, columns, costs] = matrices[i];
    for (unsigned row = 0; row < rows; ++row) {
      std::copy_n(&costs[row * columns], columns, &padded[(i * batch.stride + row) * batch.stride]);
    }
  }
  batch.costs = stream.upload(padded);
  batch.device_shapes = stream.upload(batch.shapes);
  return batch;
}

std::vector<CostMatrix> download_costs(Stream& stream, const MatrixBatch& batch) {
  const std::vector<std::uint16_t> padded = stream.download(batch.costs.get(), batch.values());
  std::vector<CostMatrix> matrices;
  for (const auto [rows, columns] : batch.shapes) {
    CostMatrix matrix{rows, columns, {}};
    for (unsigned row = 0; row < rows; ++row) {
      const std::uint16_t* const line =
          &padded[(matrices.size() * batch.stride + row) * batch.stride];
      matrix.costs.insert(matrix.costs.end(), line, line + columns);
    }
    matrices.push_back(std::move(matrix));
  }
  return matrices;
}

std::size_t pair_bytes(const Bins& bins, std::span<const Cloud> clouds) {
  const std::size_t samples = longest(clouds);
  return samples * (2 * bins.count() + samples) * sizeof(std::uint16_t);
}

class ContextBackend final : public contexts::Backend {
 public:
  explicit ContextBackend(StreamPool& streams) : streams_(streams) {}

  std::vector<contexts::Histograms> histograms(const Bins& bins,
                                               std::span<const Cloud> clouds) override {
    return in_batches(clouds, pair_bytes(bins, clouds), [&](Stream& stream, auto part) {
      ViewList list(part);
      for (std::uint32_t i = 0; i < part.size(); ++i) list.add({i}, part[i].size());
      const CloudViews views = list.upload(stream);
      const std::size_t room = std::size_t{views.stride} * bins.count();
      const auto all =
          stream.download(context_histograms(stream, bins, views).get(), part.size() * room);
      std::vector<contexts::Histograms> result;
      for (const Cloud cloud : part) {
        const std::uint16_t* const first = &all[result.size() * room];
        result.emplace_back(first, first + cloud.size() * bins.count());
      }
      return result;
    });
  }

  std::vector<CostMatrix> cost_matrices(const Bins& bins, const contexts::Pairs& all) override {
    const contexts::Matcher every_row{bins, contexts::Matching::kHard, 0, 0, 0};
    return in_batches(all.pairs, pair_bytes(bins, all.clouds), [&](Stream& stream, auto part) {
      return download_costs(stream, compute_costs(stream, every_row, all.clouds, part));
    });
  }

  std::vector<contexts::Assignment> assign(std::span<const CostMatrix> matrices,
                                           std::int32_t outlier_cost) override {
    std::size_t side = 1;
    for (const CostMatrix& one : matrices)
      side = std::max<std::size_t>({side, one.rows, one.columns});
    return in_batches(
        matrices, side * side * sizeof(std::uint16_t), [&](Stream& stream, auto part) {
          const MatrixBatch batch = upload_costs(stream, part);
          const auto solved = stream.allocate<std::int32_t>(part.size() * batch.stride);
          solve_assignments(stream, batch.view(), outlier_cost, solved.get());
          const auto columns = stream.download(solved.get(), part.size() * batch.stride);
          std::vector<contexts::Assignment> result;
          for (const CostMatrix& matrix : part) {
            const std::span<const std::int32_t> own(&columns[result.size() * batch.stride],
                                                    matrix.rows);
            result.push_back(without_dummies(matrix, own, outlier_cost));
          }
          return result;
        });
  }

  std::vector<float> distances(const contexts::Matcher& matcher,
                               const contexts::Pairs& all) override {
    const std::size_t bytes = pair_bytes(matcher.bins, all.clouds);
    return in_batches(all.pairs, bytes, [&](Stream& stream, auto part) {
      const MatrixBatch batch = compute_costs(stream, matcher, all.clouds, part);
      const auto totals =
          matcher.matching == contexts::Matching::kHard
              ? solve_assignments(stream, batch.view(), matcher.outlier_cost, nullptr)
              : line_totals(stream, matcher, batch.view());
      std::vector<float> result;
      for (const contexts::Totals& own : stream.download(totals.get(), part.size())) {
        const auto [rows, columns] = batch.shapes[result.size()];
        result.push_back(distance_of(matcher, own, rows, columns));
      }
      return result;
    });
  }

 private:
  // Halves the batch after each allocation failure.
  template <class Item, class Work,
            class Results = std::invoke_result_t<Work, Stream&, std::span<const Item>>>
  Results in_batches(std::span<const Item> items, std::size_t item_bytes, const Work& work) {
    Results results;
    for (std::size_t size = kBatchBytes / item_bytes; !items.empty();) {
      size = std::min(size, items.size());
      try {
        auto part = streams_.run([&](Stream& stream) { return work(stream, items.first(size)); });
        std::move(part.begin(), part.end(), std::back_inserter(results));
        items = items.subspan(size);
      } catch (const OutOfDeviceMemory&) {
        if (size == 1) throw;
        size /= 2;
      }
    }
    return results;
  }

  StreamPool& streams_;
};

}  // namespace

std::unique_ptr<contexts::Backend> make_context_backend(StreamPool& streams) {
  return std::make_unique<ContextBackend>(streams);
}

}  // namespace shapedex::kernels::cuda
