// Transposes a few records into a block with one lane for each. This costs less than two
// comparisons, so it is done as a pass comes to them, and nothing is kept. See code_kernels.cpp.

/// Where the parts of a block start, in 32-bit numbers. A block holds the squared lengths of the
/// invariant values and of each pose, as [part][lane]; the invariant words, as [word][lane]; and
/// the triples, as [pose][word][axis][lane].
template <class Products>
struct BlockPlaces {
  explicit BlockPlaces(const CodePlan& plan)
      : triples(kInvariants + plan.used_invariants.size() / 4 * Products::kLanes),
        pose_size(3 * plan.used_triples.size() / 4 * Products::kLanes) {}

  static constexpr std::size_t kPoseNorms = Products::kLanes;
  static constexpr std::size_t kInvariants = kPoseNorms + kVisiblePoses * Products::kLanes;
  std::size_t triples, pose_size;
};

/// One chunk of each lane's record.
struct Chunks {
  const std::int8_t* const* records;
  std::size_t offset;
  const std::int8_t* used;
  /// Null if no lane is mirrored. Or else masks: for each value, and each byte of a vector.
  const std::int8_t* negates = nullptr;
  const std::int8_t* mirrored = nullptr;
};

#if SHAPEDEX_HAS_PAIR_PRODUCTS

/// The chunk of every `step`th record, side by side.
template <class Tag>
SHAPEDEX_FORMULA hn::Vec<Tag> load_chunks(Tag tag, const std::int8_t* const* records,
                                          std::size_t step, std::size_t offset) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag()) / CodePlan::kChunk;
  if constexpr (kCount == 1) {
    return hn::LoadU(tag, records[0] + offset);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_chunks(half, records + kCount / 2 * step, step, offset),
                       load_chunks(half, records, step, offset));
  }
}

/// Writes a vector for each word, `stride` numbers apart, and adds the squares to `norms`.
template <class Products>
SHAPEDEX_FORMULA void pack_chunks(const Chunks& chunks, std::int32_t* out, std::size_t stride,
                                  typename Products::Sums& norms) {
  using Lane = typename Products::Lane;
  constexpr std::size_t kSide = CodePlan::kChunk / sizeof(Lane);
  const typename Products::Tag tag;
  const hn::ScalableTag<std::int8_t> bytes;
  const auto used = hn::LoadDup128(bytes, chunks.used);
  typename Products::Sums words[kSide];
  SHAPEDEX_UNROLL
  for (std::size_t i = 0; i < kSide; ++i) {
    words[i] = hn::BitCast(
        tag, hn::And(used, load_chunks(bytes, chunks.records + i, kSide, chunks.offset)));
  }
  SHAPEDEX_UNROLL
  for (std::size_t round = 1; round < kSide; round *= 2) {  // Perfect shuffles make a transpose.
    typename Products::Sums shuffled[kSide];
    SHAPEDEX_UNROLL
    for (std::size_t i = 0; i < kSide / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(tag, words[i], words[i + kSide / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(tag, words[i], words[i + kSide / 2]);
    }
    SHAPEDEX_UNROLL
    for (std::size_t i = 0; i < kSide; ++i) words[i] = shuffled[i];
  }
  SHAPEDEX_UNROLL
  for (std::size_t i = 0; i < kSide; ++i) {
    auto values = hn::BitCast(bytes, words[i]);
    if (chunks.negates != nullptr) {
      Lane of_word;
      std::memcpy(&of_word, chunks.negates + i * sizeof(Lane), sizeof(Lane));
      const auto negates =
          hn::And(hn::BitCast(bytes, hn::Set(tag, of_word)), hn::LoadU(bytes, chunks.mirrored));
      values = hn::Sub(hn::Xor(values, negates), negates);
    }
    const Words sizes = hn::BitCast(WordTag(), hn::Abs(values));
    norms = Products::add(norms, sizes, sizes);
    hn::Store(hn::BitCast(WordTag(), hn::Xor(values, hn::Set(bytes, -CodePlan::kOffset))),
              WordTag(), out + i * stride);
  }
}

#else

template <class Products>
SHAPEDEX_FORMULA void pack_chunks(const Chunks& chunks, std::int32_t* out, std::size_t stride,
                                  Words& norms) {
  std::int32_t squares[kWordLanes] = {};
  for (std::size_t lane = 0; lane < kWordLanes; ++lane) {
    for (std::size_t i = 0; i < CodePlan::kChunk; ++i) {
      int value = chunks.records[lane][chunks.offset + i] & chunks.used[i];
      if (chunks.negates != nullptr && (chunks.negates[i] & chunks.mirrored[4 * lane]) != 0)
        value = -value;
      squares[lane] += value * value;
      reinterpret_cast<std::uint8_t*>(out + i / 4 * stride + lane)[i % 4] =
          value + CodePlan::kOffset;
    }
  }
  norms = hn::Add(norms, hn::LoadU(WordTag(), squares));
}

#endif

template <class Products>
void pack_codes(const CodePlan& plan, code::Models models, std::int32_t* block,
                RecordPrefetcher& ahead) {
  constexpr std::size_t kLanes = Products::kLanes;
  constexpr std::size_t kGroup = sizeof(typename Products::Lane);
  constexpr std::size_t kChunk = CodePlan::kChunk;

  // Half of what a chunk of each lane amounts to. Matching asks for the rest.
  constexpr std::size_t kLines = (kLanes + 7) / 8;
  const std::int8_t* records[kLanes];
  std::int8_t mirrored[kLanes * kGroup] = {};
  bool is_any_mirrored = false;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const std::size_t model = std::min(lane, models.size() - 1);
    records[lane] = models.records[model];
    if (!models.is_mirrored(model)) continue;
    std::fill_n(mirrored + lane * kGroup, kGroup, -1);
    is_any_mirrored = true;
  }

  const BlockPlaces<Products> places(plan);
  const std::size_t triples = plan.sizes.all_triples();
  for (std::size_t pose = 0; pose < plan.poses; ++pose) {
    auto norms = hn::Zero(typename Products::Tag());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::int32_t* const out =
          block + places.triples + pose * places.pose_size + axis * kWordLanes;
      for (std::size_t at = 0; at < triples; at += kChunk) {
        ahead.fetch(kLines);
        pack_chunks<Products>(
            {records, (3 * pose + axis) * triples + at, &plan.used_triples[at],
             is_any_mirrored ? &plan.mirror_negates[axis][at] : nullptr, mirrored},
            out + at / kGroup * 3 * kWordLanes, 3 * kWordLanes, norms);
      }
    }
    for (std::size_t part = 0; part < Products::kWideVectors; ++part) {
      hn::Store(widened<Products>(norms, part), WordTag(),
                block + places.kPoseNorms + pose * kLanes + part * kWordLanes);
    }
  }

  for (std::size_t first = 0; first < kLanes; first += kWordLanes) {
    Words norms = hn::Zero(WordTag());
    for (std::size_t at = 0; at < plan.used_invariants.size(); at += kChunk) {
      ahead.fetch(kLines);
      pack_chunks<typename Products::Wide>(
          {records + first, plan.first_invariant + at, &plan.used_invariants[at]},
          block + places.kInvariants + at / 4 * kLanes + first, kLanes, norms);
    }
    hn::Store(norms, WordTag(), block + first);
  }
}
