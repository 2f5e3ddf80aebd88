// Lets `step` and `integrate` use backward_euler, implicit_midpoint and rodas5p. Needs Eigen.
#pragma once

#include <stepwell/control/implicit_stepper.hpp>
#include <stepwell/integrate.hpp>

namespace stepwell {

/// Pairs a function with its Jacobian, which is otherwise formed by differences. `jacobian(t, variables...,
/// J)` sets J(i, j) = d(rate i)/d(scalar j) in a zeroed Eigen matrix, counting scalars through all the
/// variables.
template <class F, class Jacobian>
constexpr detail::WithJacobian<F, Jacobian> with_jacobian(F function, Jacobian jacobian) {
    return {std::move(function), std::move(jacobian)};
}

/// A `Workspace` for `step` with an implicit method.
template <detail::State... Parts>
struct ImplicitWorkspace {
    struct {
        detail::ImplicitStorage<detail::Bundle<Parts...>> stages;
        detail::PlainPoint<detail::Bundle<Parts...>> from;
        detail::PlainPoint<detail::Bundle<Parts...>> to;
    } detail_storage{};
};

template <class Unused>
struct detail::ImplicitSupport {
    template <class Weights, class S>
    using Stepper = ImplicitStepper<Weights, S>;

    /// On failure `y` is unchanged.
    template <class S, class Weights, class System, class Y, class Time, class W>
    static BasicOutcome<Time> step(Weights weights, System& system, Y& y, BasicTick<Time> tick,
                                   W& workspace) {
        if constexpr (std::same_as<W, NoWorkspace>) {
            ImplicitWorkspace<S> own;
            return step<S>(weights, system, y, tick, own);
        } else {
            static_assert(
                requires { workspace.detail_storage.stages; },
                "stepwell: an implicit method takes an ImplicitWorkspace");
            if (!detail::parts_agree(y))
                return {.status = Status::bad_options, .t = tick.t};
            if (tick.dt == 0)
                return {.status = Status::ok, .t = tick.t, .steps = 1};
            auto& storage = workspace.detail_storage;
            detail::copy_whole(storage.from.y, y);
            storage.to = storage.from;
            storage.stages.linear.evaluations = 0;
            ImplicitStepper<Weights, S, SolverFor<S>, ImplicitStorage<S>&> stepper(weights, storage.stages);
            stepper.adopt(storage.from.y);
            const Time end = tick.t + tick.dt;
            const Status status = stepper.attempt(
                system, {tick.t, tick.dt, end, static_cast<RealOf<S>>(tick.dt)}, storage.from, storage.to);
            if (status != Status::ok)
                return {status, tick.t, 0, 0, stepper.evaluations(), stepper.culprit(storage.to.y)};
            detail::copy_scalars(y, storage.to.y);
            return {Status::ok, end, 1, 0, stepper.evaluations()};
        }
    }
};

} // namespace stepwell
