#include "scree/io/timing_csv.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::io {
namespace {

constexpr std::string_view kTimingHeader =
    "machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;label;arg;config;time";
constexpr std::size_t kLongestFirstLine = 4096;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Quotes a cell. A spreadsheet evaluates a cell that starts like a formula even if it is quoted, so such a
// cell gets a leading apostrophe, which marks it as text.
std::string timing_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    if (letter == '"') cell += '"';
    cell += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  const std::size_t first = cell.find_first_not_of(' ');
  const bool needs_guard =
      first != std::string::npos && std::string_view("=+-@'").find(cell[first]) != std::string_view::npos;
  return fmt::format("\"{}{}\"", needs_guard ? "'" : "", cell);
}

std::vector<std::string> columns_of(const std::string& header) {
  std::vector<std::string> columns;
  std::istringstream names(header);
  for (std::string name; std::getline(names, name, ';');) columns.push_back(name);
  return columns;
}

// EasyPAP's columns differ between its versions, so this asks only for four that they share.
bool is_timing_header(const std::vector<std::string>& columns) {
  const auto has = [&](const char* name) {
    return std::find(columns.begin(), columns.end(), name) != columns.end();
  };
  return has("machine") && has("kernel") && has("variant") && has("time");
}

// Formats a row for the columns in `header`. In a file that EasyPAP started, cells follow its style: they are
// unquoted where that is safe, and empty ones become "none" or "unlabeled".
std::string timing_line(const TimingRow& row, const std::string& header) {
  const bool is_own = header == kTimingHeader;
  const auto text = [is_own](const std::string& cell) {
    const std::string quoted = timing_cell(cell);
    return is_own || quoted != '"' + cell + '"' || cell.find(';') != std::string::npos ? quoted : cell;
  };
  const auto text_or = [&](const std::string& cell, const char* none) {
    return text(cell.empty() && !is_own ? none : cell);
  };
  const std::string size =
      row.size.find_first_not_of("0123456789") == std::string::npos ? row.size : text(row.size);
  std::map<std::string, std::string> cells{{"machine", text(row.machine)},
                                           {"size", size},
                                           {"dim", size},
                                           {"tilew", std::to_string(row.tilew)},
                                           {"tileh", std::to_string(row.tileh)},
                                           {"tile", std::to_string(row.tilew)},
                                           {"threads", std::to_string(row.threads)},
                                           {"kernel", text(row.kernel)},
                                           {"variant", text(row.variant)},
                                           {"tiling", text(row.tiling)},
                                           {"iterations", std::to_string(row.iterations)},
                                           {"schedule", text(row.schedule)},
                                           {"places", text(row.places)},
                                           {"label", text_or(row.label, "unlabeled")},
                                           {"arg", text_or(row.arg, "none")},
                                           {"config", text_or(row.config, "none")},
                                           {"time", std::to_string(row.time)},
                                           {"total_cycles", "-1"},
                                           {"total_stalls", "-1"}};
  std::vector<std::string> line = columns_of(header);
  for (std::string& cell : line) cell = cells[cell];
  return fmt::to_string(fmt::join(line, ";"));
}

class LockedTimingFile {
 public:
  LockedTimingFile(const std::filesystem::path& path, int more_flags)
      : path_(path),
        descriptor_(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | more_flags, DEFFILEMODE)) {
    if (descriptor_ < 0 && (errno == ENOSPC || errno == EDQUOT))
      throw std::runtime_error(cant_append(std::strerror(errno)));
    if (descriptor_ < 0) throw InputError(cant_append(std::strerror(errno)));
    // Some cluster file systems have no locks. A line still goes out in one write there.
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  LockedTimingFile(const LockedTimingFile&) = delete;
  LockedTimingFile& operator=(const LockedTimingFile&) = delete;
  ~LockedTimingFile() { close(descriptor_); }

  struct Layout {
    Index bytes = 0;
    std::string before_row;  // the header, or a line end that is missing
    std::string line_end = "\n";
    std::string header{kTimingHeader};
  };

  Layout checked_layout() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode))
      throw InputError(cant_append("it is not a regular file"));
    Layout layout;
    layout.bytes = status.st_size;

    std::string header = read_at(0, kLongestFirstLine);
    if (header.starts_with(kByteOrderMark)) header.erase(0, kByteOrderMark.size());
    if (header.empty()) {
      layout.before_row = fmt::format("{}\n", kTimingHeader);
      return layout;
    }
    if (header.find("\r\n") != std::string::npos) layout.line_end = "\r\n";
    header = header.substr(0, header.find_first_of("\r\n"));
    std::erase(header, '"');
    if (!is_timing_header(columns_of(header)))
      throw InputError(
          cant_append(fmt::format("its first line is not the header {}, nor EasyPAP's", kTimingHeader)));
    layout.header = header;
    if (read_at(layout.bytes - 1, 1) != "\n") layout.before_row = layout.line_end;
    return layout;
  }

  void append(const TimingRow& row) const {
    const Layout layout = checked_layout();
    const std::string text = layout.before_row + timing_line(row, layout.header) + layout.line_end;
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written == std::ssize(text)) return;
    if (written < 0) throw std::runtime_error(cant_append(std::strerror(errno)));
    const bool undone = ftruncate(descriptor_, layout.bytes) == 0;
    throw std::runtime_error(
        cant_append(undone ? "there is no room" : "there is room for only part of a line"));
  }

 private:
  std::string cant_append(std::string_view reason) const {
    return fmt::format("Can't append timings to '{}': {}.", path_.string(), reason);
  }

  std::string read_at(Index offset, std::size_t most_bytes) const {
    std::string text(most_bytes, '\0');
    const ssize_t bytes = pread(descriptor_, text.data(), text.size(), offset);
    if (bytes < 0) throw InputError(cant_append(std::strerror(errno)));
    text.resize(bytes);
    return text;
  }

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace

void check_timing_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) {
    LockedTimingFile(path, 0).checked_layout();
  } else {
    const OutputFile never_committed(path);
  }
}

void append_timing(const std::filesystem::path& path, const TimingRow& row) {
  LockedTimingFile(path, O_CREAT).append(row);
}

}  // namespace scree::io
