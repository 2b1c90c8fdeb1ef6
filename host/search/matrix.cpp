// A whole matrix, to a file or to memory.
#include "host/io/array.h"
#include "host/io/packet.h"
#include "host/labels/labels.h"
#include "host/search/matrix_filler.h"
#include "host/search/partial_matrix.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace {

// The rows and the columns that a request names.
class Sides {
 public:
  Sides(const Index& index, const MatrixRequest& request)
      : request_(request),
        own_(index.snapshot()),
        other_(request.against ? request.against->snapshot() : own_) {
    if (request.against) require_same_recipe(index, *request.against);
    if (request.labels.empty()) return;
    const std::vector<std::uint32_t> models =
        models_of(read_labels(request.labels), own_.listing->names());
    for (const std::uint32_t model : models)
      labelled_names_.push_back(own_.listing->names()[model]);
    labelled_slots_ = slots_at(own_.models(), models);
  }

  [[nodiscard]] ModelList rows() const {
    return {own_.segments, request_.labels.empty() ? own_.listing->slots() : labelled_slots_};
  }
  [[nodiscard]] ModelList columns() const { return request_.against ? other_.models() : rows(); }
  [[nodiscard]] MatrixFiller filler(Call& call) const {
    return {rows(), Columns(*own_.encoder, request_.metric, columns(), call), call};
  }
  [[nodiscard]] std::span<const std::string> row_names() const {
    return request_.labels.empty() ? own_.listing->names() : labelled_names_;
  }
  [[nodiscard]] std::span<const std::string> column_names() const {
    return request_.against ? other_.listing->names() : row_names();
  }
  [[nodiscard]] std::optional<std::vector<std::string>> own_columns() const {
    if (!request_.against) return std::nullopt;
    return same_files_in(other_, own_, row_names());
  }

  /// Stands for every value of the matrix, and for which of them a count of finished rows covers.
  [[nodiscard]] std::uint64_t hash(bool is_symmetric) const {
    const std::string computed = is_symmetric ? "upper half" : "whole";
    return Packer()
        .put(own_.encoder->recipe().toml(), request_.metric, computed, own_.segments_hash,
             rows().slots, other_.segments_hash, columns().slots)
        .hash();
  }

 private:
  const MatrixRequest& request_;
  const Snapshot& own_;
  const Snapshot& other_;
  std::vector<Slot> labelled_slots_;
  std::vector<std::string> labelled_names_;
};

}  // namespace

void write_matrix(const Index& index, const MatrixRequest& request, const fs::path& file,
                  const Options& options) {
  run_call(options, [&](Call& call) {
    const Sides sides(index, request);
    MatrixFiller filler = sides.filler(call);
    PartialMatrix matrix(file, sides.row_names().size(), sides.column_names().size(),
                         sides.hash(filler.is_symmetric()));
    filler.fill(matrix);
    matrix.publish(sides.row_names(), sides.column_names(), sides.own_columns());
  });
}

DistanceMatrix distance_matrix(const Index& index, const MatrixRequest& request,
                               const Options& options) {
  return run_call(options, [&](Call& call) {
    const Sides sides(index, request);
    MatrixFiller filler = sides.filler(call);
    DistanceMatrix matrix{new_array<float>({sides.row_names().size(), sides.column_names().size()}),
                          {sides.row_names().begin(), sides.row_names().end()},
                          {sides.column_names().begin(), sides.column_names().end()}};
    MatrixInMemory store(matrix.distances.values.get(), matrix.columns.size());
    filler.fill(store);
    return matrix;
  });
}

}  // namespace shapedex
