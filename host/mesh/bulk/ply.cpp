// Stanford's PLY, as text or in either byte order: polygons, triangle strips or bare points.
#include <algorithm>

#include "host/mesh/bulk/binary_reader.h"
#include "host/mesh/bulk/ply_arrays.h"
#include "host/mesh/bulk/ply_header.h"
#include "host/mesh/bulk/records.h"
#include "host/mesh/flaws.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

using ply::Element;
using ply::Property;

// The two encodings behind one set of calls.
struct TextData {
  static std::size_t least_bytes(ScalarType /*type*/) { return 1; }
  // What follows the geometry on a line need not be looked at.
  [[nodiscard]] bool can_skip_to_record_end() const { return !input.is_free_form(); }
  bool at_end() { return !input.find_word(); }
  void begin_record() {
    if (at_end()) input.expected("a number");
  }
  void end_record() { input.end_record(); }
  double number(ScalarType /*type*/) { return input.number(); }
  std::uint32_t count(ScalarType /*type*/) { return input.count(); }
  Vertex vertex(ScalarType /*type*/) { return input.vertex(); }
  void face(const Property& /*list*/, std::vector<std::uint32_t>& corners, const FaceList& faces) {
    const auto next = [&] { return input.count(); };
    read_face(input, next, next, corners, faces);
  }
  std::size_t read_plain(const Property& first, std::size_t most, std::vector<Vertex>& vertices) {
    return first.role == Property::kXyz ? read_plain_vertices(input, most, vertices) : 0;
  }
  std::size_t read_plain(const Property& first, std::size_t most, const FaceList& faces) {
    return first.role == Property::kCorners ? read_plain_faces(input, most, faces) : 0;
  }
  void skip(ScalarType /*type*/, std::uint32_t count) {
    for (; count > 0; --count) {
      if (!input.find_field() || input.word().empty()) input.expected("a number");
    }
  }
  void end_file() {
    if (input.find_word() && input.at_number()) {
      input.fail("there are more records than the header counts");
    }
  }

  Tokenizer input;
};

struct BinaryData {
  static std::size_t least_bytes(ScalarType type) { return size_of(type); }
  static bool can_skip_to_record_end() { return false; }
  template <class Items>
  static std::size_t read_plain(const Property& /*first*/, std::size_t /*most*/, Items& /*items*/) {
    return 0;
  }
  static bool at_end() { return false; }  // It is never read in chunks.
  static void begin_record() {}
  static void end_record() {}
  double number(ScalarType type) { return input.number(type); }
  std::uint32_t count(ScalarType type) { return input.count(type); }
  Vertex vertex(ScalarType type) {
    const auto next = [&] { return input.number(type); };
    return {next(), next(), next()};
  }
  void face(const Property& list, std::vector<std::uint32_t>& corners, const FaceList& faces) {
    const bool is_usual = list.count_type == ScalarType::kUint8 &&
                          (list.type == ScalarType::kInt32 || list.type == ScalarType::kUint32);
    if (is_usual) {  // A negative number turns into one that is out of range.
      read_face(
          input, [&] { return input.next<std::uint8_t>(); },
          [&] { return input.next<std::uint32_t>(); }, corners, faces);
    } else {
      read_face(
          input, [&] { return count(*list.count_type); }, [&] { return count(list.type); }, corners,
          faces);
    }
  }
  void skip(ScalarType type, std::uint32_t count) { input.take(count * size_of(type)); }
  // Less than a triangle's worth, or one value throughout, is padding.
  void end_file() const {
    const std::string_view rest = input.rest();
    const bool starts_like_a_face = rest.size() > 12 && (rest[0] == 3 || rest[0] == 4);
    if (starts_like_a_face && rest.find_first_not_of(rest[0]) != std::string_view::npos) {
      input.fail("there are more records than the header counts");
    }
  }

  BinaryReader input;
};

// Calls `use` for the properties with a role and `finish` after each record, except for those that
// `read_plain(most)` has taken. Returns how many there were.
template <class Data, class ReadPlain, class Use, class Finish>
std::uint32_t read_records(Data& data, const Element& element, Records records,
                           const ReadPlain& read_plain, const Use& use, const Finish& finish) {
  std::span<const Property> properties = element.properties;
  while (data.can_skip_to_record_end() && !properties.empty() &&
         properties.back().role == Property::kUnused) {
    properties = properties.first(properties.size() - 1);
  }
  std::uint32_t done = 0;
  for (; done < records.count; ++done) {
    done += read_plain(records.count - done - 1);
    if (records.may_end_sooner && data.at_end()) break;
    data.begin_record();
    for (const Property& property : properties) {
      if (property.role != Property::kUnused) {
        use(property);
      } else {
        data.skip(property.type, property.count_type ? data.count(*property.count_type) : 1);
      }
    }
    data.end_record();
    finish();
  }
  return done;
}

template <class Data, class Use, class Finish>
void read_all_records(Data& data, const Element& element, const Use& use, const Finish& finish) {
  read_records(
      data, element, {element.count, false}, [](std::size_t /*most*/) { return 0; }, use, finish);
}

// `read(data, records, items)` is called for each chunk.
template <class Item, class Read>
void read_element(TextData& data, const Element& element, std::size_t /*vertices*/,
                  std::vector<Item>& items, const Read& read) {
  reserve_in_huge_pages(items, element.count);
  read_counted(data.input, element.count, items, [&](Tokenizer& text, Records records, auto& into) {
    TextData from{text};
    const std::uint32_t done = read(from, records, into);
    text = from.input;
    return done;
  });
}

template <class Item, class Read>
void read_element(BinaryData& data, const Element& element, std::size_t vertices,
                  std::vector<Item>& items, const Read& read) {
  if (items.empty() && ply::read_usual_records(data.input, element, vertices, items)) return;
  reserve_in_huge_pages(items, element.count);
  read(data, {element.count, false}, items);
}

template <class Data>
[[gnu::flatten, gnu::noinline]] std::uint32_t read_vertices(Data& data, const Element& element,
                                                            Records records,
                                                            std::vector<Vertex>& vertices) {
  Vertex vertex{};
  const auto read_property = [&](const Property& property) {
    if (property.role == Property::kXyz) {
      vertex = data.vertex(property.type);
    } else {
      vertex[property.role] = data.number(property.type);
    }
  };
  return read_records(
      data, element, records,
      [&](std::size_t most) { return data.read_plain(element.properties[0], most, vertices); },
      read_property,
      [&] {
        vertices.push_back({vertex[0], vertex[1], vertex[2]});
      });
}

template <class Data>
[[gnu::flatten, gnu::noinline]] std::uint32_t read_faces(Data& data, const Element& element,
                                                         Records records, const FaceList& faces) {
  std::vector<std::uint32_t> corners;
  return read_records(
      data, element, records,
      [&](std::size_t most) { return data.read_plain(element.properties[0], most, faces); },
      [&](const Property& list) { data.face(list, corners, faces); }, [] {});
}

// -1 starts a new strip.
template <class Data>
void read_strips(Data& data, const Element& element, RawMesh& mesh) {
  std::vector<std::uint32_t> strip;
  const auto end_strip = [&] {
    mesh.add_strip(strip);
    strip.clear();
  };
  const auto read_list = [&](const Property& list) {
    for (std::uint32_t left = data.count(*list.count_type); left > 0; --left) {
      Data ahead = data;
      if (const double value = ahead.number(list.type); value == -1 || value == UINT32_MAX) {
        data = ahead;
        end_strip();
        continue;
      }
      strip.push_back(data.count(list.type));
      if (strip.back() >= mesh.vertices.size()) {
        refuse_corner(data.input, strip.back(), mesh.vertices.size());
      }
    }
  };
  read_all_records(data, element, read_list, end_strip);
}

template <class Data>
void skip_element(Data& data, const Element& element) {
  const auto skip_list = [&](const Property& list) {
    data.skip(list.type, data.count(*list.count_type));
  };
  read_all_records(data, element, skip_list, [] {});
}

template <class Data>
RawMesh read_data(Data data, const ply::Header& header) {
  RawMesh mesh;
  // Cutting up a polygon takes its vertices, which may come later in the file.
  std::vector<std::pair<Data, const Element*>> early;
  const auto read_surface = [&](Data& from, const Element& element) {
    if (element.role == Element::kStrips) return read_strips(from, element, mesh);
    read_element(from, element, mesh.vertices.size(), mesh.faces,
                 [&](Data& chunk, Records records, auto& faces) {
                   return read_faces(chunk, element, records, {mesh.vertices, faces});
                 });
  };
  for (const Element& element : header.elements) {
    std::size_t least_bytes = 0;
    for (const Property& property : element.properties) {
      least_bytes += (property.role == Property::kXyz ? 3 : 1) *
                     Data::least_bytes(property.count_type.value_or(property.type));
    }
    constexpr std::string_view kNames[] = {"vertices", "faces", "strips", "further records"};
    check_count(data.input, element.count, kNames[element.role], least_bytes);
    if (element.role == Element::kVertices) {
      read_element(data, element, 0, mesh.vertices, [&](Data& chunk, Records records, auto& into) {
        return read_vertices(chunk, element, records, into);
      });
    } else if (element.role != Element::kUnused && !mesh.vertices.empty()) {
      read_surface(data, element);
    } else {
      if (element.role != Element::kUnused) early.emplace_back(data, &element);
      skip_element(data, element);
    }
  }
  data.end_file();
  for (auto& [from, element] : early) read_surface(from, *element);
  return mesh;
}

}  // namespace

RawMesh read_ply(std::string_view bytes) {
  Tokenizer text(bytes);
  const ply::Header header = ply::read_header(text);
  const auto has = [&](Element::Role role) {
    return std::ranges::count(header.elements, role, &Element::role) > 0;
  };
  if (!has(Element::kFaces) && !has(Element::kStrips) && header.has_edges) refuse_drawing();
  if (header.byte_order) {
    return read_data(BinaryData{BinaryReader(bytes, text.offset(), *header.byte_order)}, header);
  }
  return text.by_lines_or_words([&](Tokenizer body) { return read_data(TextData{body}, header); });
}

}  // namespace shapedex
