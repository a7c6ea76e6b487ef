// Every device kernel, for a compiler that takes them as C++.
#pragma once

#include "codelets/dialect.h"
#include "codelets/lattice/parameters.h"
#include "codelets/percolation/parameters.h"
#include "codelets/sandpile/parameters.h"
#include "codelets/wave/parameters.h"

namespace scree::kernels {
#include "codelets/cells.cl"
#include "codelets/lattice/kernel.cl"
#include "codelets/percolation/kernel.cl"
#include "codelets/percolation/torus.cl"
#include "codelets/sandpile/kernel.cl"
#include "codelets/wave/kernel.cl"
#include "codelets/wave/stages.cl"
}  // namespace scree::kernels
