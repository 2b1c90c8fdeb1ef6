// A file as a source of distances: a matrix of them, one of similarities, or embeddings.
#include <fmt/core.h>

#include <cmath>

#include "host/eval/embeddings.h"
#include "host/eval/matrix_graph.h"
#include "host/eval/orientation.h"
#include "host/eval/row_source.h"
#include "host/io/about_file.h"
#include "host/io/hash.h"
#include "host/io/mapped_file.h"
#include "host/runtime/workers.h"

namespace shapedex {
namespace {

// What the names or the labels lead one to expect of a file.
struct ExpectedShape {
  std::size_t rows, columns;
  bool is_one_list;
  std::string order;
};

class FileRows : public RowSource {
 public:
  void prepare_reranking() {
    if (!shape_.is_one_list || !placement_.are_all_targets()) {
      throw UsageError(fmt::format(
          "{}: re-ranking a matrix needs every query to be among its targets", file_.string()));
    }
    const std::size_t size = placement_.columns.size();
    const auto row = [this](std::size_t i) { return distances_from(placement_.columns[i]); };
    const auto after_band = [this, size](std::size_t done) {
      drop_pages();
      call_->report({"rows", done, size});
    };
    graph_ = graph_of({size, band_rows(), row, after_band}, file_.string(), *call_);
  }

  [[nodiscard]] std::size_t band_rows() const final {
    return 1 + call_->memory() / 64 / (shape_.columns + NeighborGraph::kDiffusionBytes / 4);
  }

  void load(Range rows) override {
    drop_pages();
    call_->report({"rows", rows.begin, placement_.rows.size()});
  }

  const NeighborGraph& graph() final { return *graph_; }

 protected:
  FileRows(const fs::path& file, ExpectedShape shape, std::size_t bare_columns, Placement placement,
           Call& call)
      : RowSource(std::move(placement), call),
        file_(file),
        shape_(std::move(shape)),
        mapped_(file),
        matrix_(about_file(file, [&] {
          return MatrixFile(bytes_of(mapped_.bytes()), readable_matrix_format(file), bare_columns,
                            [this] { drop_pages(); });
        })) {}

  // From a row of the file to all targets.
  [[nodiscard]] virtual std::vector<float> distances_from(std::uint32_t place) const = 0;

  void drop_pages() const {
    if (mapped_.bytes().size() > call_->memory() / 2) mapped_.drop_pages();
  }

  [[noreturn]] void refuse_size(std::string_view hint = "") const {
    throw DataError(fmt::format(
        "{}: the matrix has the wrong size: it is {} x {}, but there are {} ({}){}", file_.string(),
        matrix_.rows(), matrix_.columns(),
        shape_.is_one_list ? fmt::format("{} models", shape_.rows)
                           : fmt::format("{} queries and {} targets", shape_.rows, shape_.columns),
        shape_.order, hint));
  }

  fs::path file_;
  ExpectedShape shape_;
  MappedFile mapped_;
  MatrixFile matrix_;

 private:
  std::unique_ptr<NeighborGraph> graph_;
};

class MatrixRows final : public FileRows {
 public:
  MatrixRows(const DistanceSource& source, const ExpectedShape& shape, Placement placement,
             Call& call)
      : FileRows(source.matrix, shape, shape.rows == shape.columns ? 0 : shape.columns,
                 std::move(placement), call),
        is_similarity_(holds_similarities(source)) {
    if (matrix_.rows() != shape.rows) refuse_size();
    if (matrix_.columns() != shape.columns) {
      refuse_size(
          ". For embeddings, add --values cosine or --values euclidean; for other targets, name "
          "them with --columns");
    }
    if (source.values != Values::kDistances) check_orientation();
    if (is_similarity_ && source.metric.rerank) greatest_ = greatest_similarity();
  }

  [[nodiscard]] std::vector<float> row(std::size_t row) const override {
    return distances_from(placement_.rows[row]);
  }

 private:
  [[nodiscard]] std::vector<float> stored_row(std::uint32_t place) const {
    const std::vector<float> stored = about_file(file_, [&] { return matrix_.row(place); });
    std::vector<float> values(placement_.columns.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = stored[placement_.columns[i]];
    return values;
  }

  [[nodiscard]] std::vector<float> distances_from(std::uint32_t place) const override {
    std::vector<float> values = stored_row(place);
    if (!is_similarity_) return values;
    for (float& value : values) value = greatest_ - value;
    return values;
  }

  void check_orientation() const {
    RowOf row_of_column;
    if (shape_.is_one_list)
      row_of_column = [&](std::size_t column) { return stored_row(placement_.columns[column]); };
    const Orientation found = orientation_of(
        placement_.self_columns, [&](std::size_t row) { return stored_row(placement_.rows[row]); },
        row_of_column);
    if (found == Orientation::kSimilarities && !is_similarity_) {
      throw DataError(fmt::format(
          "{} seems to hold similarities: a row's greatest values are on the diagonal or at the "
          "models most like it. Add --values similarities, or --values distances if that is wrong",
          file_.string()));
    }
    if (found == Orientation::kDistances && is_similarity_) {
      throw DataError(fmt::format(
          "{} is marked as similarities, by --values or a negative weight, but holds distances: a "
          "row's least values are at the models most like it. --values takes a word for each "
          "matrix",
          file_.string()));
    }
  }

  // Re-ranking needs distances from 0 up.
  [[nodiscard]] float greatest_similarity() const {
    float greatest = std::numeric_limits<float>::lowest();
    std::size_t done = 0;
    for (const std::uint32_t place : placement_.columns) {
      for (const float value : stored_row(place)) {
        if (std::isfinite(value)) greatest = std::max(greatest, value);
      }
      if (++done % 64 == 0) drop_pages();
      call_->report({"rows", done, placement_.columns.size()});
    }
    return greatest;
  }

  bool is_similarity_;
  float greatest_ = 0;  // A similarity's distance is this less its value.
};

class EmbeddingRows final : public FileRows {
 public:
  EmbeddingRows(const DistanceSource& source, const ExpectedShape& shape, Placement placement,
                Call& call)
      : FileRows(source.matrix, shape, bare_dimensions(source.matrix, shape), std::move(placement),
                 call) {
    if (matrix_.rows() != shape.rows) refuse_size("; embeddings have a row for each");
    about_file(file_, [&] {
      embeddings_.emplace(matrix_, source.values, placement_.columns, [this] { drop_pages(); });
    });
  }

  void load(Range rows) override {
    constexpr std::size_t kQueriesAtOnce = 32;
    FileRows::load(rows);
    const std::size_t targets = placement_.columns.size();
    first_row_ = rows.begin;
    band_.resize(rows.size() * targets);
    const std::vector<Range> parts = pieces(rows, kQueriesAtOnce);
    share_out(parts.size(), call_->threads(), [&](std::size_t i) {
      about_file(file_, [&] {
        embeddings_->distances(std::span(placement_.rows).subspan(parts[i].begin, parts[i].size()),
                               std::span(band_).subspan((parts[i].begin - rows.begin) * targets));
      });
      call_->report({"rows", parts[i].end, placement_.rows.size()});
    });
  }

  [[nodiscard]] std::vector<float> row(std::size_t row) const override {
    const std::size_t targets = placement_.columns.size();
    const auto values = std::span(band_).subspan((row - first_row_) * targets, targets);
    return {values.begin(), values.end()};
  }

 private:
  static std::size_t bare_dimensions(const fs::path& file, const ExpectedShape& shape) {
    return std::max<std::size_t>(
        fs::file_size(file) / sizeof(float) / std::max<std::size_t>(shape.rows, 1), 1);
  }

  [[nodiscard]] std::vector<float> distances_from(std::uint32_t place) const override {
    std::vector<float> distances(placement_.columns.size());
    embeddings_->distances({&place, 1}, distances);
    return distances;
  }

  std::optional<Embeddings> embeddings_;
  std::vector<float> band_;
  std::size_t first_row_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_matrix_rows(const DistanceSource& source, const SourceNames& names,
                                            const BenchmarkSets& sets, Placement placement,
                                            Call& call) {
  const ExpectedShape shape{names.rows ? names.rows->size() : sets.queries.unnamed_size,
                            names.columns ? names.columns->size() : sets.targets.unnamed_size,
                            names.rows ? names.are_one_list : sets.is_one_set, names.order};
  std::unique_ptr<FileRows> opened;
  if (holds_embeddings(source)) {
    opened = std::make_unique<EmbeddingRows>(source, shape, std::move(placement), call);
  } else {
    opened = std::make_unique<MatrixRows>(source, shape, std::move(placement), call);
  }
  call.note(fmt::format("{}: rows {}", source.matrix.string(), names.order));
  if (source.metric.rerank) opened->prepare_reranking();
  return opened;
}

}  // namespace shapedex
