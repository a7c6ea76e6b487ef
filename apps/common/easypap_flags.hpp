// EasyPAP's options, where an app has no flag of that name. docs/easypap.md lists them.
#pragma once

#include "apps/common/command_line.hpp"

namespace scree::apps {

// After the app's own flags. Each is accepted if it can have no effect, and otherwise refused with what to
// use.
void declare_easypap_flags(CommandLine& line, const std::string& app);

}  // namespace scree::apps
