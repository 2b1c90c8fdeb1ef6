#include "host/mesh/flaws.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "host/io/sequences.h"
#include "host/mesh/chunks.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

bool is_finite(const Vertex& vertex) {
  return std::ranges::all_of(vertex, [](double value) { return std::isfinite(value); });
}

// The same number for all vertices at one place, and a number of its own for one at none.
std::vector<std::uint32_t> place_numbers(std::span<const Vertex> vertices) {
  std::vector<std::uint32_t> numbers = first_numbers(vertices.size());
  std::vector<std::uint32_t> order = numbers;
  std::erase_if(order, [&](std::uint32_t i) { return !is_finite(vertices[i]); });
  std::ranges::sort(order, {}, [&](std::uint32_t i) -> const Vertex& { return vertices[i]; });
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (vertices[order[i]] == vertices[order[i - 1]]) numbers[order[i]] = numbers[order[i - 1]];
  }
  return numbers;
}

}  // namespace

bool is_closed(const RawMesh& mesh) {
  const std::vector<std::uint32_t> places = place_numbers(mesh.vertices);
  std::vector<std::uint64_t> edges;
  edges.reserve(3 * mesh.faces.size());
  for (const auto& [a, b, c] : mesh.faces) {
    for (const auto& [from, to] : {std::pair{a, b}, {b, c}, {c, a}}) {
      const auto [low, high] = std::minmax(places[from], places[to]);
      if (low != high) edges.push_back(std::uint64_t{low} << 32 | high);
    }
  }
  std::ranges::sort(edges);
  if (edges.empty() || edges.size() % 2 != 0) return false;
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    if (edges[i] != edges[i + 1]) return false;
  }
  return true;
}

void drop_stray_faces(RawMesh& mesh) {
  constexpr std::size_t kFacesOfABody = 4;  // As many could be a second body that is lost.
  const auto is_in_range = [](const Vertex& vertex) {
    return std::abs(vertex[0]) <= kMaxCoordinate && std::abs(vertex[1]) <= kMaxCoordinate &&
           std::abs(vertex[2]) <= kMaxCoordinate;
  };
  if (first_failing<Vertex>(mesh.vertices, 0, is_in_range) == mesh.vertices.size()) return;

  std::string first_fault;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < mesh.faces.size(); ++i) {
    const kernels::Face face = mesh.faces[i];
    bool is_sound = true;
    for (const std::uint32_t corner : {face.a, face.b, face.c}) {
      mesh.check_corner(corner);
      const Vertex& vertex = mesh.vertices[corner];
      if (is_in_range(vertex)) continue;
      const std::string fault =
          fmt::format("a corner of triangle {} is {}: {} {} {}", i,
                      is_finite(vertex) ? "over the limit of a coordinate" : "not finite",
                      vertex[0], vertex[1], vertex[2]);
      if (is_finite(vertex)) throw DataError(fault);
      if (first_fault.empty()) first_fault = fault;
      is_sound = false;
    }
    if (is_sound) mesh.faces[kept++] = face;
    if (i + 1 - kept == kFacesOfABody) throw DataError(first_fault);
  }
  mesh.faces.resize(kept);
  if (!first_fault.empty() && !is_closed(mesh)) throw DataError(first_fault);
}

void refuse_drawing() { throw DataError("it is a drawing: it holds lines but no faces"); }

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
