// Geomview's Object File Format: [ST][C][N][4][n]OFF, as text or BINARY. Normals, colours and
// texture coordinates follow the geometry of each record and are passed over.
#include "host/mesh/bulk/binary_reader.h"
#include "host/mesh/bulk/records.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

struct Header {
  std::uint32_t extras = 0;  // Numbers after a vertex's coordinates.
  bool homogeneous = false;
  bool states_dimension = false;
  std::uint32_t dimension = 3;
  std::uint32_t vertices = 0;
  std::uint32_t faces = 0;
};

// The keyword is optional, and ModelNet fuses it with the first count: "OFF490 518 0".
Header read_keyword(Tokenizer& text) {
  text.find_word();
  const Tokenizer start = text;
  Header header;
  if (text.skip("st")) header.extras += 2;
  const bool has_colours = text.skip("c");
  const bool has_lower_case_n = text.rest().starts_with("nOFF");
  if (!has_lower_case_n && text.skip("n")) header.extras += 3;
  if (has_colours || text.skip("c")) header.extras += 4;
  header.homogeneous = text.skip("4");
  header.states_dimension = text.skip("n");
  if (text.skip("off")) return header;
  text = start;
  if (!text.at_number()) text.expected("the keyword OFF");
  return {};
}

template <class Input, class NextCount>
void read_counts(const Input& input, const NextCount& next_count, Header& header) {
  if (header.states_dimension) header.dimension = next_count();
  if (header.dimension != 2 && header.dimension != 3) {
    input.fail(fmt::format("its space has {} dimensions, not 3", header.dimension));
  }
  header.vertices = next_count();
  header.faces = next_count();
}

template <class Input>
RawMesh reserved_mesh(const Input& input, const Header& header) {
  check_count(input, header.vertices, "vertices", 2 * header.dimension);
  check_count(input, header.faces, "faces", 2);
  RawMesh mesh;
  reserve_in_huge_pages(mesh.vertices, header.vertices);
  reserve_in_huge_pages(mesh.faces, header.faces);
  return mesh;
}

template <class NextCoordinate>
Vertex read_vertex(const Header& header, const NextCoordinate& next) {
  Vertex vertex{next(), next(), header.dimension == 3 ? next() : 0};
  if (header.homogeneous) {
    const double weight = next();
    for (double& coordinate : vertex) coordinate /= weight;
  }
  return vertex;
}

// Some programs list edges or notes after the faces. A further face means a wrong header.
void check_end(Tokenizer text) {
  if (!text.find_word() || !text.at_number()) return;
  const Tokenizer start = text;
  const double corners = text.number();
  std::size_t fields = 0;
  for (; text.find_field() && !text.word().empty();) ++fields;
  if (text.is_free_form() || (corners >= 3 && fields >= corners)) {
    start.fail("there are more records than the header counts");
  }
}

[[gnu::flatten, gnu::noinline]] std::uint32_t read_off_vertices(Tokenizer& text, Records records,
                                                                const Header& header,
                                                                std::vector<Vertex>& vertices) {
  const bool is_usual = header.dimension == 3 && !header.homogeneous;
  std::uint32_t done = 0;
  for (; done < records.count; ++done) {
    if (is_usual) done += read_plain_vertices(text, records.count - done - 1, vertices);
    if (!text.find_word() && records.may_end_sooner) break;
    vertices.push_back(read_vertex(header, [&] { return text.number(); }));
    for (std::uint32_t k = 0; text.is_free_form() && k < header.extras; ++k) text.number();
    text.end_record();
  }
  return done;
}

[[gnu::flatten, gnu::noinline]] std::uint32_t read_off_faces(Tokenizer& text, Records records,
                                                             const FaceList& list) {
  const auto next = [&] { return text.count(); };
  std::vector<std::uint32_t> corners;
  std::uint32_t done = 0;
  for (; done < records.count; ++done) {
    done += read_plain_faces(text, records.count - done - 1, list);
    if (!text.find_word() && records.may_end_sooner) break;
    read_face(text, next, next, corners, list);
    text.end_record();
  }
  if (records.may_end_sooner) return done;
  check_end(text);
  if (list.faces.empty() && corners.size() == 2) refuse_drawing();
  return done;
}

RawMesh read_text(Tokenizer text, const Header& header) {
  if (text.find_field()) text.word();  // The number of edges means nothing.
  text.end_record();
  RawMesh mesh = reserved_mesh(text, header);
  const auto vertices_in = [&](Tokenizer& from, Records records, std::vector<Vertex>& vertices) {
    return read_off_vertices(from, records, header, vertices);
  };
  const auto faces_in = [&](Tokenizer& from, Records records, std::vector<kernels::Face>& faces) {
    return read_off_faces(from, records, {mesh.vertices, faces});
  };
  read_counted(text, header.vertices, mesh.vertices, vertices_in);
  read_counted(text, header.faces, mesh.faces, faces_in);
  return mesh;
}

RawMesh read_binary(BinaryReader data, Header header) {
  const auto next = [&] { return data.count(ScalarType::kInt32); };
  read_counts(data, next, header);
  data.take(4);  // Edges.
  RawMesh mesh = reserved_mesh(data, header);
  for (std::uint32_t i = 0; i < header.vertices; ++i) {
    mesh.vertices.push_back(read_vertex(header, [&] { return data.number(ScalarType::kFloat32); }));
    data.take(4 * header.extras);
  }
  std::vector<std::uint32_t> corners;
  for (std::uint32_t i = 0; i < header.faces; ++i) {
    read_face(data, next, next, corners, {mesh.vertices, mesh.faces});
    data.take(std::uint64_t{4} * next());  // Colour components.
  }
  return mesh;
}

}  // namespace

RawMesh read_off(std::string_view bytes) {
  Tokenizer text(bytes);
  Header header = read_keyword(text);
  if (text.find_field() && text.skip_keyword("binary")) {
    text.skip_line();
    text.skip("\r");
    text.skip("\n");
    return read_binary(BinaryReader(bytes, text.offset(), std::endian::big), header);
  }
  const auto next_count = [&] {
    text.find_word();
    return text.count();
  };
  read_counts(text, next_count, header);
  return text.by_lines_or_words([&](Tokenizer body) { return read_text(body, header); });
}

}  // namespace shapedex
