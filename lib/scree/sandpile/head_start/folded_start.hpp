// What the phases of one level of a head start work on.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

enum class Sign { plus, minus };

struct FoldedStart {
  Fold fold;
  Domain domain = {};  // of the whole
  RawView sand = {};   // the kept part. Cells of 8 bytes are signed
  Sign sign = Sign::plus;
};

enum class Counts {
  natural,
  of_either_sign,  // modulo 2^64
};

}  // namespace scree::sandpile
