#pragma once

namespace scree::apps {

int wave_main(int argc, char** argv);

}  // namespace scree::apps
