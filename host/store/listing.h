// An index's models in name order, as arrays that open without a look at any of them.
// docs/index-format.md gives the layout.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/fault_guard.h"
#include "host/io/hash.h"
#include "host/segments/segment.h"

namespace shapedex {

class Catalog;

class Listing {
 public:
  /// Maps the file if it is the catalogue's. While a run is unfinished there is none, and the
  /// catalogue is read instead.
  Listing(const fs::path& index, Catalog& catalog);

  /// Writes the file, unless it is whole and up to date, and commits the catalogue.
  static void refresh(const fs::path& index, Catalog& catalog);

  [[nodiscard]] std::size_t size() const { return size_; }

  // The first call of any of these throws a DataError if the file is damaged, and any call a
  // FileError once it can no longer be read.

  /// By position among the catalogue's segments, not by id.
  [[nodiscard]] std::span<const Slot> slots() const;
  /// Each model's hash when it was indexed, with its companions.
  [[nodiscard]] std::span<const ContentHash> contents() const;
  [[nodiscard]] std::string_view name(std::size_t model) const;
  /// Copies every name, once.
  [[nodiscard]] std::span<const std::string> names() const;

 private:
  // Callers keep reading these, and would not notice if the file were lost meanwhile.
  template <class T>
  struct Copy {
    std::once_flag once;
    std::vector<T> values;
  };

  template <class T>
  [[nodiscard]] const T* checked(std::size_t offset) const;
  template <class T>
  [[nodiscard]] std::span<const T> copied(std::size_t offset, Copy<T>& copy) const;
  void require_readable() const;

  fs::path path_;
  std::optional<MappedFile> file_;
  std::optional<FaultGuard> guard_;
  std::string memory_;
  std::string_view bytes_;
  std::size_t size_ = 0;
  mutable bool is_damaged_ = false;
  mutable std::once_flag check_once_;
  mutable Copy<Slot> slots_;
  mutable Copy<ContentHash> contents_;
  mutable Copy<std::string> names_;
};

}  // namespace shapedex
