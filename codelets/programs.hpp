// The device kernels.
#pragma once

#include "scree/device/queue.hpp"

namespace scree {

const device::Program& sandpile_program();
const device::Program& wave_program();
const device::Program& wave_stages_program();
const device::Program& percolation_program();

}  // namespace scree
