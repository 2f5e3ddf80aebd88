// Vec: what a glm, Eigen or SFML vector becomes in an ensemble; and dot, norm and cross for all of these.
#pragma once

#include <stepwell/pack/math.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace stepwell {

namespace detail {

template <class V>
concept NamesComponents = Numeric<decltype(V::x)> && Numeric<decltype(V::y)>;

/// The number of components of a vector of any library, or 0 for another type.
template <class V>
consteval std::size_t count_components() {
    if constexpr (requires { typename V::detail_vec; }) {
        return V::size();
    } else if constexpr (NamesComponents<V>) {
        const std::size_t count = requires(V v) { v.w; } ? 4 : (requires(V v) { v.z; } ? 3 : 2);
        return sizeof(V) == count * sizeof(V::x) ? count : 0;
    } else if constexpr (requires { V::IsVectorAtCompileTime; }) {
        return V::IsVectorAtCompileTime && V::SizeAtCompileTime > 0 ? std::size_t(V::SizeAtCompileTime) : 0;
    } else if constexpr (requires {
                             requires Numeric<typename V::value_type>;
                             std::tuple_size<V>::value;
                         }) {
        return std::tuple_size_v<V>;
    } else {
        return 0;
    }
}

template <class V>
inline constexpr std::size_t dimension = count_components<V>();

template <class V>
concept AnyVector = (dimension<V> > 0);

template <class V, class W>
concept AnyVectorLike = AnyVector<V> && (dimension<V> == dimension<W>);

template <std::size_t I, class V>
[[nodiscard]] constexpr decltype(auto) component(V& v) {
    if constexpr (!NamesComponents<V>)
        return v[I];
    else if constexpr (I == 0)
        return (v.x);
    else if constexpr (I == 1)
        return (v.y);
    else if constexpr (I == 2)
        return (v.z);
    else
        return (v.w);
}

template <class V>
using ComponentOf = std::remove_cvref_t<decltype(component<0>(std::declval<const V&>()))>;

template <class P, std::size_t N>
struct Components {
    std::array<P, N> values;
};
template <class P>
struct Components<P, 2> {
    P x, y;
};
template <class P>
struct Components<P, 3> {
    P x, y, z;
};
template <class P>
struct Components<P, 4> {
    P x, y, z, w;
};

} // namespace detail

/// N packs with a vector's arithmetic. It has `[i]`, and for two to four components `x`, `y`, `z` and `w`. It
/// mixes with plain vectors of the same size, such as a captured gravity.
template <class P, std::size_t N>
    requires detail::is_pack<P>
struct Vec : detail::Components<P, N> {
    using detail_vec = Vec;

    Vec() = default;
    template <class... Values>
        requires(sizeof...(Values) == N && (detail::Numeric<Values> && ...))
    Vec(const Values&... values) : detail::Components<P, N>{P(values)...} {}
    template <detail::AnyVector V>
        requires(detail::dimension<V> == N && !std::same_as<V, Vec>)
    Vec(const V& other) : Vec(other, std::make_index_sequence<N>{}) {}

    static constexpr std::size_t size() { return N; }
    P& operator[](std::size_t i) { return at(*this, i); }
    const P& operator[](std::size_t i) const { return at(*this, i); }

    static auto fields(auto& v) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::tie(v[I]...);
        }(std::make_index_sequence<N>{});
    }

    Vec& operator+=(const Vec& other) { return *this = *this + other; }
    Vec& operator-=(const Vec& other) { return *this = *this - other; }
    Vec& operator*=(const P& factor) { return *this = *this * factor; }
    Vec& operator/=(const P& divisor) { return *this = *this / divisor; }

private:
    template <class V, std::size_t... I>
    Vec(const V& other, std::index_sequence<I...> /*indices*/) : Vec(detail::component<I>(other)...) {}

    static auto& at(auto& v, std::size_t i) {
        if constexpr (N == 2)
            return i == 0 ? v.x : v.y;
        else if constexpr (N == 3)
            return i == 0 ? v.x : (i == 1 ? v.y : v.z);
        else if constexpr (N == 4)
            return i < 2 ? (i == 0 ? v.x : v.y) : (i == 2 ? v.z : v.w);
        else
            return v.values[i];
    }
};

namespace detail {

template <class V>
concept IsVec = requires { typename V::detail_vec; };

/// A vector and a factor, of which at least one is packed.
template <class V, class S>
concept PackedProduct = AnyVector<V> && Numeric<S> && (IsVec<V> || is_pack<S>);

template <class V, class W>
concept PackedSum = AnyVectorLike<V, W> && (IsVec<V> || IsVec<W>);

/// The Vec of `fn` applied to the matching components of the vectors.
template <class Fn, class V, class... More>
[[nodiscard]] auto by_component(Fn fn, const V& v, const More&... more) {
    const auto one = [&]<std::size_t I>(std::integral_constant<std::size_t, I>) {
        return fn(component<I>(v), component<I>(more)...);
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        using P = decltype(one(std::integral_constant<std::size_t, 0>{}));
        return Vec<P, dimension<V>>(one(std::integral_constant<std::size_t, I>{})...);
    }(std::make_index_sequence<dimension<V>>{});
}

} // namespace detail

template <class V, class W>
    requires detail::PackedSum<V, W>
[[nodiscard]] auto operator+(const V& v, const W& w) {
    return detail::by_component([](const auto& a, const auto& b) { return a + b; }, v, w);
}

template <class V, class W>
    requires detail::PackedSum<V, W>
[[nodiscard]] auto operator-(const V& v, const W& w) {
    return detail::by_component([](const auto& a, const auto& b) { return a - b; }, v, w);
}

template <class P, std::size_t N>
[[nodiscard]] Vec<P, N> operator-(const Vec<P, N>& v) {
    return detail::by_component([](const P& a) { return -a; }, v);
}

template <class V, class S>
    requires detail::PackedProduct<V, S>
[[nodiscard]] auto operator*(const V& v, const S& factor) {
    return detail::by_component([&](const auto& a) { return a * factor; }, v);
}

template <class S, class V>
    requires detail::PackedProduct<V, S>
[[nodiscard]] auto operator*(const S& factor, const V& v) {
    return detail::by_component([&](const auto& a) { return factor * a; }, v);
}

template <class V, class S>
    requires detail::PackedProduct<V, S>
[[nodiscard]] auto operator/(const V& v, const S& divisor) {
    return detail::by_component([&](const auto& a) { return a / divisor; }, v);
}

template <class T, detail::AnyVector V, detail::AnyVectorLike<V> W>
[[nodiscard]] auto select(const Mask<T>& condition, const V& v, const W& w) {
    return detail::by_component(
        [&](const auto& a, const auto& b) { return stepwell::select(condition, a, b); }, v, w);
}

template <detail::AnyVector V, detail::AnyVectorLike<V> W>
[[nodiscard]] auto select(bool condition, const V& v, const W& w) {
    if constexpr (requires {
                      typename V::PlainObject;
                      typename W::PlainObject;
                  }) { // Eigen's expressions
        return condition ? typename V::PlainObject(v) : typename V::PlainObject(w);
    } else {
        return condition ? v : w;
    }
}

template <detail::AnyVector V, detail::AnyVectorLike<V> W>
[[nodiscard]] auto dot(const V& v, const W& w) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return (... + (detail::component<I>(v) * detail::component<I>(w)));
    }(std::make_index_sequence<detail::dimension<V>>{});
}

/// Euclidean length.
template <detail::AnyVector V>
[[nodiscard]] auto norm(const V& v) {
    return sqrt(stepwell::dot(v, v));
}

/// A vector in three dimensions, and a scalar in two.
template <detail::AnyVector V, detail::AnyVectorLike<V> W>
    requires(detail::dimension<V> == 2 || detail::dimension<V> == 3)
[[nodiscard]] auto cross(const V& v, const W& w) {
    using detail::component;
    const auto z = (component<0>(v) * component<1>(w)) - (component<1>(v) * component<0>(w));
    if constexpr (detail::dimension<V> == 2) {
        return z;
    } else {
        const auto x = (component<1>(v) * component<2>(w)) - (component<2>(v) * component<1>(w));
        const auto y = (component<2>(v) * component<0>(w)) - (component<0>(v) * component<2>(w));
        using Scalar = std::remove_const_t<decltype(z)>;
        if constexpr (detail::is_pack<Scalar>)
            return Vec<Scalar, 3>(x, y, z);
        else if constexpr (requires { typename V::PlainObject; })
            return typename V::PlainObject(x, y, z);
        else
            return V{x, y, z};
    }
}

} // namespace stepwell
