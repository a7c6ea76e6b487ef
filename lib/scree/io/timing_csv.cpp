#include "scree/io/timing_csv.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::io {
namespace {

constexpr std::string_view kTimingHeader =
    "machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;label;arg;config;time";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A spreadsheet runs a cell that starts like a formula, quoted or not; after an apostrophe it is text.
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

std::string timing_line(const TimingRow& row) {
  const bool size_is_number = row.size.find_first_not_of("0123456789") == std::string::npos;
  return fmt::format("{};{};{};{};{};{};{};{};{};{};{};{};{};{};{}", timing_cell(row.machine),
                     size_is_number ? row.size : timing_cell(row.size), row.tilew, row.tileh, row.threads,
                     timing_cell(row.kernel), timing_cell(row.variant), timing_cell(row.tiling),
                     row.iterations, timing_cell(row.schedule), timing_cell(row.places),
                     timing_cell(row.label), timing_cell(row.arg), timing_cell(row.config), row.time);
}

class LockedTimingFile {
 public:
  LockedTimingFile(const std::filesystem::path& path, int more_flags)
      : path_(path),
        descriptor_(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | more_flags, DEFFILEMODE)) {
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
  };

  Layout checked_layout() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode))
      throw InputError(cant_append("it is not a regular file"));
    Layout layout;
    layout.bytes = status.st_size;

    std::string header = read_at(0, 2 * kTimingHeader.size());
    if (header.starts_with(kByteOrderMark)) header.erase(0, kByteOrderMark.size());
    if (header.empty()) {
      layout.before_row = fmt::format("{}\n", kTimingHeader);
      return layout;
    }
    if (header.find("\r\n") != std::string::npos) layout.line_end = "\r\n";
    header = header.substr(0, header.find_first_of("\r\n"));
    std::erase(header, '"');
    if (header != kTimingHeader)
      throw InputError(cant_append(fmt::format("its first line is not the header {}", kTimingHeader)));
    if (read_at(layout.bytes - 1, 1) != "\n") layout.before_row = layout.line_end;
    return layout;
  }

  void append(const TimingRow& row) const {
    const Layout layout = checked_layout();
    const std::string text = layout.before_row + timing_line(row) + layout.line_end;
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
