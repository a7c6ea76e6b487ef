#include "apps/sandpile/app.hpp"

int main(int argc, char** argv) {
  return scree::apps::sandpile_main(scree::sandpile::Order::synchronous, argc, argv);
}
