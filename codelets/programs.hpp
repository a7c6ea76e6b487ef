// The device kernels.
#pragma once

#include "scree/device/queue.hpp"

namespace scree {

const device::Program& sandpile_program();
const device::Program& lattice_program();
const device::Program& wave_program();
const device::Program& wave_stages_program();
const device::Program& percolation_program();
const device::Program& percolation_torus_program();

}  // namespace scree
