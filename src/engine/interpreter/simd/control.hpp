// The library's own controller and window test, in loops over lanes that the compiler vectorises.
// `flatten` leaves no copy of a library function behind for the linker to merge.
#pragma once

#include "engine/interpreter/block_kernels.hpp"

#include <stepwell/control/controller.hpp>
#include <stepwell/control/root.hpp>
#include <stepwell/control/watch.hpp>

namespace stepwell::engine {

template <class Math>
struct ControlOver {
    using T = typename Math::Scalar;

    static void fill_strides(LaneStrides<T>& __restrict strides,
                             const detail::Stride<double, T>& __restrict stride, std::size_t lanes) {
        for (std::size_t i = 0; i < whole_groups(lanes); ++i)
            put(strides, i, stride);
    }

    [[gnu::flatten]] static void plan_trials(LaneStrides<T>& __restrict strides,
                                             const LaneControl<T>& __restrict control, std::size_t lanes) {
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            put(strides, i,
                detail::trial_stride<T>(strides.t[i], control.planned[i], control.to, control.largest_step));
        }
    }

    [[gnu::flatten]] static TrialOutcome judge_trials(const LaneStrides<T>& __restrict strides,
                                                      LaneControl<T>& __restrict control, std::size_t lanes) {
        static_assert(sizeof(detail::Controller) == 3 * sizeof(double), "LaneControl must hold every member");
        double errors[most_lanes];
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double sum = control.squares[i];
            errors[i] = control.has_low
                            ? detail::mean_squared_error(sum, control.low_squares[i], true, control.scalars)
                            : detail::mean_squared_error(sum, 0, false, control.scalars);
        }
        double verdicts[most_lanes]; // 1: accepted; -1: hopeless
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const auto [controller, next, accepted, hopeless] = detail::decide<T>(
                detail::Controller{control.previous[i], control.trend[i], control.ceiling[i]}, errors[i],
                strides.t[i], strides.end[i], control.error_power);
            control.previous[i] = controller.previous;
            control.trend[i] = controller.trend;
            control.ceiling[i] = controller.ceiling;
            control.planned[i] = next;
            verdicts[i] = (accepted ? 1.0 : 0.0) - (hopeless ? 1.0 : 0.0);
        }
        TrialOutcome outcome;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            outcome.accepted |= bit(verdicts[i] > 0, i);
            outcome.hopeless |= bit(verdicts[i] < 0, i);
            outcome.at_end |= bit(strides.end[i] == control.to, i);
            outcome.far_off |= bit(
                std::abs(control.to - strides.end[i]) > 0.99 * control.patience * std::abs(strides.dt[i]), i);
        }
        return outcome;
    }

    [[gnu::flatten]] static void shorten(LaneStrides<T>& __restrict part, T* __restrict s,
                                         const LaneStrides<T>& __restrict whole, double node,
                                         std::size_t lanes) {
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double from = whole.t[i];
            const double to = from + (node * (whole.end[i] - from));
            put(part, i, detail::stride_between<T>(from, to));
            s[i] = static_cast<T>((to - from) / whole.dt[i]);
        }
    }

    /// Quiet: detail::Search would trust the window, find no crossing, and not take its end for a root.
    [[gnu::flatten]] static WindowOutcome judge_windows(const LaneTrigger& __restrict trigger,
                                                        std::size_t lanes) {
        static_assert(detail::window_samples == 5);
        const double near = std::sqrt(double{detail::epsilon<T>});
        const auto& all = trigger.samples;
        double verdicts[most_lanes];
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const auto verdict = detail::judge_window<double>(
                {all[0][i], all[1][i], all[2][i], all[3][i], all[4][i]}, trigger.noise[i]);
            verdicts[i] = verdict == detail::Verdict::split ? 0 : verdict == detail::Verdict::smooth ? 2 : 1;
        }
        WindowOutcome outcome;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double last = all[4][i];
            const double sign = std::copysign(1.0, last);
            double least = detail::huge<double>;
            double total = std::abs(all[0][i]);
            for (std::size_t n = 1; n < detail::window_samples; ++n) {
                least = detail::smaller(least, sign * all[n][i]);
                total += std::abs(all[n][i]);
            }
            outcome.smooth |= bit(verdicts[i] == 2, i);
            outcome.quiet |= bit(total == 0, i) & bit(trigger.side[i] == 0, i); // it rests at zero
            outcome.quiet |= bit(verdicts[i] > 0, i) & bit(total < 1e300, i) &
                             bit(least > trigger.band[i], i) & bit(sign * trigger.side[i] >= 0, i) &
                             bit(std::abs(last) > near * total, i);
        }
        return outcome;
    }

    [[gnu::flatten]] static void narrowness(double* __restrict out, const LaneTrigger& __restrict quantity,
                                            double width, std::size_t lanes) {
        const auto& all = quantity.samples;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i)
            out[i] =
                detail::narrowness<double>({all[0][i], all[1][i], all[2][i], all[3][i], all[4][i]}, width);
    }

    [[gnu::flatten]] static LaneMask widen_windows(double* __restrict widths,
                                                   const LaneStrides<T>& __restrict strides,
                                                   WindowOutcome windows, LaneMask proven,
                                                   std::size_t lanes) {
        LaneMask whole = 0;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double length = std::abs(strides.end[i] - strides.t[i]);
            // In a step of a few roundings, a sample could fall on one of its ends.
            const double least = 64 * detail::epsilon<double> * std::abs(strides.t[i]);
            whole |= bit(widths[i] >= length, i) & bit(length > least + 1e-300, i);
        }
        whole &= windows.quiet;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double width = widths[i];
            const double allowed =
                std::abs(strides.end[i] - strides.t[i]) * (has(windows.smooth, i) ? 16 : 2);
            const double next = has(proven, i) ? detail::larger(width, allowed) : allowed;
            widths[i] = has(whole, i) ? next : width;
        }
        return whole;
    }

    [[gnu::flatten]] static void follow_triggers(LaneTrigger& __restrict trigger, LaneMask quiet,
                                                 std::size_t lanes) {
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            const double first = trigger.samples[0][i];
            const double last = trigger.samples[4][i];
            const double side = trigger.side[i];
            const double band = trigger.band[i];
            trigger.samples[0][i] = has(quiet, i) ? last : first;
            const bool has_side = has(quiet & bit(last != 0, i), i);
            trigger.side[i] = has_side ? std::copysign(1.0, last) : side;
            trigger.band[i] = has_side ? 0 : band;
        }
    }

    [[gnu::flatten]] static LaneMask narrow_brackets(LaneBrackets& __restrict brackets, LaneMask left,
                                                     std::size_t lanes) {
        static_assert(sizeof(detail::RootBracket<double>) * most_lanes == sizeof brackets.fields);
        LaneMask done = 0;
        for (std::size_t i = 0; i < whole_groups(lanes); ++i) {
            detail::RootBracket<double> bracket;
            bracket.each_field([&](std::size_t n, double& field) { field = brackets.fields[n][i]; });
            bracket.update(brackets.excess[i], brackets.crossed[i] != 0);
            done |= bit(bracket.done(), i);
            bracket.each_field([&](std::size_t n, double field) {
                const double old = brackets.fields[n][i];
                brackets.fields[n][i] = has(left, i) ? field : old;
            });
        }
        return left & ~done;
    }

private:
    /// A table, as loops that shift by the lane aren't vectorised.
    static constexpr struct Bits {
        constexpr Bits() {
            for (std::size_t lane = 0; lane < most_lanes; ++lane)
                of[lane] = LaneMask{1} << lane;
        }
        LaneMask of[most_lanes]{};
    } bits{};

    static bool has(LaneMask mask, std::size_t lane) { return (mask & bits.of[lane]) != 0; }

    /// Tells the compiler that the loop has no remainder.
    static std::size_t whole_groups(std::size_t lanes) { return lanes / lane_group * lane_group; }

    static LaneMask bit(bool set, std::size_t lane) { return (set ? ~LaneMask{0} : 0) & bits.of[lane]; }

    static void put(LaneStrides<T>& strides, std::size_t i, const detail::Stride<double, T>& stride) {
        strides.t[i] = stride.t;
        strides.dt[i] = stride.dt;
        strides.end[i] = stride.end;
        strides.h[i] = stride.h;
    }
};

} // namespace stepwell::engine
