// Indexed triangles, laid out one to a lane. See simd.cpp.

/// Few enough that a block's operands and results all stay in the first-level cache.
inline constexpr std::size_t kBlockFaces = 128;

/// A vector for each corner of a block of faces, zero past the last face. Scalar copies beat gather
/// instructions here, and they have left the store buffer by the time the lanes are loaded.
template <class T>
class Corners {
 public:
  /// `per_vertex` holds anything with members x, y and z.
  template <class Vertex>
  Corners(const Vertex* per_vertex, std::span<const Face> block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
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

  [[nodiscard]] SHAPEDEX_FORMULA Vec3<Lanes<T>> get(int corner, std::size_t face) const {
    return {Lanes<T>::load(&values_[corner][0][face]), Lanes<T>::load(&values_[corner][1][face]),
            Lanes<T>::load(&values_[corner][2][face])};
  }

  alignas(64) T values_[3][3][kBlockFaces];
};

inline std::span<const Face> block_at(std::span<const Face> faces, std::size_t first) {
  return faces.subspan(first, std::min(kBlockFaces, faces.size() - first));
}
