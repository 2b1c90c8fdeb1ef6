#include "host/mesh/bulk/ply_header.h"

#include <algorithm>

namespace shapedex::ply {
namespace {

bool skip_field(Tokenizer& text, std::string_view keyword) {
  return text.find_field() && text.skip_keyword(keyword);
}

ScalarType read_type(Tokenizer& text) {
  constexpr std::string_view kNames[][2] = {
      {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
      {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
  for (const auto& names : kNames) {
    if (skip_field(text, names[0]) || skip_field(text, names[1])) {
      return static_cast<ScalarType>(&names - kNames);
    }
  }
  text.expected("one of PLY's number types");
}

std::optional<std::endian> read_byte_order(Tokenizer& text) {
  if (skip_field(text, "binary_little_endian")) return std::endian::little;
  if (skip_field(text, "binary_big_endian")) return std::endian::big;
  if (!skip_field(text, "ascii")) text.expected("ascii, binary_little_endian or binary_big_endian");
  return std::nullopt;
}

Element read_element(Tokenizer& text) {
  const Element::Role role = skip_field(text, "vertex")      ? Element::kVertices
                             : skip_field(text, "face")      ? Element::kFaces
                             : skip_field(text, "tristrips") ? Element::kStrips
                                                             : Element::kUnused;
  if (role == Element::kUnused) text.word();
  return {role, text.count(), {}};
}

Property read_property(Tokenizer& text, Element::Role owner) {
  Property property;
  if (skip_field(text, "list")) property.count_type = read_type(text);
  property.type = read_type(text);
  if (owner == Element::kVertices && !property.count_type) {
    property.role = skip_field(text, "x")   ? Property::kX
                    : skip_field(text, "y") ? Property::kY
                    : skip_field(text, "z") ? Property::kZ
                                            : Property::kUnused;
  } else if ((owner == Element::kFaces || owner == Element::kStrips) && property.count_type &&
             (skip_field(text, "vertex_indices") || skip_field(text, "vertex_index"))) {
    property.role = Property::kCorners;
  }
  return property;
}

void check(const Tokenizer& text, const Header& header) {
  int vertex_elements = 0;
  for (const Element& element : header.elements) {
    const auto has_one = [&](Property::Role role) {
      return std::ranges::count(element.properties, role, &Property::role) == 1;
    };
    if (element.role == Element::kVertices) {
      if (++vertex_elements > 1) text.fail("the header has two vertex elements");
      if (!has_one(Property::kX) || !has_one(Property::kY) || !has_one(Property::kZ)) {
        text.fail("the vertex element needs the properties x, y and z");
      }
    } else if (element.role != Element::kUnused && !has_one(Property::kCorners)) {
      text.fail("the faces need a list named vertex_indices");
    }
  }
}

void join_axes(std::vector<Property>& properties) {
  for (std::size_t i = 0; i + 2 < properties.size(); ++i) {
    const auto is = [&](Property::Role axis) {
      return properties[i + axis].role == axis && properties[i + axis].type == properties[i].type;
    };
    if (!is(Property::kX) || !is(Property::kY) || !is(Property::kZ)) continue;
    properties[i].role = Property::kXyz;
    properties.erase(properties.begin() + i + 1, properties.begin() + i + 3);
  }
}

}  // namespace

Header read_header(Tokenizer& text) {
  if (!text.find_word() || !text.skip_keyword("ply")) text.expected("the keyword ply");
  text.skip_line();
  const bool lines_end_in_return = text.skip("\r") && text.peek() != '\n';
  Header header;
  bool has_format = false;
  for (; !text.find_word() || !text.skip_keyword("end_header"); text.skip_line()) {
    if (text.skip_keyword("format")) {
      header.byte_order = read_byte_order(text);
      has_format = true;
    } else if (text.skip_keyword("element")) {
      Tokenizer name = text;
      header.elements.push_back(read_element(text));
      header.has_edges |= skip_field(name, "edge") && header.elements.back().count > 0;
    } else if (text.skip_keyword("property")) {
      if (header.elements.empty()) text.fail("a property comes before any element");
      header.elements.back().properties.push_back(read_property(text, header.elements.back().role));
    } else if (text.at_number() || static_cast<unsigned char>(text.peek()) < ' ') {
      text.expected("end_header");
    }  // The rest are comments, which Blender 2.4 wrote without the keyword.
  }
  if (!has_format) text.fail("the header has no format line");
  std::erase_if(header.elements, [](const Element& element) {
    return element.count == 0 || (element.properties.empty() && element.role == Element::kUnused);
  });
  check(text, header);
  for (Element& element : header.elements) join_axes(element.properties);

  // Exactly one line end: binary data may begin with a byte that looks like another.
  text.skip_line();
  if (!text.skip("\r") || !lines_end_in_return) text.skip("\n");
  return header;
}

}  // namespace shapedex::ply
