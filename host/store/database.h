#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "host/io/file.h"
#include "host/io/hash.h"

struct sqlite3;
struct sqlite3_stmt;

namespace shapedex {

/// A SQLite connection, for one thread at a time.
class Database {
 public:
  /// The rows of a statement. Values last until the next row.
  class Rows {
   public:
    Rows(const Database* database, sqlite3_stmt* statement)
        : database_(database), statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows(Rows&& other) noexcept
        : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)) {}
    ~Rows();

    bool next();
    [[nodiscard]] std::uint64_t integer(int column) const;
    [[nodiscard]] std::string_view text(int column) const;
    [[nodiscard]] ContentHash hash(int column) const;

   private:
    const Database* database_;
    sqlite3_stmt* statement_;
  };

  Database(fs::path file, bool create);

  void script(const char* sql);

  /// `sql` must be a literal: its address finds the prepared statement again.
  template <class... Values>
  Rows rows(const char* sql, const Values&... values) {
    Rows result(this, prepared(sql));
    [[maybe_unused]] int position = 0;
    (bind(prepared(sql), ++position, values), ...);
    return result;
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    rows(sql, values...).next();
  }

  template <class... Values>
  std::optional<std::uint64_t> integer(const char* sql, const Values&... values) {
    Rows result = rows(sql, values...);
    return result.next() ? std::optional(result.integer(0)) : std::nullopt;
  }

 private:
  sqlite3_stmt* prepared(const char* sql);
  void bind(sqlite3_stmt* statement, int position, std::uint64_t value);
  void bind(sqlite3_stmt* statement, int position, std::string_view text);
  void bind(sqlite3_stmt* statement, int position, const ContentHash& hash);
  void check(int status) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>>
      statements_;
};

}  // namespace shapedex
