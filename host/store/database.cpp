#include "host/store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "shapedex/error.h"

namespace shapedex {

Database::Database(fs::path file, bool create)
    : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  // Readers ask to write too, so as to roll back after a killed writer. On read-only media SQLite
  // settles for reading.
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      fs::absolute(file_).c_str(), &opened,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  connection_.reset(opened);
  check(status);
  constexpr int kPatienceMilliseconds =
      120'000;  // A commit and a reader's start wait for each other.
  sqlite3_busy_timeout(opened, kPatienceMilliseconds);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const char* reason = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
    throw DataError(fmt::format("{} is damaged ({}); restore it, or index into a new folder",
                                file_.string(), reason));
  }
  throw FileError(fmt::format("{}: {}", file_.string(), reason));
}

void Database::script(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

// The result resets the statement, which stays prepared.
Database::Statement Database::start(const char* head, std::string_view tuple, std::string_view tail,
                                    std::size_t tuples) {
  Statement& kept =
      statements_.try_emplace({head, tuples}, nullptr, sqlite3_finalize).first->second;
  if (sqlite3_stmt* statement = nullptr; !kept) {
    const std::string sql =
        fmt::format("{} {} {}", head, fmt::join(std::vector(tuples, tuple), ","), tail);
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
    kept.reset(statement);
  }
  return {kept.get(), sqlite3_reset};
}

void Database::bind(sqlite3_stmt* statement, int position, std::uint64_t value) {
  check(sqlite3_bind_int64(statement, position, static_cast<sqlite3_int64>(value)));
}

void Database::bind(sqlite3_stmt* statement, int position, std::string_view text) {
  check(sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_STATIC, SQLITE_UTF8));
}

void Database::bind_blob(sqlite3_stmt* statement, int position, const void* bytes, int size) {
  check(sqlite3_bind_blob(statement, position, bytes, size, SQLITE_STATIC));
}

bool Database::step(sqlite3_stmt* statement) const {
  const int status = sqlite3_step(statement);
  check(status);
  return status == SQLITE_ROW;
}

std::string_view Database::bytes_in(sqlite3_stmt* statement, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))};
}

void Database::read(sqlite3_stmt* statement, int column, std::uint64_t& value) {
  value = sqlite3_column_int64(statement, column);
}

}  // namespace shapedex
