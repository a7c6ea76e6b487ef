// Sources and probes, which act on single cells after every step, within the tasks.
#pragma once

#include <bit>
#include <cstring>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "scree/stencil/box.hpp"

namespace scree::stencil {

// Adds `amount(step)` to its cell, member by member, once the rule has computed that step. Like a rule, the
// function must be pure: many threads call it, and some more than once.
template <class Cell>
struct Source {
  Place place;
  std::function<Cell(Index step)> amount;
};

namespace detail {

struct Recording {
  std::vector<Place> places;
  Index cell_bytes = 0;
  Index steps = 0;
  std::vector<std::byte> samples = {};  // a cell for each place, step after step

  // Throws InputError.
  const std::byte* sample(Index step, Index probe) const;
  void write_npy(const std::filesystem::path& path,
                 const std::function<double(const std::byte*)>& number_of) const;
};

}  // namespace detail

// Their cells after each step of the runs that they were given to, with what the sources added. Every rank
// gets all of them.
template <class Cell>
class Probes {
 public:
  explicit Probes(std::vector<Place> places) : recording_{std::move(places), sizeof(Cell)} {}
  Probes(std::initializer_list<Place> places) : Probes(std::vector<Place>(places)) {}

  const std::vector<Place>& places() const { return recording_.places; }
  Index steps() const { return recording_.steps; }
  // Both count from 0. Throws InputError if there is no such sample.
  Cell get(Index step, Index probe) const { return cell_at(recording_.sample(step, probe)); }
  // Forgets the samples.
  void clear() { recording_ = {recording_.places, sizeof(Cell)}; }

  // As a (steps, probes) array of float64. Only one rank need call it.
  template <class NumberOf = std::identity>
  void write_npy(const std::filesystem::path& path, const NumberOf& number_of = {}) const {
    recording_.write_npy(
        path, [&](const std::byte* cell) { return static_cast<double>(number_of(cell_at(cell))); });
  }

  friend detail::Recording* recording_of(Probes* probes) {
    return probes != nullptr ? &probes->recording_ : nullptr;
  }

 private:
  static Cell cell_at(const std::byte* bytes) {
    std::array<std::byte, sizeof(Cell)> cell{};
    std::memcpy(cell.data(), bytes, sizeof(Cell));
    return std::bit_cast<Cell>(cell);
  }

  detail::Recording recording_;
};

}  // namespace scree::stencil
