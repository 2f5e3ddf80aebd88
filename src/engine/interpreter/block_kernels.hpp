// The loops that are compiled once for each instruction set.
#pragma once

#include "engine/interpreter/instruction.hpp"

#include <stepwell/methods/kernels.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace stepwell::engine {

/// A block holds one row for each scalar and one lane for each member. Lanes come in multiples of this.
inline constexpr std::size_t lane_group = 16;
inline constexpr std::size_t most_lanes = 64;
using LaneMask = std::uint64_t;

// Only plain arrays, pointers and numbers cross this boundary, so that no inline function is compiled for two
// instruction sets and then merged by the linker.

/// out = base + h * sum of weights[j] * terms[j], as in engine/run/sums.hpp, with an h for each lane.
template <std::floating_point T>
struct BlockSum {
    T* out = nullptr;
    const T* base = nullptr; ///< null: just the sum
    T* carry_out = nullptr;  ///< null: not compensated
    const T* carry = nullptr;
    std::size_t size = 0; ///< rows times lanes
    const T* h = nullptr;
    std::size_t count = 0;
    const T* weights = nullptr;
    const T* const* terms = nullptr;
};

/// Values in units of atol + rtol max(|before|, |after|), as in <stepwell/control/tolerance.hpp>.
template <std::floating_point T>
struct BlockScaling {
    const T* before = nullptr;
    const T* after = nullptr;
    const T* atol = nullptr; ///< one for each row, and no less than the least normal number
    T rtol = 0;
    std::size_t rows = 0;
};

/// Each lane's detail::Stride.
template <std::floating_point T>
struct alignas(64) LaneStrides {
    double t[most_lanes]{};
    double dt[most_lanes]{};
    double end[most_lanes]{};
    T h[most_lanes]{};
};

/// Each lane's error control.
template <std::floating_point T>
struct alignas(64) LaneControl {
    double planned[most_lanes]{}; ///< the next trial's signed length; 0 in an idle lane
    double previous[most_lanes]{};
    double trend[most_lanes]{};
    double ceiling[most_lanes]{};
    T squares[most_lanes]{};
    T low_squares[most_lanes]{};
    double to = 0;
    double largest_step = 0;
    double patience = 0;
    double scalars = 0;
    int error_power = 0;
    bool has_low = false;
};

struct TrialOutcome {
    LaneMask accepted = 0;
    LaneMask at_end = 0;   ///< the trial reached the run's end
    LaneMask far_off = 0;  ///< nearly `patience` such steps remain, or more
    LaneMask hopeless = 0; ///< the step has fallen to nothing
};

/// One trigger over a step: the five samples of a window, and what detail::Watch remembers.
struct alignas(64) LaneTrigger {
    double samples[5][most_lanes]{};
    double side[most_lanes]{};
    double band[most_lanes]{};
    double noise[most_lanes]{};
};

/// One watch's root in each lane: the fields of a detail::RootBracket, and what was found at its probe.
struct alignas(64) LaneBrackets {
    double fields[9][most_lanes]{};
    double excess[most_lanes]{};
    double crossed[most_lanes]{}; ///< 1 or 0
};

struct WindowOutcome {
    LaneMask quiet = 0; ///< the trigger is resolved, and stays well to one side of zero, or at it
    LaneMask smooth = 0;
};

/// Every instruction set gives the same bits.
template <std::floating_point T>
struct BlockKernels {
    std::size_t width; ///< the lanes in a vector
    /// Runs `count` instructions on the rows that `rows` gives for each register.
    void (*interpret)(const Instruction* code, std::size_t count, T* const* rows, std::size_t lanes);
    /// Where `operate(op, table, a, b)` for one vector is, for machine code to call.
    std::uintptr_t (*operate_address)();
    void (*sum)(const BlockSum<T>& sum, std::size_t lanes);
    LaneMask (*non_finite)(const T* values, std::size_t size, std::size_t lanes);
    /// Each lane's sum of squared scaled values.
    void (*squares)(T* out, const T* values, const BlockScaling<T>& scaling, std::size_t lanes);
    /// detail::DensePolynomial with these terms, at each lane's fraction `h`. It has no weights.
    void (*polynomial)(const BlockSum<T>& sum, std::size_t lanes);

    void (*fill_strides)(LaneStrides<T>& strides, const detail::Stride<double, T>& stride, std::size_t lanes);
    /// Makes each lane's next trial from its `t`.
    void (*plan_trials)(LaneStrides<T>& strides, const LaneControl<T>& control, std::size_t lanes);
    /// Updates each lane's controller and planned step from its squares.
    TrialOutcome (*judge_trials)(const LaneStrides<T>& strides, LaneControl<T>& control, std::size_t lanes);
    /// The part of each stride up to `node` of the way, and that end as a fraction `s` of `dt`.
    void (*shorten)(LaneStrides<T>& part, T* s, const LaneStrides<T>& whole, double node, std::size_t lanes);
    WindowOutcome (*judge_windows)(const LaneTrigger& trigger, std::size_t lanes);
    /// detail::narrowness of each lane's samples.
    void (*narrowness)(double* out, const LaneTrigger& quantity, double width, std::size_t lanes);
    /// Of the quiet lanes, those whose step the search would take as one window. It updates their `widths`.
    LaneMask (*widen_windows)(double* widths, const LaneStrides<T>& strides, WindowOutcome windows,
                              LaneMask proven, std::size_t lanes);
    /// Moves these quiet lanes on to their last sample.
    void (*follow_triggers)(LaneTrigger& trigger, LaneMask quiet, std::size_t lanes);
    /// detail::RootBracket::update in the lanes that are `left`. Gives those that need another probe.
    LaneMask (*narrow_brackets)(LaneBrackets& brackets, LaneMask left, std::size_t lanes);
};

struct InstructionSet {
    const char* name;
    BlockKernels<float> float32;
    BlockKernels<double> float64;
};

extern const InstructionSet portable_set;
extern const InstructionSet sse2_set;
extern const InstructionSet avx2_set;
extern const InstructionSet avx512_set;

} // namespace stepwell::engine
