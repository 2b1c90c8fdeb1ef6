// Indexed triangles, laid out one to a lane. See simd.cpp.

/// Few enough that a block's operands and results all stay in the first-level cache.
inline constexpr std::size_t kBlockFaces = 128;

/// A vector for each corner of a block of faces, zero past the last face. Plain loads beat gather
/// instructions here, and they have left the store buffer by the time the lanes are loaded.
template <class T>
class Corners {
 public:
  /// `per_vertex` holds anything with members x, y and z.
  template <class Vertex>
  Corners(const Vertex* per_vertex, std::span<const Face> block) {
    std::size_t first = 0;
#if HWY_TARGET == HWY_AVX2
    if constexpr (std::is_same_v<T, float>) {
      for (; first + Floats::kCount <= block.size(); first += Floats::kCount) {
        put_eight(0, first, per_vertex, &block[first], &Face::a);
        put_eight(1, first, per_vertex, &block[first], &Face::b);
        put_eight(2, first, per_vertex, &block[first], &Face::c);
      }
    }
#endif
    for (std::size_t i = first; i < block.size(); ++i) {
      put(0, i, per_vertex[block[i].a]);
      put(1, i, per_vertex[block[i].b]);
      put(2, i, per_vertex[block[i].c]);
    }
    for (std::size_t i = block.size(); i % Lanes<T>::kCount != 0; ++i) {
      for (int corner = 0; corner < 3; ++corner) put(corner, i, Point{});
    }
  }

  [[nodiscard]] SHAPEDEX_FORMULA Triangle<Lanes<T>> at(std::size_t face) const {
    return {get(0, face), get(1, face), get(2, face)};
  }

 private:
  template <class Vertex>
  SHAPEDEX_FORMULA void put(int corner, std::size_t face, const Vertex& vertex) {
    values_[corner][0][face] = vertex.x;
    values_[corner][1][face] = vertex.y;
    values_[corner][2][face] = vertex.z;
  }

#if HWY_TARGET == HWY_AVX2
  // One load to a vertex, masked so as not to read past the last, and a transposition.
  template <class Vertex>
  SHAPEDEX_FORMULA void put_eight(int corner, std::size_t first, const Vertex* per_vertex,
                                  const Face* faces, std::uint32_t Face::*member) {
    const Floats::Tag d;
    const hn::Half<Floats::Tag> half;
    const hn::Repartition<std::uint64_t, Floats::Tag> pairs;
    const auto load = [&](std::size_t face) HWY_ATTR {
      return hn::MaskedLoad(hn::FirstN(half, 3), half, &per_vertex[faces[face].*member].x);
    };
    hn::Vec<Floats::Tag> v[4];
    for (std::size_t i = 0; i < 4; ++i) v[i] = hn::Combine(d, load(i + 4), load(i));
    const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(d, v[0], v[1]));
    const auto xy_high = hn::BitCast(pairs, hn::InterleaveLower(d, v[2], v[3]));
    const auto z_low = hn::BitCast(pairs, hn::InterleaveUpper(d, v[0], v[1]));
    const auto z_high = hn::BitCast(pairs, hn::InterleaveUpper(d, v[2], v[3]));
    auto& [x, y, z] = values_[corner];
    hn::Store(hn::BitCast(d, hn::InterleaveLower(pairs, xy_low, xy_high)), d, x + first);
    hn::Store(hn::BitCast(d, hn::InterleaveUpper(pairs, xy_low, xy_high)), d, y + first);
    hn::Store(hn::BitCast(d, hn::InterleaveLower(pairs, z_low, z_high)), d, z + first);
  }
#endif

  [[nodiscard]] SHAPEDEX_FORMULA Vec3<Lanes<T>> get(int corner, std::size_t face) const {
    return {Lanes<T>::load(&values_[corner][0][face]), Lanes<T>::load(&values_[corner][1][face]),
            Lanes<T>::load(&values_[corner][2][face])};
  }

  alignas(64) T values_[3][3][kBlockFaces];
};

inline std::span<const Face> block_at(std::span<const Face> faces, std::size_t first) {
  return faces.subspan(first, std::min(kBlockFaces, faces.size() - first));
}
