// The solid that every sample holds, and short ways to read a model from memory.
#pragma once

#include <gtest/gtest.h>

#include "host/io/file.h"
#include "host/mesh/model_file.h"
#include "shapedex/error.h"
#include "tests/support/scratch_folder.h"

namespace shapedex::testing {

inline std::string sample(const std::string& name) {
  return read_file(fs::path(SHAPEDEX_SAMPLES) / name);
}

inline MeshInfo parse(const std::string& name, const std::string& bytes) {
  const auto no_companions = [](std::string_view reference) -> Companion {
    throw FileError("no file " + std::string(reference));
  };
  return parse_model({name, bytes, no_companions}).info;
}

/// The message of the DataError.
inline std::string refusal(const std::string& name, const std::string& bytes) {
  try {
    return "it was read, with area " + std::to_string(parse(name, bytes).area);
  } catch (const DataError& error) {
    return error.what();
  }
}

inline auto has_shape(double area, double x, double y, double z) {
  const auto near = [](double value) { return ::testing::DoubleNear(value, 1e-6 * (1 + value)); };
  return ::testing::AllOf(::testing::Field("area", &MeshInfo::area, near(area)),
                          ::testing::Field("extent", &MeshInfo::extent,
                                           ::testing::ElementsAre(near(x), near(y), near(z))));
}

inline auto is_the_solid() { return has_shape(164, 9, 5, 3); }

/// With every `from` turned into `to`. There must be one.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

using ::testing::HasSubstr;

}  // namespace shapedex::testing
