// Whether StarPU can read the files of its cache. It aborts on one that it can't.
#pragma once

#include <map>
#include <string>

namespace scree::runtime {

// The performance model of a codelet.
bool is_whole_model(const std::string& text);

// A host's measurements of its buses, by the files' extensions.
bool are_whole_bus_files(const std::map<std::string, std::string>& texts);

}  // namespace scree::runtime
