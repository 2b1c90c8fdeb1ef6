// Equation 2 for one side of a pair. See contexts.cpp.

SHAPEDEX_FORMULA Vec3<Floats> broadcast(const math::Vec3<float>& v) {
  return {Floats(v.x), Floats(v.y), Floats(v.z)};
}

SHAPEDEX_FORMULA Viewpoint<Floats> broadcast(const math::Viewpoint<float>& view) {
  return {broadcast(view.place),
          {broadcast(view.axes[0]), broadcast(view.axes[1]), broadcast(view.axes[2])}};
}

/// Histograms as lists of their bins that are not empty, which are about a fifth of them.
class SparseHistograms {
 public:
  /// Written a vector of words at a time.
  struct [[gnu::may_alias]] Entry {
    std::uint16_t bin, count;
  };

  /// Only the first `wanted` samples get a histogram. Returns false if it held them already.
  bool assign(const Bins& bins, Cloud cloud, const Side& side, unsigned wanted) {
    const bool is_held = bins == held_bins_ && wanted == held_wanted_ &&
                         side.turn() == held_turn_ && cloud.size() == held_cloud_.size() &&
                         std::memcmp(cloud.data(), held_cloud_.data(), cloud.size_bytes()) == 0;
    if (is_held) return false;
    held_wanted_ = 0;  // Until the histograms are whole.
    held_bins_ = bins;
    held_turn_ = side.turn();
    held_cloud_.assign(cloud.begin(), cloud.end());

    samples_ = cloud.size();
    for (unsigned i = 0; i < samples_; ++i) {
      const auto view = math::viewpoint_at(math::place_of(cloud[i], side), bins.frame);
      keep(0, i, view.place);
      for (int k = 0; k < 3; ++k) keep(1 + k, i, view.axes[k]);
    }
    bins_ = bins.count();
    std::fill_n(fullest_, bins_, 0);
    entries_ = storage_.reserve(wanted * samples_ + Floats::kCount);
    for (unsigned i = 0; i < wanted; ++i) {
      find_bins(bins, i);
      for (const std::int32_t bin : std::span(bin_of_sample_, samples_)) ++counts_[bin];
      --counts_[bin_of_sample_[i]];
      raise_fullest();
      ends_[i + 1] = move_counts_to(entries_ + ends_[i]) - entries_;
    }
    held_wanted_ = wanted;
    return true;
  }

  [[nodiscard]] unsigned samples() const { return samples_; }
  [[nodiscard]] std::span<const Entry> of(unsigned sample) const {
    return {entries_ + ends_[sample], entries_ + ends_[sample + 1]};
  }
  /// Each bin's greatest count.
  [[nodiscard]] std::span<const std::uint32_t> fullest() const { return {fullest_, bins_}; }

  /// One sample in every lane.
  [[nodiscard]] SHAPEDEX_FORMULA Viewpoint<Floats> view(unsigned sample) const {
    const auto part = [&](int k) {
      return math::Vec3<float>{views_[k][0][sample], views_[k][1][sample], views_[k][2][sample]};
    };
    return broadcast({part(0), {part(1), part(2), part(3)}});
  }
  /// One sample to a lane.
  [[nodiscard]] SHAPEDEX_FORMULA Viewpoint<Floats> views_from(unsigned first) const {
    return {load(0, first), {load(1, first), load(2, first), load(3, first)}};
  }

 private:
  void keep(int part, unsigned sample, const math::Vec3<float>& v) {
    views_[part][0][sample] = v.x;
    views_[part][1][sample] = v.y;
    views_[part][2][sample] = v.z;
  }

  [[nodiscard]] SHAPEDEX_FORMULA Vec3<Floats> load(int part, unsigned first) const {
    return {Floats::load(&views_[part][0][first]), Floats::load(&views_[part][1][first]),
            Floats::load(&views_[part][2][first])};
  }

  // `bins` is a copy, or each store here would have its fields read and converted again.
  void find_bins(const Bins bins, unsigned sample) {
    const hn::RebindToSigned<Floats::Tag> ints;
    // Adding this leaves a whole number in the low bits, without a conversion's range checks.
    const Floats shifter(0x1p23);
    const Viewpoint<Floats> from = view(sample);
    for (unsigned j = 0, end = samples_; j < end; j += Floats::kCount) {
      const Floats shifted = bin_seen_from(bins, from, load(0, j)) + shifter;
      hn::Store(hn::BitCast(ints, hn::Xor(shifted.v, shifter.v)), ints, &bin_of_sample_[j]);
    }
  }

  void raise_fullest() {
    const hn::ScalableTag<std::uint32_t> d;
    for (unsigned bin = 0, last = bins_; bin < last; bin += Floats::kCount)
      hn::Store(hn::Max(hn::Load(d, counts_ + bin), hn::Load(d, fullest_ + bin)), d,
                fullest_ + bin);
  }

#if HWY_TARGET == HWY_AVX3
  Entry* move_counts_to(Entry* end) {
    const hn::ScalableTag<std::uint32_t> d;
    auto bins = hn::Iota(d, 0);
    for (unsigned bin = 0, last = bins_; bin < last; bin += Floats::kCount) {
      const auto counts = hn::Load(d, counts_ + bin);
      hn::Store(hn::Zero(d), d, counts_ + bin);
      const auto filled = hn::Ne(counts, hn::Zero(d));
      hn::StoreU(hn::Compress(hn::Or(hn::ShiftLeft<16>(counts), bins), filled), d,
                 reinterpret_cast<std::uint32_t*>(end));
      end += hn::CountTrue(d, filled);
      bins = hn::Add(bins, hn::Set(d, Floats::kCount));
    }
    return end;
  }
#else
  // Without an instruction that compresses lanes, it is quicker to visit the samples than the bins.
  Entry* move_counts_to(Entry* end) {
    for (const std::int32_t bin : std::span(bin_of_sample_, samples_)) {
      const std::uint32_t count = std::exchange(counts_[bin], 0);
      *end = {static_cast<std::uint16_t>(bin), static_cast<std::uint16_t>(count)};
      end += count > 0 ? 1 : 0;
    }
    return end;
  }
#endif

  alignas(64) float views_[4][3][kMaxSamples]{};  // [place, then each axis][coordinate][sample]
  alignas(64) std::int32_t bin_of_sample_[kMaxSamples]{};
  alignas(64) std::uint32_t counts_[contexts::kMaxBins]{};
  alignas(64) std::uint32_t fullest_[contexts::kMaxBins]{};
  std::uint32_t ends_[kMaxSamples + 1]{};
  unsigned samples_ = 0;
  unsigned bins_ = 0;
  Bins held_bins_{};
  unsigned held_turn_ = 0;
  unsigned held_wanted_ = 0;
  std::vector<contexts::Sample> held_cloud_;
  Scratch<Entry> storage_;
  Entry* entries_ = nullptr;
};
