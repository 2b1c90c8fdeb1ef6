// Jonker and Volgenant's assignment algorithm (1987): column reduction, then a shortest augmenting
// path for each row that is still free. See contexts.cpp, and `path_key` for the keys.
//
// Their reduction transfer and augmenting row reduction are left out. On these matrices, taking
// each row's minimum off before the columns are reduced saves more steps, and costs fewer.
//
// A step of a path relaxes all columns and finds the nearest in one pass of vectors. Its time is
// the latency from one step's minimum to the next row's costs.

class AssignmentSolver {
 public:
  /// Adds the dummies to the matrix, and returns the total of an `Assignment`.
  std::int32_t solve(const PaddedCosts& matrix, std::int32_t outlier_cost) {
    matrix_ = matrix;
    size_ = std::max(matrix.rows, matrix.columns);
    add_dummies(outlier_cost);
    reduce_columns();
    for (unsigned row = 0; row < size_; ++row) {
      if (column_of_[row] == kFree) augment(row);
    }
    std::int32_t total =
        -outlier_cost * static_cast<int>(size_ - std::min(matrix.rows, matrix.columns));
    for (unsigned row = 0; row < size_; ++row) total += matrix.row(row)[column_of_[row]];
    return total;
  }

  [[nodiscard]] std::span<const std::int32_t> columns() const { return {column_of_, size_}; }

 private:
  using Ints = hn::ScalableTag<std::int32_t>;
  static constexpr unsigned kLanes = hn::MaxLanes(Ints());
  static constexpr std::int32_t kFree = -1;

  static SHAPEDEX_FORMULA hn::Vec<Ints> keys_at(const std::uint16_t* costs) {
    const hn::Rebind<std::uint16_t, Ints> narrow;
    return hn::ShiftLeft<key::kShift>(hn::PromoteTo(Ints(), hn::Load(narrow, costs)));
  }

  // Capping the costs has the effect of a dummy for every sample, without doubling the matrix.
  void add_dummies(std::uint16_t outlier_cost) const {
    const hn::Rebind<std::uint16_t, Ints> narrow;
    const auto [costs, rows, columns, stride] = matrix_;
    for (std::uint16_t* at = costs; at < costs + rows * stride; at += kLanes) {
      hn::Store(hn::Min(hn::Load(narrow, at), hn::Set(narrow, outlier_cost)), narrow, at);
    }
    for (unsigned row = 0; row < size_; ++row) {
      std::uint16_t* const line = matrix_.row(row);
      std::fill(line + (row < rows ? columns : 0), line + size_, outlier_cost);
      std::fill(line + size_, line + stride, contexts::kFullCost);
    }
  }

  void reduce_columns() {
    const Ints d;
    std::fill_n(prices_, matrix_.stride, key::kClosed);
    for (unsigned row = 0, end = matrix_.stride; row < size_; ++row) {
      const std::uint16_t* const costs = matrix_.row(row);
      auto least = keys_at(costs);
      for (unsigned j = kLanes; j < end; j += kLanes) least = hn::Min(least, keys_at(costs + j));
      const auto offset = hn::Sub(hn::Set(d, row), hn::MinOfLanes(d, least));
      for (unsigned j = 0; j < end; j += kLanes) {
        const auto reduced = hn::Add(keys_at(costs + j), offset);
        hn::Store(hn::Min(reduced, hn::Load(d, prices_ + j)), d, prices_ + j);
      }
    }
    std::fill_n(column_of_, size_, kFree);
    std::fill(labels_ + size_, labels_ + matrix_.stride, key::kClosed);
    // With its costs, this keeps paths into the padding positive, as a closed key has to be.
    std::fill(prices_ + size_, prices_ + matrix_.stride, 0);
    for (unsigned column = 0; column < size_; ++column) {
      const std::int32_t row = prices_[column] & key::kLabel;
      prices_[column] -= row;
      labels_[column] = column;
      if (column_of_[row] == kFree) link(row, column);
    }
  }

  void link(std::int32_t row, std::int32_t column) {
    column_of_[row] = column;
    row_of_[column] = row;
    labels_[column] = column | key::kTaken;
  }

  // Offers each column the path through a row, and returns the key of the nearest open column.
  // `offset` is labelled with the step, so that an equally short path never replaces an earlier.
  SHAPEDEX_FORMULA std::int32_t relax(const std::uint16_t* costs, std::int32_t offset) {
    const Ints d;
    auto nearest = hn::Set(d, key::kClosed);
    for (unsigned j = 0, end = matrix_.stride; j < end; j += kLanes) {
      const auto reduced = hn::Sub(keys_at(costs + j), hn::Load(d, prices_ + j));
      const auto path = hn::Min(hn::Load(d, paths_ + j), hn::Add(reduced, hn::Set(d, offset)));
      hn::Store(path, d, paths_ + j);
      nearest =
          hn::Min(nearest, hn::OrAnd(hn::Load(d, labels_ + j), path, hn::Set(d, ~key::kLabel)));
    }
    return hn::GetLane(hn::MinOfLanes(d, nearest));
  }

  void augment(std::int32_t free_row) {
    std::fill_n(paths_, matrix_.stride, key::kClosed);
    std::int32_t steps = 0;
    rows_passed_[0] = free_row;
    std::int32_t nearest = relax(matrix_.row(free_row), 0);
    while ((nearest & key::kTaken) != 0) {
      const std::int32_t column = nearest & key::kColumn;
      labels_[column] = key::kClosed;
      const std::int32_t row = rows_passed_[++steps] = row_of_[column];
      const std::uint16_t* const costs = matrix_.row(row);
      const std::int32_t own = (costs[column] << key::kShift) - prices_[column];
      nearest = relax(costs, (nearest & ~key::kLabel) - own + steps);
    }
    for (std::int32_t step = 1; step <= steps; ++step) {
      const std::int32_t column = column_of_[rows_passed_[step]];
      prices_[column] += (paths_[column] & ~key::kLabel) - (nearest & ~key::kLabel);
      labels_[column] = column | key::kTaken;
    }
    for (std::int32_t column = nearest & key::kColumn; column != kFree;) {
      const std::int32_t row = rows_passed_[paths_[column] & key::kLabel];
      const std::int32_t vacated = column_of_[row];
      link(row, column);
      column = vacated;
    }
  }

  alignas(64) std::int32_t prices_[kMaxSamples]{};  // The columns' dual variables.
  alignas(64) std::int32_t paths_[kMaxSamples]{};
  alignas(64) std::int32_t labels_[kMaxSamples]{};
  std::int32_t column_of_[kMaxSamples]{};
  std::int32_t row_of_[kMaxSamples]{};
  std::int32_t rows_passed_[kMaxSamples]{};
  PaddedCosts matrix_{};
  unsigned size_ = 0;
};
