// What the probes heard, kept on disk so that memory does not grow with the steps.
#pragma once

#include <functional>

#include "scree/geometry/rows.hpp"
#include "scree/io/spool.hpp"

namespace scree::wave {

class Recording {
 public:
  explicit Recording(Index probes);

  Index probes() const { return probes_; }
  Index steps() const { return steps_; }

  // A row is a step. Both throw std::runtime_error; `first` counts from 0.
  void append(View<const double> samples);
  void for_each_block(Index first, Index count, const std::function<void(View<const double>)>& take) const;
  Rows rows() const;

 private:
  Index probes_;
  Index steps_ = 0;
  io::Spool file_;
};

}  // namespace scree::wave
