// The caller's function as kernels call it: with one member's parameters, or on the packs of many.
#pragma once

#include <stepwell/ensemble/members.hpp>
#include <stepwell/ensemble/packed.hpp>
#include <stepwell/state/system.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace stepwell::detail {

template <>
struct Packing<NoParameters> {
    using Type = NoParameters;
};

template <class F, class Parameters>
struct WithParameters {
    F& function;
    const Parameters& parameters;

    template <class... Args>
    auto operator()(Args&&... args) const -> decltype(function(std::forward<Args>(args)..., parameters)) {
        return function(std::forward<Args>(args)..., parameters);
    }
};

/// `f` with `parameters`, if there are any, as its last argument.
template <class F, class Parameters>
decltype(auto) bind_parameters(F& f, [[maybe_unused]] const Parameters& parameters) {
    if constexpr (std::same_as<Parameters, NoParameters>) {
        return (f);
    } else if constexpr (is_in_place<std::remove_const_t<F>>) {
        return stepwell::in_place(detail::bind_parameters(f.function, parameters));
    } else if constexpr (requires { f.plan.get(), f.fill; }) { // a Jacobian with a pattern
        return f.with_fill([&](auto& fill) { return detail::bind_parameters(fill, parameters); });
    } else if constexpr (has_jacobian<std::remove_const_t<F>>) {
        return WithJacobian{detail::bind_parameters(f.function, parameters),
                            detail::bind_parameters(f.jacobian, parameters)};
    } else {
        return WithParameters<F, Parameters>{f, parameters};
    }
}

template <class F, class Parameters>
using Bound = decltype(detail::bind_parameters(std::declval<F&>(), std::declval<const Parameters&>()));

/// How many of the parts `f` takes after the time. It is 0 if it takes them in no way or in two.
template <class F, class Time, class First, class... Rest>
consteval std::size_t count_inputs() {
    constexpr bool all = std::is_invocable_v<F&, const Time&, const First&, const Rest&...>;
    if constexpr (sizeof...(Rest) == 1) {
        constexpr bool first_only = std::is_invocable_v<F&, const Time&, const First&>;
        return all == first_only ? 0 : (all ? 2 : 1);
    } else {
        return all ? 1 + sizeof...(Rest) : 0;
    }
}

/// What a function returns: rates, an acceleration, or an acceleration with the rates of other variables.
template <class First, class... Rest>
struct ResultOf : std::type_identity<First> {};
template <class X, class W>
struct ResultOf<X, X, W> : std::type_identity<TwoParts<X, W>> {};

/// Evaluates a pack of members. `Time` is `double`, or a pack if each lane has its own.
template <class F, class Time, class Parameters, class... Parts>
class PackFunction {
    using T = LaneType<std::tuple_element_t<0, std::tuple<Parts...>>>;
    using Result = typename ResultOf<Packed<Parts>...>::type;
    static constexpr std::size_t packed_inputs =
        count_inputs<Bound<F, Packed<Parameters>>, Time, Packed<Parts>...>();

    // A generic lambda is never tried on plain types, where its body might not compile.
    static consteval std::size_t find_inputs() {
        if constexpr (packed_inputs != 0)
            return packed_inputs;
        else
            return count_inputs<Bound<F, Parameters>, double, Parts...>();
    }

public:
    static constexpr std::size_t inputs = find_inputs();
    static constexpr bool lane_by_lane = packed_inputs == 0;

    F& function;
    Packed<Parameters> parameters;

    template <class AnyTime, class... Inputs>
        requires(sizeof...(Inputs) == inputs)
    STEPWELL_DETAIL_HINT(flatten)
    Result operator()(const AnyTime& t, const Inputs&... in) const {
        Result result;
        if constexpr (packed_inputs == 0) {
            for (std::size_t lane = 0; lane < Pack<T>::size; ++lane)
                call_for_lane(result, lane, time_in(t, lane), std::index_sequence_for<Inputs...>{}, in...);
        } else if constexpr (is_two_parts<Result>) {
            const auto [acceleration, rates] = detail::bind_parameters(function, parameters)(t, in...);
            convert(result.first, acceleration);
            convert(result.second, rates);
        } else {
            convert(result, detail::bind_parameters(function, parameters)(t, in...));
        }
        return result;
    }

private:
    template <std::size_t I>
    using Part = std::tuple_element_t<I, std::tuple<Parts...>>;

    static double time_in(double t, std::size_t /*lane*/) { return t; }
    static double time_in(const Pack<T>& t, std::size_t lane) { return lane_of(t, lane); }

    template <class Out, class Returned>
    static void convert(Out& out, const Returned& returned) {
        static_assert(std::is_convertible_v<Returned, Out>,
                      "stepwell: the function must return the type of the state that it is given");
        if constexpr (std::is_convertible_v<Returned, Out>)
            out = returned;
    }

    template <class S>
    static S member_in([[maybe_unused]] const Packed<S>& packed, [[maybe_unused]] std::size_t lane) {
        S member;
        if constexpr (!std::same_as<S, NoParameters>)
            detail::get_member<S>(packed, lane, member);
        return member;
    }

    template <std::size_t... I, class... Inputs>
    void call_for_lane(Result& result, std::size_t lane, double t, std::index_sequence<I...> /*parts*/,
                       const Inputs&... in) const {
        const auto own = member_in<Parameters>(parameters, lane);
        auto&& bound = detail::bind_parameters(function, own);
        typename ResultOf<Parts...>::type out;
        detail::evaluate(bound, t, nest(member_in<Part<I>>(in, lane)...), out);
        if constexpr (is_two_parts<Result>) {
            detail::put_member(result.first, lane, out.first);
            detail::put_member(result.second, lane, out.second);
        } else {
            detail::put_member(result, lane, out);
        }
    }

    template <class... Inputs>
    static Bundle<const Inputs&...> nest(const Inputs&... in) {
        return detail::bundle(in...);
    }
};

template <class S, class T>
concept PackableIn = Packable<S> && std::same_as<LaneType<S>, T>;

/// Whether members can go in packs. Otherwise they are run one after another.
template <class Method, class F, class Parameters, class First, class... Rest>
consteval bool fit_in_packs() {
    if constexpr (Method::implicit || is_in_place<F> || has_jacobian<F> || !Packable<First>) {
        return false;
    } else {
        return (PackableIn<Rest, LaneType<First>> && ...) &&
               (std::same_as<Parameters, NoParameters> || PackableIn<Parameters, LaneType<First>>);
    }
}

} // namespace stepwell::detail
