// The packed form of a member's type, and moving members into and out of its lanes.
#pragma once

#include <stepwell/pack/pack.hpp>
#include <stepwell/pack/vec.hpp>
#include <stepwell/state/shape.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace stepwell::detail {

/// `Packing<S>::Type` is S with a pack for each scalar, in the same order in memory. It is absent for a type
/// that has no such form.
template <class S>
struct Packing {};

template <class S>
using Packed = typename Packing<S>::Type;
template <class S>
using LaneType = typename Packing<S>::Scalar;

/// The sizes agree only if S holds nothing but scalars of one type.
template <class S>
concept Packable = sizeof(Packed<S>) == sizeof(S) * Pack<LaneType<S>>::size;

template <class P, class T>
struct PackedAs {
    using Type = P;
    using Scalar = T;
};

template <Lane T>
struct Packing<T> : PackedAs<Pack<T>, T> {};

template <Packable S, std::size_t N>
    requires(N > 0)
struct Packing<std::array<S, N>> : PackedAs<std::array<Packed<S>, N>, LaneType<S>> {};

/// A quaternion may name its components in another order than it stores them, and a view stores none.
template <class V>
consteval bool stores_components_in_order() {
    if constexpr (!NamesComponents<V>)
        return requires { requires std::same_as<typename V::PlainObject, V>; };
    else if constexpr (!std::is_standard_layout_v<V>)
        return false;
    else if constexpr (dimension<V> == 2)
        return offsetof(V, x) == 0;
    else
        return offsetof(V, x) == 0 && offsetof(V, y) == sizeof(V::x) && offsetof(V, z) == 2 * sizeof(V::x);
}

template <class V>
concept LibraryVector =
    AnyVector<V> && layout<V> != Layout::fields && Lane<ComponentOf<V>> && stores_components_in_order<V>();

template <LibraryVector V>
struct Packing<V> : PackedAs<Vec<Pack<ComponentOf<V>>, dimension<V>>, ComponentOf<V>> {};

template <template <class> class S, Lane T>
    requires(!LibraryVector<S<T>> && std::is_aggregate_v<S<T>> && std::is_trivially_copyable_v<S<T>> &&
             requires { typename S<Pack<T>>; })
struct Packing<S<T>> : PackedAs<S<Pack<T>>, T> {};

template <class S>
inline constexpr std::size_t scalars_in =
    sizeof(S) / sizeof(LaneType<S>); // NOLINT(bugprone-sizeof-expression)

/// The pack of scalar number `index`.
template <class T, class P>
[[nodiscard]] auto& pack_at(P& packed, std::size_t index) {
    using Byte = std::conditional_t<std::is_const_v<P>, const char, char>;
    using Result = std::conditional_t<std::is_const_v<P>, const Pack<T>, Pack<T>>;
    return *reinterpret_cast<Result*>(reinterpret_cast<Byte*>(&packed) + (index * sizeof(Pack<T>)));
}

template <class S>
void put_member(Packed<S>& packed, std::size_t lane, const S& member) {
    std::array<LaneType<S>, scalars_in<S>> scalars;
    std::memcpy(scalars.data(), static_cast<const void*>(&member), sizeof(S));
    for (std::size_t i = 0; i < scalars.size(); ++i)
        set_lane(pack_at<LaneType<S>>(packed, i), lane, scalars[i]);
}

template <class S>
void get_member(const Packed<S>& packed, std::size_t lane, S& member) {
    std::array<LaneType<S>, scalars_in<S>> scalars;
    for (std::size_t i = 0; i < scalars.size(); ++i)
        scalars[i] = lane_of(pack_at<LaneType<S>>(packed, i), lane);
    std::memcpy(static_cast<void*>(&member), scalars.data(), sizeof(S));
}

} // namespace stepwell::detail
