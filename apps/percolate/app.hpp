#pragma once

namespace scree::apps {

int percolation_main(int argc, char** argv);

}  // namespace scree::apps
