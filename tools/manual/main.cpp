#include <cstdio>
#include <filesystem>
#include <fstream>

#include "tools/manual/manual.h"

int main(int argc, char** argv) try {
  using namespace shapedex::manual;
  if (argc != 2) {
    std::fputs(
        "Writes the reference of commands, the man page and the shells' completions.\n"
        "Usage: shapedex-manual FOLDER\n",
        stderr);
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  const auto write = [&](const char* name, const std::string& text) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(folder / name);
    file << text << std::flush;
  };
  write("commands.md", markdown_reference());
  write("shapedex.1", man_page());
  write("shapedex.bash", bash_completion());
  write("shapedex.zsh", zsh_completion());
  write("shapedex.fish", fish_completion());
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
