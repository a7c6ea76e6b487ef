// asandpile and ssandpile are one program, in two orders.
#pragma once

#include "codelets/sandpile/sweep.hpp"

namespace scree::apps {

int sandpile_main(sandpile::Order order, int argc, char** argv);

}  // namespace scree::apps
