// Inv-L1 on a tile of the matrix.
//
// A lane is one column's model, so a permutation is only an address and nothing is ever summed
// across lanes. A register tile holds a few rows by a panel of columns. See match_kernels.cpp.

using PanelL1 = std::int32_t[kPanelColumns];

/// The bytes' distances, for kMatchRows rows.
struct ByteL1 {
  HWY_ALIGN PanelL1 of[kTransformCount][kMatchRows];
};

inline HWY_NOINLINE void compare_bytes(const Layering& layering, const std::uint64_t* rows,
                                       const Panel& panel, ByteL1& out) {
  constexpr std::size_t kPairs = kMatchRows * kPanelVectors / 2;
  for (const MatchPlan::Pass& pass : layering.plan->passes) {
    hn::Vec<Octets> sums[kMatchRows][kPanelVectors];
    clear(sums);
    add_octet_l1(rows, 1, kMatchRows, panel.octets + pass.first_octet * kPanelColumns,
                 kPanelColumns, pass.octets, sums, [](std::size_t) {});
    rows += pass.octets * kMatchRows;
    hn::Vec<Octets> pairs[kPairs];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kPairs; ++i)
      pairs[i] = hn::Or(sums[i / 2][i % 2 * 2], hn::ShiftLeft<32>(sums[i / 2][i % 2 * 2 + 1]));
    if (pass.first_octet == 0) {
      for (const std::size_t transform : pass.transforms)
        std::memcpy(out.of[transform], pairs, sizeof pairs);
      continue;
    }
    for (const std::size_t transform : pass.transforms) {
      auto* const credit = reinterpret_cast<std::uint8_t*>(out.of[transform]);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kPairs; ++i) {
        hn::Vec<Octets> sum;
        std::memcpy(&sum, credit + i * sizeof sum, sizeof sum);
        sum = hn::Add(sum, pairs[i]);
        std::memcpy(credit + i * sizeof sum, &sum, sizeof sum);
      }
    }
  }
}

/// Lowers `least` to one row's distances under kTransforms transforms from `first` on.
template <std::size_t kTransforms>
SHAPEDEX_FORMULA void add_excesses(const Layering& layering, std::size_t first,
                                   const RowExcesses& excesses, const Panel& panel,
                                   const ByteL1& bytes, std::size_t row, PanelL1& least) {
  const Bins d;
  std::uint16_t overlaps[kTransforms][kPanelColumns];
  for (std::size_t column = 0; column < kPanelColumns; column += kBinLanes) {
    hn::Vec<Bins> sums[kTransforms];
#pragma GCC unroll 24
    for (auto& sum : sums) sum = hn::Zero(d);
    const auto* const columns = reinterpret_cast<const char*>(panel.excesses + column);
    const std::uint32_t* offsets = excesses.offsets.data() + first;
    for (const auto entry : excesses.found.entries()) {
      const auto a = hn::Set(d, entry.value());
#pragma GCC unroll 24
      for (std::size_t t = 0; t < kTransforms; ++t) {
        const auto b = hn::Load(d, reinterpret_cast<const std::uint16_t*>(columns + offsets[t]));
        sums[t] = hn::Add(sums[t], hn::Min(a, b));
      }
      offsets += layering.transforms;
    }
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kTransforms; ++t) hn::StoreU(sums[t], d, &overlaps[t][column]);
  }
  const std::int32_t total = excesses.found.total();
  for (std::size_t t = 0; t < kTransforms; ++t) {
    for (std::size_t c = 0; c < kPanelColumns; ++c) {
      least[c] = std::min(least[c],
                          bytes.of[first + t][row][c] +
                              math::l1_from_overlap(total, panel.excess_totals[c], overlaps[t][c]));
    }
  }
}

/// Lowers `least` to the distances of one of the rows that `bytes` is for.
SHAPEDEX_FORMULA void lower(const Layering& layering, const RowExcesses& excesses,
                            const Panel& panel, const ByteL1& bytes, std::size_t row,
                            PanelL1& least) {
  constexpr std::size_t kTransforms = kHas32Registers ? 24 : 12;
  std::size_t t = 0;
  if (layering.is_exact) {
    for (; t + kTransforms <= layering.transforms; t += kTransforms)
      add_excesses<kTransforms>(layering, t, excesses, panel, bytes, row, least);
    for (; t < layering.transforms; ++t)
      add_excesses<1>(layering, t, excesses, panel, bytes, row, least);
    return;
  }
  // The lost bits can have hidden this much of each bin's likeness.
  const int shift = layering.shift;
  const auto slack = static_cast<std::int32_t>(layering.bins) * ((1 << shift) - 1);
  for (; t < layering.transforms; ++t) {
    for (std::size_t c = 0; c < kPanelColumns; ++c)
      least[c] = std::min(least[c], std::max((bytes.of[t][row][c] << shift) - slack, 0));
  }
}

/// For a lower bound: the least at which a byte holds five times the mean value.
inline int shift_for(std::size_t bins) {
  int shift = 0;
  while (shift < 8 && (bins * kFullByte << shift) < 5 * UINT16_MAX) ++shift;
  return shift;
}

/// [panel][pose], in memory that lasts until this thread's next call.
inline std::vector<Panel> pack_panels(DescriptorList models, std::size_t poses,
                                      const Layering& layering) {
  std::vector<Panel> panels(round_up(models.size(), kPanelColumns) / kPanelColumns * poses);
  const std::size_t octet_count = layering.ordered_octets() * kPanelColumns;
  const std::size_t excess_count = layering.is_exact ? layering.bins * kPanelColumns : 0;
  thread_local Scratch<std::uint64_t> octet_scratch;
  thread_local Scratch<std::uint16_t> excess_scratch;
  std::uint64_t* const octets = octet_scratch.reserve(panels.size() * octet_count);
  std::uint16_t* const excesses = excess_scratch.reserve(panels.size() * excess_count);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    panels[i].octets = octets + i * octet_count;
    panels[i].excesses = excesses + i * excess_count;
    panels[i].pack({models.subspan(i / poses * kPanelColumns), i % poses * layering.bins},
                   layering);
  }
  return panels;
}

inline void match(const MatchChannel& channel, const MatchPlan& plan, Precision precision,
                  const Tile& tile, float* matrix) {
  const std::size_t bins = channel.symmetry->bins;
  const std::size_t poses = channel.symmetry->poses;
  const bool is_exact = precision == Precision::kExact;
  const Layering layering{&plan, bins, channel.symmetry->transforms(), is_exact,
                          is_exact ? 0 : shift_for(bins)};
  const std::size_t stride = channel.columns.size();
  const std::size_t width = tile.column_end - tile.column_begin;
  const std::vector<Panel> panels =
      pack_panels(channel.columns.subspan(tile.column_begin, width), poses, layering);
  struct Least {
    PanelL1 of[kOctet];
  };
  std::vector<Least> least(panels.size() / poses);
  thread_local RowBlock thread_block;
  RowBlock& block = thread_block;
  ByteL1 bytes[kOctet / kMatchRows];

  for (std::size_t first = tile.row_begin; first < tile.row_end; first += kOctet) {
    const std::size_t rows = std::min(kOctet, tile.row_end - first);
    const std::size_t columns =
        channel.is_symmetric() ? std::min(width, first + rows - tile.column_begin) : width;
    float* const corner = matrix + first * stride + tile.column_begin;
    for (std::size_t pose = 0; pose < poses; ++pose) {
      block.pack({channel.rows.subspan(first), pose * bins}, layering);
      for (std::size_t p = 0; p * kPanelColumns < columns; ++p) {
        if (pose == 0) std::fill_n(&least[p].of[0][0], kOctet * kPanelColumns, INT32_MAX);
        for (std::size_t i = 0; pose == 0 && i < 2 * rows; ++i)
          prefetch(corner + i / 2 * stride + (2 * p + i % 2) * kPanelColumns / 2);
        const Panel& panel = panels[p * poses + pose];
        for (std::size_t row = 0; row < rows; row += kMatchRows)
          compare_bytes(layering, block.octets(row), panel, bytes[row / kMatchRows]);
        for (std::size_t row = 0; row < rows; ++row) {
          lower(layering, block.excesses(row), panel, bytes[row / kMatchRows], row % kMatchRows,
                least[p].of[row]);
        }
      }
    }
    const float unit = channel.unit;
    for (std::size_t row = 0; row < rows; ++row) {
      float* const out = corner + row * stride;
      for (std::size_t column = 0; column < columns; column += kPanelColumns) {
        const PanelL1& l1 = least[column / kPanelColumns].of[row];
        for (std::size_t c = 0; c < std::min(kPanelColumns, columns - column); ++c)
          out[column + c] = math::add_channel(out[column + c], unit, l1[c]);
      }
    }
  }
}
