#include "host/io/npy.h"

#include <fmt/format.h>

#include <cstring>
#include <regex>

#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

}  // namespace

std::string NpyHeader::bytes() const {
  constexpr std::size_t kSize = 128;  // Room for any shape that we write, and keeps data aligned.
  const std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({},), }}", type,
                  fortran_order ? "True" : "False", fmt::join(shape, ", "));
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', static_cast<char>(kSize - 10), '\0',
                     text, kSize - 11);
}

NpyHeader NpyHeader::take(std::string_view& file) {
  constexpr std::size_t kLongest = 4096;
  if (file.size() < 12 || !file.starts_with(kMagic)) throw DataError("it is not a .npy file");
  const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[8], length_bytes);
  file.remove_prefix(8 + length_bytes);
  if (length > std::min(file.size(), kLongest)) throw DataError("its .npy header is damaged");
  const std::string text(file.substr(0, length));
  file.remove_prefix(length);

  const auto field = [&](const char* pattern) {
    std::smatch match;
    if (!std::regex_search(text, match, std::regex(pattern)))
      throw DataError("its .npy header is damaged");
    return match.str(1);
  };
  NpyHeader header{
      field(R"('descr':\s*'([^']*)')"), {}, field(R"('fortran_order':\s*(True|False))") == "True"};
  const std::string sizes = field(R"('shape':\s*\(([^)]*)\))");
  const std::regex number(R"(\d{1,18})");
  for (std::sregex_iterator match(sizes.begin(), sizes.end(), number), end; match != end; ++match) {
    header.shape.push_back(std::stoull(match->str()));
  }
  return header;
}

}  // namespace shapedex
