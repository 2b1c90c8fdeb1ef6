#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace shapedex::testing {

/// A fresh folder that goes when the test ends.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Makes the folders on the way.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// For EXPECT_THAT on a lambda.
template <class Exception>
auto throws(const std::string& part_of_message) {
  return ::testing::ThrowsMessage<Exception>(::testing::HasSubstr(part_of_message));
}

}  // namespace shapedex::testing
