#include "tests/support/scratch_folder.h"

#include <cstdlib>
#include <fstream>

#include "host/io/file.h"

namespace shapedex::testing {

ScratchFolder::ScratchFolder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "shapedex-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_file_error("create", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace shapedex::testing
