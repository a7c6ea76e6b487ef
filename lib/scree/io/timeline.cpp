#include "scree/io/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace scree::io {
namespace {

int check(int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  throw std::runtime_error(fmt::format(
      "Can't sort the trace in temporary files (TMPDIR picks the folder): {}.", sqlite3_errstr(status)));
}

void insert(sqlite3_stmt* row) {
  check(sqlite3_step(row));
  sqlite3_reset(row);
  sqlite3_clear_bindings(row);
}

}  // namespace

Timeline::Timeline() {
  sqlite3* database = nullptr;
  const int status = sqlite3_open("", &database);
  database_.reset(database);
  check(status);
  check(sqlite3_exec(database,
                     "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; BEGIN;"
                     "CREATE TABLE spans (record, start, finish);"
                     "CREATE TABLE halves (send, received_at, sender, receiver, key, receipt);",
                     nullptr, nullptr, nullptr));
  insert_span_ = prepare("INSERT INTO spans VALUES (?, ?, ?)");
  insert_half_ = prepare("INSERT INTO halves VALUES (?, ?, ?, ?, ?, ?)");
}

void Timeline::add_span(const TraceRecord& span) {
  sqlite3_stmt* row = insert_span_.get();
  sqlite3_bind_blob(row, 1, &span, sizeof(span), SQLITE_STATIC);
  sqlite3_bind_double(row, 2, span.start);
  sqlite3_bind_double(row, 3, span.end);
  insert(row);
}

// Each half fills one of the first two columns, and leaves the other null.
void Timeline::add_half(const TraceRecord& half) {
  sqlite3_stmt* row = insert_half_.get();
  half.kind == TraceRecord::Kind::send ? sqlite3_bind_blob(row, 1, &half, sizeof(half), SQLITE_STATIC)
                                       : sqlite3_bind_double(row, 2, half.start);
  sqlite3_bind_int(row, 3, half.rank);
  sqlite3_bind_int(row, 4, half.receiver);
  sqlite3_bind_int64(row, 5, half.key);
  if (half.kind == TraceRecord::Kind::receipt) sqlite3_bind_int64(row, 6, half.details.id);
  insert(row);
}

void Timeline::for_each_transfer(const Visit& visit) const {
  select(
      "SELECT max(send), max(received_at), max(receipt) FROM halves GROUP BY sender, receiver, key "
      "HAVING count(send) > 0 AND count(received_at) > 0",
      visit);
}

void Timeline::for_each_span_by_time(const Visit& visit) const {
  select("SELECT record, finish FROM spans ORDER BY start, finish", visit);
}

Timeline::Statement Timeline::prepare(const char* sql) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

void Timeline::select(const char* sql, const Visit& visit) const {
  const Statement rows = prepare(sql);
  while (check(sqlite3_step(rows.get())) == SQLITE_ROW) {
    TraceRecord record;
    std::memcpy(&record, sqlite3_column_blob(rows.get(), 0), sizeof(record));
    // The ranks' clocks differ a little, so a receipt may seem to come before its send.
    record.end = std::max(record.start, sqlite3_column_double(rows.get(), 1));
    if (sqlite3_column_count(rows.get()) > 2) record.key = sqlite3_column_int64(rows.get(), 2);
    visit(record);
  }
}

}  // namespace scree::io
