// One view of a report: data for a script in page/, and the pictures that the data refers to.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/io/base64.h"
#include "host/io/hash.h"
#include "host/io/json_text.h"
#include "host/report/png.h"
#include "shapedex/diff.h"
#include "shapedex/report.h"

namespace shapedex {

/// A model's file, to be drawn when the report is written, or else a finished PNG.
struct Picture {
  std::uint32_t root = 0;  ///< Into `View::roots`.
  std::string path;        ///< Below the root.
  std::string png{};
  /// If given, it lays the model on that of the earlier picture `original`.
  std::optional<std::array<std::array<double, 4>, 4>> onto_original{};
  std::uint32_t original = 0;
  std::string part{};  ///< A label, if only that part of the file is to be drawn.
};

struct View {
  std::string kind;  ///< Names the script.
  std::string title;
  std::string data{};  ///< JSON.
  std::vector<std::string> roots{};
  std::vector<Picture> pictures{};
  bool has_3d = false;  ///< The page then carries three.js.

  /// Each returns the number by which the data refers to the picture.
  std::uint32_t add_picture(const Index& index, std::uint32_t model);
  std::uint32_t add_picture(std::string png);
  /// Moves this view out, with an object as its data.
  std::shared_ptr<const View> finish(const Json::Members& members);
};

/// A page is for sending on, so a full path keeps only the last parts that tell it from the others.
std::vector<std::string> shown_names(std::vector<std::string> names);

/// A typed array's bytes, which a browser reads far faster than a list.
Json packed(const auto& values) { return Json::raw('"' + base64(bytes_of(values)) + '"'); }

/// What the page's 3D view takes.
Json scene_of(const Diff& diff);

}  // namespace shapedex
