// STL, as text or binary. Stored normals are passed over: they are often zero or NaN.
#include <algorithm>

#include "host/mesh/bulk/binary_reader.h"
#include "host/mesh/bulk/records.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

constexpr std::size_t kCountOffset = 80;
constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kVectorBytes = 12;
constexpr std::size_t kRecordBytes = 50;       // A normal, three corners and two spare bytes.
constexpr std::size_t kUsualFacetBytes = 128;  // As text, at the least.
constexpr std::size_t kChunkFacets = 1 << 16;

// STL repeats a vertex for each of its six or so triangles. Remembering the latest vertex of each
// hash catches most repeats without leaving the processor's cache; `prepare` welds the rest.
template <class Number>
class RecentVertices {
 public:
  using Point = std::array<Number, 3>;

  RecentVertices(RawMesh& mesh, std::size_t triangles)
      : vertices_(&mesh.vertices),
        slots_(std::bit_ceil(std::clamp<std::size_t>(triangles, 1, kMostSlots))) {}

  [[nodiscard]] std::size_t size() const { return slots_.size(); }

  std::uint32_t number(const Point& point) {
    const Bits bits = std::bit_cast<Bits>(point);
    const std::uint64_t hash =
        bits[0] * 0x9E3779B97F4A7C15 + bits[1] * 0xC2B2AE3D27D4EB4F + bits[2] * 0xD6E8FEB86659FD93;
    Slot& slot = slots_[(hash >> 48) & (slots_.size() - 1)];
    const auto difference =
        (slot.bits[0] ^ bits[0]) | (slot.bits[1] ^ bits[1]) | (slot.bits[2] ^ bits[2]);
    if (difference != 0 || slot.number == UINT32_MAX) {
      slot = {bits, static_cast<std::uint32_t>(vertices_->size())};
      vertices_->push_back({point[0], point[1], point[2]});
    }
    return slot.number;
  }

 private:
  using Bits = std::array<std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint64_t>, 3>;
  struct Slot {
    Bits bits{};
    std::uint32_t number = UINT32_MAX;
  };
  static constexpr std::size_t kMostSlots = 1 << 14;

  std::vector<Vertex>* vertices_;
  std::vector<Slot> slots_;
};

std::array<float, 3> vector_at(const char* at) {
  return {load<float>(at), load<float>(at + 4), load<float>(at + 8)};
}

// Tells a triangle that the header does not count from padding or a signature.
bool looks_like_a_record(std::string_view rest) {
  if (rest.empty() || rest.size() % kRecordBytes != 0) return false;
  const auto [x, y, z] = vector_at(rest.data());
  const float squared_normal = x * x + y * y + z * z;
  return (squared_normal == 0 || std::abs(squared_normal - 1) < 0.01F) &&
         vector_at(&rest[kVectorBytes]) != vector_at(&rest[2 * kVectorBytes]);
}

// A file that does not say where it ends counts as complete if its surface is closed.
bool is_whole(RawMesh& mesh) {
  drop_stray_faces(mesh);
  return is_closed(mesh);
}

RawMesh with_room_for(std::size_t triangles) {
  RawMesh mesh;
  reserve_in_huge_pages(mesh.vertices, triangles);
  reserve_in_huge_pages(mesh.faces, triangles);
  return mesh;
}

// Each chunk forgets the recent vertices, also on one thread: which repeats are caught decides the
// order of the vertices next to triangles without area. Returns the bytes that were read.
template <class Read>
std::size_t read_stl_chunks(std::string_view data,
                            const std::function<std::size_t(std::size_t)>& cut, const Read& read,
                            RawMesh& mesh) {
  const std::size_t threads = threads_for(data.size());
  if (threads == 1) {
    const auto read_in_place = [&](std::string_view bytes, bool& /*unused*/) { read(bytes, mesh); };
    std::pair kept(mesh.vertices.size(), mesh.faces.size());
    const std::size_t bytes = read_ahead<bool>(1, data, cut, read_in_place, [&](bool /*unused*/) {
      kept = {mesh.vertices.size(), mesh.faces.size()};
      return true;
    });
    mesh.vertices.resize(kept.first);
    mesh.faces.resize(kept.second);
    return bytes;
  }
  const auto read_apart = [&](std::string_view bytes, RawMesh& chunk) {
    chunk.vertices.clear();
    chunk.faces.clear();
    read(bytes, chunk);
  };
  return read_ahead<RawMesh>(threads, data, cut, read_apart, [&](RawMesh& chunk) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (auto& [a, b, c] : chunk.faces) a += first, b += first, c += first;
    append_items(mesh.vertices, chunk.vertices);
    append_items(mesh.faces, chunk.faces);
    return true;
  });
}

[[gnu::flatten, gnu::noinline]] void add_records(std::string_view records, RawMesh& mesh) {
  RecentVertices<float> recent(mesh, records.size() / kRecordBytes);
  for (const char* record = records.data(); record != records.data() + records.size();
       record += kRecordBytes) {
    const auto corner = [&](int k) { return recent.number(vector_at(record + k * kVectorBytes)); };
    mesh.faces.push_back({corner(1), corner(2), corner(3)});
  }
}

RawMesh read_records(BinaryReader& data, std::size_t count) {
  RawMesh().check_room_for(count);
  RawMesh mesh = with_room_for(count);
  const std::size_t threads = threads_for(count * kRecordBytes);
  fault_in(threads, mesh.faces.data(), count * sizeof(kernels::Face));
  fault_in(threads, mesh.vertices.data(), count / 2 * sizeof(Vertex));  // As many as if closed.
  const std::string_view records(data.take(count * kRecordBytes), count * kRecordBytes);
  read_stl_chunks(records, even_cuts(records.size(), kChunkFacets * kRecordBytes), add_records,
                  mesh);
  return mesh;
}

RawMesh read_binary(std::string_view bytes) {
  BinaryReader data(bytes, 0, std::endian::little);
  data.take(kCountOffset);
  const std::size_t count = data.count(ScalarType::kUint32);
  // Programs that write to a pipe cannot go back to fill in the count. They leave zeros, spaces or
  // whatever the memory held.
  const bool is_uncounted = count == 0 || count > kMaxTriangles;
  if (is_uncounted && data.rest().size() % kRecordBytes == 0) {
    BinaryReader records = data;
    RawMesh mesh = read_records(records, data.rest().size() / kRecordBytes);
    if (count == 0 || is_whole(mesh)) return mesh;
  }
  check_count(data, count, "triangles", kRecordBytes);
  RawMesh mesh = read_records(data, count);
  if (looks_like_a_record(data.rest())) {
    data.fail(fmt::format("the header counts {} triangles, but {} more follow", count,
                          data.rest().size() / kRecordBytes));
  }
  return mesh;
}

bool skip_word(Tokenizer& text, std::string_view keyword) {
  return text.find_word() && text.skip_keyword(keyword);
}

// "endloop" or "end loop".
bool skip_end(Tokenizer& text, std::string_view what) {
  const std::size_t start = text.offset();
  if (text.find_word() && text.skip("end") && text.find_field() && text.skip(what)) return true;
  text.go_to(start);
  text.find_word();
  return false;
}

// A name runs to the end of its line, unless the whole file is one line.
void skip_name(Tokenizer& text) {
  while (text.find_field()) {
    Tokenizer ahead = text;
    ahead.skip_keyword("solid");
    const bool at_facet = skip_word(ahead, "facet") && skip_word(ahead, "normal");
    if (at_facet) return;
    if (text.word().empty()) break;
  }
  text.skip_line();
}

void skip_normal(Tokenizer& text) {
  while (text.find_word() && !text.skip_keyword("outer") && !text.skip_keyword("outerloop")) {
    const bool is_misplaced = text.peek() == 'v' || text.peek() == 'V';
    if (is_misplaced || text.word().empty()) text.expected("'outer loop'");
  }
}

struct Facet {
  std::vector<Vertex> corners;
  plain::FacetLayout layout;
  bool has_next = true;
};

// Starts after the word "facet", and ends after it too if another follows.
void read_facet(Tokenizer& text, Facet& facet) {
  std::string_view mark = text.rest();
  const auto lines_since_mark = [&] {  // With the space after the last word.
    const std::string_view gap = mark.substr(0, mark.size() - text.rest().size() + 1);
    return gap.substr(std::min(gap.find_first_of("\r\n"), gap.size()));
  };
  skip_normal(text);
  skip_word(text, "loop");
  for (facet.corners.clear(); skip_word(text, "vertex"); mark = text.rest()) {
    facet.layout.before_vertex[facet.corners.size() % 3] = lines_since_mark();
    facet.corners.push_back(text.vertex());
  }
  if (facet.corners.size() < 3) text.expected("'vertex'");
  if (!skip_end(text, "loop")) text.expected("'endloop'");
  if (!skip_end(text, "facet")) text.expected("'endfacet'");
  facet.has_next = skip_word(text, "facet");
  facet.layout.to_next_normal = lines_since_mark();
}

// An exporter lays out every facet alike, so comparing with the last one saves finding the words.
void read_facets(Tokenizer& text, RecentVertices<double>& recent,
                 std::span<plain::RecentLine> lines, RawMesh& mesh) {
  const auto number = [&](const Vertex& vertex) { return recent.number(vertex); };
  std::vector<std::uint32_t> corners;
  for (Facet facet; facet.has_next;) {
    read_facet(text, facet);
    corners.resize(facet.corners.size());
    std::transform(facet.corners.begin(), facet.corners.end(), corners.begin(), number);
    mesh.add_polygon(corners);
    const auto& gaps = facet.layout.before_vertex;
    const bool is_usual =
        facet.has_next && corners.size() == 3 && facet.layout.to_next_normal.ends_with(' ') &&
        std::all_of(gaps.begin(), gaps.end(), [](auto gap) { return gap.ends_with(' '); });
    if (is_usual) text.read_plain(plain::read_facets, facet.layout, lines, mesh);
  }
}

// A chunk ends before a facet, and so may end within a solid.
void read_solids(Tokenizer text, bool is_chunk, RawMesh& mesh) {
  RecentVertices<double> recent(mesh, text.rest().size() / kUsualFacetBytes);
  std::vector<plain::RecentLine> lines(recent.size());
  for (bool in_solid = true; in_solid || text.find_word();) {
    if (skip_word(text, "facet")) {
      read_facets(text, recent, lines, mesh);
      in_solid = true;
    } else if (skip_end(text, "solid")) {
      skip_name(text);
      in_solid = false;
    } else if (text.skip("solid")) {
      skip_name(text);
      in_solid = true;
    } else if (!in_solid || text.skip_keyword("color")) {
      text.skip_line();  // Between solids, padding or a signature.
    } else if (text.rest().empty() && (is_chunk || is_whole(mesh))) {
      in_solid = false;
    } else {
      text.expected("'facet' or 'endsolid'");
    }
  }
}

RawMesh read_text(Tokenizer text) {
  RawMesh mesh = with_room_for(text.rest().size() / kUsualFacetBytes);
  const auto read_chunk = [](std::string_view bytes, RawMesh& into) {
    read_solids(Tokenizer(bytes), true, into);
  };
  if (const std::size_t bytes = kChunkFacets * kUsualFacetBytes; text.rest().size() > bytes) {
    const auto cuts = line_cuts(text.rest(), {"facet normal "}, bytes);
    text.take(read_stl_chunks(text.rest(), cuts, read_chunk, mesh));
  }
  read_solids(text, false, mesh);
  return mesh;
}

// Many binary files begin with "solid" too.
bool is_text(std::string_view bytes) {
  if (bytes.size() >= kHeaderBytes) {
    const std::uint64_t count = load<std::uint32_t>(&bytes[kCountOffset]);
    if (bytes.size() == kHeaderBytes + count * kRecordBytes) return false;
  }
  constexpr std::size_t kEnoughToMeetAZero = 512;
  const std::string_view opening = bytes.substr(0, kEnoughToMeetAZero);
  if (opening.find('\0') == std::string_view::npos) return true;
  Tokenizer text(opening);  // A name padded with zeros, then.
  if (!text.find_word() || !text.skip("solid")) return false;
  text.skip_line();
  return skip_word(text, "facet");
}

}  // namespace

RawMesh read_stl(std::string_view bytes) {
  return is_text(bytes) ? read_text(Tokenizer(bytes)) : read_binary(bytes);
}

}  // namespace shapedex
