// `each`, the one operation on states: it visits the matching scalars of several states.
#pragma once

#include <stepwell/state/hints.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace stepwell::detail {

/// Two parts of one state, held by value or by reference.
template <class First, class Second>
struct TwoParts {
    First first;
    Second second;
};

template <class S>
inline constexpr bool is_two_parts = false;
template <class First, class Second>
inline constexpr bool is_two_parts<TwoParts<First, Second>> = true;

/// A number, or a pack of numbers.
template <class S>
concept Leaf = std::floating_point<S> || requires { typename S::detail_lane; };

template <class S>
concept MemberFields = requires(S& s) { S::fields(s); };
template <class S>
concept FreeFields = requires(S& s) { fields(s); };
template <class S>
concept Indexed = requires(S& s) {
    s.size();
    s.data()[0];
};
/// glm's matrices, quaternions and padded vectors.
template <class S>
concept GlmIndexed = requires(S& s) {
    typename std::integral_constant<int, S::length()>;
    s[0];
};
template <class S>
concept TupleLike = requires { std::tuple_size<S>::value; };

template <class S, class... Members>
inline constexpr bool fill_whole =
    (std::is_same_v<Members, decltype(S::x)> && ...) && sizeof(S) == (sizeof(Members) + ...);

/// How many of x, y, z, w there are, if they have one type and fill the whole struct; otherwise 0.
template <class S>
consteval std::size_t coordinate_count() {
    if constexpr (requires(S s) { sizeof(s.x) + sizeof(s.y) + sizeof(s.z) + sizeof(s.w); })
        return fill_whole<S, decltype(S::x), decltype(S::y), decltype(S::z), decltype(S::w)> ? 4 : 0;
    else if constexpr (requires(S s) { sizeof(s.x) + sizeof(s.y) + sizeof(s.z); })
        return fill_whole<S, decltype(S::x), decltype(S::y), decltype(S::z)> ? 3 : 0;
    else if constexpr (requires(S s) { sizeof(s.x) + sizeof(s.y); })
        return fill_whole<S, decltype(S::x), decltype(S::y)> ? 2 : 0;
    else
        return 0;
}

enum class Layout : unsigned char {
    unknown,
    leaf,
    two_parts,
    fields,
    indexed,
    coordinates,
    glm,
    array,
    tuple
};

template <class S>
consteval Layout layout_of() {
    if constexpr (Leaf<S>)
        return Layout::leaf;
    else if constexpr (is_two_parts<S>)
        return Layout::two_parts;
    else if constexpr (MemberFields<S> || FreeFields<S>)
        return Layout::fields;
    else if constexpr (Indexed<S>)
        return Layout::indexed;
    else if constexpr (coordinate_count<S>() != 0)
        return Layout::coordinates;
    else if constexpr (GlmIndexed<S>)
        return Layout::glm;
    else if constexpr (std::is_bounded_array_v<S>)
        return Layout::array;
    else
        return TupleLike<S> ? Layout::tuple : Layout::unknown;
}

template <class S>
inline constexpr Layout layout = layout_of<std::remove_cvref_t<S>>();

/// The length of a sequence if its type fixes it; otherwise 0.
template <class S>
consteval std::size_t fixed_length() {
    if constexpr (layout<S> == Layout::array)
        return std::extent_v<S>;
    else if constexpr (layout<S> == Layout::glm)
        return static_cast<std::size_t>(S::length());
    else if constexpr (TupleLike<S>)
        return std::tuple_size_v<S>;
    else if constexpr (requires { S::SizeAtCompileTime; })
        return S::SizeAtCompileTime > 0 ? static_cast<std::size_t>(S::SizeAtCompileTime) : 0;
    else
        return 0;
}

template <class S>
STEPWELL_DETAIL_INLINE constexpr decltype(auto) element(S& sequence, std::size_t i) {
    if constexpr (layout<S> == Layout::indexed)
        return sequence.data()[i];
    else if constexpr (layout<S> == Layout::glm)
        return sequence[static_cast<decltype(S::length())>(i)];
    else
        return sequence[i];
}

/// A struct's or tuple's members, for `std::get`.
template <class S>
constexpr decltype(auto) members(S& s) {
    using Plain = std::remove_const_t<S>;
    if constexpr (layout<S> == Layout::tuple) {
        return (s);
    } else if constexpr (MemberFields<Plain>) {
        // `fields` may be written for non-const states only. Nothing is written through a const one.
        return Plain::fields(const_cast<Plain&>(s));
    } else {
        return fields(const_cast<Plain&>(s));
    }
}

template <class Visit, class First, class... Rest>
STEPWELL_DETAIL_INLINE constexpr void each(Visit&& visit, First&& first, Rest&&... rest);

template <std::size_t I, class Visit, class... Tuples>
STEPWELL_DETAIL_INLINE constexpr void each_member(Visit& visit, Tuples&&... tuples) {
    if constexpr (((I < std::tuple_size_v<std::remove_cvref_t<Tuples>>) && ...)) {
        detail::each(visit, std::get<I>(tuples)...);
        detail::each_member<I + 1>(visit, tuples...);
    }
}

/// Unrolled, so that a short vector can stay in registers.
template <std::size_t I, std::size_t Length, class Visit, class... Sequences>
STEPWELL_DETAIL_INLINE constexpr void each_element(Visit& visit, Sequences&&... sequences) {
    if constexpr (I < Length) {
        detail::each(visit, sequences[I]...);
        detail::each_element<I + 1, Length>(visit, sequences...);
    }
}

/// Calls `visit(a, b, ...)` for each scalar position. The states have one shape, not always one type;
/// or, if the visitor `ends_with_shortest`, any run-time sizes.
template <class Visit, class First, class... Rest>
STEPWELL_DETAIL_INLINE constexpr void each(Visit&& visit, First&& first, Rest&&... rest) {
    using S = std::remove_cvref_t<First>;
    if constexpr (layout<S> == Layout::leaf) {
        visit(first, rest...);
    } else if constexpr (layout<S> == Layout::two_parts) {
        detail::each(visit, first.first, rest.first...);
        detail::each(visit, first.second, rest.second...);
    } else if constexpr (layout<S> == Layout::coordinates) {
        detail::each(visit, first.x, rest.x...);
        detail::each(visit, first.y, rest.y...);
        if constexpr (coordinate_count<S>() > 2)
            detail::each(visit, first.z, rest.z...);
        if constexpr (coordinate_count<S>() > 3)
            detail::each(visit, first.w, rest.w...);
    } else if constexpr (layout<S> == Layout::fields || layout<S> == Layout::tuple) {
        detail::each_member<0>(visit, detail::members(first), detail::members(rest)...);
    } else if constexpr (constexpr std::size_t length = fixed_length<S>();
                         length != 0 && length <= 4 && layout<S> == Layout::indexed) {
        detail::each_element<0, length>(visit, first.data(), rest.data()...);
    } else if constexpr (length != 0) {
        for (std::size_t i = 0; i < length; ++i)
            detail::each(visit, detail::element(first, i), detail::element(rest, i)...);
    } else {
        auto size = static_cast<std::size_t>(first.size());
        if constexpr (requires { std::remove_cvref_t<Visit>::ends_with_shortest; }) {
            ((size = static_cast<std::size_t>(rest.size()) < size ? static_cast<std::size_t>(rest.size())
                                                                  : size),
             ...);
        }
        for (std::size_t i = 0; i < size; ++i)
            detail::each(visit, first.data()[i], rest.data()[i]...);
    }
}

} // namespace stepwell::detail
