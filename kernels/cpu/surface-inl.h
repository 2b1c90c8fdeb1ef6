// Pose sums and Simpson features over a chunk of faces, one face to a lane. Bound by the copies
// that bring corners into lanes. See simd.cpp.

template <class Sums, class T, class AddTerms>
Sums sum_over_faces(const MeshView& mesh, std::span<const Face> faces, const AddTerms& add_terms) {
  Sums sums{};
  for (std::size_t first = 0; first < faces.size(); first += kBlockFaces) {
    const auto block = block_at(faces, first);
    const Corners<T> corners(mesh.vertices.data(), block);
    std::array<Lanes<T>, std::tuple_size_v<Sums>> lanes;
    for (Lanes<T>& sum : lanes) sum = Lanes<T>(0);
    for (std::size_t i = 0; i < block.size(); i += Lanes<T>::kCount) {
      add_terms(corners.at(i), lanes.data());
    }
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += lanes[i].sum();
  }
  return sums;
}

struct MomentTerms {
  SHAPEDEX_FORMULA void operator()(const Triangle<Doubles>& t, Doubles* sums) const {
    add_moments(t, sums);
  }
};

template <class Sums>
struct PosedTerms {
  Frame<Floats> frame;

  SHAPEDEX_FORMULA void operator()(const Triangle<Floats>& t, Floats* sums) const {
    add_posed_terms<Sums>(frame, t, sums);
  }
};

// In double: close eigenvalues magnify any error in the moments.
inline Moments moments(const MeshView& mesh, std::span<const Face> faces) {
  return sum_over_faces<Moments, double>(mesh, faces, MomentTerms{});
}

template <class Sums>
Sums posed_sums(const MeshView& mesh, std::span<const Face> faces, const Pose& pose) {
  const FlushDenormals flush;  // High harmonics underflow near the axis.
  return sum_over_faces<Sums, float>(mesh, faces, PosedTerms<Sums>{frame_of<Floats>(pose)});
}

inline SourceColumns sources(const MeshView& mesh, std::span<const Face> faces, const Pose& pose,
                             const float* shape_indices) {
  // Room for a flipped copy of every face. The extra line keeps columns out of each other's cache
  // sets.
  constexpr std::size_t kStride = 2 * kChunkFaces + 16;
  thread_local Scratch<float> scratch;
  float* const columns = scratch.reserve((kTriangleColumns + 1) * kStride);
  float* const shape_sums = columns + kSI * kStride;
  float* const flipped_weights = columns + kTriangleColumns * kStride;

  for (std::size_t i = 0; i < faces.size(); ++i) {
    const auto [a, b, c] = faces[i];
    shape_sums[i] = shape_indices[a] + shape_indices[b] + shape_indices[c];
  }
  Floats(0).store(shape_sums + faces.size());

  const Frame<Floats> frame = frame_of<Floats>(pose);
  for (std::size_t first = 0; first < faces.size(); first += kBlockFaces) {
    const auto block = block_at(faces, first);
    const Corners<float> corners(mesh.vertices.data(), block);
    for (std::size_t i = 0; i < block.size(); i += Floats::kCount) {
      const auto source =
          triangle_source(frame, corners.at(i), Floats::load(shape_sums + first + i));
      for (int column = 0; column < kTriangleColumns; ++column) {
        source.columns[column].store(columns + column * kStride + first + i);
      }
      source.flipped_weight.store(flipped_weights + first + i);
    }
  }

  SourceColumns result{{}, faces.size()};
  for (int column = 0; column < kTriangleColumns; ++column) {
    result.columns[column] = columns + column * kStride;
  }
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (flipped_weights[i] <= 0) continue;
    for (int column = 0; column < kTriangleColumns; ++column) {
      float* const values = columns + column * kStride;
      values[result.size] = flipped_column(column, values[i], flipped_weights[i]);
    }
    ++result.size;
  }
  return result;
}
