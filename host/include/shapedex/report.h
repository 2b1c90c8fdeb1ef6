// Pages that open offline, with pictures of the models.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "shapedex/eval.h"

namespace shapedex {

/// A shaded picture, as a PNG of 16 to 2,048 pixels a side.
std::string thumbnail(const Mesh& mesh, int side = 128);

/// Queries, each with its neighbours among the models of an index.
struct Gallery {
  struct Outsider {
    std::string name;
    std::string thumbnail;
    std::optional<Size> size{};
  };

  static constexpr std::size_t kMostNeighbors = 50;

  Index targets;
  /// The queries are these meshes, or else the models of this index, or else the targets.
  std::vector<Outsider> outsiders{};
  std::optional<Index> queries{};
  /// One list to a query.
  std::vector<std::vector<Neighbor>> neighbors{};
  /// If given, the models of indexes are shown with their classes.
  std::optional<Benchmark> classes{};
  std::string note{};
  double assumed_metres_per_unit = 0.001;  ///< For the dimensions of files that declare no unit.
  /// If the lists fold exact copies, `Searcher::copies_of`.
  std::function<std::vector<std::uint32_t>(std::uint32_t model)> copies_of{};

  /// Keeps the next query's nearest.
  void add(std::span<const Neighbor> found);
};

struct ScoredMethod {
  std::string name;
  Evaluation evaluation;
  /// Keys and values of a sweep. The scores are plotted against those that are numbers.
  std::vector<std::pair<std::string, std::string>> settings{};
  /// If the evaluation is a mean of trials, their own scores.
  std::vector<Averages> trials{};
};

struct Plot {
  struct Series {
    std::string name;
    std::vector<std::array<double, 2>> points;
  };

  std::string title, x_label, y_label;
  std::vector<Series> series;
};

struct Diff;
struct DuplicateRequest;
struct Duplicates;
struct Leaks;
struct Match;
struct View;

/// Each `add_` makes one view of the page.
class Report {
 public:
  explicit Report(std::string title);

  void add_gallery(const std::string& title, const Gallery& gallery);
  /// Tables, curves, eye diagrams, gains by class, and the distance maps that the methods have.
  /// `macro` is the average that is shown first.
  void add_scores(const std::string& title, std::span<const ScoredMethod> methods,
                  bool macro = false);
  /// `found` is what `find_duplicates` gave for this index and request. It reads the files of the
  /// pairs that open in 3D: up to 200, the most changed first. In a leak check, `index` is the test
  /// set.
  void add_duplicates(const std::string& title, const Index& index, const DuplicateRequest& request,
                      const Duplicates& found, const Options& options = {},
                      bool is_leak_check = false);
  void add_leaks(const std::string& title, const Index& test, const Index& train,
                 const Leaks& leaks);
  void add_diff(const std::string& title, const std::array<std::string, 2>& names,
                const Diff& diff);
  void add_match(const std::string& title, const std::array<std::string, 2>& names, const Mesh& a,
                 const Mesh& b, const Match& match);
  void add_plots(const std::string& title, std::span<const Plot> plots);
  /// All calls share the last view, which also lists the models that could not be drawn.
  void add_skipped(std::span<const SkippedFile> files);

  /// A destination that ends in .html becomes one file. Any other becomes a folder with index.html
  /// and a file for each picture. Models are drawn from their files, and `options.skipped` gets
  /// those that cannot be; returns their number. Replaces only an earlier report.
  std::size_t write(const std::filesystem::path& destination, const Options& options = {}) const;
  /// Throws now if `write` would refuse the destination.
  static void check_destination(const std::filesystem::path& destination);
  /// The file to open.
  static std::filesystem::path page_of(const std::filesystem::path& destination);

  /// For the library's own use.
  void add(std::shared_ptr<const View> view) { views_.push_back(std::move(view)); }
  [[nodiscard]] std::span<const std::shared_ptr<const View>> views() const { return views_; }
  [[nodiscard]] std::span<const SkippedFile> skipped() const { return skipped_; }

 private:
  std::string title_;
  std::vector<std::shared_ptr<const View>> views_;
  std::vector<SkippedFile> skipped_;
};

}  // namespace shapedex
