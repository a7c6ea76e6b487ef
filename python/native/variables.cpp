#include "python/native/variables.hpp"

#include <unistd.h>

#include <cstdlib>

namespace scree::python {

Variables all_variables() {
  Variables all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::size_t sign = text.find('=');
    if (sign != std::string_view::npos) all.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return all;
}

void set_all_variables(const Variables& wanted) {
  for (const auto& [name, value] : all_variables()) {
    if (!wanted.contains(name)) unsetenv(name.c_str());
  }
  for (const auto& [name, value] : wanted) setenv(name.c_str(), value.c_str(), /*replace=*/1);
}

void set_starpu_variables(const Variables& wanted, runtime::ScopedEnvironment& environment) {
  for (const auto& [name, value] : wanted) {
    if (name.starts_with("STARPU_")) environment.set(name, value);
  }
}

}  // namespace scree::python
