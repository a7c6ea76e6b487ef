#include "scree/wave/recording.hpp"

#include <vector>

namespace scree::wave {

Recording::Recording(Index probes) : probes_(probes), file_("the probes' samples") {}

void Recording::append(View<const double> samples) {
  for (Index row = 0; row < samples.height(); ++row)
    file_.write(std::as_bytes(std::span(samples.row(row), probes_)));
  steps_ += samples.height();
}

void Recording::for_each_block(Index first, Index count,
                               const std::function<void(View<const double>)>& take) const {
  constexpr Index kSamplesPerBlock = Index{1} << 14;
  const Index row_bytes = probes_ * Index{sizeof(double)};
  const Index block_rows = divide_up(kSamplesPerBlock, probes_);
  std::vector<double> block(block_rows * probes_);
  for (Index top = first; top < first + count; top += block_rows) {
    const Index rows = std::min(block_rows, first + count - top);
    file_.read(top * row_bytes, std::as_writable_bytes(std::span(block).first(rows * probes_)));
    take({block.data(), {probes_, rows}});
  }
}

Rows Recording::rows() const {
  static constexpr Index kRowsAtOnce = 1024;
  return {{probes_, steps_},
          sizeof(double),
          [this, first = Index{0}, held = std::vector<double>()](Index row) mutable -> RawView {
            if ((row - first) * probes_ >= std::ssize(held)) {
              first = row;
              held.clear();
              for_each_block(row, std::min(kRowsAtOnce, steps_ - row), [&](View<const double> block) {
                held.insert(held.end(), block.row(0), block.row(block.height()));
              });
            }
            return View(&held[(row - first) * probes_], Extent{probes_, 1});
          }};
}

}  // namespace scree::wave
