// One step of one method, on the caller's own variables.
#pragma once

#include <stepwell/methods/all.hpp>
#include <stepwell/methods/kernels.hpp>
#include <stepwell/methods/usable.hpp>
#include <stepwell/tick.hpp>

namespace stepwell {
namespace detail {

template <class S, std::size_t Slots>
struct StepStorage {
    Scratch<S, Slots> work;
    PlainPoint<S> next;
};

/// Steps `y`, which is written only at the end: the force may have captured it.
template <class Weights, class System, class Y, class Time, class S, std::size_t Slots>
STEPWELL_DETAIL_INLINE constexpr void step_with(Weights weights, System& system, Y& y, BasicTick<Time> tick,
                                                StepStorage<S, Slots>& storage) {
    auto& [work, next] = storage;
    detail::copy_whole(work.stage, y);
    detail::copy_whole(next.y, y);
    for (std::size_t i = 0; i <= weights.last; ++i)
        detail::fit(work.k[i], y);
    const Stride<Time, RealOf<S>> stride{tick.t, tick.dt, tick.t + tick.dt, static_cast<RealOf<S>>(tick.dt)};
    if constexpr (Weights::starts_at_start) {
        detail::copy_scalars(work.stage, y);
        detail::evaluate_start(weights, system, tick.t, work.stage, work.k[0]);
    }
    detail::explicit_step(weights, system, stride, PlainPoint<const Y&>{y}, next, work);
    detail::copy_scalars(y, next.y);
}

struct NoWorkspace {};

template <class W>
concept AnyWorkspace = std::same_as<W, NoWorkspace> || requires(W& workspace) { workspace.detail_storage; };

template <class... Parts>
using TickFor = BasicTick<TimeOf<Bundle<Parts...>>>;

template <AnyMethod M, class F, class Time, class W, class... Parts>
STEPWELL_DETAIL_INLINE constexpr auto step_parts(F& function, BasicTick<Time> tick,
                                                 [[maybe_unused]] W& workspace, Parts&... parts) {
    if constexpr (usable<M, F&, Parts...>()) {
        using System = SystemOf<F&, Parts...>;
        using Weights = typename M::template Weights<System>;
        using S = Bundle<Parts...>;
        detail::check_tick(tick);
        System system{{}, function};
        auto&& y = detail::bundle(parts...);
        if constexpr (M::implicit) {
            return ImplicitSupport<F&>::template step<S>(Weights{}, system, y, tick, workspace);
        } else if (!detail::parts_agree(y)) {
            detail::fill_with_nan(y);
        } else if constexpr (std::same_as<W, NoWorkspace>) {
            StepStorage<S, Weights::last + 1> storage;
            detail::step_with(Weights{}, system, y, tick, storage);
        } else if constexpr (std::same_as<decltype(workspace.detail_storage), StepStorage<S, most_stages>>) {
            detail::step_with(Weights{}, system, y, tick, workspace.detail_storage);
        } else {
            static_assert(std::same_as<W, NoWorkspace>,
                          "stepwell: a Workspace lists the types of the variables: <Y>, <X, X> or <X, X, W>");
        }
    }
}

} // namespace detail

/// Scratch space that lets `step` work on run-time-sized variables without allocating. It lists their types:
/// `Workspace<Y>`, `Workspace<X, X>` or `Workspace<X, X, W>`. No value in it outlives a call.
template <detail::State... Parts>
struct Workspace {
    detail::StepStorage<detail::Bundle<Parts...>, detail::most_stages> detail_storage{};
};

// An explicit method returns nothing. An implicit one returns an Outcome, as its iteration can fail.

/// y' = rates(t, y)
template <detail::AnyMethod M, class F, class Y, class W = detail::NoWorkspace>
    requires detail::AnyWorkspace<std::remove_reference_t<W>>
constexpr auto step(M /*method*/, F&& rates, Y& y, detail::TickFor<Y> tick, W&& workspace = {}) {
    return detail::step_parts<M>(rates, tick, workspace, y);
}

/// x'' = acceleration(t, x) or acceleration(t, x, v)
template <detail::AnyMethod M, class F, class X, class W = detail::NoWorkspace>
    requires detail::AnyWorkspace<std::remove_reference_t<W>>
constexpr auto step(M /*method*/, F&& acceleration, X& x, X& v, detail::TickFor<X> tick, W&& workspace = {}) {
    return detail::step_parts<M>(acceleration, tick, workspace, x, v);
}

/// {x'', others'} = rates(t, x, v, others)
template <detail::AnyMethod M, class F, class X, class Others, class W = detail::NoWorkspace>
    requires detail::AnyWorkspace<std::remove_reference_t<W>>
constexpr auto step(M /*method*/, F&& rates, X& x, X& v, Others& others, detail::TickFor<X, Others> tick,
                    W&& workspace = {}) {
    return detail::step_parts<M>(rates, tick, workspace, x, v, others);
}

} // namespace stepwell
