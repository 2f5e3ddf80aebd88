// The states within a step that a pack of members has just made.
#pragma once

#include <stepwell/control/stepper.hpp>
#include <stepwell/control/watch.hpp>
#include <stepwell/ensemble/lanes.hpp>

namespace stepwell::detail {

template <class System, class Tick, class State, class Work>
struct PackStep {
    System& system;
    const Tick& tick;
    const State& from;
    const State& to;
    const Work& work; ///< as the step left it
};

/// Interpolates as `ExplicitStepper` does, at one fraction of the step in every lane.
template <class Weights, class State>
class StepInterior {
    using Real = RealOf<State>;
    static constexpr bool has_polynomial = Weights::dense_slots != 0;

public:
    /// Starts on a step, and finds the states at the nodes of its first window, which every lane will read.
    template <class Step>
    STEPWELL_DETAIL_PACK_KERNEL void open(const Step& step) {
        work_.stage = elsewhere_ = step.from;
        for (std::size_t i = 0; i <= (has_polynomial ? Weights::last() : 0); ++i)
            work_.k[i] = step.work.k[i];
        if constexpr (has_polynomial) {
            detail::runge_kutta_stages(Weights{}, step.system, step.tick, step.from, work_,
                                       Weights::dense_begin, Weights::dense_end);
            // Not `dense_.make`, inside which GCC leaves each operation on packs a call.
            detail::repeat(Index<0>{}, Weights::dense_rows, [&](auto r) STEPWELL_DETAIL_INLINE {
                step.system.sum(dense_.terms[r], step.tick.h, Weights::template row<Role::dense>(r),
                                [&](std::size_t j) -> auto& { return work_.k[j]; });
            });
        }
        for (std::size_t n = 0; n < nodes_.size(); ++n) {
            nodes_[n] = step.from;
            interpolate(step, window_nodes[n + 1], nodes_[n]);
        }
    }

    /// Of the polynomial.
    [[nodiscard]] const State& last_term() const { return dense_.terms[Weights::dense_rows - 1]; }

    /// The packs that hold the state at `t` of a lane whose step went from `begin` to `end`.
    template <class Step>
    const State& at(const Step& step, double begin, double end, double t) {
        if (t == begin || t == end)
            return t == end ? step.to : step.from;
        for (std::size_t n = 0; n < nodes_.size(); ++n)
            if (t == begin + (window_nodes[n + 1] * (end - begin)))
                return nodes_[n];
        interpolate(step, (t - begin) / (end - begin), elsewhere_);
        return elsewhere_;
    }

private:
    template <class Step>
    STEPWELL_DETAIL_PACK_KERNEL void interpolate(const Step& step, double fraction, State& out) {
        if constexpr (has_polynomial) {
            dense_.evaluate(Weights::dense_rows, static_cast<Real>(fraction), step.from, out);
        } else {
            auto part = step.tick;
            part.dt = part.dt * fraction;
            part.end = part.t + part.dt;
            part.h = static_cast<decltype(part.h)>(part.dt);
            PlainPoint<State&> to{out};
            detail::explicit_step(Weights{}, step.system, part, PlainPoint<const State&>{step.from}, to,
                                  work_);
        }
    }

    Scratch<State, Weights::slot_total> work_{};
    DensePolynomial<State, Weights::dense_slots> dense_;
    std::array<State, window_samples - 2> nodes_{};
    State elsewhere_{};
};

} // namespace stepwell::detail
