// The scenarios cluster.toml and wave.toml, written by hand. Each gives the mean squared speed after `steps`.
#pragma once

namespace stepwell::bench {

/// With exact roots and divisions, and nothing fused.
double cluster_by_hand(int steps);

/// Two loops a step, in place.
double wave_by_plain_loops(int steps);
/// With compensated sums, as a run has.
double wave_by_hand(int steps);

} // namespace stepwell::bench
