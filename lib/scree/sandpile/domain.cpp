#include "scree/sandpile/domain.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include <set>
#include <utility>
#include "scree/geometry/error.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {
namespace {

void clear_bits(std::uint64_t* words, Index left, Index right) {
  while (left < right) {
    const Index shift = left % Sinks::kWordBits;
    const Index count = std::min(right - left, Sinks::kWordBits - shift);
    words[left / Sinks::kWordBits] &= ~(UINT64_MAX >> (Sinks::kWordBits - count) << shift);
    left += count;
  }
}

// Each row can only add one to the side, so it need only be searched for that.
Index largest_square(const Sinks& sinks, Extent cells) {
  std::vector<std::int32_t> first_live_row(cells.width);
  Index side = 0;
  for (Index row = 0; row < cells.height; ++row) {
    sinks.for_each_sink_run(row, [&](Index left, Index right) {
      std::fill(first_live_row.begin() + left, first_live_row.begin() + right, row + 1);
    });
    const auto reaches = [](std::int32_t first, Index top) { return first <= top; };
    if (std::search_n(first_live_row.begin(), first_live_row.end(), side + 1, row - side, reaches) !=
        first_live_row.end())
      ++side;
  }
  return side;
}

// The coarse cells within half a step of the fine ones from `first` up to `end`. The rings coincide.
std::pair<Index, Index> nearest_coarse(Index first, Index end, Index fine, Index coarse) {
  const auto from_start = [&](Index index) {
    return std::max<Index>(0, divide_up(2 * (index + 1) * (coarse + 1) + fine + 1, 2 * (fine + 1)) - 2);
  };
  return {from_start(first), coarse - from_start(fine - end)};
}

}  // namespace

Domain::Domain(Extent cells, const std::function<void(const AddRun&)>& draw) : cells_(cells) {
  check_extent(cells);
  runtime::Ranks().require_memory(static_cast<double>(pitch() * cells.height) * sizeof(std::uint64_t),
                                  fmt::format("A domain of {}x{} cells", cells.width, cells.height));
  std::vector<std::uint64_t> words(pitch() * cells.height, UINT64_MAX);
  draw([&](Index row, Index left, Index right) {
    if (left >= right) return;
    if (row < 0 || row >= cells.height || left < 0 || right > cells.width) {
      throw InputError(fmt::format("The domain has cells outside its grid of {}x{}, in row {}.", cells.width,
                                   cells.height, row));
    }
    clear_bits(&words[row * pitch()], left, right);
  });
  if (Sinks(words.data(), pitch(), Rect::of(cells)).pruned().none()) return;
  words_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(words));
  breadth_ = largest_square(all_sinks(), cells);
}

Domain Domain::disc(Extent cells) {
  // Counted in half cells, all is whole.
  const Index diameter = std::min(cells.width, cells.height);
  return {cells, [&](const AddRun& add) {
            for (Index row = 0; row < cells.height; ++row) {
              const Index down = 2 * row + 1 - cells.height;
              const Index room = diameter * diameter - down * down;
              if (room < 0) continue;
              auto across = static_cast<Index>(std::sqrt(static_cast<double>(room))) + 1;
              while (across * across > room) --across;
              const Index left = (cells.width - across) / 2;
              add(row, left, cells.width - left);
            }
          }};
}

Domain Domain::read(const std::filesystem::path& path, std::optional<Extent> cells,
                    const io::MaskOptions& options) {
  const Extent own = io::grid_extent_in(path, options.read);
  if (cells && own != *cells && io::mask_states_size(path, options.read)) {
    throw InputError(fmt::format("The mask '{}' has {}x{} cells, but the grid has {}x{}.", path.string(),
                                 own.width, own.height, cells->width, cells->height));
  }
  cells = cells.value_or(own);
  Domain domain(*cells, [&](const AddRun& add) {
    io::read_mask(
        path, [&](Index row, Index column) { add(row, column, column + 1); }, options.read);
  });
  if (options.inverted) {
    domain = Domain(*cells, [&](const AddRun& add) {
      for (Index row = 0; row < cells->height; ++row)
        domain.all_sinks().for_each_sink_run(row, [&](Index left, Index right) { add(row, left, right); });
    });
  }
  if (domain.breadth(*cells) == 0)
    throw InputError(fmt::format("The mask '{}' has no live cell.", path.string()));
  return domain;
}

Domain Domain::joined(const Connectivity& connectivity) const {
  Domain domain = *this;
  domain.connectivity_ = connectivity;
  return domain;
}

Domain Domain::with_sinks(Extent cells, const std::vector<std::array<Index, 2>>& sinks) const {
  if (sinks.empty()) return *this;
  check_fits(cells);
  const std::set sorted(sinks.begin(), sinks.end());
  for (const auto [row, column] : sorted) {
    if (Rect::of(cells).contains(row, column)) continue;
    throw InputError(
        fmt::format("The sink {},{} is off the grid, whose rows are 0 to {} and columns 0 to {}.", row,
                    column, cells.height - 1, cells.width - 1));
  }
  const auto draw = [&](const AddRun& add) {
    for (Index row = 0; row < cells.height; ++row) {
      this->sinks(Rect::of(cells)).for_each_live_run(row, [&](Index left, Index right) {
        for (auto next = sorted.lower_bound({row, left}); next != sorted.lower_bound({row, right}); ++next)
          add(row, std::exchange(left, (*next)[1] + 1), (*next)[1]);
        add(row, left, right);
      });
    }
  };
  return Domain(cells, draw).joined(connectivity_);
}

Domain Domain::unrolled(Margins margins) const {
  if (is_rectangle()) return {};
  const LatticeGraph whole = graph(*cells_);
  const Rect all = Rect::of(*cells_).grown(margins);
  return {all.extent(), [&](const AddRun& add) {
            for (Index row = all.top; row < all.bottom; ++row) {
              if (whole.y.wrapped(row) < 0) continue;
              all_sinks().for_each_live_run(whole.y.wrapped(row), [&](Index left, Index right) {
                for (const Index shift : {-cells_->width, Index{0}, cells_->width})
                  add(row - all.top, std::max(left + shift, all.left) - all.left,
                      std::min(right + shift, all.right) - all.left);
              });
            }
          }};
}

Index Domain::breadth(Extent cells) const {
  const LatticeGraph whole = graph(cells);
  Index shortest = INT64_MAX;
  Index shortest_open = INT64_MAX;
  Index longest = 0;
  for (const LatticeAxis axis : {whole.x, whole.y, whole.is_solid() ? whole.z : whole.y}) {
    shortest = std::min(shortest, axis.length);
    longest = std::max(longest, axis.length);
    if (!axis.periodic) shortest_open = std::min(shortest_open, axis.length);
  }
  const Index unhindered = std::min(shortest_open, longest);
  // A square that takes half of a periodic side may go on round it.
  const bool is_open = is_rectangle() || (connectivity_.periodic.any() && 2 * breadth_ + 2 >= shortest);
  return is_open && (is_rectangle() || breadth_ > 0) ? unhindered : std::min(breadth_, unhindered);
}

void Domain::check_fits(Extent cells) const {
  connectivity_.check_fits(cells);
  if (cells_ && *cells_ != cells) {
    throw InputError(fmt::format("The domain has {}x{} cells, but the grid has {}x{}.", cells_->width,
                                 cells_->height, cells.width, cells.height));
  }
}

bool Domain::same_from_left_and_right() const {
  bool same = true;
  std::vector<Index> ends;
  for (Index row = 0; same && !is_rectangle() && row < cells_->height; ++row) {
    ends.clear();
    all_sinks().for_each_sink_run(row, [&](Index left, Index right) {
      ends.insert(ends.end(), {left, right});
    });
    same = std::equal(ends.begin(), ends.end(), ends.rbegin(),
                      [this](Index end, Index image) { return end + image == cells_->width; });
  }
  return same;
}

bool Domain::same_from_top_and_bottom() const {
  bool same = true;
  for (Index row = 0; same && !is_rectangle() && row < cells_->height / 2; ++row) {
    const auto upper = words_->begin() + row * pitch();
    same = std::equal(upper, upper + pitch(), words_->end() - (row + 1) * pitch());
  }
  return same;
}

// It is if each end of a run along a row is one along the transposed column, and the columns have no others.
bool Domain::is_own_transpose() const {
  if (is_rectangle()) return true;
  const Index side = cells_->width;
  const Sinks all = all_sinks();
  const auto is_sink = [&](Index row, Index column) { return row < 0 || row == side || all.at(row, column); };
  bool same = side == cells_->height;
  Index unmatched_ends = 0;
  for (Index row = 0; same && row <= side; ++row) {
    for (Index word = 0; word < pitch(); ++word) {
      const auto bits = [&](Index at) {
        return at < 0 || at == side ? UINT64_MAX : (*words_)[at * pitch() + word];
      };
      unmatched_ends += std::popcount(bits(row - 1) ^ bits(row));
    }
    if (row == side) break;
    all.for_each_live_run(row, [&](Index left, Index right) {
      for (const Index end : {left, right}) same = same && is_sink(end - 1, row) != is_sink(end, row);
      unmatched_ends -= 2;
    });
  }
  return same && unmatched_ends == 0;
}

Domain Domain::shrunk(Extent cells) const {
  if (is_rectangle()) return {};
  std::vector<std::uint8_t> sinks(cells.width);
  return {cells, [&](const AddRun& add) {
            Index first = 0;
            for (Index row = 0; row < cells.height; ++row) {
              const auto rows_near = [&](Index fine) {
                return nearest_coarse(fine, fine + 1, cells_->height, cells.height);
              };
              std::fill(sinks.begin(), sinks.end(), 0);
              while (first < cells_->height && rows_near(first).second <= row) ++first;
              for (Index fine = first; fine < cells_->height && rows_near(fine).first <= row; ++fine) {
                all_sinks().for_each_sink_run(fine, [&](Index left, Index right) {
                  const auto columns = nearest_coarse(left, right, cells_->width, cells.width);
                  std::fill_n(sinks.begin() + columns.first, columns.second - columns.first, 1);
                });
              }
              for (auto right = sinks.begin(); right != sinks.end();) {
                const auto left = std::find(right, sinks.end(), 0);
                right = std::find(left, sinks.end(), 1);
                add(row, left - sinks.begin(), right - sinks.begin());
              }
            }
          }};
}

void Domain::clear_outside(RawView grid, const runtime::Ranks& ranks) const {
  engine::DistributedView(grid, ranks).for_each_block([&](Rect block) {
    sinks(block).clear(grid.window(block));
  });
}

}  // namespace scree::sandpile
