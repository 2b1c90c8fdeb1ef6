// Wavefront OBJ. Only `v` and `f` statements make surface; materials are never opened.
#include <fmt/core.h>

#include <algorithm>

#include "host/mesh/bulk/plain_lines.h"
#include "host/mesh/bulk/read_ahead.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

// What can be made of a chunk without the vertices before it.
struct ObjChunk {
  // Corners that are counted from the end are numbered as if so many vertices came before.
  static constexpr std::uint32_t kVerticesBefore = 1U << 31;

  // A face that is no triangle, or has such corners.
  struct Polygon {
    std::uint32_t faces_before, corners;
  };

  RawMesh mesh;
  std::vector<Polygon> polygons;
  std::vector<std::uint32_t> corners;
  std::int64_t least_vertices_before = 0;
  bool has_lines = false;
};

class ObjReader {
 public:
  explicit ObjReader(std::string_view bytes, ObjChunk* chunk = nullptr)
      : text_(bytes), chunk_(chunk) {}

  RawMesh read() && {
    // Room for a closed mesh of short lines, or a large cloud. Pages that stay unused cost nothing.
    const std::string_view bytes = text_.rest();
    reserve_in_huge_pages(mesh_.vertices, bytes.size() / (bytes.size() < 1 << 24 ? 56 : 24));
    reserve_in_huge_pages(mesh_.faces, bytes.size() / 28);
    if (const std::size_t threads = threads_for(bytes.size()); threads > 1) {
      text_.take(read_ahead<ObjChunk>(threads, bytes, line_cuts(bytes, {"v", "f"}), read_chunk,
                                      [&](const ObjChunk& chunk) { return keep(chunk); }));
    }
    read_statements();
    // Faces that came before their vertices can be cut up now.
    const std::size_t all = mesh_.vertices.size();
    for (const EarlyFace& face : early_faces_) {
      text_.go_to(face.offset);
      if (const std::uint32_t last = read_corners(face.vertices_before); last >= all) {
        text_.fail(fmt::format("vertex {} is used, but there are only {}", last + 1, all));
      }
      mesh_.add_polygon(corners_);
    }
    if (mesh_.faces.empty() && has_lines_) refuse_drawing();
    return std::move(mesh_);
  }

 private:
  struct EarlyFace {
    std::size_t offset;
    std::size_t vertices_before;
  };

  static void read_chunk(std::string_view bytes, ObjChunk& chunk) {
    ObjReader reader(bytes, &chunk);
    reader.mesh_ = std::move(chunk.mesh);
    reader.mesh_.vertices.clear();
    reader.mesh_.faces.clear();
    chunk.polygons.clear();
    chunk.corners.clear();
    chunk.least_vertices_before = 0;
    reader.read_statements();
    chunk.mesh = std::move(reader.mesh_);
    chunk.has_lines = reader.has_lines_;
  }

  bool keep(const ObjChunk& chunk) {
    const std::size_t before = mesh_.vertices.size();
    const std::vector<kernels::Face>& faces = chunk.mesh.faces;
    if (chunk.least_vertices_before > std::ssize(mesh_.vertices) ||
        before + chunk.mesh.vertices.size() > kMaxVertices ||
        mesh_.faces.size() + faces.size() + chunk.corners.size() > kMaxTriangles) {
      return false;
    }
    has_lines_ = has_lines_ || chunk.has_lines;
    append_items(mesh_.vertices, chunk.mesh.vertices);
    auto face = faces.begin();
    auto corner = chunk.corners.begin();
    for (const ObjChunk::Polygon& polygon : chunk.polygons) {
      for (; face != faces.begin() + polygon.faces_before; ++face) mesh_.faces.push_back(*face);
      corners_.resize(polygon.corners);
      for (std::uint32_t& number : corners_) {
        number = *corner++;
        if (number > kMaxVertices) number += before - ObjChunk::kVerticesBefore;
      }
      mesh_.add_polygon(corners_);
    }
    mesh_.faces.insert(mesh_.faces.end(), face, faces.end());
    return true;
  }

  [[gnu::flatten, gnu::noinline]] void read_statements() {
    while (text_.find_word()) {
      if (read_plain_lines()) continue;
      if (text_.skip_keyword("v")) {
        mesh_.vertices.push_back(text_.vertex());
        skip_statement();  // A weight, which is for curves, or a colour.
      } else if (text_.skip_keyword("f") || text_.skip_keyword("fo")) {
        read_face();
      } else {
        skip_other_statement();
      }
    }
  }

  bool read_plain_lines() {
    if (text_.rest().starts_with("v ")) {
      return text_.read_plain(plain::read_vertices, plain::Lines{"v ", SIZE_MAX, true},
                              mesh_.vertices) > 0;
    }
    if (!text_.rest().starts_with("f ")) return false;
    const std::size_t known = chunk_ != nullptr ? kMaxVertices : mesh_.vertices.size();
    const std::size_t count = text_.read_plain(
        plain::read_triangles, plain::Lines{"f ", SIZE_MAX, false}, 1, known, mesh_.faces);
    if (chunk_ != nullptr && count > 0) {
      std::uint32_t last = 0;
      for (const auto& [a, b, c] : std::span(mesh_.faces).last(count))
        last = std::max(last, std::max(a, std::max(b, c)));
      reach_back(last + 1);
    }
    return count > 0;
  }

  // A vertex's number, counted from either end, shows how many there must be.
  void reach_back(std::int64_t number) {
    chunk_->least_vertices_before =
        std::max(chunk_->least_vertices_before, number - std::ssize(mesh_.vertices));
  }

  void put_in_chunk(std::uint32_t last) {
    if (corners_.size() == 3 && last < kMaxVertices) return mesh_.add_polygon(corners_);
    chunk_->polygons.push_back({static_cast<std::uint32_t>(mesh_.faces.size()),
                                static_cast<std::uint32_t>(corners_.size())});
    chunk_->corners.insert(chunk_->corners.end(), corners_.begin(), corners_.end());
  }

  void read_face() {
    const std::size_t start = text_.offset();
    const std::size_t known =
        mesh_.vertices.size() + (chunk_ != nullptr ? ObjChunk::kVerticesBefore : 0);
    const std::uint32_t last = read_corners(known);
    if (corners_.size() < 3) {
      if (text_.rest().empty()) text_.expected("a vertex number");
    } else if (chunk_ != nullptr) {
      put_in_chunk(last);
    } else if (last >= known) {
      early_faces_.push_back({start, known});
    } else {
      mesh_.add_polygon(corners_);
    }
  }

  // Each is v, v/vt, v//vn or v/vt/vn. Returns the highest.
  std::uint32_t read_corners(std::size_t vertices_before) {
    corners_.clear();
    std::uint32_t last = 0;
    while (text_.find_field()) {
      const std::size_t start = text_.offset();
      const bool from_end = text_.skip("-");
      if (!from_end) text_.skip("+");
      std::uint32_t number = 0;
      const bool is_number = text_.digits(number) && (text_.peek() == '/' || text_.at_word_end());
      if (!is_number || number == 0 || (from_end && number > vertices_before)) {
        text_.go_to(start);
        text_.expected(from_end ? "one of the vertices so far" : "a vertex number from 1 up");
      }
      text_.word();
      if (chunk_ != nullptr) reach_back(number);
      corners_.push_back(from_end ? vertices_before - number : number - 1);
      last = std::max(last, corners_.back());
    }
    return last;
  }

  void skip_other_statement() {
    const bool is_control = static_cast<unsigned char>(text_.peek()) < ' ';
    if (is_control || text_.at_number()) text_.expected("an OBJ statement");
    if (text_.skip_keyword("l") || text_.skip_keyword("curv")) {
      has_lines_ = true;
      return skip_statement();
    }
    if (text_.skip_keyword("surf")) text_.fail("free-form (NURBS) surfaces cannot be read");
    if (text_.skip_keyword("call")) text_.fail("`call`, which includes a file, cannot be read");
    // Passing over "v1 2 3" would shift the number of every later vertex.
    if ((text_.skip("v") || text_.skip("f")) && (text_.at_number() || text_.peek() == ',')) {
      text_.expected("a space");
    }
    skip_statement();
  }

  // A Windows path may end in a backslash too, so it joins only a line of numbers.
  void skip_statement() {
    while (true) {
      std::string_view line = text_.rest();
      text_.skip_line();
      line.remove_suffix(text_.rest().size());
      while (line.ends_with(' ') || line.ends_with('\t')) line.remove_suffix(1);
      if (!line.ends_with('\\') || !text_.find_word() || !text_.at_number()) return;
    }
  }

  Tokenizer text_;
  ObjChunk* chunk_;  // Null for a whole file.
  RawMesh mesh_;
  std::vector<std::uint32_t> corners_;
  std::vector<EarlyFace> early_faces_;
  bool has_lines_ = false;
};

}  // namespace

RawMesh read_obj(std::string_view bytes) { return ObjReader(bytes).read(); }

}  // namespace shapedex
