// Functions that take plain numbers and packs alike. No lane's result depends on another lane.
#pragma once

#include <stepwell/pack/pack.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

namespace stepwell {

// Plain numbers get the standard functions.
using std::abs, std::sqrt, std::cbrt, std::pow, std::exp, std::log, std::floor;
using std::sin, std::cos, std::tan, std::asin, std::acos, std::atan, std::atan2;
using std::sinh, std::cosh, std::tanh;

namespace detail {

template <class A, class B>
struct CommonOf : std::common_type<A, B> {};
template <class T, Arithmetic B>
struct CommonOf<Pack<T>, B> : std::type_identity<Pack<T>> {};
template <Arithmetic A, class T>
struct CommonOf<A, Pack<T>> : std::type_identity<Pack<T>> {};

/// The type of `A + B`.
template <class A, class B>
using Common = typename CommonOf<A, B>::type;

template <class A, class B>
concept EitherPack = Numeric<A> && Numeric<B> && (is_pack<A> || is_pack<B>);

/// `quick`, but for the lanes that are `hard`, which get the scalar function.
template <class T, class Fn>
[[nodiscard]] Pack<T> except_where(const Mask<T>& hard, const Pack<T>& quick, Fn scalar, const Pack<T>& x) {
    if (any_lane(hard)) [[unlikely]]
        return select(hard, by_lane(scalar, x), quick);
    return quick;
}

} // namespace detail

/// `condition ? a : b`. Both are evaluated, but the one not chosen never spoils the result.
template <detail::Numeric A, detail::Numeric B>
[[nodiscard]] constexpr auto select(bool condition, const A& a, const B& b) {
    using Result = detail::Common<A, B>;
    return condition ? static_cast<Result>(a) : static_cast<Result>(b);
}

template <class T>
[[nodiscard]] Pack<T> select(const Mask<T>& condition, const std::type_identity_t<Pack<T>>& a,
                             const std::type_identity_t<Pack<T>>& b) {
    return detail::Simd::map<Pack<T>>([](auto m, auto x, auto y) { return xsimd::select(m, x, y); },
                                      condition, a, b);
}

/// The smaller, or NaN if either is.
template <detail::Numeric A, detail::Numeric B>
[[nodiscard]] constexpr auto(min)(const A& first, const B& second) {
    const auto a = static_cast<detail::Common<A, B>>(first);
    const auto b = static_cast<detail::Common<A, B>>(second);
    return stepwell::select(b < a || b != b, b, a); // NOLINT(misc-redundant-expression)
}

/// The larger, or NaN if either is.
template <detail::Numeric A, detail::Numeric B>
[[nodiscard]] constexpr auto(max)(const A& first, const B& second) {
    const auto a = static_cast<detail::Common<A, B>>(first);
    const auto b = static_cast<detail::Common<A, B>>(second);
    return stepwell::select(b > a || b != b, b, a); // NOLINT(misc-redundant-expression)
}

template <detail::Numeric X, detail::Numeric Low, detail::Numeric High>
[[nodiscard]] constexpr auto clamp(const X& x, const Low& low, const High& high) {
    return (stepwell::min)((stepwell::max)(x, low), high);
}

/// -1, 0 or 1; NaN stays NaN.
template <detail::Numeric X>
[[nodiscard]] constexpr X sign(const X& x) {
    return stepwell::select(x > 0, X(1), stepwell::select(x < 0, X(-1), x));
}

template <class T>
[[nodiscard]] Pack<T> abs(const Pack<T>& x) {
    return detail::Simd::map<Pack<T>>([](auto r) { return xsimd::abs(r); }, x);
}

template <class T>
[[nodiscard]] Pack<T> floor(const Pack<T>& x) {
    return detail::Simd::map<Pack<T>>([](auto r) { return xsimd::floor(r); }, x);
}

template <class T>
[[nodiscard]] Pack<T> sqrt(const Pack<T>& x) {
    return detail::Simd::map<Pack<T>>([](auto r) { return detail::Simd::root(r); }, x);
}

template <std::floating_point T>
[[nodiscard]] T rsqrt(T x) {
    return 1 / std::sqrt(x);
}

/// 1 / sqrt(x) within 2 ulp. On AVX-512 it is several times quicker than the division, and its last bit may
/// differ.
template <class T>
[[nodiscard]] Pack<T> rsqrt(const Pack<T>& x) {
#ifdef __AVX512F__
    // With y good to 14 bits and e = 1 - x y^2, the answer is y (1 + e/2 + 3 e^2/8 + 5 e^3/16 + ...). For x =
    // 0 or infinity y is already right and e is NaN, which the minimum replaces.
    using Register = xsimd::batch<T>;
    return detail::Simd::map<Pack<T>>(
        [](Register r) -> Register {
            const Register one(T{1});
            if constexpr (std::same_as<T, double>) {
                const Register y = _mm512_rsqrt14_pd(r);
                const Register e = _mm512_min_pd(_mm512_fnmadd_pd(r * y, y, one), one);
                return _mm512_fmadd_pd(y * e, (((e * 0.3125) + 0.375) * e) + 0.5, y);
            } else {
                const Register y = _mm512_rsqrt14_ps(r);
                const Register e = _mm512_min_ps(_mm512_fnmadd_ps(r * y, y, one), one);
                return _mm512_fmadd_ps(y * 0.5F, e, y);
            }
        },
        x);
#else
    return 1 / sqrt(x);
#endif
}

template <class T>
[[nodiscard]] Pack<T> exp(const Pack<T>& x) {
    // xsimd's underflows and overflows early.
    constexpr T limit = std::same_as<T, double> ? 700 : 85;
    return detail::except_where(
        abs(x) > limit, detail::Simd::map<Pack<T>>([](auto r) { return xsimd::exp(r); }, x),
        [](T a) { return std::exp(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> log(const Pack<T>& x) {
    // xsimd's is wrong for subnormal numbers.
    return detail::except_where(
        x < (std::numeric_limits<T>::min)(),
        detail::Simd::map<Pack<T>>([](auto r) { return xsimd::log(r); }, x), [](T a) { return std::log(a); },
        x);
}

/// A whole power, by repeated squaring.
template <class T, std::integral Exponent>
[[nodiscard]] Pack<T> pow(const Pack<T>& x, Exponent exponent) {
    Pack<T> result = 1;
    Pack<T> square = x;
    for (Exponent n = exponent; n != 0; n /= 2) {
        if (n % 2 != 0)
            result *= square;
        square *= square;
    }
    return exponent > 0 ? result : 1 / result;
}

// The rest call the standard function for each lane: the same bits as on plain numbers, and no quicker.
// xsimd's own pow isn't exact for pow(2, 3).

template <class A, class B>
    requires detail::EitherPack<A, B> && (!std::integral<B>)
[[nodiscard]] auto pow(const A& x, const B& y) {
    using P = detail::Common<A, B>;
    return detail::by_lane([](auto a, auto b) { return std::pow(a, b); }, P(x), P(y));
}

template <class A, class B>
    requires detail::EitherPack<A, B>
[[nodiscard]] auto atan2(const A& y, const B& x) {
    using P = detail::Common<A, B>;
    return detail::by_lane([](auto a, auto b) { return std::atan2(a, b); }, P(y), P(x));
}

template <class T>
[[nodiscard]] Pack<T> cbrt(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::cbrt(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> tan(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::tan(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> asin(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::asin(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> acos(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::acos(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> atan(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::atan(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> sinh(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::sinh(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> cosh(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::cosh(a); }, x);
}

template <class T>
[[nodiscard]] Pack<T> tanh(const Pack<T>& x) {
    return detail::by_lane([](T a) { return std::tanh(a); }, x);
}

} // namespace stepwell
