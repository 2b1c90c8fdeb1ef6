#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace shapedex {

/// Reading a mapped file raises SIGBUS if the file has been cut short, its disk has failed, or
/// another host has deleted it from a network file system. While a guard lives, the whole mapping
/// turns to zeros instead, so whoever reads it must ask `has_faulted` before using what was read.
/// Any other SIGBUS goes to the handler that the process had before.
class FaultGuard {
 public:
  /// The mapping must outlive the guard.
  explicit FaultGuard(std::span<const std::byte> mapping);

  [[nodiscard]] bool has_faulted() const;
  /// Whether any guard ever has, which saves asking thousands of them.
  static bool any_has_faulted();

  struct Entry;

 private:
  std::unique_ptr<Entry, void (*)(Entry*)> entry_;
};

}  // namespace shapedex
