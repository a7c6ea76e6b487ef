#pragma once

namespace scree::apps {

int avalanches_main(int argc, char** argv);

}  // namespace scree::apps
