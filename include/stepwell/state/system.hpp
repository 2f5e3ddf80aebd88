// Turns the caller's function and variables into the "system" that kernels work on.
//
// A system has the sums of sums.hpp and `rates(t, y, out)`. A second-order one also has `force(t, y, out)`,
// which fills only the kicked part of `out`, and three views of a state: `position`, `velocity`, and `kicked`
// (the velocity together with any first-order variables).
#pragma once

#include <stepwell/state/sums.hpp>

namespace stepwell {

namespace detail {
template <class F>
struct InPlace {
    F function;
};
} // namespace detail

/// Marks a function that writes its results to trailing reference arguments, which arrive zeroed.
template <class F>
constexpr detail::InPlace<F> in_place(F function) {
    return {std::move(function)};
}

namespace detail {

template <class F, class Jacobian>
struct WithJacobian {
    F function;
    Jacobian jacobian;
};

template <class F>
inline constexpr bool is_in_place = false;
template <class F>
inline constexpr bool is_in_place<InPlace<F>> = true;
template <class F>
inline constexpr bool has_jacobian = false;
template <class F, class Jacobian>
inline constexpr bool has_jacobian<WithJacobian<F, Jacobian>> = true;

/// One variable, (position, velocity) or (position, velocity, others) as one state.
template <class... Parts>
struct BundleOf;
template <class Y>
struct BundleOf<Y> {
    using type = Y;
};
template <class First, class Second, class... Rest>
struct BundleOf<First, Second, Rest...> {
    using type = TwoParts<First, typename BundleOf<Second, Rest...>::type>;
};
template <class... Parts>
using Bundle = typename BundleOf<Parts...>::type;

template <class First, class... Rest>
constexpr Bundle<First&, Rest&...> bundle(First& first, Rest&... rest) {
    if constexpr (sizeof...(Rest) == 0)
        return first;
    else
        return {first, detail::bundle(rest...)};
}

/// A copy of the variable, or a tuple of the variables.
template <class S>
constexpr auto unbundle(const S& y) {
    if constexpr (!is_two_parts<S>)
        return y;
    else if constexpr (!is_two_parts<decltype(y.second)>)
        return std::tuple(y.first, y.second);
    else
        return std::tuple(y.first, y.second.first, y.second.second);
}

// The caller may take the time as a float, and may return a double for a float.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#endif

/// Calls `f(t, parts of y..., more...)`.
template <class F, class Time, class Y, class... More>
STEPWELL_DETAIL_INLINE constexpr decltype(auto) call_with_parts(F& f, const Time& t, Y& y, More&... more) {
    if constexpr (!is_two_parts<std::remove_const_t<Y>>)
        return f(t, y, more...);
    else if constexpr (!is_two_parts<decltype(y.second)>)
        return f(t, y.first, y.second, more...);
    else
        return f(t, y.first, y.second.first, y.second.second, more...);
}

template <class Out, class Result>
STEPWELL_DETAIL_INLINE constexpr void store(Out& out, Result&& result) {
    if constexpr (Leaf<Out>) {
        static_assert(std::is_convertible_v<Result, Out>,
                      "stepwell: the function must return the state's type");
        out = result;
    } else if constexpr (!std::is_same_v<std::remove_cvref_t<Result>, Out>) {
        static_assert(std::is_same_v<std::remove_cvref_t<Result>, Out>,
                      "stepwell: the function must return the state's type. With Eigen, spell it out "
                      "(`-> Eigen::Vector3d`): a returned expression can dangle");
    } else if constexpr (FixedSize<Out>) {
        out = result;
    } else if (detail::same_shape(out, result)) {
        detail::copy_scalars(out, result);
    } else {
        detail::fill_with_nan(out);
    }
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

/// Evaluates `f` at (t, y) into `out`, whichever way it gives its results.
template <class F, class Time, class Y, class Out>
STEPWELL_DETAIL_INLINE constexpr void evaluate(F& f, const Time& t, const Y& y, Out& out) {
    if constexpr (has_jacobian<std::remove_const_t<F>>) {
        detail::evaluate(f.function, t, y, out);
    } else if constexpr (is_in_place<std::remove_const_t<F>>) {
        detail::fill(out, 0.0F);
        if constexpr (is_two_parts<Out>)
            detail::call_with_parts(f.function, t, y, out.first, out.second);
        else
            detail::call_with_parts(f.function, t, y, out);
    } else if constexpr (is_two_parts<Out>) {
        auto [acceleration, rates] = detail::call_with_parts(f, t, y);
        detail::store(out.first, acceleration);
        detail::store(out.second, rates);
    } else {
        detail::store(out, detail::call_with_parts(f, t, y));
    }
}

/// Whether `f` can be evaluated on `Inputs` to give `Out`.
template <class Qualified, class Time, class Out, class... Inputs>
consteval bool takes() {
    using F = std::remove_cvref_t<Qualified>;
    if constexpr (has_jacobian<F>) {
        return takes<decltype(F::function), Time, Out, Inputs...>();
    } else if constexpr (!is_in_place<F>) {
        return std::is_invocable_v<Qualified&, const Time&, const Inputs&...>;
    } else if constexpr (is_two_parts<Out>) {
        return std::is_invocable_v<decltype(F::function)&, const Time&, const Inputs&...,
                                   decltype(Out::first)&, decltype(Out::second)&>;
    } else {
        return std::is_invocable_v<decltype(F::function)&, const Time&, const Inputs&..., Out&>;
    }
}

/// Whether an `in_place` function would take a temporary for a result, and so writes to a copy of it.
template <class Qualified, class Time, class Out, class... Inputs>
consteval bool writes_to_copy() {
    using F = std::remove_cvref_t<Qualified>;
    if constexpr (has_jacobian<F>) {
        return writes_to_copy<decltype(F::function), Time, Out, Inputs...>();
    } else if constexpr (!is_in_place<F>) {
        return false;
    } else if constexpr (is_two_parts<Out>) {
        using Function = decltype(F::function)&;
        using First = decltype(Out::first);
        using Second = decltype(Out::second);
        return std::is_invocable_v<Function, const Time&, const Inputs&..., First, Second&> ||
               std::is_invocable_v<Function, const Time&, const Inputs&..., First&, Second>;
    } else {
        return std::is_invocable_v<decltype(F::function)&, const Time&, const Inputs&..., Out>;
    }
}

/// y' = f(t, y). F may be a reference.
template <class F>
struct FirstOrder : UnrolledSums {
    static constexpr bool second_order = false;
    static constexpr bool reads_velocity = false;
    F function;

    template <class Time, class Y, class Out>
    STEPWELL_DETAIL_INLINE constexpr void rates(const Time& t, const Y& y, Out& out) {
        detail::evaluate(function, t, y, out);
    }
};

/// x'' = f(t, x), x'' = f(t, x, v), or (x'', w') = f(t, x, v, w).
template <class F, bool ReadsVelocity>
struct SecondOrder : UnrolledSums {
    static constexpr bool second_order = true;
    static constexpr bool reads_velocity = ReadsVelocity;
    F function;

    static constexpr auto& position(auto& y) { return y.first; }
    static constexpr auto& kicked(auto& y) { return y.second; }
    static constexpr auto& velocity(auto& y) {
        if constexpr (is_two_parts<decltype(y.second)>)
            return y.second.first;
        else
            return y.second;
    }

    template <class Time, class Y, class Out>
    STEPWELL_DETAIL_INLINE constexpr void force(const Time& t, const Y& y, Out& out) {
        if constexpr (ReadsVelocity)
            detail::evaluate(function, t, y, out.second);
        else
            detail::evaluate(function, t, y.first, out.second);
    }

    template <class Time, class Y, class Out>
    STEPWELL_DETAIL_INLINE constexpr void rates(const Time& t, const Y& y, Out& out) {
        force(t, y, out);
        detail::copy_scalars(out.first, velocity(y));
    }
};

/// Whether a function that takes `Inputs` gives a result at all.
template <class Qualified, class Time, class... Inputs>
consteval bool gives_result() {
    using F = std::remove_cvref_t<Qualified>;
    if constexpr (has_jacobian<F>) {
        return gives_result<decltype(F::function), Time, Inputs...>();
    } else {
        return !requires(Qualified& f, const Time& t, const Inputs&... inputs) {
            { f(t, inputs...) } -> std::same_as<void>;
        };
    }
}

/// The system that `F` makes on these variables, and whether it can be called on them.
template <class F, class Time, class... Parts>
struct SystemChoice {
    static constexpr bool valid = takes<F, Time, Parts..., Parts...>();
    static constexpr bool returns = gives_result<F, Time, Parts...>();
    static constexpr bool loses_result = writes_to_copy<F, Time, Parts..., Parts...>();
    using type = FirstOrder<F>;
};

template <class F, class Time, class X>
struct SystemChoice<F, Time, X, X> {
    static constexpr bool with_velocity = takes<F, Time, X, X, X>();
    static constexpr bool valid = takes<F, Time, X, X>() != with_velocity;
    static constexpr bool returns = gives_result<F, Time, X>() && gives_result<F, Time, X, X>();
    static constexpr bool loses_result =
        writes_to_copy<F, Time, X, X>() || writes_to_copy<F, Time, X, X, X>();
    using type = SecondOrder<F, with_velocity>;
};

template <class F, class Time, class X, class W>
struct SystemChoice<F, Time, X, X, W> {
    static constexpr bool valid = takes<F, Time, TwoParts<X, W>, X, X, W>();
    static constexpr bool returns = gives_result<F, Time, X, X, W>();
    static constexpr bool loses_result = writes_to_copy<F, Time, TwoParts<X, W>, X, X, W>();
    using type = SecondOrder<F, true>;
};

template <class F, class... Parts>
using SystemOf = typename SystemChoice<F, TimeOf<Bundle<Parts...>>, Parts...>::type;

/// Position and velocity must have the same sizes.
template <class Y>
constexpr bool parts_agree([[maybe_unused]] const Y& y) {
    if constexpr (is_two_parts<Y>)
        return detail::same_shape(y.first, SecondOrder<int, false>::velocity(y));
    else
        return true;
}

} // namespace detail
} // namespace stepwell
