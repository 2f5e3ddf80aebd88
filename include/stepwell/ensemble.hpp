// One function over many members, each in a lane of a SIMD pack. Needs xsimd.
#pragma once

#include <stepwell/ensemble/controlled.hpp>
#include <stepwell/ensemble/fixed.hpp>
#include <stepwell/ensemble/members.hpp>
#include <stepwell/ensemble/outcome.hpp>
#include <stepwell/integrate.hpp>
#include <stepwell/pack.hpp>

#include <algorithm>
#include <iterator>
#include <memory>

namespace stepwell {

namespace detail {

/// The stages of a run can be too large for a job's stack.
template <class Method, class F, class Ensemble, class Handlers>
void integrate_in_packs(F& f, const Ensemble& members, Options options, const Handlers& handlers,
                        EnsembleOutcome& all) {
    if constexpr (Method::table.error_power != 0) {
        if (!options.fixed && options.to != options.from) {
            std::make_unique<ControlledLanes<Method, F, Ensemble, Handlers>>(f, members, options, handlers)
                ->run(all);
            return;
        }
        options.step = options.fixed ? options.step : 1; // a span of no length has no steps on any grid
    }
    std::make_unique<FixedLanes<Method, F, Ensemble, Handlers>>(f, members, options, handlers)->run(all);
}

} // namespace detail

/// `step` for every member. It checks no value and allocates nothing for fixed-size states. False, with no
/// member moved, if the ranges differ in length.
template <detail::AnyMethod M, class F, class P, class... Parts>
bool step_all(M /*method*/, F&& function, const Members<P, Parts...>& members,
              detail::TickFor<std::iter_value_t<Parts>...> tick) {
    static_assert(!M::implicit,
                  "stepwell: an implicit step can fail, so use integrate_all, which says where");
    using Function = std::remove_reference_t<F>;
    using Ensemble = Members<P, Parts...>;
    detail::check_tick(tick);
    if (!members.valid())
        return false;
    if constexpr (!detail::steps_in_packs<M, Function, Ensemble>())
        detail::step_one_by_one<M>(function, members, tick);
    else if constexpr (detail::Lanes<M, Function, Ensemble>::template usable<double>)
        detail::step_in_packs<M>(function, members, tick);
    return true;
}

/// `integrate` for every member. One that fails is listed and doesn't disturb the others. The handlers are
/// events that `stop`, and `absolute_tolerance`.
template <detail::AnyMethod M, class F, class P, class... Parts, detail::Handler... Handlers>
EnsembleOutcome integrate_all(M method, F&& function, const Members<P, Parts...>& members,
                              const detail::OptionsFor<std::iter_value_t<Parts>...>& options,
                              const Handlers&... handlers) {
    static_assert(
        (detail::EnsembleHandler<Handlers, std::iter_value_t<Parts>...> && ...),
        "stepwell: integrate_all takes only falls, rises and crosses with the action stepwell::stop, and "
        "an absolute_tolerance of the members' own types. For any other handler, call integrate for each "
        "member");
    using Function = std::remove_reference_t<F>;
    using Ensemble = Members<P, Parts...>;
    using Real = detail::RealOf<detail::Bundle<std::iter_value_t<Parts>...>>;
    auto complete = options;
    const Status refusal = members.valid() && (detail::has_valid_tolerances(handlers) && ...)
                               ? detail::complete_options<Real>(complete, M::table)
                               : Status::bad_options;
    if (refusal != Status::running || members.size() == 0)
        return {.status = refusal == Status::running ? Status::ok : refusal};
    EnsembleOutcome all;
    if constexpr (!detail::runs_in_packs<M, Function, Ensemble>) {
        detail::for_each_member(function, members, [&](std::size_t member, auto&& own, auto&... parts) {
            [[maybe_unused]] const auto call = [&](const auto& f, const auto&... arguments) {
                return detail::call_for_member(f, members, member, arguments...);
            };
            detail::record(all, member,
                           stepwell::integrate(method, own, parts..., options,
                                               detail::called_through(handlers, call)...));
        });
    } else if constexpr (detail::Lanes<M, Function, Ensemble>::template usable<double>) {
        detail::integrate_in_packs<M>(function, members, complete, std::tuple<Handlers...>(handlers...), all);
    }
    std::ranges::sort(all.failures, {}, &EnsembleOutcome::Ending::member);
    std::ranges::sort(all.stops, {}, &EnsembleOutcome::Ending::member);
    all.status = all.failures.empty() ? Status::ok : all.failures.front().outcome.status;
    return all;
}

} // namespace stepwell
