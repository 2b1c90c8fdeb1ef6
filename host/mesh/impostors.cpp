#include "host/mesh/impostors.h"

#include <string>
#include <utility>

#include "shapedex/error.h"

namespace shapedex {

void refuse_impostor(std::string_view bytes) {
  constexpr std::pair<std::string_view, std::string_view> kOpenings[] = {
      {"version https://git-lfs.", "a Git LFS pointer; `git lfs pull` fetches the file itself"},
      {"/annex/objects/", "a git-annex pointer; `git annex get` fetches the file itself"},
      {"<!DOCTYPE html", "a web page"},
      {"<!doctype html", "a web page"},
      {"<html", "a web page"},
  };
  if (bytes.empty()) throw DataError("the file is empty");
  const std::size_t start = bytes.substr(0, 64).find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return;
  for (const auto& [opening, what] : kOpenings) {
    if (bytes.substr(start).starts_with(opening)) throw DataError("it is " + std::string(what));
  }
}

}  // namespace shapedex
