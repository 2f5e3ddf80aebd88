// One member of an ensemble, run by the driver through a function that takes only packs.
#pragma once

#include <stepwell/control/system_with_events.hpp>
#include <stepwell/ensemble/handlers.hpp>
#include <stepwell/ensemble/lanes.hpp>

namespace stepwell::detail {

/// Copies scalars in order between two states of any shapes, through the first lane of any packs.
template <class To, class From>
void copy_in_order(To& to, const From& from) {
    ScalarsOf<From> flat{};
    std::size_t i = 0;
    const auto read = [&]<class L>(const L& scalar) {
        if constexpr (std::floating_point<L>)
            flat[i++] = scalar;
        else
            flat[i++] = lane_of(scalar, 0);
    };
    detail::each(read, from);
    i = 0;
    detail::each([&]<class L>(L& scalar) { scalar = L(flat[i++]); }, to);
}

/// A system on plain arrays, with the member in every lane of the caller's function.
template <class Packs, class State>
struct LoneSystem : SecondOrder<int, Packs::reads_velocity> {
    Packs packs;
    State packed; ///< holds the members that `fields` leaves out

    template <class Y, class Out>
    STEPWELL_DETAIL_HINT(noinline)
    void rates(double t, const Y& y, Out& out) {
        detail::copy_in_order(packed, y);
        State result = packed;
        packs.rates(ScalarOf<State>(static_cast<RealOf<State>>(t)), packed, result);
        detail::copy_in_order(out, result);
    }

    template <class Y, class Out>
    void force(double t, const Y& y, Out& out) {
        rates(t, y, out);
    }
};

/// `L` is the ensemble's `Lanes`. The member's result is stored.
template <class Method, class L, class Function, class... Handlers>
STEPWELL_DETAIL_HINT(cold, noinline)
Outcome integrate_alone(Function function, const typename L::Ensemble& members, std::size_t member,
                        const Options& options, const ScalarsOf<typename L::State>& tolerances,
                        const std::tuple<Handlers...>& handlers) {
    using Packs = typename L::template System<Pack<typename L::Real>>;
    using System = LoneSystem<Packs, typename L::State>;
    using Weights = typename Method::template Weights<Packs>;

    typename L::State packed;
    L::load(members, member, 1, packed, function.parameters);
    const auto call = [&](const auto& f, double t, const auto&... arrays) {
        auto plain = L::member_in(packed, 0);
        return detail::with_parts(plain, [&](auto&... parts) {
            (detail::copy_in_order(parts, arrays), ...);
            return detail::call_for_member(f, members, member, t, parts...);
        });
    };
    using Model =
        SystemWithEvents<System, typename L::PlainParts,
                         decltype(detail::called_through(std::declval<const Handlers&>(), call))...>;
    const auto model_with = [&](const Handlers&... each) {
        return Model(System{{}, Packs{{}, function}, packed}, options, detail::called_through(each, call)...);
    };
    using S = typename Model::S;
    S y{};
    detail::copy_in_order(y, packed);
    S atol{};
    detail::copy_in_order(atol, tolerances);
    Driver<ExplicitStepper<Weights, S>, Model> driver(ExplicitStepper<Weights, S>(Weights{}),
                                                      std::apply(model_with, handlers), y, options, atol);
    driver.start();
    while (driver.running())
        driver.step();
    detail::copy_in_order(packed, driver.state());
    L::store_one(members, member, 0, packed);
    return driver.outcome();
}

} // namespace stepwell::detail
