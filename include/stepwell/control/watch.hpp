// One thing that the driver watches for, and the test of whether five samples of a trigger tell its story.
#pragma once

#include <stepwell/control/grid.hpp>

namespace stepwell::detail {

enum class WatchKind : unsigned char {
    // Triggers: due when the value reaches zero in this direction.
    falls,
    rises,
    crosses,
    // Guards: due when the value goes below zero, or below where it started if that was negative.
    near_guard, ///< the run stops just before: a contact
    far_guard,  ///< the run stops just after: a switch
    becomes,    ///< due when the value turns negative, by motion or by a jump
    narrow,     ///< never due: a narrow feature may hide wherever the value changes much
    // No value.
    timed,
    each_step,
    none,
};

/// The Chebyshev-Lobatto points of a window. Two are irrational, so no period hides between them.
inline constexpr std::size_t window_samples = 5;
inline constexpr std::array<double, window_samples> window_nodes{0, 0.14644660940672624, 0.5,
                                                                 0.85355339059327376, 1};

enum class Verdict : unsigned char {
    split,    ///< a crossing could hide between the samples
    resolved, ///< the samples' signs show every crossing
    smooth,   ///< and the window could be far longer
};

/// The magnitudes of the terms of the quartic through a window's samples, as sum c[k] T[k].
template <std::floating_point Real>
std::array<Real, window_samples> chebyshev_terms(const std::array<Real, window_samples>& g) {
    const Real ends = g[4] + g[0];
    const Real inner = g[3] + g[1];
    const Real outer_rise = g[4] - g[0];
    const Real inner_rise = Real(1.4142135623730951) * (g[3] - g[1]);
    return {std::abs(ends + 2 * (inner + g[2])) / 8, std::abs(outer_rise + inner_rise) / 4,
            std::abs(ends - 2 * g[2]) / 4, std::abs(outer_rise - inner_rise) / 4,
            std::abs(ends - 2 * (inner - g[2])) / 8};
}

/// How much of a narrow feature a window could hide; up to 1 is safe. `g` is the argument of an exp, a tanh
/// or a division. It may move by about `width`, or by a part of its distance from zero, so that windows
/// shrink geometrically towards the feature. A zero of no width has nothing to be compared with.
template <std::floating_point Real>
Real narrowness(const std::array<Real, window_samples>& g, Real width) {
    if (width < 0) // it counts something, and may not change at all
        return g[0] == g[1] && g[0] == g[2] && g[0] == g[3] && g[0] == g[4] ? 0 : 2;
    const auto [c0, c1, c2, c3, c4] = chebyshev_terms(g);
    const Real load = (c1 + c2 + 4 * (c3 + c4)) / (Real(0.8) * (c0 + width));
    return is_finite(load) && (g[0] != 0 || width != 0) ? load : 0;
}
/// Below this `narrowness`, a step and the next are left to error control.
inline constexpr double negligible_narrowness = 0.4;

/// The quartic stands for the trigger if its last terms are small; the signs then suffice if it is monotone
/// or keeps clear of zero. Only ratios matter, never scale.
template <std::floating_point Real>
Verdict judge_window(const std::array<Real, window_samples>& g, Real noise) {
    const auto [c0, c1, c2, c3, c4] = chebyshev_terms(g);
    const Real tail = larger<Real>((c3 + c4) - noise, 0);
    const Real variation = c1 + c2 + tail;
    if (variation <= noise || variation <= Real(1e-3) * c0)
        return Verdict::smooth;
    const bool clear = c0 > variation + 2 * tail;
    const bool monotone = c1 > 4 * c2 + 32 * tail;
    if (!(clear || monotone) || !(tail <= Real(0.05) * variation))
        return Verdict::split;
    return tail <= Real(1e-3) * variation ? Verdict::smooth : Verdict::resolved;
}

/// A trigger that leaves zero from rest grows as t^2 or t^3, and looks the same in a window of any width, so
/// halving never settles it. But if the quartic's last term and those of the wrong sign come to a part d of
/// its rise, it is monotone beyond 2 sqrt(d) of the way. Gives that fraction, or 1 for any other trigger.
template <std::floating_point Real>
Real doubtful_start(std::array<Real, window_samples> g) {
    const Real rise = g[4] - g[0];
    if (!(std::abs(g[0]) < Real(1e-3) * std::abs(rise)))
        return 1;
    // Divided differences, then the coefficients of the powers (Bjorck and Pereyra 1970).
    for (std::size_t k = 1; k < window_samples; ++k)
        for (std::size_t n = window_samples - 1; n >= k; --n)
            g[n] = (g[n] - g[n - 1]) / Real(window_nodes[n] - window_nodes[n - k]);
    for (std::size_t k = window_samples - 2; k > 0; --k)
        for (std::size_t n = k; n + 1 < window_samples; ++n)
            g[n] -= Real(window_nodes[k]) * g[n + 1];
    Real doubt = std::abs(g[4] / rise) + epsilon<Real>;
    for (std::size_t n = 1; n + 1 < window_samples; ++n)
        doubt += larger<Real>(-g[n] / rise, 0);
    return doubt < Real(1) / 64 ? 2 * std::sqrt(doubt) : 1;
}

template <std::floating_point Time>
struct Watch {
    // Set by the model.
    WatchKind kind = WatchKind::none;
    bool interrupts = false; ///< timed: a step must end there; narrow: the rates read it
    bool onlooker = false;   ///< a trigger that is due at the first stop after its root, which isn't located
    Time value = 0;          ///< written by `read`
    Time noise = 0;          ///< the rounding error of `value`, if known; narrow: the feature's width

    // Set by the driver.
    bool due = false;      ///< it fires at the instant being reacted to
    bool contends = false; ///< its root may be the one that is being located
    Time appointment = 0;  ///< timed: when it is next due; an onlooker: the last sample before its root
    int side = 0;          ///< the trigger's sign; 0 while it is within `band` of zero
    int first_side = 0;    ///< the first sign that it had
    bool skipped = false;  ///< a jump or the start has left a trigger past its root
    Time band = 0;
    Time scale = 0; ///< the largest magnitude in this step
    Time peak = 0;  ///< a guard's largest value since the state last changed
    Time slope = 0; ///< along the run, near the point reached
    std::array<Time, window_samples> samples{};
    int unsearchable = 0; ///< narrow: windows of this step that couldn't be made short enough
    int unresolved = 0;   ///< narrow: recent steps that couldn't be made short enough

    // The last firings that changed the state, to recognise a ball that bounces ever faster.
    int fired_from = 0; ///< the side it came from, until it has moved off zero again
    bool rebounded = false;
    Time last_firing = 0; ///< at first, the start of the run
    Time last_gap = 0;
    std::size_t shrunk = 0; ///< gaps in a row that were shorter than the one before
    Time first_gap = 0;     ///< of the current series of shrinking gaps

    [[nodiscard]] bool has_value() const { return kind <= WatchKind::becomes; }
    [[nodiscard]] bool is_trigger() const { return kind <= WatchKind::crosses; }
    [[nodiscard]] bool is_event() const { return is_trigger() || kind == WatchKind::becomes; }

    /// Whether a guard has stayed within its own rounding since the state last changed.
    [[nodiscard]] bool never_left() const { return peak <= 64 * noise; }

    /// Whether leaving the present side fires a trigger.
    [[nodiscard]] bool armed() const {
        return (side > 0 && kind != WatchKind::rises) || (side < 0 && kind != WatchKind::falls);
    }

    /// What the root finder drives to zero.
    [[nodiscard]] Time excess(Time g) const { return is_trigger() ? g : g + band; }

    /// Whether `g` is past the root. NaN is, so that the search finds where it starts.
    [[nodiscard]] bool crossed(Time g) const {
        if (is_nan(g))
            return true;
        if (kind == WatchKind::becomes)
            return (g < 0) != (side < 0);
        return is_trigger() ? armed() && (side > 0 ? g <= 0 : g >= 0) : g < -band;
    }

    /// Whether the search must then locate it.
    [[nodiscard]] bool stops_at(Time g) const { return has_value() && (onlooker ? is_nan(g) : crossed(g)); }

    /// Whether an onlooker is past its root at sample n. `before` is the time of the one before.
    bool passes(std::size_t n, Time before) {
        appointment = n > 1 && crossed(samples[n - 1]) ? appointment : before;
        return has_value() && crossed(samples[n]);
    }

    /// Follows a sample that hasn't crossed.
    void follow(Time g) {
        if (!is_trigger()) {
            peak = larger(peak, g);
            band = g > 0 ? 0 : band;
        } else if (std::abs(g) > band) {
            side = g > 0 ? 1 : -1;
            first_side = first_side == 0 ? side : first_side;
            band = 0;
        } else if (!armed()) {
            side = 0;
        }
    }

    /// Starts again from `value`. A jump is not a crossing, but a trigger still at its root stays there.
    void restart() {
        samples[0] = value;
        peak = value;
        if (!is_trigger()) {
            band = kind == WatchKind::becomes ? 0 : larger<Time>(-value, 0);
        } else {
            const bool awaited = first_side == 0 || (armed() && !due);
            side = 0;
            follow(value);
            skipped = skipped || (awaited && side != 0 && !armed());
        }
    }

    /// For `becomes`, where the search has stopped or the state has jumped.
    void note_truth() {
        const int now = samples[0] < 0 ? -1 : 1;
        due = std::exchange(side, now) >= 0 && now < 0;
    }

    void note_firing(Time t) {
        const Time gap = std::abs(t - last_firing);
        shrunk = gap < last_gap ? shrunk + 1 : 0;
        first_gap = shrunk == 0 ? gap : first_gap;
        last_gap = gap;
        last_firing = t;
    }

    /// Whether the gaps have shrunk to where rounding will soon decide what fires.
    [[nodiscard]] bool piles_up() const {
        const Time least = larger(Time(1e-10) * first_gap, Time(1e5) * epsilon<Time> * std::abs(last_firing));
        return is_event() && shrunk >= 3 && last_gap < smaller(least, Time(0.01) * first_gap);
    }

    /// Once it has moved off zero after a firing: whether ever smaller bounces have just become too small
    /// to see, so that it would sink through.
    bool sinks_through() {
        if (fired_from == 0 || side == 0)
            return false;
        const bool had_rebounded = std::exchange(rebounded, side == fired_from);
        fired_from = 0;
        return had_rebounded && !rebounded && last_gap < Time(0.01) * first_gap;
    }
};

} // namespace stepwell::detail
