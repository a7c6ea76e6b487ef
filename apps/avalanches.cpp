#include "apps/avalanche/app.hpp"

int main(int argc, char** argv) { return scree::apps::avalanches_main(argc, argv); }
