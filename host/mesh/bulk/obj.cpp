// Wavefront OBJ. Only `v` and `f` statements make surface; materials are never opened.
#include <fmt/core.h>

#include <algorithm>

#include "host/mesh/bulk/plain_lines.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

class ObjReader {
 public:
  explicit ObjReader(std::string_view bytes) : text_(bytes) {
    // Room for a closed mesh of short lines. Pages that stay unused cost nothing.
    reserve_in_huge_pages(mesh_.vertices, bytes.size() / 56);
    reserve_in_huge_pages(mesh_.faces, bytes.size() / 28);
  }

  [[gnu::flatten]] RawMesh read() && {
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

  bool read_plain_lines() {
    if (text_.rest().starts_with("v ")) {
      return text_.read_plain(plain::read_vertices, plain::Lines{"v ", SIZE_MAX, true}, mesh_) > 0;
    }
    return text_.rest().starts_with("f ") &&
           text_.read_plain(plain::read_triangles, plain::Lines{"f ", SIZE_MAX, false}, 1, mesh_) >
               0;
  }

  void read_face() {
    const std::size_t start = text_.offset();
    const std::size_t known = mesh_.vertices.size();
    const std::uint32_t last = read_corners(known);
    if (corners_.size() < 3) {
      if (text_.rest().empty()) text_.expected("a vertex number");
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
  RawMesh mesh_;
  std::vector<std::uint32_t> corners_;
  std::vector<EarlyFace> early_faces_;
  bool has_lines_ = false;
};

}  // namespace

RawMesh read_obj(std::string_view bytes) { return ObjReader(bytes).read(); }

}  // namespace shapedex
