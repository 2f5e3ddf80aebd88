// A run from one time to another, at a fixed step or to a tolerance, with events and observers.
#pragma once

#include <stepwell/control/system_with_events.hpp>
#include <stepwell/step.hpp>

#include <new>

namespace stepwell {
namespace detail {

template <class... Parts>
using OptionsFor = BasicOptions<TimeOf<Bundle<Parts...>>>;

template <AnyMethod M, class System, class S>
auto make_stepper([[maybe_unused]] const M& method = {}) {
    if constexpr (M::table.family == Family::update) {
        return method.template stepper<S>();
    } else if constexpr (M::implicit) {
        using Weights = typename M::template Weights<System>;
        return typename ImplicitSupport<System>::template Stepper<Weights, S>(Weights{});
    } else {
        return ExplicitStepper<typename M::template Weights<System>, S>({});
    }
}

/// What `integrator` returns: a run that can be stopped, copied and continued with the same bits.
template <AnyMethod M, class F, class Variables, Handler... Handlers>
class Integrator;

template <AnyMethod M, class F, class... Parts, Handler... Handlers>
class Integrator<M, F, std::tuple<Parts...>, Handlers...> {
    using S = Bundle<Parts...>;
    using Time = TimeOf<S>;
    using System = SystemOf<F, Parts...>;
    using Model = SystemWithEvents<System, std::tuple<Parts...>, Handlers...>;

public:
    Integrator(const M& method, F function, const S& y, const BasicOptions<Time>& options,
               const Handlers&... handlers)
        : driver_(detail::make_stepper<M, System, S>(method),
                  Model(System{{}, std::forward<F>(function)}, with_pace(options), handlers...), y, options,
                  tolerances(y, options, handlers...)) {
        if (!driver_.model().valid(y)) {
            driver_.fail(Status::bad_options);
            return;
        }
        driver_.model().ask_times(options.from, y);
        driver_.start();
        if (!driver_.running() && driver_.outcome())
            driver_.model().passing(driver_, options.from);
    }

    Integrator(const Integrator&) = default;
    Integrator(Integrator&&) noexcept = default;
    ~Integrator() = default;

    /// `run = snapshot` rolls back.
    Integrator& operator=(Integrator other) noexcept {
        remake(driver_, other.driver_);
        return *this;
    }

    /// Completes one step, the last included. False if the run was already over, or fails.
    bool step() {
        const bool was_running = driver_.running();
        driver_.step();
        return was_running && driver_.outcome();
    }

    /// Moves on to `t`, between steps if need be, without altering them. False if `t` is past, or the run
    /// ends before it.
    bool advance_to(Time t) { return driver_.advance_to(t); }

    /// Goes on to the end.
    BasicOutcome<Time> finish() {
        // A small state's plain steps are so cheap that the driver's own work would show.
        if constexpr (sizeof...(Handlers) == 0 && M::table.error_power == 0 && !M::implicit &&
                      M::table.family != Family::update && small_state<S>)
            driver_.march();
        while (driver_.running())
            driver_.step();
        return outcome();
    }

    [[nodiscard]] Time time() const { return driver_.time(); }
    BasicOutcome<Time> outcome() const { return driver_.outcome(); }

    /// The variable, or a tuple of the variables: `auto [x, v] = run.state()`.
    [[nodiscard]] auto state() const { return detail::unbundle(driver_.state()); }

    /// Goes on from other values. Call it too after changing anything that the rates read.
    void set_state(const Parts&... parts) {
        S y{};
        detail::copy_whole(y, detail::bundle(parts...));
        driver_.set_state(y);
    }

    /// Goes on with another function and handlers of the same types, as for new parameters. Schedules keep
    /// their origin, and what has fired `once` stays spent.
    void set_functions(F function, const Handlers&... handlers) {
        if (!driver_.running())
            return;
        const S y = driver_.state();
        Model model(System{{}, std::forward<F>(function)}, driver_.pacer().options(), handlers...);
        if (!model.valid(y) || model.watches().size() != driver_.watches().size()) {
            driver_.fail(Status::bad_options);
            return;
        }
        model.carry_on_from(driver_.model());
        remake(driver_.model(), model);
        driver_.set_state(y);
    }

    /// For an UpdateMethod that reads parameters, before `set_functions`.
    void detail_set_method(const M& method) { driver_.pacer().stepper().set_update(method.update); }

    /// Lets a run that is under way pass its `to` and its `max_steps`.
    void remove_end() {
        if (driver_.running())
            driver_.pacer().remove_end();
    }

private:
    /// A method with no estimate of its error takes fixed steps.
    static BasicOptions<Time> with_pace(BasicOptions<Time> options) {
        options.fixed = options.fixed || M::table.error_power == 0;
        return options;
    }

    /// A lambda that captures can't be assigned.
    template <class Held>
    static void remake(Held& held, Held& other) {
        held.~Held();
        ::new (&held) Held(std::move(other));
    }

    static S tolerances(S atol, const BasicOptions<Time>& options, const Handlers&... handlers) {
        detail::fill(atol, options.atol);
        [[maybe_unused]] const auto take = [&](const auto& handler) {
            if constexpr (requires { handler.atol; }) {
                static_assert(std::same_as<decltype(handler.atol), S>,
                              "stepwell: absolute_tolerance takes values of the same types as the variables");
                atol = handler.atol;
            }
        };
        (take(handlers), ...);
        return atol;
    }

    Driver<decltype(make_stepper<M, System, S>()), Model> driver_;
};

template <AnyMethod M, class F, class... Parts, Handler... Handlers>
auto make_integrator(const M& method, F&& function, const std::tuple<const Parts&...>& parts,
                     const OptionsFor<Parts...>& options, const Handlers&... handlers) {
    if constexpr (usable<M, F, Parts...>()) {
        Bundle<Parts...> y{};
        std::apply([&](const Parts&... part) { detail::copy_whole(y, detail::bundle(part...)); }, parts);
        return Integrator<M, F, std::tuple<Parts...>, Handlers...>(method, std::forward<F>(function), y,
                                                                   options, handlers...);
    }
}

template <AnyMethod M, class F, class... Parts, Handler... Handlers>
auto integrate_parts(const M& method, F& function, std::tuple<Parts&...> parts,
                     const OptionsFor<Parts...>& options, const Handlers&... handlers) {
    if constexpr (usable<M, F&, Parts...>()) {
        auto run = detail::make_integrator(method, function, std::tuple<const Parts&...>(parts), options,
                                           handlers...);
        const auto outcome = run.finish();
        if constexpr (sizeof...(Parts) == 1)
            std::get<0>(parts) = run.state();
        else
            parts = run.state();
        return outcome;
    } else {
        return BasicOutcome<TimeOf<Bundle<Parts...>>>{};
    }
}

} // namespace detail

// `integrate` leaves the last good state in the caller's variables. They are written only at the end.

/// y' = rates(t, y)
template <detail::AnyMethod M, class F, class Y, detail::Handler... Handlers>
auto integrate(M method, F&& rates, Y& y, const detail::OptionsFor<Y>& options, const Handlers&... handlers)
    -> BasicOutcome<detail::TimeOf<Y>> {
    return detail::integrate_parts(method, rates, std::tie(y), options, handlers...);
}

/// x'' = acceleration(t, x) or acceleration(t, x, v)
template <detail::AnyMethod M, class F, class X, detail::Handler... Handlers>
auto integrate(M method, F&& acceleration, X& x, X& v, const detail::OptionsFor<X>& options,
               const Handlers&... handlers) -> BasicOutcome<detail::TimeOf<X>> {
    return detail::integrate_parts(method, acceleration, std::tie(x, v), options, handlers...);
}

/// {x'', others'} = rates(t, x, v, others)
template <detail::AnyMethod M, class F, class X, class Others, detail::Handler... Handlers>
auto integrate(M method, F&& rates, X& x, X& v, Others& others, const detail::OptionsFor<X, Others>& options,
               const Handlers&... handlers) -> BasicOutcome<detail::TimeOf<detail::Bundle<X, Others>>> {
    return detail::integrate_parts(method, rates, std::tie(x, v, others), options, handlers...);
}

// `integrator` takes the same arguments, and returns the run at its start with its own copy of each.

template <detail::AnyMethod M, class F, class Y, detail::Handler... Handlers>
[[nodiscard]] auto integrator(M method, F rates, const Y& y, const detail::OptionsFor<Y>& options,
                              const Handlers&... handlers) {
    return detail::make_integrator(method, std::move(rates), std::tie(y), options, handlers...);
}

template <detail::AnyMethod M, class F, class X, detail::Handler... Handlers>
[[nodiscard]] auto integrator(M method, F acceleration, const X& x, const X& v,
                              const detail::OptionsFor<X>& options, const Handlers&... handlers) {
    return detail::make_integrator(method, std::move(acceleration), std::tie(x, v), options, handlers...);
}

template <detail::AnyMethod M, class F, class X, class Others, detail::Handler... Handlers>
[[nodiscard]] auto integrator(M method, F rates, const X& x, const X& v, const Others& others,
                              const detail::OptionsFor<X, Others>& options, const Handlers&... handlers) {
    return detail::make_integrator(method, std::move(rates), std::tie(x, v, others), options, handlers...);
}

} // namespace stepwell
