// Reads whole arrays through `open_array`.
#pragma once

#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/io/array_reader.hpp"
#include "tests/support/random.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {

template <class Value>
struct ArrayOf {
  Extent extent;
  std::vector<Value> cells;

  Value& at(Index row, Index column) { return cells.at(row * extent.width + column); }
  bool operator==(const ArrayOf&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const ArrayOf& array) {
    out << array.extent.width << 'x' << array.extent.height << ':';
    for (const Value value : array.cells) out << ' ' << value;
    return out;
  }
};

using CountArray = ArrayOf<std::uint64_t>;
using RealArray = ArrayOf<double>;

inline CountArray random_counts(Random& random, Index bits) {
  CountArray array{{random.between(1, 11), random.between(1, 11)}, {}};
  for (Index i = 0; i < array.extent.cells(); ++i) {
    const std::uint64_t word =
        std::uint64_t(random.between(0, UINT32_MAX)) << 32 | random.between(0, UINT32_MAX);
    array.cells.push_back(word >> (64 - random.between(1, bits)));
  }
  return array;
}

template <class Value>
ArrayOf<Value> gathered_by(io::ArrayReader& reader,
                           void (io::ArrayReader::*read)(const io::TakeRun<Value>&)) {
  ArrayOf<Value> array{reader.extent(), std::vector<Value>(reader.extent().cells())};
  (reader.*read)([&](Index row, Index column, std::span<const Value> run) {
    for (const Value value : run) array.at(row, column++) += value;
  });
  return array;
}

struct ArrayFiles : Scratch {
  using Format = std::optional<std::string>;

  std::unique_ptr<io::ArrayReader> opened(const std::string& bytes, const Format& format = {}) const {
    write_file(path() / name, bytes);
    return io::open_array(path() / name, {.format = format});
  }

  // Twice, since the second reading must give the same.
  CountArray counts(const std::string& bytes, const Format& format = {}) const {
    const auto reader = opened(bytes, format);
    gathered_by(*reader, &io::ArrayReader::read);
    return gathered_by(*reader, &io::ArrayReader::read);
  }

  RealArray reals(const std::string& bytes, const Format& format = {}) const {
    return gathered_by(*opened(bytes, format), &io::ArrayReader::read_reals);
  }

  void refused(const std::string& bytes, const std::string& naming, const Format& format = {}) const {
    std::string sentence = "no refusal";
    try {
      counts(bytes, format);
    } catch (const InputError& error) {
      sentence = error.what();
    }
    BOOST_TEST((sentence.find(naming) != std::string::npos && sentence.find(name) != std::string::npos),
               "expected \"" << naming << "\", got: " << sentence);
  }

  std::string name = "array";
};

}  // namespace scree::test
