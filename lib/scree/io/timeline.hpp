// Pairs a trace's sends with its receipts, and sorts tasks and transfers by time. A temporary SQLite database
// does both on disk, so memory does not grow with the trace.
#pragma once

#include <sqlite3.h>

#include <functional>
#include <memory>

#include "scree/io/paje.hpp"

namespace scree::io {

class Timeline {
 public:
  using Visit = std::function<void(const TraceRecord&)>;

  Timeline();

  // Takes a task, or a whole transfer from `for_each_transfer`.
  void add_span(const TraceRecord& span);
  // Takes a send or a receipt.
  void add_half(const TraceRecord& half);

  // Visits each send that has a receipt, with the receipt's time as its `end` and its id as its `key`. A send
  // or a receipt on its own is dropped, since pj_dump refuses a link with one end.
  void for_each_transfer(const Visit& visit) const;
  void for_each_span_by_time(const Visit& visit) const;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement prepare(const char* sql) const;
  // The query's columns are a record, the time at which it ends, and perhaps a new key.
  void select(const char* sql, const Visit& visit) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  Statement insert_span_{nullptr, sqlite3_finalize};
  Statement insert_half_{nullptr, sqlite3_finalize};
};

}  // namespace scree::io
