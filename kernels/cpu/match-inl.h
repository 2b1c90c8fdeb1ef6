// Inv-L1 on a tile of the matrix, as the greatest overlap, sum(min(a, b)), over the transforms.
//
// A lane is one column's model, so a permutation is only an address and nothing is ever summed
// across lanes. A register tile holds a few rows by a panel of columns. Bound by vector integer
// operations: a minimum and an addition per comparison. See simd.cpp.

inline constexpr std::size_t kPanelVectors = 2;
inline constexpr std::size_t kPanelColumns = kPanelVectors * kBinLanes;
inline constexpr std::size_t kMatchRows = kHas32Registers ? 8 : 4;

/// Rows hold each bin twice over, because a 32-bit broadcast is a plain load and a 16-bit one is
/// not.
SHAPEDEX_FORMULA hn::Vec<Bins> broadcast(std::uint32_t doubled) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bins(), static_cast<std::uint16_t>(doubled));
#else
  return hn::BitCast(Bins(), hn::Set(hn::Repartition<std::uint32_t, Bins>(), doubled));
#endif
}

/// Writes `out[bin][row]`. A short tile repeats its last model.
inline void pack_rows(DescriptorList models, std::size_t bins, std::uint32_t* HWY_RESTRICT out) {
  const std::uint16_t* rows[kMatchRows];
  for (std::size_t i = 0; i < kMatchRows; ++i) rows[i] = models[std::min(i, models.size() - 1)];
  for (std::size_t bin = 0; bin < bins; ++bin) {
    for (std::size_t i = 0; i < kMatchRows; ++i)
      out[bin * kMatchRows + i] = rows[i][bin] * 0x10001U;
  }
}

/// Writes `out[position in order][column]`. A short panel repeats its last model.
inline void pack_panel(DescriptorList models, std::size_t offset,
                       std::span<const std::uint16_t> order, std::uint16_t* HWY_RESTRICT out) {
  constexpr std::size_t kGroup = std::min<std::size_t>(8, kPanelColumns);
  for (std::size_t first = 0; first < kPanelColumns; first += kGroup) {
    const std::uint16_t* group[kGroup];
    for (std::size_t i = 0; i < kGroup; ++i)
      group[i] = models[std::min(first + i, models.size() - 1)] + offset;
    for (std::size_t position = 0; position < order.size(); ++position) {
      for (std::size_t i = 0; i < kGroup; ++i) {
        out[position * kPanelColumns + first + i] = group[i][order[position]];
      }
    }
  }
}

/// Writes `best[row][column]`.
inline HWY_NOINLINE void best_overlaps(const MatchPlan& plan, std::size_t transform_count,
                                       const std::uint32_t* rows, const std::uint16_t* panel,
                                       std::uint16_t* best) {
  constexpr std::size_t kVectors = kMatchRows * kPanelVectors;
  const Bins d;
  hn::Vec<Bins> overlaps[kTransformCount][kVectors];
  for (std::size_t transform = 0; transform < transform_count; ++transform) {
    for (auto& overlap : overlaps[transform]) overlap = hn::Zero(d);
  }

  for (const MatchPlan::Pass& pass : plan.passes) {
    hn::Vec<Bins> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    const std::uint16_t* columns = panel + pass.first * kPanelColumns;
    for (const std::size_t image : pass.images) {
      hn::Vec<Bins> b[kPanelVectors];
      for (std::size_t v = 0; v < kPanelVectors; ++v) b[v] = hn::Load(d, columns + v * kBinLanes);
      for (std::size_t row = 0; row < kMatchRows; ++row) {
        const auto a = broadcast(rows[image * kMatchRows + row]);
        for (std::size_t v = 0; v < kPanelVectors; ++v) {
          sums[row * kPanelVectors + v] = hn::Add(sums[row * kPanelVectors + v], hn::Min(a, b[v]));
        }
      }
      columns += kPanelColumns;
    }
    for (const std::size_t transform : pass.transforms) {
      for (std::size_t i = 0; i < kVectors; ++i) {
        overlaps[transform][i] = hn::Add(overlaps[transform][i], sums[i]);
      }
    }
  }

  for (std::size_t i = 0; i < kVectors; ++i) {
    auto most = hn::Zero(d);
    for (std::size_t transform = 0; transform < transform_count; ++transform) {
      most = hn::Max(most, overlaps[transform][i]);
    }
    hn::StoreU(most, d, best + i * kBinLanes);
  }
}

/// One channel of one tile, with its columns packed into panels: [panel][pose][bin][column].
class TileMatcher {
 public:
  TileMatcher(const MatchChannel& channel, const MatchPlan& plan, const Tile& tile)
      : channel_(channel),
        plan_(&plan),
        tile_(tile),
        bins_(channel.symmetry->bins),
        poses_(channel.symmetry->poses) {
    const auto models =
        channel.columns.subspan(tile.column_begin, tile.column_end - tile.column_begin);
    thread_local Scratch<std::uint16_t> scratch;
    panels_ = scratch.reserve(round_up(models.size(), kPanelColumns) * poses_ * bins_);
    for (std::size_t pose = 0; pose < poses_; ++pose) {
      for (const std::uint16_t* model : models)
        column_totals_[pose].push_back(total(model + pose * bins_, bins_));
      column_totals_[pose].resize(round_up(models.size(), kPanelColumns));
      for (std::size_t first = 0; first < models.size(); first += kPanelColumns)
        pack_panel(models.subspan(first), pose * bins_, plan.order, panel(first, pose));
    }
  }

  void add_rows(std::size_t first_row, float* matrix) const {
    const auto models =
        channel_.rows.subspan(first_row, std::min(kMatchRows, tile_.row_end - first_row));
    thread_local Scratch<std::uint32_t> scratch;
    std::uint32_t* const rows = scratch.reserve(kMatchRows * poses_ * bins_);
    pack_rows(models, poses_ * bins_, rows);
    RowTotals row_totals{};
    for (std::size_t pose = 0; pose < poses_; ++pose) {
      for (std::size_t r = 0; r < models.size(); ++r)
        row_totals[pose][r] = total(models[r] + pose * bins_, bins_);
    }

    const std::size_t column_end = channel_.is_symmetric()
                                       ? std::min(tile_.column_end, first_row + kMatchRows)
                                       : tile_.column_end;
    const float unit = channel_.unit;
    for (std::size_t column = tile_.column_begin; column < column_end; column += kPanelColumns) {
      std::int32_t least[kMatchRows][kPanelColumns];
      least_distances(rows, row_totals, column - tile_.column_begin, least);
      const std::size_t count = std::min(kPanelColumns, column_end - column);
      for (std::size_t r = 0; r < models.size(); ++r) {
        float* const out = matrix + (first_row + r) * channel_.columns.size() + column;
        for (std::size_t c = 0; c < count; ++c)
          out[c] = math::add_channel(out[c], unit, least[r][c]);
      }
    }
  }

 private:
  using RowTotals = std::array<std::array<std::int32_t, kMatchRows>, kVisiblePoses>;

  [[nodiscard]] std::uint16_t* panel(std::size_t first_column, std::size_t pose) const {
    return panels_ + (first_column * poses_ + pose * kPanelColumns) * bins_;
  }

  void least_distances(const std::uint32_t* rows, const RowTotals& row_totals, std::size_t first,
                       std::int32_t (&least)[kMatchRows][kPanelColumns]) const {
    for (std::size_t pose = 0; pose < poses_; ++pose) {
      std::uint16_t best[kMatchRows][kPanelColumns];
      best_overlaps(*plan_, channel_.symmetry->transforms(), rows + pose * bins_ * kMatchRows,
                    panel(first, pose), &best[0][0]);
      const std::int32_t* column_totals = &column_totals_[pose][first];
      for (std::size_t r = 0; r < kMatchRows; ++r) {
        for (std::size_t c = 0; c < kPanelColumns; ++c) {
          const std::int32_t l1 =
              math::l1_from_overlap(row_totals[pose][r], column_totals[c], best[r][c]);
          least[r][c] = pose == 0 ? l1 : std::min(least[r][c], l1);
        }
      }
    }
  }

  MatchChannel channel_;
  const MatchPlan* plan_;
  Tile tile_;
  std::size_t bins_;
  std::size_t poses_;
  std::uint16_t* panels_;
  std::array<std::vector<std::int32_t>, kVisiblePoses> column_totals_;
};

inline void match(const MatchChannel& channel, const MatchPlan& plan, const Tile& tile,
                  float* matrix) {
  const TileMatcher matcher(channel, plan, tile);
  for (std::size_t row = tile.row_begin; row < tile.row_end; row += kMatchRows)
    matcher.add_rows(row, matrix);
}
