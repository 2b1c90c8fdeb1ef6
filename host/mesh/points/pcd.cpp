// The Point Cloud Library's PCD: as text, as binary records, or as one array for each field,
// compressed with LZF. Fields other than x, y and z are passed over, and so is the viewpoint.
#include <lzf.h>

#include <memory>

#include "host/mesh/bulk/binary_reader.h"
#include "host/mesh/bulk/records.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/readers.h"

namespace shapedex {
namespace {

struct PcdField {
  std::string name;
  std::uint32_t size = 4;
  char type = 'f';
  std::uint32_t count = 1;
};

struct PcdAxis {
  std::uint64_t column = 0;  // Among the numbers of a point.
  std::uint64_t offset = 0;  // Among its bytes.
  ScalarType type{};
};

struct PcdHeader {
  std::array<PcdAxis, 3> axes;
  std::uint64_t columns = 0;
  std::uint64_t point_bytes = 0;
  std::uint64_t points = 0;
};

ScalarType type_of_axis(const Tokenizer& text, const PcdField& field) {
  constexpr char kLetters[] = "iuiuiuff";  // In the order of ScalarType.
  for (int i = 0; kLetters[i] != '\0'; ++i) {
    const auto type = static_cast<ScalarType>(i);
    if (kLetters[i] == field.type && size_of(type) == field.size && field.count == 1) return type;
  }
  text.fail(fmt::format("the type of the field {} cannot be read", field.name));
}

PcdHeader layout_of(const Tokenizer& text, std::span<const PcdField> fields) {
  constexpr std::uint64_t kMostPointBytes = 1 << 24;
  PcdHeader header;
  unsigned found = 0;
  for (const PcdField& field : fields) {
    if (field.name == "x" || field.name == "y" || field.name == "z") {
      const int axis = field.name[0] - 'x';
      if ((found >> axis & 1) != 0) text.fail("the header has two fields " + field.name);
      found |= 1U << axis;
      header.axes[axis] = {header.columns, header.point_bytes, type_of_axis(text, field)};
    }
    header.columns += field.count;
    header.point_bytes += std::uint64_t{field.size} * field.count;
    if (std::max(header.columns, header.point_bytes) > kMostPointBytes)
      text.fail(fmt::format("a point has over {} bytes, the limit", kMostPointBytes));
  }
  if (found != 7) text.fail("the header needs the fields x, y and z");
  return header;
}

// Ends after the keyword DATA.
PcdHeader read_pcd_header(Tokenizer& text) {
  std::vector<PcdField> fields;
  std::optional<std::uint64_t> points;
  std::optional<std::uint64_t> width;
  std::uint64_t height = 1;
  const auto for_each_field = [&](const auto& read) {
    for (PcdField& field : fields) read(field);
    if (text.find_field()) text.expected("one entry for each of the FIELDS");
  };
  for (; !text.find_word() || !text.skip_keyword("data"); text.skip_line()) {
    if (text.skip_keyword("fields") || text.skip_keyword("columns")) {
      for (fields.clear(); text.find_field();) {
        fields.push_back({ascii_lower(text.word())});
        if (fields.back().name.empty()) text.expected("the name of a field");
      }
    } else if (text.skip_keyword("size")) {
      for_each_field([&](PcdField& field) { field.size = text.count(); });
    } else if (text.skip_keyword("count")) {
      for_each_field([&](PcdField& field) { field.count = text.count(); });
    } else if (text.skip_keyword("type")) {
      for_each_field([&](PcdField& field) {
        if (!text.find_field()) text.expected("I, U or F");
        field.type = ascii_lower(text.peek());
        text.word();
      });
    } else if (text.skip_keyword("width")) {
      width = text.count();
    } else if (text.skip_keyword("height")) {
      height = text.count();
    } else if (text.skip_keyword("points")) {
      points = text.count();
    } else if (!text.skip_keyword("version") && !text.skip_keyword("viewpoint")) {
      text.expected("a keyword of PCD's header");
    }
  }
  PcdHeader header = layout_of(text, fields);
  if (!points && !width) text.fail("the header has neither POINTS nor WIDTH");
  header.points = points ? *points : *width * height;
  if (header.points > kMaxVertices)
    text.fail(fmt::format("{} points are over the limit of {}", header.points, kMaxVertices));
  return header;
}

RawMesh read_pcd_text(Tokenizer text, const PcdHeader& header) {
  check_count(text, header.points, "points", 2 * header.columns);
  RawMesh cloud;
  reserve_in_huge_pages(cloud.vertices, header.points);
  const auto& [x, y, z] = header.axes;
  const bool is_usual = x.column == 0 && y.column == 1 && z.column == 2;
  const std::uint64_t last = std::max({x.column, y.column, z.column});
  for (std::uint64_t left = header.points; left > 0; --left) {
    if (is_usual) left -= read_plain_vertices(text, left - 1, cloud.vertices);
    text.find_word();
    Vertex& point = cloud.vertices.emplace_back();
    for (std::uint64_t column = 0; column <= last; ++column) {
      const double value = text.number();
      for (int axis = 0; axis < 3; ++axis) {
        if (header.axes[axis].column == column) point[axis] = value;
      }
    }
    text.skip_line();
  }
  if (text.find_word() && text.at_number())
    text.fail("there are more points than the header counts");
  return cloud;
}

// `place_of(axis, point)` gives a number's address.
template <class PlaceOf>
RawMesh gather_points(const PcdHeader& header, const PlaceOf& place_of) {
  RawMesh cloud;
  reserve_in_huge_pages(cloud.vertices, header.points);
  for (std::uint64_t i = 0; i < header.points; ++i) {
    const auto at = [&](int axis) {
      return load_scalar(header.axes[axis].type, place_of(header.axes[axis], i));
    };
    cloud.vertices.push_back({at(0), at(1), at(2)});
  }
  return cloud;
}

RawMesh read_pcd_records(BinaryReader data, const PcdHeader& header) {
  check_count(data, header.points, "points", header.point_bytes);
  const char* const records = data.take(header.points * header.point_bytes);
  // PCL pads a file with zeros.
  if (data.rest().size() >= header.point_bytes &&
      data.rest().find_first_not_of('\0') != std::string_view::npos) {
    data.fail("there are more points than the header counts");
  }
  return gather_points(header, [&](const PcdAxis& axis, std::uint64_t point) {
    return records + point * header.point_bytes + axis.offset;
  });
}

RawMesh read_pcd_arrays(BinaryReader data, const PcdHeader& header) {
  constexpr std::uint64_t kMostLzfExpansion = 88;  // Three bytes repeat up to 264.
  if (header.points == 0) return {};
  const auto packed_size = data.next<std::uint32_t>();
  const auto size = data.next<std::uint32_t>();
  if (size != header.points * header.point_bytes) {
    data.fail(fmt::format("{} points take {} bytes, not {}", header.points,
                          header.points * header.point_bytes, size));
  }
  const BinaryReader start = data;
  const char* const packed = data.take(packed_size);
  if (size > kMostLzfExpansion * packed_size) start.fail("the compressed data is damaged");
  const auto arrays = std::make_unique_for_overwrite<char[]>(size);
  if (lzf_decompress(packed, packed_size, arrays.get(), size) != size)
    start.fail("the compressed data is damaged");
  return gather_points(header, [&](const PcdAxis& axis, std::uint64_t point) {
    return arrays.get() + header.points * axis.offset + point * size_of(axis.type);
  });
}

}  // namespace

RawMesh read_pcd(std::string_view bytes) {
  Tokenizer text(bytes);
  const PcdHeader header = read_pcd_header(text);
  text.find_field();
  if (text.skip_keyword("ascii")) return read_pcd_text(text, header);
  const bool is_compressed = text.skip_keyword("binary_compressed");
  if (!is_compressed && !text.skip_keyword("binary"))
    text.expected("ascii, binary or binary_compressed");
  // Exactly one line end: the data may begin with a byte that looks like another.
  text.skip_line();
  text.skip("\r");
  text.skip("\n");
  const BinaryReader data(bytes, text.offset(), std::endian::little);
  return is_compressed ? read_pcd_arrays(data, header) : read_pcd_records(data, header);
}

}  // namespace shapedex
