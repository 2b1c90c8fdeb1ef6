// The triangles' sources: lays out what simpson.cuh writes, and lists it as runs.
#include "kernels/cuda/simpson.cuh"

namespace shapedex::kernels::cuda {

SlabSources::SlabSources(Stream& stream, const MeshBatch& batch, std::span<const FaceChunk> slab,
                         const Frame* frames, const float* shape_indices)
    : slab_(slab), flipped_counts_(stream.allocate<std::uint32_t>(slab.size())) {
  for (const FaceChunk& chunk : slab) {
    starts_.push_back(starts_.back() +
                      std::size_t{kTriangleColumns} * SimpsonJob::stride_for(chunk.faces));
  }
  values_ = stream.allocate<float>(starts_.back());
  device_starts_ = stream.upload(starts_);
  job_ = {batch.device(slab),
          static_cast<unsigned>(slab.size()),
          frames,
          shape_indices,
          values_.get(),
          device_starts_.get(),
          flipped_counts_.get()};
}

DeviceSources SlabSources::take(Stream& stream) {
  const std::vector<std::uint32_t> flipped = stream.download(flipped_counts_.get(), slab_.size());
  DeviceSources result;
  for (std::size_t i = 0; i < slab_.size(); ++i) {
    result.runs.push_back({values_.get() + starts_[i], SimpsonJob::stride_for(slab_[i].faces),
                           slab_[i].faces + flipped[i], slab_[i].mesh});
  }
  result.storage = std::move(values_);
  return result;
}

DeviceSources sources(Stream& stream, const MeshBatch& batch, std::span<const FaceChunk> slab,
                      const Frame* frames, const float* shape_indices) {
  SlabSources room(stream, batch, slab, frames, shape_indices);
  room.compute<kChosenSimpsonThreads>(stream);
  return room.take(stream);
}

}  // namespace shapedex::kernels::cuda
