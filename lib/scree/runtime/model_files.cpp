#include "scree/runtime/model_files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>
#include <vector>

namespace scree::runtime {
namespace {

using Row = std::vector<std::string>;

// The words of each line that has any, without comments. None if the last line is cut off.
std::vector<Row> rows_of(const std::string& text) {
  constexpr std::size_t kLongestRow = 4096;
  std::vector<Row> rows;
  if (!text.ends_with('\n') || text.find('\0') != std::string::npos) return {};
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.size() > kLongestRow) return {};
    std::istringstream words(line.substr(0, line.find('#')));
    if (Row row{std::istream_iterator<std::string>(words), {}}; !row.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

// NaN stands for what has not been measured, so a word that is no number gives -1.
double number_in(const std::string& word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() ? number : -1;
}

bool is_made_of(const std::string& word, const char* letters) {
  return word.find_first_not_of(letters) == std::string::npos;
}
bool is_count(const std::string& word) { return word.size() < 20 && is_made_of(word, "0123456789"); }

// Follows the rows as StarPU's parser does. After a fault, every count is 0.
class ModelParser {
 public:
  explicit ModelParser(const std::string& text) : rows_(rows_of(text)) {}

  bool parse() {
    constexpr int kVersion = 45;
    constexpr int kKindsOfWorker = 6;
    constexpr int kMost = 1024;
    if (count(kVersion, kVersion) == 0) return false;
    for (int combinations = count(0, kMost); combinations > 0; --combinations) {
      for (int devices = count(1, kMost); devices > 0; --devices) {
        count(0, kKindsOfWorker - 1);
        count(0, kMost);  // the device
        count(1, kMost);  // its cores
      }
      for (int implementations = count(0, kMost); implementations > 0; --implementations) {
        int entries = count(0, static_cast<int>(rows_.size()));
        take("rrrrrrccc");
        take("rrr");
        count(0, 0);  // the coefficients of a multiple regression
        for (; entries > 0; --entries) take("xcrttttc");
      }
    }
    return sound_ && next_ == rows_.size();
  }

 private:
  // A letter for each word: a count, a hash, a time, or a regression's term.
  void take(std::string_view form) {
    const auto fits = [](char kind, const std::string& word) {
      if (kind == 'c') return is_count(word);
      if (kind == 'x') return word.size() <= 8 && is_made_of(word, "0123456789abcdef");
      const double number = number_in(word);
      return word.size() < 24 && (kind == 'r' ? number != -1 : number >= 0 && std::isfinite(number));
    };
    sound_ = sound_ && next_ < rows_.size() &&
             std::equal(form.begin(), form.end(), rows_[next_].begin(), rows_[next_].end(), fits);
    ++next_;
  }

  int count(int least, int most) {
    take("c");
    const double value = sound_ ? number_in(rows_[next_ - 1][0]) : 0;
    sound_ = sound_ && least <= value && value <= most;
    return sound_ ? static_cast<int>(value) : 0;
  }

  const std::vector<Row> rows_;
  std::size_t next_ = 0;
  bool sound_ = true;
};

// A row and a column for each memory.
bool is_whole_matrix(const std::vector<Row>& rows) {
  const auto is_whole_row = [&](const Row& row) {
    return row.size() == rows.size() &&
           std::none_of(row.begin(), row.end(), [](auto& word) { return number_in(word) < 0; });
  };
  return !rows.empty() && std::all_of(rows.begin(), rows.end(), is_whole_row);
}

}  // namespace

bool is_whole_model(const std::string& text) { return ModelParser(text).parse(); }

bool are_whole_bus_files(const std::map<std::string, std::string>& texts) {
  const auto rows = [&](const char* extension) {
    return rows_of(texts.contains(extension) ? texts.at(extension) : "");
  };
  // The numbers of cores, of NUMA nodes, and of each kind of device.
  std::vector<double> counts;
  for (const Row& row : rows("config")) {
    if (row.size() != 1 || !is_count(row[0])) return false;
    counts.push_back(number_in(row[0]));
  }
  if (counts.size() < 4 || !texts.contains("affinity")) return false;

  // For each device: its number within its kind, then the NUMA nodes, nearest first.
  const std::vector<Row> affinities = rows("affinity");
  auto row = affinities.begin();
  for (auto devices = counts.begin() + 2; devices != counts.end(); ++devices) {
    for (int device = 0; device < *devices; ++device, ++row) {
      const auto is_node = [&](const std::string& word) {
        return is_count(word) && number_in(word) < counts[1];
      };
      if (row == affinities.end() || static_cast<double>(row->size()) != 1 + counts[1] ||
          row->front() != std::to_string(device) || !std::all_of(row->begin() + 1, row->end(), is_node))
        return false;
    }
  }
  return is_whole_matrix(rows("latency")) && is_whole_matrix(rows("bandwidth"));
}

}  // namespace scree::runtime
