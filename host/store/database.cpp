#include "host/store/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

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

sqlite3_stmt* Database::prepared(const char* sql) {
  if (const auto known = statements_.find(sql); known != statements_.end())
    return known->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  statements_.try_emplace(sql, statement, sqlite3_finalize);
  return statement;
}

void Database::bind(sqlite3_stmt* statement, int position, std::uint64_t value) {
  check(sqlite3_bind_int64(statement, position, static_cast<sqlite3_int64>(value)));
}

// NOLINTBEGIN(performance-no-int-to-ptr): SQLITE_TRANSIENT
void Database::bind(sqlite3_stmt* statement, int position, std::string_view text) {
  check(sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Database::bind(sqlite3_stmt* statement, int position, const ContentHash& hash) {
  check(sqlite3_bind_blob(statement, position, hash.data(), sizeof hash, SQLITE_TRANSIENT));
}
// NOLINTEND(performance-no-int-to-ptr)

Database::Rows::~Rows() { sqlite3_reset(statement_); }

bool Database::Rows::next() {
  const int status = sqlite3_step(statement_);
  database_->check(status);
  return status == SQLITE_ROW;
}

std::uint64_t Database::Rows::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

ContentHash Database::Rows::hash(int column) const {
  ContentHash hash{};
  text(column).copy(reinterpret_cast<char*>(hash.data()), sizeof hash);
  return hash;
}

}  // namespace shapedex
