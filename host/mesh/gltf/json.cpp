#include "host/mesh/gltf/json.h"

#include <fmt/core.h>

#include <cmath>

#include "host/io/text.h"
#include "host/mesh/gltf/odd_json.h"
#include "host/mesh/reader_limits.h"
#include "shapedex/error.h"

namespace shapedex::gltf {
namespace {

simdjson::dom::element parse(simdjson::dom::parser& parser, std::string_view json) {
  json = without_byte_order_mark(json);
  while (json.ends_with('\0')) json.remove_suffix(1);  // Some writers pad a GLB's chunk so.
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(json.size(), kMaxNesting);
  if (error == simdjson::SUCCESS) error = parser.parse(json.data(), json.size()).get(root);
  if (error != simdjson::SUCCESS && error != simdjson::MEMALLOC) {
    if (const std::string plain = without_odd_values(json); plain != json)
      error = parser.parse(plain.data(), plain.size()).get(root);
  }
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) {
    throw DataError(fmt::format("its JSON is damaged or truncated: {}", error_message(error)));
  }
  return root;
}

}  // namespace

template <class T>
T Value::get(std::string_view kind) const {
  T value{};
  if (!element_) fail("is missing");
  if (element_->get(value) != simdjson::SUCCESS) fail(fmt::format("is not {}", kind));
  return value;
}

Value Value::at(std::string_view key) const {
  std::string place = place_.empty() ? place_ : place_ + '.';
  place += key;
  simdjson::dom::element member;
  const bool found =
      element_ && get<simdjson::dom::object>("an object")[key].get(member) == simdjson::SUCCESS &&
      !member.is_null();
  return {found ? std::optional(member) : std::nullopt, std::move(place)};
}

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  if (!element_) return items;
  for (const simdjson::dom::element item : get<simdjson::dom::array>("an array")) {
    items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
  }
  return items;
}

double Value::number() const { return get<double>("a number"); }

std::uint32_t Value::whole() const {
  const double value = number();
  if (value < 0 || value > UINT32_MAX || value != std::floor(value)) {
    fail(fmt::format("is {}, not a whole number from 0 to {}", value, UINT32_MAX));
  }
  return static_cast<std::uint32_t>(value);
}

std::uint32_t Value::index(std::size_t count) const {
  if (whole() >= count) fail(fmt::format("is {}, but there are only {}", whole(), count));
  return whole();
}

void Value::read_into(std::span<double> numbers) const {
  if (!element_) return;
  const auto array = get<simdjson::dom::array>("an array");
  bool fits = array.size() == numbers.size();
  auto number = numbers.begin();
  for (const simdjson::dom::element item : array) {
    fits = fits && item.get(*number++) == simdjson::SUCCESS;
  }
  if (!fits) fail(fmt::format("is not {} numbers", numbers.size()));
}

std::string_view Value::text() const { return get<std::string_view>("a string"); }

bool Value::flag_or(bool otherwise) const {
  return element_ ? get<bool>("true or false") : otherwise;
}

void Value::fail(std::string_view problem) const {
  throw DataError(fmt::format("{} {}", place_.empty() ? "its JSON" : place_, problem));
}

Document::Document(std::string_view json) : root_(parse(parser_, json), "") {}

const std::vector<Value>& Document::all(std::string_view name) {
  const auto known = arrays_.find(name);
  if (known != arrays_.end()) return known->second;
  return arrays_.emplace(name, root_.at(name).items()).first->second;
}

}  // namespace shapedex::gltf
