#include "host/mesh/placeholders.h"

#include <string>
#include <utility>

#include "shapedex/error.h"

namespace shapedex {

std::optional<std::string_view> placeholder_in(std::string_view bytes) {
  constexpr std::pair<std::string_view, std::string_view> kOpenings[] = {
      {"version https://git-lfs.", "a Git LFS pointer; `git lfs pull` fetches the file itself"},
      {"/annex/objects/", "a git-annex pointer; `git annex get` fetches the file itself"},
      {"<!DOCTYPE html", "a web page"},
      {"<!doctype html", "a web page"},
      {"<html", "a web page"},
  };
  if (bytes.empty()) return "empty";
  const std::size_t start = bytes.substr(0, 64).find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return std::nullopt;
  for (const auto& [opening, what] : kOpenings) {
    if (bytes.substr(start).starts_with(opening)) return what;
  }
  return std::nullopt;
}

void refuse_placeholder(std::string_view bytes) {
  if (const auto placeholder = placeholder_in(bytes))
    throw DataError("the file is " + std::string(*placeholder));
}

}  // namespace shapedex
