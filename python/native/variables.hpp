// A session sets environment variables while it lasts. Python keeps one for long, during which other
// libraries and child processes must not see them.
#pragma once

#include <map>
#include <string>

#include "scree/runtime/environment.hpp"

namespace scree::python {

using Variables = std::map<std::string, std::string>;

Variables all_variables();
void set_all_variables(const Variables& wanted);

// StarPU reads some of its own after its start, so those are set again for each call.
void set_starpu_variables(const Variables& wanted, runtime::ScopedEnvironment& environment);

}  // namespace scree::python
