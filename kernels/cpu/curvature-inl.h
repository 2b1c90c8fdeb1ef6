// Shape indices of a whole mesh. Terms are computed one face to a lane and then added to their
// vertices in face order, which keeps the sums reproducible. Bound by those scattered additions.
// See simd.cpp.

/// The four numbers of a FanNormal or a FanTensor at one vertex.
struct alignas(16) Quad {
  float x, y, z, w;
};

/// Quads for a block of faces or vertices, written from lanes and read one at a time.
class QuadBlock {
 public:
  SHAPEDEX_FORMULA void store(std::size_t first, Floats x, Floats y, Floats z, Floats w) {
    hn::StoreInterleaved4(x.v, y.v, z.v, w.v, Floats::Tag(), &quads_[first].x);
  }

  SHAPEDEX_FORMULA void add_to(Quad& sum, std::size_t i) const {
    const Quad term = quads_[i];
    sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
  }

 private:
  alignas(64) Quad quads_[kBlockFaces];
};

SHAPEDEX_FORMULA std::array<Floats, 4> load_quads(const Quad* quads) {
  std::array<Floats, 4> lanes;
  hn::LoadInterleaved4(Floats::Tag(), &quads->x, lanes[0].v, lanes[1].v, lanes[2].v, lanes[3].v);
  return lanes;
}

inline void add_fan_normals(const MeshView& mesh, const Pose& pose, Quad* normals) {
  const Frame<Floats> frame = frame_of<Floats>(pose);
  QuadBlock terms;
  for (std::size_t first = 0; first < mesh.faces.size(); first += kBlockFaces) {
    const auto block = block_at(mesh.faces, first);
    const Corners<float> corners(mesh.vertices.data(), block);
    for (std::size_t i = 0; i < block.size(); i += Floats::kCount) {
      const auto [sum, area] = fan_normal_term(frame, corners.at(i));
      terms.store(i, sum.x, sum.y, sum.z, area);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (const auto vertex : {block[i].a, block[i].b, block[i].c})
        terms.add_to(normals[vertex], i);
    }
  }
}

SHAPEDEX_FORMULA void store_tensor(QuadBlock& block, std::size_t first,
                                   const FanTensor<Floats>& t) {
  block.store(first, t.trace, t.cosine, t.sine, t.gain);
}

inline void add_fan_tensors(const MeshView& mesh, const Quad* normals, Quad* tensors) {
  QuadBlock at_a;
  QuadBlock at_b;
  QuadBlock at_c;
  for (std::size_t first = 0; first < mesh.faces.size(); first += kBlockFaces) {
    const auto block = block_at(mesh.faces, first);
    const Corners<float> corners(mesh.vertices.data(), block);
    const Corners<float> corner_normals(normals, block);
    for (std::size_t i = 0; i < block.size(); i += Floats::kCount) {
      const Triangle<Floats> t = corners.at(i);
      const Triangle<Floats> n = corner_normals.at(i);
      const Floats area = length(area_normal(t));
      store_tensor(at_a, i, fan_tensor_term(n.a, t, area));
      store_tensor(at_b, i, fan_tensor_term(n.b, {t.b, t.c, t.a}, area));
      store_tensor(at_c, i, fan_tensor_term(n.c, {t.c, t.a, t.b}, area));
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      at_a.add_to(tensors[block[i].a], i);
      at_b.add_to(tensors[block[i].b], i);
      at_c.add_to(tensors[block[i].c], i);
    }
  }
}

inline void shape_indices(const MeshView& mesh, const Pose& pose, float* out) {
  const std::size_t count = mesh.vertices.size();
  const std::size_t padded = round_up(count, Floats::kCount);
  std::vector<Quad> normals(padded);
  std::vector<Quad> tensors(padded);
  add_fan_normals(mesh, pose, normals.data());
  add_fan_tensors(mesh, normals.data(), tensors.data());

  const Floats noise(height_noise(mesh, pose));
  for (std::size_t i = 0; i < count; i += Floats::kCount) {
    const auto [x, y, z, area] = load_quads(&normals[i]);
    const auto [trace, cosine, sine, gain] = load_quads(&tensors[i]);
    float values[Floats::kCount];
    shape_index<Floats>({{x, y, z}, area}, {trace, cosine, sine, gain}, noise).store(values);
    std::copy_n(values, std::min(Floats::kCount, count - i), out + i);
  }
}
