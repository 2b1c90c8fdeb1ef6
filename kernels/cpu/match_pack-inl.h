// The operands of match-inl.h, laid out as it reads them. See match_kernels.cpp.

inline constexpr std::size_t kPanelVectors = 4;
inline constexpr std::size_t kPanelColumns = kPanelVectors * kOctetLanes;
inline constexpr std::size_t kMatchRows = kHas32Registers ? 4 : 2;

/// How one channel's values become layers.
struct Layering {
  const MatchPlan* plan;
  std::size_t bins;
  std::size_t transforms;
  bool is_exact;  ///< Otherwise there are no excesses,
  int shift;      ///< and values lose this many bits.

  [[nodiscard]] std::size_t ordered_octets() const { return plan->order.size() / kOctet; }
  [[nodiscard]] std::size_t image_octets() const { return plan->images.size() / kOctet; }
};

/// One pose of some models. Past its end, a list repeats its last model.
struct Poses {
  DescriptorList models;
  std::size_t offset;

  const std::uint16_t* operator[](std::size_t model) const {
    return models[std::min(model, models.size() - 1)] + offset;
  }
};

/// One pose of kPanelColumns models.
struct Panel {
  std::uint64_t* octets;    ///< [octet in the plan's order][place of a column]
  std::uint16_t* excesses;  ///< [bin][column]
  std::int32_t excess_totals[kPanelColumns];

  /// Two vectors of sums are later interleaved into one, which puts the columns in order.
  static constexpr std::size_t place_of(std::size_t column) {
    constexpr std::size_t kPair = 2 * kOctetLanes;
    return column / kPair * kPair + column % 2 * kOctetLanes + column % kPair / 2;
  }

  void pack(const Poses& models, const Layering& layering) {
    const std::size_t count = layering.ordered_octets();
    thread_local Scratch<std::uint64_t> scratch;
    thread_local Excesses found;
    std::uint64_t* const ordered = scratch.reserve(2 * count + 1);
    std::uint64_t* const plain = layering.transforms == 1 ? ordered : ordered + count;
    if (layering.is_exact) std::fill_n(excesses, layering.bins * kPanelColumns, 0);
    for (std::size_t column = 0; column < kPanelColumns; ++column) {
      const std::uint16_t* values = models[column];
      write_bytes(values, models[column + 4], layering.bins, layering.shift, plain);
      if (plain != ordered) {
        auto* out = reinterpret_cast<std::uint8_t*>(ordered);
        for (const std::uint16_t bin : layering.plan->order)
          *out++ = reinterpret_cast<const std::uint8_t*>(plain)[bin];
      }
      std::uint64_t* const out = octets + place_of(column);
      for (std::size_t octet = 0; octet < count; ++octet)
        out[octet * kPanelColumns] = ordered[octet];
      if (!layering.is_exact) continue;
      found.find(values, layering.bins);
      excess_totals[column] = found.total();
      for (const auto entry : found.entries())
        excesses[entry.bin() * kPanelColumns + column] = entry.value();
    }
  }
};

/// One row's excesses, and where a panel holds those that they meet.
struct RowExcesses {
  Excesses found;
  std::vector<std::uint32_t> offsets;  ///< [entry][transform], in bytes.

  void find(const std::uint16_t* values, const Layering& layering) {
    found.find(values, layering.bins);
    const std::size_t transforms = layering.transforms;
    offsets.resize(found.entries().size() * transforms);
    std::uint32_t* out = offsets.data();
    for (const auto entry : found.entries()) {
      const std::uint16_t* bins = &layering.plan->preimages[entry.bin() * transforms];
      for (std::size_t t = 0; t < transforms; ++t)
        *out++ = bins[t] * kPanelColumns * sizeof(std::uint16_t);
    }
  }
};

/// One pose of eight models, as every pass of the plan meets it.
class RowBlock {
 public:
  void pack(const Poses& models, const Layering& layering) {
    const std::size_t bins = layering.bins;
    const std::size_t stride = octets_in(bins) + 1;
    steps_ = layering.image_octets();
    octets_ = storage_.reserve(kOctet * (steps_ + stride) + bins + 2);
    std::uint64_t* const plain = octets_ + kOctet * steps_;
    for (std::size_t row = 0; row < kOctet; ++row) {
      const std::uint16_t* values = models[row];
      write_bytes(values, models[row + kOctet], bins, layering.shift, plain + row * stride);
      if (layering.is_exact) excesses_[row].find(values, layering);
    }
    const Cursor at = cursor();
    const std::size_t steps = steps_;
    if (layering.transforms == 1) {
      for (std::size_t step = 0; step < steps; ++step) {
        for (std::size_t row = 0; row < kOctet; ++row) *at(row, step) = plain[row * stride + step];
      }
      return;
    }
    // With each bin's eight bytes side by side, one load permutes all of the rows.
    std::uint64_t* const by_bin = plain + kOctet * stride;
    for (std::size_t row = 0; row < kOctet; ++row) {
      const auto* from = reinterpret_cast<const std::uint8_t*>(plain + row * stride);
      for (std::size_t bin = 0; bin <= bins; ++bin)
        reinterpret_cast<std::uint8_t*>(by_bin + bin)[row] = from[bin];
    }
    const std::uint16_t* images = layering.plan->images.data();
    for (std::size_t step = 0; step < steps; ++step, images += kOctet)
      transpose(by_bin, images, [&](std::size_t row) { return at(row, step); });
  }

  [[nodiscard]] const std::uint64_t* octets(std::size_t row) const { return cursor()(row, 0); }
  [[nodiscard]] const RowExcesses& excesses(std::size_t row) const { return excesses_[row]; }

 private:
  // The octets of kMatchRows rows lie together, step after step.
  struct Cursor {
    std::uint64_t* octets;
    std::size_t steps;

    std::uint64_t* operator()(std::size_t row, std::size_t step) const {
      return octets + (row / kMatchRows * steps + step) * kMatchRows + row % kMatchRows;
    }
  };
  [[nodiscard]] Cursor cursor() const { return {octets_, steps_}; }

  Scratch<std::uint64_t> storage_;
  std::uint64_t* octets_ = nullptr;
  std::size_t steps_ = 0;
  RowExcesses excesses_[kOctet];
};
