// Sources from depth images, one sample to a lane. Bound by the copies that bring pixels into
// lanes. See simd.cpp.

/// The extra line takes the last vector's overhang, and keeps columns out of each other's cache
/// sets.
inline constexpr std::size_t kSampleStride = kMostSamples + 16;

inline int covered_pixels(const float* images) {
  const Floats::Tag d;
  std::size_t count = 0;
  for (const float* row = images; row < images + kImageFloats; row += kRowFloats) {
    for (std::size_t column = 0; column < kViewSide; column += Floats::kCount) {
      const auto either = hn::Max(hn::Load(d, row + column), hn::Load(d, row + kViewSide + column));
      count += hn::CountTrue(d, hn::Gt(either, hn::Zero(d)));
    }
  }
  return static_cast<int>(count);
}

/// Writes where in a view's images its samples are, and returns their number.
inline std::size_t pick_pixels(const float* view, float level, std::int32_t* places) {
  static const auto levels = [] {
    std::vector<float> table(kViewFloats);
    for (int i = 0; i < kViewFloats; ++i)
      table[i] = static_cast<float>(Place::of(i).dither_level());
    return table;
  }();
  const Floats::Tag d;
  const hn::RebindToSigned<Floats::Tag> integers;
  const auto lanes = hn::Iota(integers, 0);
  std::size_t count = 0;
  for (std::int32_t row = 0; row < kViewFloats; row += kRowFloats) {
    for (std::int32_t i = row; i < row + kProbe * kViewSide; i += Floats::kCount) {
      const auto picked = hn::And(hn::Gt(hn::Load(d, view + i), hn::Zero(d)),
                                  hn::Lt(hn::LoadU(d, &levels[i]), hn::Set(d, level)));
      const Compressor<hn::RebindToSigned<Floats::Tag>> compressed(
          hn::RebindMask(integers, picked));
      hn::StoreU(compressed(hn::Add(lanes, hn::Set(integers, i))), integers, places + count);
      count += hn::CountTrue(d, picked);
    }
  }
  return count;
}

inline SourceColumns columns_at(const float* values, std::size_t size) {
  SourceColumns result{{}, size};
  for (int c = 0; c < kColumnCount; ++c) result.columns[c] = values + c * kSampleStride;
  return result;
}

inline Samples samples(const float* images, const Camera& camera) {
  constexpr std::size_t kBlock = 128;
  thread_local Scratch<float> scratch;
  float* const values = scratch.reserve(kColumnCount * kSampleStride);
  const Sampling sampling = Sampling::of_coverage(covered_pixels(images));
  std::size_t size = 0;
  Moments moments{};
  for (int view = 0; view < kViews; ++view, images += kViewFloats) {
    std::int32_t places[std::size_t{2} * kViewSide * kViewSide + Floats::kCount];
    const std::size_t picked = pick_pixels(images, sampling.level, places);
    const Matrix<Floats> axes = matrix_of<Floats>(&view_axes().values[0][view], kViews);
    std::array<Floats, std::tuple_size_v<Moments>> sums;
    sums.fill(Floats(0));
    for (std::size_t first = 0; first < picked; first += kBlock) {
      const std::size_t count = std::min(kBlock, picked - first);
      float taps[kTapCount][kBlock];
      for (std::size_t i = 0; i < round_up(count, Floats::kCount); ++i) {
        read_taps(images, Place::of(places[first + std::min(i, count - 1)]), &taps[0][i], kBlock);
        if (i >= count) taps[kTapLevel][i] = sampling.level;  // No weight.
      }
      for (std::size_t i = 0; i < count; i += Floats::kCount) {
        Floats lanes[kTapCount];
        for (int tap = 0; tap < kTapCount; ++tap) lanes[tap] = Floats::load(&taps[tap][i]);
        Floats columns[kColumnCount];
        sample_columns(axes, sampling, camera.probe_reach, lanes, columns);
        add_sample_moments(vector_in(columns, kPX), columns[kWeight], sums.data());
        for (int c = 0; c < kColumnCount; ++c)
          columns[c].store(values + c * kSampleStride + size + i);
      }
      size += count;
    }
    for (std::size_t i = 0; i < sums.size(); ++i) moments[i] += sums[i].sum();
  }
  for (int c = 0; c < kColumnCount; ++c) Floats(0).store(values + c * kSampleStride + size);
  return {columns_at(values, size), moments};
}

inline SourceColumns stretched(const SourceColumns& samples, const Stretch& stretch) {
  thread_local Scratch<float> scratch;
  float* const values = scratch.reserve(kColumnCount * kSampleStride);
  for (std::size_t i = 0; i < samples.size; i += Floats::kCount) {
    Floats columns[kColumnCount];
    for (int c = 0; c < kColumnCount; ++c) columns[c] = Floats::load(samples.columns[c] + i);
    stretch_columns(stretch, columns);
    for (int c = 0; c < kColumnCount; ++c) columns[c].store(values + c * kSampleStride + i);
  }
  return columns_at(values, samples.size);
}
