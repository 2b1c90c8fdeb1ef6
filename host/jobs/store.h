// A job's output folder: which outputs are its own, and results that may be used again.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/io/file.h"
#include "host/io/packet.h"
#include "shapedex/error.h"
#include "shapedex/options.h"

namespace shapedex::jobs {

/// 32 hexadecimal digits that stand for a text.
std::string fingerprint_of(std::string_view text);

class Store {
 public:
  Store(fs::path folder, const Options& options);

  /// Creates the folder, and keeps other runs out of it. Nothing is written before this.
  void open();

  /// Throws a UsageError if something that no run of a job wrote is in an output's place.
  void check(const fs::path& output) const;
  /// The fingerprint of the work that an output came from, or was last meant to.
  [[nodiscard]] std::string origin_of(const fs::path& output) const;
  [[nodiscard]] bool is_current(const fs::path& output, const std::string& fingerprint) const;

  /// Clears the way for new work. An output that has been edited is renamed, and not lost.
  void claim(const fs::path& output) const;
  void set_aside(const fs::path& output, std::string_view why) const;
  void record(const fs::path& output, const std::string& fingerprint) const;

  [[nodiscard]] fs::path cache_path(const std::string& name) const;
  /// Nothing for an entry that is absent, damaged or of another release, or for an empty name.
  template <class T = std::string>
  [[nodiscard]] std::optional<T> load(const std::string& name) const try {
    if (!fs::is_regular_file(cache_path(name))) return std::nullopt;
    return Unpacker(read_file(cache_path(name))).get<T>();
  } catch (const UsageError&) {
    return std::nullopt;
  }
  void save(const std::string& name, const auto& value) const {
    if (!name.empty()) write_whole(cache_path(name), Packer().put(value).seal());
  }

 private:
  struct Entry {
    std::string fingerprint;
    std::string contents;
  };

  static void write_whole(const fs::path& path, std::string_view bytes);
  [[nodiscard]] fs::path entry_path(const fs::path& output) const;
  [[nodiscard]] std::optional<Entry> entry_of(const fs::path& output) const;
  void write(const fs::path& output, const Entry& entry) const;

  fs::path folder_;
  const Options* options_;
  std::optional<File> lock_;
};

}  // namespace shapedex::jobs
