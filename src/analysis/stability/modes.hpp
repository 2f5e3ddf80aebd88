// A model linearised at points of its path, and split into the modes that a method must keep from growing.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/stability/eigenvalues.hpp"
#include "analysis/stability/transients.hpp"

#include <complex>
#include <optional>
#include <vector>

namespace stepwell::analysis {

/// A solution exp(rate * t) that doesn't grow. Of two conjugates only one is listed.
struct Mode {
    std::complex<double> rate; ///< its real part is exactly 0 if it is undamped to within rounding
    /// If it is the decaying half of a saddle: the rate of the growing half, which hides any slower growth.
    double hidden_by = 0;
    std::size_t scalar = 0; ///< the integrated scalar that moves most in it
};

/// Scalars that all influence one another. Such blocks have the modes of the whole, under any method.
struct CoupledBlock {
    double t = 0;
    std::vector<std::size_t> scalars; ///< positions, then their velocities, then first-order ones
    std::size_t positions = 0;
    SquareMatrix jacobian{0}; ///< with time reversed for a run that goes backward
    /// It is x'' = K x, so each mode is an undamped oscillator of its own, under any method.
    bool oscillators = false;
    std::vector<Mode> modes;
    std::size_t growing = 0; ///< how many eigenvalues grow in the true system
    double fastest = 0;      ///< the largest magnitude of any
    /// If it stands for the extreme modes of a large block: the share by which they may be too slow.
    double margin = 0;
    bool wave = false; ///< it is no part of the model, but one of flows.hpp
};

/// An oscillator, or two first-order scalars, with just this mode.
CoupledBlock block_of(const Mode& mode, const CoupledBlock& whole);

/// Up to this size, all of a block's modes are found.
inline constexpr std::size_t most_scalars_for_all_modes = 200;

/// Rates this far below a block's fastest can't be told from a repeated zero.
inline constexpr double negligible_rate = 1e-6;

/// Whether the rates are linear in the state with constant coefficients, and nothing makes the state jump.
bool is_linear_and_constant(const model::Model& model);

struct Linearisation {
    bool exact = false; ///< see `is_linear_and_constant`
    std::vector<CoupledBlock> blocks;
    std::map<std::size_t, Transients> transients;
    std::optional<double> cut_short_at; ///< if the path wasn't followed to its end
    bool path_failed = false;
};

Linearisation linearise(const Problem& problem, const engine::Settings& span, const Pulse& pulse);

} // namespace stepwell::analysis
