// The sandpile group. Two configurations are equivalent if topplings and untopplings lead from one to the
// other, and each is equivalent to exactly one that is recurrent. `identity` is in stabilise.hpp.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Throws InputError unless the domain has a sink.
void check_has_group(const Domain& domain);

// Cell by cell, with no toppling. Throws InputError if the sizes differ, or for too many grains.
Heights heaped(runtime::Session& session, RawView first, RawView second);

// The group's operation: that heap, stabilised.
Stabilised add(runtime::Session& session, RawView first, RawView second, const Options& options = {});

// Both results are recurrent, whatever the start. With z = 6 - stab(6), or twice the tallest stable height in
// place of 6, they are stab(z + start) and stab(2 z - stab(start)), and a kept start and odometer are those
// of the outer stabilisation. There must be no iteration limit.
Stabilised recurrent_equivalent(runtime::Session& session, Heights start, const Options& options = {});
Stabilised inverse(runtime::Session& session, Heights start, const Options& options = {});

// Whether the heights are stable, and pass Dhar's burning test. Cells outside the domain don't count.
bool is_recurrent(runtime::Session& session, RawView heights, const Domain& domain = {});

}  // namespace scree::sandpile
