// An index's models in name order and then their parts, as arrays that open without a look at any
// of them. docs/internals/index-format.md gives the layout.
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
#include "shapedex/index.h"

namespace shapedex {

class Catalog;

class Listing {
 public:
  /// Maps the file if it is the catalogue's. While a run is unfinished there is none, and the
  /// catalogue is read instead.
  Listing(const fs::path& index, Catalog& catalog);

  /// Writes the file, unless it is whole and up to date, and commits the catalogue.
  static void refresh(const fs::path& index, Catalog& catalog);

  /// Of whole files. Their parts are the entries that follow them.
  [[nodiscard]] std::size_t size() const { return layout_.models; }
  [[nodiscard]] std::size_t entries() const { return layout_.models + layout_.parts; }

  // The first call of any of these throws a DataError if the file is damaged, and any call a
  // FileError once it can no longer be read.

  /// By position among the catalogue's segments, not by id.
  [[nodiscard]] std::span<const Slot> entry_slots() const;
  [[nodiscard]] std::span<const Slot> slots() const { return entry_slots().first(size()); }
  /// Each model's hash when it was indexed, with its companions.
  [[nodiscard]] std::span<const ContentHash> contents() const;
  [[nodiscard]] std::string_view name(std::size_t entry) const;
  /// Copies the name of every whole file, once.
  [[nodiscard]] std::span<const std::string> names() const;
  /// Without area if it is not known.
  [[nodiscard]] Size size_of(std::size_t entry) const;
  /// Of every entry. Call `require_readable` after reading them. Empty in format 1.
  [[nodiscard]] std::span<const Size> sizes() const;
  [[nodiscard]] PartPlace part(std::size_t entry) const;
  /// The entry itself, or the one that holds it.
  [[nodiscard]] std::uint32_t file_of(std::uint32_t entry) const {
    return entry < size() ? entry : part(entry).file;
  }
  void require_readable() const;

  /// Where each array starts.
  struct Layout {
    std::uint64_t models = 0, parts = 0;
    bool has_sizes = true;
    std::size_t slots = (has_sizes ? 3 : 2) * sizeof(std::uint64_t);
    std::size_t contents = slots + (models + parts) * sizeof(Slot);
    std::size_t sizes = contents + models * sizeof(ContentHash);
    std::size_t places = sizes + (has_sizes ? (models + parts) * sizeof(Size) : 0);
    std::size_t name_ends = places + parts * sizeof(PartPlace);
    std::size_t names = name_ends + (models + parts) * sizeof(std::uint64_t);
  };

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
  [[nodiscard]] std::span<const T> copied(std::size_t offset, std::size_t count,
                                          Copy<T>& copy) const;

  fs::path path_;
  std::optional<MappedFile> file_;
  std::optional<FaultGuard> guard_;
  std::string memory_;
  std::string_view bytes_;
  Layout layout_;
  mutable bool is_damaged_ = false;
  mutable std::once_flag check_once_;
  mutable Copy<Slot> slots_;
  mutable Copy<ContentHash> contents_;
  mutable Copy<std::string> names_;
};

}  // namespace shapedex
