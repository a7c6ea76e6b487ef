#pragma once

namespace scree {

// The instruction set that the CPU kernels use on this machine, such as "AVX2".
const char* instruction_set() noexcept;

}  // namespace scree
