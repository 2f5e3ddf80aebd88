// What a state's type says about it, and small operations that follow from `each`.
#pragma once

#include <stepwell/state/each.hpp>
#include <stepwell/state/finite.hpp>

#include <limits>

namespace stepwell::detail {

/// Whether `each` can visit a type, its widest scalar, and its count of scalars (0: known at run time).
template <bool Valid, class Widest, std::size_t Count>
struct Shape {
    static constexpr bool valid = Valid;
    using Scalar = Widest;
    static constexpr std::size_t count = Count;
};

template <class A, class B>
constexpr auto join(A /*first*/, B /*second*/) {
    using Wider = std::conditional_t<(sizeof(typename A::Scalar) < sizeof(typename B::Scalar)),
                                     typename B::Scalar, typename A::Scalar>;
    constexpr bool valid = A::valid && B::valid;
    return Shape<valid, Wider, (A::count == 0 || B::count == 0) ? 0 : A::count + B::count>{};
}

template <class Qualified>
constexpr auto find_shape();

template <class Tuple, std::size_t I = 0>
constexpr auto find_tuple_shape() {
    if constexpr (I + 1 < std::tuple_size_v<Tuple>)
        return join(find_shape<std::tuple_element_t<I, Tuple>>(), find_tuple_shape<Tuple, I + 1>());
    else
        return find_shape<std::tuple_element_t<I, Tuple>>();
}

template <class Element, std::size_t Length>
constexpr auto find_sequence_shape() {
    using Inner = decltype(find_shape<Element>());
    return Shape<Inner::valid, typename Inner::Scalar, Inner::count * Length>{};
}

/// A span or the like. Its copies share their scalars, so it can't hold a stage.
template <class S>
concept View =
    requires(const S& s) { s.data()[0] = s.data()[0]; } || requires { typename S::PointerArgType; };

template <class Tuple>
inline constexpr bool holds_references = false;
template <class... Members>
inline constexpr bool holds_references<std::tuple<Members&...>> = sizeof...(Members) > 0;

template <class Qualified>
constexpr auto find_shape() {
    using S = std::remove_cvref_t<Qualified>;
    using Invalid = Shape<false, double, 1>;
    if constexpr (layout<S> == Layout::unknown || View<S>) {
        return Invalid{};
    } else if constexpr (layout<S> == Layout::leaf) {
        return Shape<true, S, 1>{};
    } else if constexpr (layout<S> == Layout::two_parts) {
        return join(find_shape<decltype(S::first)>(), find_shape<decltype(S::second)>());
    } else if constexpr (layout<S> == Layout::coordinates) {
        return find_sequence_shape<decltype(S::x), coordinate_count<S>()>();
    } else if constexpr (layout<S> == Layout::tuple) {
        return find_tuple_shape<S>();
    } else if constexpr (layout<S> == Layout::fields) {
        // A tuple of copies would compile, and no step would ever move the state.
        using Members = decltype(detail::members(std::declval<S&>()));
        if constexpr (holds_references<Members>)
            return find_tuple_shape<Members>();
        else
            return Invalid{};
    } else {
        return find_sequence_shape<decltype(detail::element(std::declval<S&>(), 0)), fixed_length<S>()>();
    }
}

template <class S>
using ShapeOf = decltype(find_shape<S>());

template <class S>
concept State = ShapeOf<S>::valid;
template <class S>
concept FixedSize = (ShapeOf<S>::count != 0);

template <class L>
struct LaneOf {
    using type = L;
};
template <class L>
    requires requires { typename L::detail_lane; }
struct LaneOf<L> {
    using type = typename L::detail_lane;
};

/// The state's widest leaf, which may be a pack; the number in its lanes; and the type of its time.
template <class S>
using ScalarOf = typename ShapeOf<S>::Scalar;
template <class S>
using RealOf = typename LaneOf<ScalarOf<S>>::type;
template <class S>
using TimeOf = std::conditional_t<std::is_same_v<RealOf<S>, long double>, long double, double>;

/// Whether two states have the same run-time sizes.
template <class A, class B>
constexpr bool same_shape([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
    if constexpr (FixedSize<A>) {
        return true;
    } else if constexpr (layout<A> == Layout::two_parts) {
        return detail::same_shape(a.first, b.first) && detail::same_shape(a.second, b.second);
    } else if constexpr (layout<A> == Layout::fields || layout<A> == Layout::tuple) {
        auto&& left = detail::members(a);
        auto&& right = detail::members(b);
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return (detail::same_shape(std::get<I>(left), std::get<I>(right)) && ...);
        }(std::make_index_sequence<std::tuple_size_v<std::remove_cvref_t<decltype(left)>>>{});
    } else if constexpr (layout<A> == Layout::indexed) {
        bool same = a.size() == b.size();
        if constexpr (requires { a.rows() == b.rows(); })
            same = same && a.rows() == b.rows();
        if constexpr (!FixedSize<decltype(a.data()[0])>)
            for (std::size_t i = 0; same && i < static_cast<std::size_t>(a.size()); ++i)
                same = detail::same_shape(a.data()[i], b.data()[i]);
        return same;
    } else {
        static_assert(FixedSize<A>, "stepwell: name the run-time-sized members of this state with `fields`");
    }
}

/// Copies a state whole: its sizes, and the members that `fields` leaves out.
template <class To, class From>
STEPWELL_DETAIL_INLINE constexpr void copy_whole(To& to, const From& from) {
    if constexpr (is_two_parts<To>) {
        detail::copy_whole(to.first, from.first);
        detail::copy_whole(to.second, from.second);
    } else {
        to = from;
    }
}

/// Gives `to` the sizes of `like`; its values are then unspecified.
template <class To, class From>
constexpr void fit(To& to, const From& like) {
    if (!detail::same_shape(to, like))
        detail::copy_whole(to, like);
}

template <class To, class From>
STEPWELL_DETAIL_INLINE constexpr void copy_scalars(To&& to, const From& from) {
    detail::each([](auto& out, const auto& in) { out = in; }, to, from);
}

template <class S, std::floating_point Real>
constexpr void fill(S&& state, Real value) {
    detail::each([value]<class L>(L& out) { out = L(static_cast<typename LaneOf<L>::type>(value)); }, state);
}

/// Makes a misuse that only shows at run time impossible to overlook.
template <class S>
constexpr void fill_with_nan(S&& state) {
    if constexpr (compiler_ignores_nan) {
        const volatile double unforeseen = not_a_number;
        detail::fill(state, double{unforeseen});
    } else {
        detail::fill(state, not_a_number);
    }
}

template <class S>
constexpr std::size_t scalar_count(const S& state) {
    std::size_t count = 0;
    detail::each([&count](const auto& /*scalar*/) { ++count; }, state);
    return count;
}

} // namespace stepwell::detail
