// Stabilises a sandpile that starts with four grains on every cell.
#include <cinttypes>
#include <cstdio>
#include <scree/sandpile.hpp>

int main() try {
  namespace sandpile = scree::sandpile;
  const auto ranks = scree::runtime::Ranks::world();
  scree::runtime::Session session({.ranks = ranks});

  const auto pile = sandpile::run(session, {sandpile::filled_start({254, 254}, 4, ranks)});
  if (ranks.is_first()) std::printf("%" PRIu64 " grains are left\n", pile.grains);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
