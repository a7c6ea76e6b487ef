// Private to the runtime: StarPU's own environment variables. It aborts on a value that it can't take.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"
#include "scree/runtime/environment.hpp"

namespace scree::runtime {

// Throws InputError, naming a variable that has a bad value or can't work here. Unsets the empty ones, which
// StarPU would take for 0.
void check_starpu_variables(ScopedEnvironment& environment);

// Empty if the variable is not set. These throw InputError.
std::optional<Index> number_in_variable(const std::string& name);
std::optional<std::vector<Index>> numbers_in_variable(const std::string& name);
inline bool is_switched_on(const std::string& name) { return number_in_variable(name).value_or(0) > 0; }

}  // namespace scree::runtime
