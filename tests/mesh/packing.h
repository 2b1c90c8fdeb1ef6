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

}  // namespace shapedex::testing
