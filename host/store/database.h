#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file.h"
#include "host/io/hash.h"
#include "host/io/packet.h"

struct sqlite3;
struct sqlite3_stmt;

namespace shapedex {

/// What is stored as its bytes.
template <class T>
concept Blob = std::is_aggregate_v<T> && std::is_class_v<T> && std::is_trivially_copyable_v<T>;

/// A SQLite connection, for one thread at a time. A `Row` is a struct whose members take the
/// columns in order, or else the value of the first column.
class Database {
 public:
  Database(fs::path file, bool create);

  void script(const char* sql);

  /// Gives rows to `visit` until it returns false, and says whether it never did. `sql` must be a
  /// literal: its address finds the prepared statement again. Values must last until it returns.
  template <class Row, class... Values>
  bool each(const std::function<bool(Row&)>& visit, const char* sql, const Values&... values) {
    const Statement statement = start(sql);
    [[maybe_unused]] int position = 0;
    (bind(statement.get(), ++position, values), ...);
    while (step(statement.get())) {
      Row row{};
      int column = 0;
      const auto take = [&](auto&... all) { (read(statement.get(), column++, all), ...); };
      if constexpr (HasMembers<Row>) {
        std::apply(take, members_of(row));
      } else {
        take(row);
      }
      if (!visit(row)) return false;
    }
    return true;
  }

  template <class Row>
  std::vector<Row> all(const char* sql, const auto&... values) {
    std::vector<Row> rows;
    const auto keep = [&](Row& row) {
      rows.push_back(std::move(row));
      return true;
    };
    each<Row>(keep, sql, values...);
    return rows;
  }

  /// Runs a statement as far as its first row, if it has one.
  template <class Row = std::uint64_t>
  std::optional<Row> run(const char* sql, const auto&... values) {
    std::optional<Row> first;
    each<Row>([&](Row& row) { return !(first = std::move(row)).has_value(); }, sql, values...);
    return first;
  }

  /// Runs `head`, then `tuple` for each row with its members as values, then `tail`, with many rows
  /// to a statement. Only `head` need be a literal.
  template <class Row>
  void insert(const char* head, std::string_view tuple, std::string_view tail,
              std::span<const Row> rows) {
    while (!rows.empty()) {
      const std::size_t count = rows.size() >= kRowsAtOnce ? kRowsAtOnce : 1;
      const Statement statement = start(head, tuple, tail, count);
      int position = 0;
      const auto give = [&](const auto&... all) { (bind(statement.get(), ++position, all), ...); };
      for (const Row& row : rows.first(count)) std::apply(give, members_of(row));
      step(statement.get());
      rows = rows.subspan(count);
    }
  }

 private:
  static constexpr std::size_t kRowsAtOnce = 64;
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement start(const char* head, std::string_view tuple = {}, std::string_view tail = {},
                  std::size_t tuples = 0);
  bool step(sqlite3_stmt* statement) const;
  void bind(sqlite3_stmt* statement, int position, std::uint64_t value);
  void bind(sqlite3_stmt* statement, int position, std::string_view text);
  void bind(sqlite3_stmt* statement, int position, const Blob auto& value) {
    bind_blob(statement, position, &value, sizeof value);
  }
  void bind_blob(sqlite3_stmt* statement, int position, const void* bytes, int size);
  static std::string_view bytes_in(sqlite3_stmt* statement, int column);
  static void read(sqlite3_stmt* statement, int column, std::uint64_t& value);
  template <class T>
  static void read(sqlite3_stmt* statement, int column, T& value) {
    if constexpr (Blob<T>) {
      bytes_in(statement, column).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      value = bytes_in(statement, column);
    }
  }
  void check(int status) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::pair<const char*, std::size_t>, Statement> statements_;
};

}  // namespace shapedex
