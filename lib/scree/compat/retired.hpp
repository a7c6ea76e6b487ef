// Copied to the path of each header that an earlier release installed and that has since gone, or become the
// library's own. What programs could use of those is in these.
#include "scree/avalanche.hpp"
#include "scree/compat/png_reader.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/io/spool.hpp"
#include "scree/percolation.hpp"
#include "scree/runtime/slices.hpp"
#include "scree/runtime/tasks.hpp"
#include "scree/sandpile.hpp"
#include "scree/stencil.hpp"
#include "scree/wave.hpp"
