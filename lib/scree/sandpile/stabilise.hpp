// Stabilises sandpiles, skipping most of the topplings where that pays. docs/head-start.md has the method.
#pragma once

#include <string_view>

#include "scree/io/array_reader.hpp"
#include "scree/sandpile/odometer.hpp"
#include "scree/sandpile/topple.hpp"

namespace scree::sandpile {

struct Status {
  Index level = 1;  // from the coarsest
  Index levels = 1;
  std::string_view phase;     // "guessing", "toppling" or "proving"
  engine::Progress toppling;  // in that phase
};

enum class HeadStart {
  never,
  where_it_pays,
  always,
};

struct Options {
  Settings settings = {};
  // The synchronous order and an iteration limit ask for particular topplings, so they never get one. Nor do
  // the variants.
  HeadStart head_start = HeadStart::where_it_pays;
  bool keep_start = false;
  bool keep_odometer = false;
  std::function<void(const Status&)> observer = {};
  // Only the finest level of a head start is shown. A checkpoint decides whether there is a head start.
  engine::Hooks watch = {};
  // Start grains outside it are lost, and results hold 0 there.
  Domain domain = {};
};

// After a head start, `iterations` counts the sweeps of the finest level.
struct Stabilised : Toppled {
  Heights start = {};      // if kept
  Odometer odometer = {};  // if kept
  bool guessed = false;    // and so proven by burning
  Index corrections = 0;   // of a guess that was too high
  Rect place = {};         // on the plane: where the result lies
  Index layers = 1;        // of a pile in unbounded space, whose `place` is that of each layer
};

// These throw InputError for bad settings, too many grains or too little memory.
Stabilised stabilise(runtime::Session& session, Heights start, const Options& options = {});

// The most memory that takes, if a head start is allowed and pays.
double bytes_per_cell(const Options& options, std::uint64_t tallest);

// Refuses at once a grid too large for the head start of even a symmetric start, which saves filling it
// first. Only for starts that are sure to get one.
void check_room_for_head_start(Extent cells, const Options& options, const runtime::Ranks& ranks = {});

// The identity of the sandpile group, stab(6 - stab(6)) on the square lattice. A kept start and odometer are
// the outer stabilisation's. There must be no iteration limit.
Stabilised identity(runtime::Session& session, Extent cells, const Options& options = {});

// A pile at 0, 0 on the unbounded plane, cropped to the cells that its sand reached. The domain gives only
// the lattice, and the cubic one fills space. The background may be up to 2 on the square lattice.
Stabilised pile_on_plane(runtime::Session& session, std::uint64_t grains, std::uint64_t background = 0,
                         const Options& options = {});

// The same for the cells of a list, on a background of 0. The result also covers the list's box.
Stabilised list_on_plane(runtime::Session& session, io::ArrayReader& list, const Options& options = {});

}  // namespace scree::sandpile
