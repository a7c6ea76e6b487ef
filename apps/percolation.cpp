#include "apps/percolate/app.hpp"

int main(int argc, char** argv) { return scree::apps::percolation_main(argc, argv); }
