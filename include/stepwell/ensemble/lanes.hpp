// The types of an ensemble that runs in packs, and moving its members into and out of the lanes.
#pragma once

#include <stepwell/control/tolerance.hpp>
#include <stepwell/ensemble/block.hpp>
#include <stepwell/ensemble/function.hpp>
#include <stepwell/methods/usable.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>

// Marks a function that runs a kernel on packs. All that it calls is inlined, so that packs stay in
// registers. On x86 GCC orders instructions to spare registers only if asked, and otherwise spills twice as
// many.
#if defined(__SANITIZE_ADDRESS__) // instrumented, one flattened kernel takes GCC minutes to compile
#define STEPWELL_DETAIL_PACK_KERNEL
#elif defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__)
#define STEPWELL_DETAIL_PACK_KERNEL                                                                          \
    STEPWELL_DETAIL_HINT(flatten, noinline, optimize("schedule-insns", "sched-pressure"))
#else
#define STEPWELL_DETAIL_PACK_KERNEL STEPWELL_DETAIL_HINT(flatten, noinline)
#endif

namespace stepwell::detail {

template <class Iterator>
struct ParametersAt : std::type_identity<std::iter_value_t<Iterator>> {};
template <>
struct ParametersAt<NoParameters> : std::type_identity<NoParameters> {};

/// Calls `fn(parts of y...)`. Not by `call_with_parts`: GCC's `flatten` can stop at what a function that is
/// always inlined calls.
template <class Y, class Fn>
decltype(auto) with_parts(Y& y, const Fn& fn) {
    if constexpr (!is_two_parts<std::remove_const_t<Y>>)
        return fn(y);
    else if constexpr (!is_two_parts<decltype(y.second)>)
        return fn(y.first, y.second);
    else
        return fn(y.first, y.second.first, y.second.second);
}

template <class State>
using ScalarsOf = std::array<RealOf<State>, ShapeOf<State>::count>;

/// One lane's integrated scalars, in order.
template <class State>
[[nodiscard]] ScalarsOf<State> scalars_of(const State& packed, std::size_t lane) {
    ScalarsOf<State> scalars{};
    std::size_t i = 0;
    detail::each([&](const auto& pack) { scalars[i++] = lane_of(pack, lane); }, packed);
    return scalars;
}

/// Copies a lane whole, with the members that `fields` leaves out.
template <class T, class P>
void copy_lane(P& to, std::size_t to_lane, const P& from, std::size_t from_lane) {
    if constexpr (!std::same_as<P, NoParameters>) {
        constexpr std::size_t packs = sizeof(P) / sizeof(Pack<T>); // NOLINT(bugprone-sizeof-expression)
        for (std::size_t i = 0; i < packs; ++i)
            set_lane(pack_at<T>(to, i), to_lane, lane_of(pack_at<T>(from, i), from_lane));
    }
}

/// Zero in the lanes whose scalars are all finite, and NaN in the others.
template <class State>
[[nodiscard]] ScalarOf<State> nan_unless_finite(const State& packed) {
    ScalarOf<State> sum = 0;
    if constexpr (compiler_ignores_nan) { // it would drop the product with zero
        for (std::size_t lane = 0; lane < ScalarOf<State>::size; ++lane) {
            if (!detail::all_finite(detail::scalars_of(packed, lane))) {
                const volatile double unforeseen = not_a_number;
                set_lane(sum, lane, static_cast<RealOf<State>>(unforeseen));
            }
        }
    } else {
        detail::each([&](const auto& pack) { sum += pack * 0; }, packed);
    }
    return sum;
}

/// The scalar of a lane that first stopped being finite in a step, before it spread to others.
template <class Work, class State>
[[nodiscard]] std::size_t culprit_in(std::size_t lane, const Work& work, const State& end) {
    for (const State& rates : work.k) {
        if (const std::size_t found = detail::first_non_finite(detail::scalars_of(rates, lane));
            found != no_index) {
            return found;
        }
    }
    return detail::first_non_finite(detail::scalars_of(end, lane));
}

template <class Method, class F, class Ensemble>
struct Lanes;

template <class Method, class F, class ParameterIterator, class... PartIterators>
struct Lanes<Method, F, Members<ParameterIterator, PartIterators...>> {
    using Ensemble = Members<ParameterIterator, PartIterators...>;
    using Parameters = typename ParametersAt<ParameterIterator>::type;
    using State = Bundle<Packed<std::iter_value_t<PartIterators>>...>;
    using Real = RealOf<State>;
    using PlainParts = std::tuple<ScalarsOf<Packed<std::iter_value_t<PartIterators>>>...>;
    template <class Time>
    using Function = PackFunction<F, Time, Parameters, std::iter_value_t<PartIterators>...>;
    template <class Time>
    using System = SystemOf<Function<Time>&, Packed<std::iter_value_t<PartIterators>>...>;

    template <class Time>
    static constexpr bool usable =
        detail::usable<Method, Function<Time>&, Packed<std::iter_value_t<PartIterators>>...>();
    static constexpr std::size_t size = Pack<Real>::size;
    static constexpr bool has_parameters = !std::same_as<Parameters, NoParameters>;

    static void load(const Ensemble& members, std::size_t first, std::size_t count, State& y,
                     [[maybe_unused]] Packed<Parameters>& parameters) {
        if (!if_joined(members, first, count,
                       [&](auto parts, const auto& address) { parts.gather(address, y); }))
            zip(members, first, y, [&](auto from, auto& packed) { MemberBlock(from, count).load(packed); });
        if constexpr (has_parameters)
            MemberBlock(MemberAccess::parameters(members, first), count).load(parameters);
    }

    static void prefetch(const Ensemble& members, std::size_t first) {
        MemberAccess::visit_parts(members, first,
                                  [](auto... parts) { (MemberBlock(parts, size).prefetch(), ...); });
    }

    static void store(const Ensemble& members, std::size_t first, std::size_t count, const State& y) {
        if (!if_joined(members, first, count,
                       [&](auto parts, const auto& address) { parts.scatter(y, address); }))
            zip(members, first, y,
                [&](auto to, const auto& packed) { MemberBlock(to, count).store(packed); });
    }

    static void store_one(const Ensemble& members, std::size_t member, std::size_t lane, const State& y) {
        zip(members, member, y, [&](auto to, const auto& packed) { detail::get_member(packed, lane, *to); });
    }

    /// A lane as the caller's own types.
    [[nodiscard]] static auto member_in(const State& y, std::size_t lane) {
        Bundle<std::iter_value_t<PartIterators>...> plain;
        detail::with_parts(plain, [&](auto&... parts) {
            detail::with_parts(
                y, [&](const auto&... packed) { (detail::get_member(packed, lane, parts), ...); });
        });
        return plain;
    }

private:
    /// Neighbouring fields of a struct move as one, with fewer stores. If the block is full and each member's
    /// parts lie end to end, calls `move(transposer, addresses)`.
    static bool if_joined([[maybe_unused]] const Ensemble& members, [[maybe_unused]] std::size_t first,
                          [[maybe_unused]] std::size_t count, [[maybe_unused]] const auto& move) {
        constexpr std::size_t scalars = (scalars_in<std::iter_value_t<PartIterators>> + ...);
        if constexpr (sizeof...(PartIterators) > 1 && (moves_apart<PartIterators, scalars> && ...)) {
            return MemberAccess::visit_parts(members, first, [&](auto head, auto... rest) {
                if (count != size)
                    return false;
                const std::uintptr_t stride = even_stride(head);
                std::uintptr_t end = place_of(*head) + sizeof *head;
                const auto follows = [&](auto part) {
                    return even_stride(part) == stride &&
                           place_of(*part) == std::exchange(end, end + sizeof *part);
                };
                const bool joined = stride != 0 && (follows(rest) && ...);
                if (joined) {
                    auto* const start = reinterpret_cast<char*>(std::addressof(*head));
                    move(Transposer<Real, scalars>{}, [=](std::size_t lane) {
                        return reinterpret_cast<Real*>(start + static_cast<std::ptrdiff_t>(lane * stride));
                    });
                }
                return joined;
            });
        } else {
            return false;
        }
    }

    static std::uintptr_t place_of(const auto& member) {
        return reinterpret_cast<std::uintptr_t>(std::addressof(member));
    }

    /// The bytes from each member of a block to the next, or 0 if that varies. For a view of a field,
    /// compilers reduce it to a constant.
    static std::uintptr_t even_stride(auto part) {
        const auto offset = [&](std::size_t lane) {
            return place_of(part[static_cast<std::ptrdiff_t>(lane)]) - place_of(*part);
        };
        bool even = true;
        detail::repeat(Index<2>{}, Index<size>{},
                       [&](std::size_t lane) { even &= offset(lane) == lane * offset(1); });
        return even ? offset(1) : 0;
    }

    /// Calls `fn(iterator to the member, packs)` for each part.
    template <class Y, class Fn>
    static void zip(const Ensemble& members, std::size_t member, Y& y, const Fn& fn) {
        MemberAccess::visit_parts(members, member, [&](auto... iterators) {
            detail::with_parts(y, [&](auto&... packed) { (fn(iterators, packed), ...); });
        });
    }
};

/// Calls `fn(member, its function, its parts...)` for one member after another.
template <class F, class ParameterIterator, class... PartIterators, class Fn>
void for_each_member(F& f, const Members<ParameterIterator, PartIterators...>& members, const Fn& fn) {
    for (std::size_t i = MemberAccess::first(members); i < MemberAccess::last(members); ++i) {
        MemberAccess::visit_parts(members, i, [&](auto... parts) {
            if constexpr (std::same_as<ParameterIterator, NoParameters>)
                fn(i, f, *parts...);
            else
                fn(i, detail::bind_parameters(f, *MemberAccess::parameters(members, i)), *parts...);
        });
    }
}

template <class Method, class F, class Ensemble>
inline constexpr bool runs_in_packs = false;
template <class Method, class F, class ParameterIterator, class... PartIterators>
inline constexpr bool runs_in_packs<Method, F, Members<ParameterIterator, PartIterators...>> =
    fit_in_packs<Method, std::remove_const_t<F>, typename ParametersAt<ParameterIterator>::type,
                 std::iter_value_t<PartIterators>...>();

} // namespace stepwell::detail
