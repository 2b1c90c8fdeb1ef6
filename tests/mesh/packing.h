#pragma once

#include <string>
#include <vector>

namespace shapedex::testing {

struct Packed {
  std::string path;
  std::string bytes;
  std::string hard_link_to = {};
};

/// An archive of the kind that the name's ending stands for.
std::string pack(const std::string& name, const std::vector<Packed>& files);

/// libarchive cannot write RAR. This stores the files unpacked, in version 4 or 5 of the format.
std::string pack_rar(int version, const std::vector<Packed>& files);

}  // namespace shapedex::testing
