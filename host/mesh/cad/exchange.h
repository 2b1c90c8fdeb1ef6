// The syntax of a STEP file (ISO 10303-21): numbered entities, whose fields refer to each other.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace shapedex::step {

/// An entity's number in its file.
using Id = std::uint64_t;

/// One field, which is parsed only when asked. Asking for what it is not throws a DataError.
class Value {
 public:
  Value(std::string_view text, Id owner) : text_(text), owner_(owner) {}

  [[nodiscard]] bool is_reference() const { return text_.starts_with('#'); }
  [[nodiscard]] bool is_unset() const { return text_ == "$" || text_ == "*"; }
  [[nodiscard]] std::string_view text() const { return text_; }

  [[nodiscard]] Id id() const;
  /// Also of a typed one, such as LENGTH_MEASURE(25.4).
  [[nodiscard]] double number() const;
  /// With its escapes turned into UTF-8. Empty for anything but a string.
  [[nodiscard]] std::string string() const;
  /// The members of a list. None if it is unset.
  [[nodiscard]] std::vector<Value> list() const;
  /// One member of a list.
  [[nodiscard]] Value operator[](std::size_t place) const;

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  std::string_view text_;
  Id owner_;
};

/// A simple entity is TYPE(fields), with those of its supertypes first. A complex one is a list of
/// such records, each with only the fields that its own type adds.
struct Entity {
  Id id;
  std::string_view text;

  /// Empty for a complex entity.
  [[nodiscard]] std::string_view type() const { return text.substr(0, text.find('(')); }
  /// Of a simple entity, this does not see the supertypes.
  [[nodiscard]] bool is(std::string_view name) const;
  /// The fields of a simple entity, or those of a complex one's record for `supertype`.
  [[nodiscard]] Value fields(std::string_view supertype = {}) const;
};

class Exchange {
 public:
  /// Throws a DataError if this is no STEP file, or not the whole of one.
  explicit Exchange(std::string_view bytes);
  Exchange(const Exchange&) = delete;

  [[nodiscard]] std::span<const Entity> entities() const { return entities_; }
  /// These throw a DataError for an entity that the file lacks.
  [[nodiscard]] const Entity& at(Id id) const;
  [[nodiscard]] const Entity& at(const Value& reference) const { return at(reference.id()); }

  /// A STEP file whose first entity is a shape representation of these items, and which has only
  /// what they need. Entities are numbered anew, so that repeated geometry gives the same bytes.
  [[nodiscard]] std::string extract(std::span<const Id> items, Id context) const;

 private:
  std::string text_;  ///< Without comments or white space.
  std::vector<Entity> entities_;
  std::unordered_map<Id, std::size_t> places_;
};

}  // namespace shapedex::step
