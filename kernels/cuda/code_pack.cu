#include <algorithm>
#include <array>

#include "kernels/cuda/code_pack.cuh"

namespace shapedex::kernels::cuda {
namespace {

constexpr unsigned kPackThreads = 4 * kCodeSide;
constexpr unsigned kChunkValues = 2 * kCodeStep;
// Models whose records are on the device at once, beside their packed form.
constexpr std::size_t kPackedAtOnce = 1 << 15;

struct RawCodes {
  const std::int8_t* records;
  const std::uint8_t* mirrored;  // Null if none is.
  std::size_t record_bytes;
  unsigned count;
  CodeRole role;
};

// Four threads own a model. Its norm is that of the first `norm_chunks`.
__global__ void __launch_bounds__(kPackThreads)
    pack_part(RawCodes raw, const ByteSource* sources, unsigned chunks, unsigned norm_chunks,
              uint4* out, int* norms) {
  const std::size_t model = blockIdx.x * kCodeSide + threadIdx.x / 4;
  const std::size_t read = min(static_cast<unsigned>(model), raw.count - 1);
  const std::int8_t* const record = raw.records + read * raw.record_bytes;
  const bool is_mirrored = raw.mirrored != nullptr && raw.mirrored[read] != 0;
  const unsigned lane = threadIdx.x % kWarp;
  int norm = 0;
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    unsigned words[4] = {};
#pragma unroll
    for (unsigned i = 0; i < 16; ++i) {
      const ByteSource source = sources[chunk * kChunkValues + lane % 4 * 16 + i];
      // A damaged -128 has no opposite, and would let a square fall below 0.
      const int value =
          (is_mirrored ? source.mirrored_sign : source.sign) * max(int{record[source.place]}, -127);
      words[i / 4] |= (static_cast<unsigned>(value) & 0xFFU) << i % 4 * 8;
      norm += chunk < norm_chunks ? value * value : 0;
    }
    const std::size_t group = model / kCodeGroup;
    if (raw.role == CodeRole::kRows) {
      out[(group * chunks + chunk) * kWarp + lane] = {words[0], words[1], words[2], words[3]};
      continue;
    }
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      uint4* const step = out + (2 * (group / 2 * chunks + chunk) + i / 2) * kWarp + lane;
      reinterpret_cast<unsigned*>(step)[i % 2 * 2 + group % 2] = words[i];
    }
  }
  norm += __shfl_down_sync(~0U, norm, 2);
  norm += __shfl_down_sync(~0U, norm, 1);
  if (lane % 4 == 0) norms[model] = norm;
}

// Puts a value at the `n`th place of consecutive steps.
void place_source(std::span<ByteSource> chunks, std::size_t n, code::Move move,
                  std::span<const code::Move> mirror) {
  const std::size_t step = n / kCodeStep;
  chunks[step / 2 * kChunkValues + n % kCodeStep / 8 * 16 + step % 2 * 8 + n % 8] = {
      static_cast<std::uint16_t>(move.from), static_cast<std::int8_t>(move.sign),
      static_cast<std::int8_t>(move.sign * mirror[move.from].sign)};
}

}  // namespace

CodePacker::CodePacker(const code::Metric& metric, CodeSteps least)
    : sizes_(metric.sizes), steps_(least) {
  std::array<std::vector<std::size_t>, 4> classes;  // Places in the first pose.
  for (std::size_t axis = 0, place = 0; axis < 3; ++axis) {
    for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
      for (std::size_t n = 0; n < sizes_.triples[kind]; ++n, ++place) {
        if (!metric.used[place]) continue;
        classes[(kind & code::kOwnFlip) != 0 ? 1 + axis : 0].push_back(place);
        steps_.poses = sizes_.poses;
      }
    }
  }
  steps_.even = std::max(steps_.even, blocks_for(classes[0].size(), kCodeStep));
  steps_.odd = std::max(steps_.odd, blocks_for(classes[1].size(), kCodeStep));

  const std::vector<code::Move> mirror = sizes_.moves(code::kMirror);
  const std::size_t pass_values = steps_.chunks() * kChunkValues;
  for (const Transform& transform : std::span(transforms()).first(metric.transforms)) {
    // Of four transforms that differ by half turns, just one flips all axes or none.
    if (transform.sign[0] != transform.sign[1] || transform.sign[0] != transform.sign[2]) continue;
    triples_.resize(++steps_.passes * pass_values);
    const std::vector<code::Move> moves = sizes_.moves(transform);
    for (std::size_t c = 0; c < classes.size(); ++c) {
      std::size_t n = c == 0 ? 0 : (steps_.even + (c - 1) * steps_.odd) * kCodeStep;
      for (const std::size_t place : classes[c])
        place_source(std::span(triples_).last(pass_values), n++, moves[place], mirror);
    }
  }

  for (std::size_t place = sizes_.turning_values(), n = 0; place < sizes_.values(); ++place) {
    if (!metric.used[place]) continue;
    steps_.invariant_chunks = n / kChunkValues + 1;
    invariants_.resize(steps_.invariant_chunks * kChunkValues);
    place_source(invariants_, n++, mirror[place], mirror);
  }
}

std::size_t CodePacker::bytes(std::size_t models, CodeRole role) const {
  const std::size_t all_chunks = steps_.poses * chunks(role) + steps_.invariant_chunks;
  // The matcher reads one pass ahead, even of the last.
  return std::size_t{blocks_for(models, kCodeSide)} * kCodeSide *
             (all_chunks * kChunkValues + (1 + steps_.poses) * sizeof(int)) +
         steps_.chunks() * kWarp * sizeof(uint4);
}

PackedCodes CodePacker::pack(Stream& stream, code::Models models, CodeRole role) const {
  constexpr std::size_t kChunkWords = kChunkValues / sizeof(uint4);  // For each model.
  const std::size_t padded = std::size_t{blocks_for(models.size(), kCodeSide)} * kCodeSide;
  const unsigned chunks = this->chunks(role);
  auto storage = stream.allocate<uint4>(bytes(models.size(), role) / sizeof(uint4));
  uint4* const invariants = storage.get() + steps_.poses * padded * chunks * kChunkWords;
  const PackedView view{
      storage.get(), invariants,
      reinterpret_cast<int*>(invariants + padded * steps_.invariant_chunks * kChunkWords), padded};

  const auto triple_sources = stream.upload(triples_);
  const auto invariant_sources = stream.upload(invariants_);
  const std::size_t record_bytes = sizes_.record_bytes();
  for (std::size_t first = 0; first < models.size(); first += kPackedAtOnce) {
    const code::Models some = models.part({first, std::min(models.size(), first + kPackedAtOnce)});
    std::vector<std::span<const std::int8_t>> parts;
    for (const std::int8_t* record : some.records) parts.emplace_back(record, record_bytes);
    const auto records = stream.upload(parts);
    const auto mirrored = stream.upload(std::vector<std::span<const std::uint8_t>>{some.mirrored});
    RawCodes raw{records.get(), some.mirrored.empty() ? nullptr : mirrored.get(), record_bytes,
                 static_cast<unsigned>(some.size()), role};
    const unsigned blocks = blocks_for(some.size(), kCodeSide);
    stream.launch(pack_part, blocks, kPackThreads, raw, invariant_sources.get(),
                  steps_.invariant_chunks, steps_.invariant_chunks,
                  invariants + first * steps_.invariant_chunks * kChunkWords, view.norms + first);
    for (std::size_t pose = 0; pose < steps_.poses; ++pose) {
      raw.records = records.get() + pose * 3 * sizes_.all_triples();
      stream.launch(pack_part, blocks, kPackThreads, raw, triple_sources.get(), chunks,
                    steps_.chunks(), view.triples + (pose * padded + first) * chunks * kChunkWords,
                    view.norms + (1 + pose) * padded + first);
    }
  }
  return {std::move(storage), view};
}

}  // namespace shapedex::kernels::cuda
