#pragma once

#include <stdexcept>

namespace scree {

// The request can't be met as it stands. `what()` is one sentence that a user can act on.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace scree
