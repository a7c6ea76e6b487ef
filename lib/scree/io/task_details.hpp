// What a trace knows of a task beside its kernel, its tile and when it ran.
#pragma once

#include "scree/geometry/rect.hpp"

namespace scree::io {

struct TaskDetails {
  Index id = 0;     // from 1, within its rank; 0 if it is not a StarPU task
  Index phase = 0;  // a rank's tasks of one phase all end before any of the next begins
  Index level = 0;  // of a head start, from 1; else 0
  Extent grid = {};
  Index priority = 0;
  double work = 0;  // cell updates
  // In seconds.
  double ready = 0;      // when all that it depends on had ended
  double taken = 0;      // when its worker took it, and began to wait for its data
  double predicted = 0;  // its length by the performance model; 0 if that could not tell
};

}  // namespace scree::io
