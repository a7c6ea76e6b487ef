#include "apps/wave/app.hpp"

int main(int argc, char** argv) { return scree::apps::wave_main(argc, argv); }
