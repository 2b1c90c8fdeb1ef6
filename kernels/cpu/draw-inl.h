// Depth images. To cut a triangle into spans a lane is a view, since its size is much the same in
// all of them. To paint a span a lane is a column. Bound by the painting's loads and stores. See
// simd.cpp.

/// Spans wait here, so that painting them is one loop with few surprises.
class SpanQueue {
 public:
  SpanQueue(float* images, float probe_reach) : images_(images), probe_reach_(probe_reach) {}

  /// `view_starts` are in floats from the start of the images.
  SHAPEDEX_FORMULA void add(const Span<Floats>& span, Floats row, Floats view_starts,
                            hn::Mask<Floats::Tag> crossed) {
    const Floats::Tag d;
    const auto wanted = hn::And(crossed, hn::And(hn::Ge(span.right.v, hn::Zero(d)),
                                                 hn::Lt(span.left.v, hn::Set(d, kViewSide))));
    const Compressor<Floats::Tag> compressed(wanted);
    const auto queue = [&](float* values, Floats lanes)
                           HWY_ATTR { hn::StoreU(compressed(lanes.v), d, values + size_); };
    queue(left_, span.left);
    queue(right_, span.right);
    queue(left_height_, span.left_height);
    queue(right_height_, span.right_height);
    queue(slope_, span.slope);
    queue(probe_, probe_height(row, Floats(probe_reach_)));
    queue(row_start_, view_starts + row * Floats(kRowFloats));
    size_ += hn::CountTrue(d, wanted);
    if (size_ >= kCapacity) paint();
  }

  HWY_NOINLINE void paint() {
    const Floats::Tag d;
    const hn::RebindToSigned<Floats::Tag> integers;
    constexpr auto kLanes = static_cast<std::int32_t>(Floats::kCount);
    std::int32_t firsts[kRoom];
    std::int32_t lasts[kRoom];
    std::int32_t starts[kRoom];
    for (std::size_t i = 0; i < size_; i += kLanes) {
      const auto whole = [&](const float* values, double most, std::int32_t* out) HWY_ATTR {
        hn::StoreU(hn::ConvertTo(integers, clamped(Floats::load(values + i), 0, most).v), integers,
                   out + i);
      };
      whole(left_, kViewSide - 1, firsts);
      whole(right_, kViewSide - 1, lasts);
      whole(row_start_, kImageFloats, starts);
    }
    const float* const numbers = counting();
    float* const images = images_;
    for (std::size_t i = 0, size = size_; i < size; ++i) {
      const Span<Floats> span{Floats(left_[i]), Floats(right_[i]), Floats(left_height_[i]),
                              Floats(right_height_[i]), Floats(slope_[i])};
      const Floats probe(probe_[i]);
      std::int32_t first = firsts[i] & -kLanes;
      do {
        const Floats column = Floats::load(numbers + first);
        const auto covered =
            hn::And(hn::Gt((column + Floats(1)).v, span.left.v), hn::Le(column.v, span.right.v));
        const Pixel<Floats> pixel = drawn(span, column, probe);
        float* layer = images + starts[i] + first;
        SHAPEDEX_UNROLL
        for (const Floats& value : pixel.layers) {
          const auto old = hn::Load(d, layer);
          hn::Store(hn::IfThenElse(covered, hn::Max(old, value.v), old), d, layer);
          layer += kViewSide;
        }
        first += kLanes;
      } while (first <= lasts[i]);
    }
    size_ = 0;
  }

  /// 0, 1, 2 and so on, for a row.
  static const float* counting() {
    alignas(64) static constexpr auto kNumbers = [] {
      std::array<float, kViewSide> numbers{};
      for (int i = 0; i < kViewSide; ++i) numbers[i] = static_cast<float>(i);
      return numbers;
    }();
    return kNumbers.data();
  }

 private:
  static constexpr std::size_t kCapacity = 256;
  static constexpr std::size_t kRoom = kCapacity + 2 * Floats::kCount;

  float* images_;
  float probe_reach_;
  std::size_t size_ = 0;
  float left_[kRoom] = {};
  float right_[kRoom] = {};
  float left_height_[kRoom] = {};
  float right_height_[kRoom] = {};
  float slope_[kRoom] = {};
  float probe_[kRoom] = {};
  float row_start_[kRoom] = {};
};

inline void draw(const MeshView& mesh, std::span<const Face> faces, const Camera& camera,
                 float* images) {
  const Floats::Tag d;
  std::fill_n(images, kImageFloats, 0.0F);
  SpanQueue queue(images, camera.probe_reach);
  const Vec3<Floats> centre = vector_of<Floats>(camera.centre);
  for (std::size_t view = 0; view < kViews; view += Floats::kCount) {
    const auto axis = [&](int first) HWY_ATTR -> Vec3<Floats> {
      const auto& values = camera.pixels.values;
      return {Floats::load(values[first] + view), Floats::load(values[first + 1] + view),
              Floats::load(values[first + 2] + view)};
    };
    const Matrix<Floats> pixels{axis(0), axis(3), axis(6)};
    const Floats view_starts = Floats::load(SpanQueue::counting() + view) * Floats(kViewFloats);
    for (const Face face : faces) {
      const auto corner = [&](std::uint32_t vertex) HWY_ATTR {
        return vector_of<Floats>(&mesh.vertices[vertex].x) - centre;
      };
      const Triangle<Floats> centred{corner(face.a), corner(face.b), corner(face.c)};
      const Triangle<Floats> triangle{projected(pixels, centred.a), projected(pixels, centred.b),
                                      projected(pixels, centred.c)};
      auto [row, end] = rows_of(triangle);
      auto crossed = hn::Lt(row.v, end.v);
      if (hn::AllFalse(d, crossed)) continue;
      if (hn::GetLane(squared_widths(centred, Floats(camera.least_width)).v) < 1) continue;
      const Scan<Floats> scan(triangle);
      do {
        queue.add(scan.at(row), row, view_starts, crossed);
        row = row + Floats(1);
        crossed = hn::Lt(row.v, end.v);
      } while (!hn::AllFalse(d, crossed));
    }
  }
  queue.paint();
}
