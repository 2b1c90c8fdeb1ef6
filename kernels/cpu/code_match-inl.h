// Squared distances of rows from a block of columns, a lane to a column. See code_kernels.cpp.
//
// Under any transform, the dot product of two codes is a signed sum of entries of eight 3 x 3
// matrices: for each kind, the dot products of each axis of the row with each axis of the column.
// So all 48 transforms cost 3 multiplications a value, and some 250 additions. Bound by the
// vector pipes.

template <class Products>
using KindMatrices = typename Products::Sums[code::kKinds][3][3];

/// Returns where the query's next pose starts.
template <class Products, bool IsSplit>
HWY_NOINLINE const std::int32_t* kind_matrices(const CodePlan& plan, const std::int32_t* triples,
                                               const std::int32_t* query,
                                               KindMatrices<Products>& matrices,
                                               RecordPrefetcher& ahead) {
  for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
    ahead.fetch((Products::kLanes + 2) / 3);
    typename Products::Sums sums[3][3];
    SHAPEDEX_UNROLL
    for (std::size_t i = 0; i < 9; ++i)
      sums[i / 3][i % 3] = hn::BitCast(typename Products::Tag(), hn::Set(WordTag(), query[i / 3]));
    query += 3;
    const code::Range words = plan.kind_words[kind];
    const std::int32_t* next = triples + words.begin * 3 * kWordLanes;
    for (const std::int32_t* const end = query + 3 * words.size(); query != end;
         query += 3, next += 3 * kWordLanes) {
      Words columns[3];
      SHAPEDEX_UNROLL
      for (std::size_t j = 0; j < 3; ++j) columns[j] = hn::Load(WordTag(), next + j * kWordLanes);
      SHAPEDEX_UNROLL
      for (std::size_t i = 0; i < (IsSplit ? 6 : 3); ++i) {
        const Words row = hn::Set(WordTag(), query[i / 3 * plan.half_size + i % 3]);
        SHAPEDEX_UNROLL
        for (std::size_t j = 0; j < 3; ++j)
          sums[i % 3][j] = Products::add(sums[i % 3][j], columns[j], row);
      }
    }
    SHAPEDEX_UNROLL
    for (std::size_t i = 0; i < 9; ++i) matrices[kind][i / 3][i % 3] = sums[i / 3][i % 3];
  }
  return query;
}

/// The greatest of `base ± x ± y ± z` with an even, or an odd, number of minus signs.
template <class Sums>
SHAPEDEX_FORMULA Sums best_of_flips(Sums base, Sums x, Sums y, Sums z, bool is_odd) {
  const Sums alike = hn::Abs(hn::Add(y, z));
  const Sums opposed = hn::Abs(hn::Sub(y, z));
  return hn::Add(
      base, hn::Max(hn::Add(is_odd ? opposed : alike, x), hn::Sub(is_odd ? alike : opposed, x)));
}

/// Every term is the dot product of parts of two codes, so none overflows.
template <class Products, std::size_t Transforms>
SHAPEDEX_FORMULA typename Products::Sums best_product(const KindMatrices<Products>& matrices) {
  using code::kAllFlips, code::kOrder, code::kOwnFlip;
  using Sums = typename Products::Sums;
  Sums best =
      hn::Set(typename Products::Tag(), std::numeric_limits<typename Products::Lane>::min());
  SHAPEDEX_UNROLL
  for (std::size_t order = 0; order < (Transforms == 1 ? 1 : 6); ++order) {
    const bool is_exchange = order >= 3;
    Sums terms[kOrder][3];  // Each kind together with the one that differs by kOrder.
    SHAPEDEX_UNROLL
    for (std::size_t n = 0; n < kOrder * 3; ++n) {
      const std::size_t kind = n / 3;
      const std::size_t i = n % 3;
      const std::size_t j = (is_exchange ? order - i : order + i) % 3;
      terms[kind][i] = is_exchange ? hn::Sub(matrices[kind][i][j], matrices[kind + kOrder][i][j])
                                   : hn::Add(matrices[kind][i][j], matrices[kind + kOrder][i][j]);
    }
    const Sums fixed = hn::Add(hn::Add(terms[0][0], terms[0][1]), terms[0][2]);
    const Sums flipping =
        hn::Add(hn::Add(terms[kAllFlips][0], terms[kAllFlips][1]), terms[kAllFlips][2]);
    const Sums* const own = terms[kOwnFlip];
    const Sums* const both = terms[kOwnFlip + kAllFlips];
    if (Transforms == kTransformCount || !is_exchange) {
      const Sums base = hn::Add(fixed, flipping);
      const Sums x = hn::Add(own[0], both[0]);
      const Sums y = hn::Add(own[1], both[1]);
      const Sums z = hn::Add(own[2], both[2]);
      best = Transforms == 1 ? hn::Add(hn::Add(base, x), hn::Add(y, z))
                             : hn::Max(best, best_of_flips(base, x, y, z, false));
    }
    if (Transforms == kTransformCount || is_exchange) {
      best = hn::Max(best, best_of_flips(hn::Sub(fixed, flipping), hn::Sub(own[0], both[0]),
                                         hn::Sub(own[1], both[1]), hn::Sub(own[2], both[2]), true));
    }
  }
  return best;
}

template <class Products>
SHAPEDEX_FORMULA void add_turning_squares(const CodePlan& plan, const std::int32_t* block,
                                          const std::int32_t* query, std::int32_t* squares,
                                          RecordPrefetcher& ahead) {
  const WordTag tag;
  const BlockPlaces<Products> places(plan);
  const std::int32_t* next = query + CodePlan::kHeaderSize + plan.used_invariants.size() / 4;
  Words least[Products::kWideVectors];
  for (Words& part : least) part = hn::Set(tag, std::numeric_limits<std::int32_t>::max());
  for (std::size_t pose = 0; pose < plan.poses; ++pose) {
    KindMatrices<Products> matrices;
    const std::int32_t* const triples = block + places.triples + pose * places.pose_size;
    next = query[CodePlan::kIsSplit] != 0
               ? kind_matrices<Products, true>(plan, triples, next, matrices, ahead)
               : kind_matrices<Products, false>(plan, triples, next, matrices, ahead);
    const auto best = plan.transforms == kTransformCount
                          ? best_product<Products, kTransformCount>(matrices)
                      : plan.transforms > 1 ? best_product<Products, kTransformCount / 2>(matrices)
                                            : best_product<Products, 1>(matrices);
    const std::int32_t* const norms = block + places.kPoseNorms + pose * Products::kLanes;
    SHAPEDEX_UNROLL
    for (std::size_t part = 0; part < Products::kWideVectors; ++part) {
      const Words both = hn::Add(hn::Set(tag, query[CodePlan::kNorms + pose]),
                                 hn::Load(tag, norms + part * kWordLanes));
      least[part] =
          hn::Min(least[part], hn::Sub(both, hn::ShiftLeft<1>(widened<Products>(best, part))));
    }
  }
  SHAPEDEX_UNROLL
  for (std::size_t part = 0; part < Products::kWideVectors; ++part) {
    std::int32_t* const out = squares + part * kWordLanes;
    // Only damaged records come out below 0.
    hn::StoreU(hn::Add(hn::LoadU(tag, out), hn::Max(least[part], hn::Zero(tag))), tag, out);
  }
}

/// For several rows at once, which then share the loads of the columns. A split row goes alone.
template <class Products, std::size_t Rows>
SHAPEDEX_FORMULA void write_invariant_squares(const CodePlan& plan, const std::int32_t* block,
                                              const std::int32_t* queries, std::int32_t* squares) {
  constexpr std::size_t kParts = Products::kWideVectors;
  const WordTag tag;
  const std::size_t words = plan.used_invariants.size() / 4;
  const std::size_t query_size = plan.query_size();
  Words sums[Rows * kParts];
  SHAPEDEX_UNROLL
  for (Words& sum : sums) sum = hn::Zero(tag);
  for (std::int32_t half = 0; half <= (Rows == 1 ? queries[CodePlan::kIsSplit] : 0); ++half) {
    const std::int32_t* const rows = queries + half * plan.half_size + CodePlan::kHeaderSize;
    const std::int32_t* next = block + BlockPlaces<Products>::kInvariants;
    for (std::size_t word = 0; word < words; ++word, next += Products::kLanes) {
      SHAPEDEX_UNROLL
      for (std::size_t i = 0; i < Rows * kParts; ++i) {
        sums[i] = Products::Wide::add(sums[i], hn::Load(tag, next + i % kParts * kWordLanes),
                                      hn::Set(tag, rows[i / kParts * query_size + word]));
      }
    }
  }
  SHAPEDEX_UNROLL
  for (std::size_t i = 0; i < Rows * kParts; ++i) {
    const Words both =
        hn::Add(hn::Set(tag, queries[i / kParts * query_size + CodePlan::kInvariantTerm]),
                hn::Load(tag, block + i % kParts * kWordLanes));
    hn::StoreU(hn::Max(hn::Sub(both, hn::ShiftLeft<1>(sums[i])), hn::Zero(tag)), tag,
               squares + i * kWordLanes);
  }
}

template <class Products>
SHAPEDEX_FORMULA bool is_wanted(const CodeTile& tile, std::size_t row) {
  const WordTag tag;
  bool is_beyond = true;
  SHAPEDEX_UNROLL
  for (std::size_t lane = 0; lane < Products::kLanes; lane += kWordLanes) {
    const Words bounds =
        hn::Max(hn::Set(tag, tile.row_bounds[row]), hn::LoadU(tag, tile.column_bounds + lane));
    is_beyond &= hn::AllTrue(
        tag, hn::Gt(hn::LoadU(tag, tile.squares + row * Products::kLanes + lane), bounds));
  }
  return !is_beyond;
}

template <class Products>
std::size_t match_codes(const CodePlan& plan, const std::int32_t* block, const CodeTile& tile,
                        RecordPrefetcher& ahead) {
  constexpr std::size_t kRows = 8 / Products::kWideVectors;  // Enough sums to hide their latency.
  const std::size_t query_size = plan.query_size();
  for (std::size_t row = 0; row < tile.rows;) {
    const std::int32_t* const queries = tile.queries + row * query_size;
    std::int32_t* const squares = tile.squares + row * Products::kLanes;
    bool is_together = row + kRows <= tile.rows;
    for (std::size_t i = 0; is_together && i < kRows; ++i)
      is_together = queries[i * query_size + CodePlan::kIsSplit] == 0;
    if (is_together) {
      write_invariant_squares<Products, kRows>(plan, block, queries, squares);
    } else {
      write_invariant_squares<Products, 1>(plan, block, queries, squares);
    }
    row += is_together ? kRows : 1;
  }

  std::size_t count = 0;
  for (std::size_t row = 0; row < tile.rows; ++row) {
    if (!is_wanted<Products>(tile, row)) continue;  // The triples can only add to a square.
    if (plan.poses > 0) {
      add_turning_squares<Products>(plan, block, tile.queries + row * query_size,
                                    tile.squares + row * Products::kLanes, ahead);
    }
    tile.wanted[count] = row;
    count += is_wanted<Products>(tile, row) ? 1 : 0;
  }
  return count;
}
