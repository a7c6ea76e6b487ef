// .npy files, made and read without the library.
#pragma once

#include <cstring>
#include <string>
#include <vector>

namespace scree::test {

inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

template <class Item>
std::string bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

// All that follows the header's one line.
inline std::vector<double> doubles_in(const std::string& file) {
  const std::size_t start = file.find('\n', 10) + 1;
  std::vector<double> values((file.size() - start) / sizeof(double));
  std::memcpy(values.data(), file.data() + start, values.size() * sizeof(double));
  return values;
}

}  // namespace scree::test
