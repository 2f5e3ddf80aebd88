// Moves a pack's worth of consecutive members between the caller's ranges and the lanes.
#pragma once

#include <stepwell/ensemble/apart.hpp>
#include <stepwell/ensemble/packed.hpp>
#include <stepwell/methods/table.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <utility>

namespace stepwell::detail {

/// Transposes between members of N scalars and N packs, a scalar at a time.
template <class T, std::size_t N>
class Transposer {
public:
    static constexpr bool shuffles = false;

    template <class P>
    static void load(const T* from, P& packed) {
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane)
            for (std::size_t i = 0; i < N; ++i)
                set_lane(pack_at<T>(packed, i), lane, from[(lane * N) + i]);
    }

    template <class P>
    static void store(const P& packed, T* to) {
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane)
            for (std::size_t i = 0; i < N; ++i)
                to[(lane * N) + i] = lane_of(pack_at<T>(packed, i), lane);
    }
};

#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)

/// The same by shuffles, for small members only: it takes N (N - 1) for each register.
template <class T, std::size_t N>
    requires(N <= 8)
class Transposer<T, N> {
    using Register = xsimd::batch<T>;
    using Rows = std::array<Register, N>;
    static constexpr std::size_t width = Register::size;
    static constexpr auto each_row = std::make_index_sequence<N>{};

public:
    static constexpr bool shuffles = true;

    template <class P>
    static void load(const T* from, P& packed) {
        const Rows a = load_quarter(from, each_row);
        const Rows b = load_quarter(from + (N * width), each_row);
        const Rows c = load_quarter(from + (2 * N * width), each_row);
        const Rows d = load_quarter(from + (3 * N * width), each_row);
        join(a, b, c, d, packed, each_row);
    }

    template <class P>
    static void store(const P& packed, T* to) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            store_quarter({Simd::registers(pack_at<T>(packed, I)).a...}, to, each_row);
            store_quarter({Simd::registers(pack_at<T>(packed, I)).b...}, to + (N * width), each_row);
            store_quarter({Simd::registers(pack_at<T>(packed, I)).c...}, to + (2 * N * width), each_row);
            store_quarter({Simd::registers(pack_at<T>(packed, I)).d...}, to + (3 * N * width), each_row);
        }(each_row);
    }

    /// `load` for members that lie apart, each at `address(lane)`. Copied together first, they would stall
    /// the wide loads that follow.
    template <class P>
    static void gather(const auto& address, P& packed) {
        const Rows a = Apart<T, N>::load(address, 0);
        const Rows b = Apart<T, N>::load(address, width);
        const Rows c = Apart<T, N>::load(address, 2 * width);
        const Rows d = Apart<T, N>::load(address, 3 * width);
        join(a, b, c, d, packed, each_row);
    }

    template <class P>
    static void scatter(const P& packed, const auto& address) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            Apart<T, N>::store({Simd::registers(pack_at<T>(packed, I)).a...}, address, 0);
            Apart<T, N>::store({Simd::registers(pack_at<T>(packed, I)).b...}, address, width);
            Apart<T, N>::store({Simd::registers(pack_at<T>(packed, I)).c...}, address, 2 * width);
            Apart<T, N>::store({Simd::registers(pack_at<T>(packed, I)).d...}, address, 3 * width);
        }(each_row);
    }

private:
    // Shuffles stay within this many lanes. AVX's are slow from one half of a register to the other.
    static constexpr std::size_t span = sizeof(Register) == 32 && N > 1 ? width / 2 : width;
    using Piece [[gnu::vector_size(span * sizeof(T))]] = T;
    // SSE2 has no blend. Its shuffle takes two floats from one register and two from another.
    static constexpr bool by_pairs = span == 4 && sizeof(T) == 4 && (width == 4 || N % 2 == 0);
    // With an odd N, the scalars of one kind lie in different lanes of the members' registers. Blends, which
    // are cheaper than shuffles, then collect them, and one shuffle puts them in order.
    static constexpr bool by_blends = N % 2 == 1 && !by_pairs;
    static constexpr auto each_lane = std::make_index_sequence<width>{};

    template <class P, std::size_t... I>
    static void join(const Rows& a, const Rows& b, const Rows& c, const Rows& d, P& packed,
                     std::index_sequence<I...> /*rows*/) {
        ((Simd::registers(pack_at<T>(packed, I)) = {a[I], b[I], c[I], d[I]}), ...);
    }

    template <std::size_t... I>
    static Rows load_quarter(const T* from, std::index_sequence<I...> /*rows*/) {
        const auto row = [&](std::size_t i) {
            return Register(detail::joined<width / span>([&](std::size_t number) {
                Piece piece;
                std::memcpy(&piece, from + (((number * N) + i) * span), sizeof piece);
                return piece;
            }));
        };
        const Rows members{row(I)...};
        return {reorder<true, I>(merge<true, I>(members, members[0], each_lane), each_lane)...};
    }

    template <std::size_t... I>
    static void store_quarter(const Rows& scalars, T* to, std::index_sequence<I...> /*rows*/) {
        const Rows rows{reorder<false, I>(scalars[I], each_lane)...};
        const Rows members{merge<false, I>(rows, rows[0], each_lane)...};
        detail::repeat(Index<0>{}, Index<N * width / span>{}, [&](auto i) {
            const auto piece = piece_of<Piece>(members[i % N].data, i / N);
            std::memcpy(to + (i * span), &piece, sizeof piece);
        });
        finish_stores();
    }

    /// The member whose scalar `kind` lies in this lane of some register, for an odd N.
    static constexpr std::size_t member_at(std::size_t kind, std::size_t lane) {
        std::size_t member = 0;
        while (((member * N) + kind) % span != lane)
            ++member;
        return member;
    }

    /// Where a lane of output `row` comes from, counting a span's lanes through all the inputs.
    static constexpr std::size_t source(bool to_lanes, std::size_t row, std::size_t lane) {
        if (to_lanes)
            return ((by_blends ? member_at(row, lane) : lane) * N) + row;
        const std::size_t place = (row * span) + lane;
        return (place % N * span) + (by_blends ? lane : place / N);
    }

    /// The shuffle index of lane `from` of the span that holds `lane`, in the first operand or the second.
    static constexpr int beside(std::size_t lane, std::size_t from, bool second = false) {
        return static_cast<int>((second ? width : 0) + (lane / span * span) + (from % span));
    }

    /// The shuffle index that takes `from` if it is in row `input`. The first merge also takes from row 0.
    static constexpr int pick(std::size_t from, std::size_t input, std::size_t lane) {
        const bool takes = from / span == input;
        return beside(lane, takes || input == 1 ? from : lane, takes);
    }

    template <std::size_t First, std::size_t Second, std::size_t... L>
    static auto twice_each(const Rows& rows, std::index_sequence<L...> /*lanes*/) {
        return __builtin_shufflevector(rows[First / 4].data, rows[Second / 4].data,
                                       beside(L, L % 4 < 2 ? First : Second, L % 4 >= 2)...);
    }

    template <bool ToLanes, std::size_t Row, std::size_t Input = 1, std::size_t... L>
    static Register merge(const Rows& rows, Register so_far, std::index_sequence<L...> lanes) {
        if constexpr (by_pairs) {
            constexpr std::array from{source(ToLanes, Row, L % span)...};
            return __builtin_shufflevector(twice_each<from[0], from[1]>(rows, lanes),
                                           twice_each<from[2], from[3]>(rows, lanes),
                                           beside(L, 2 * L, L % 4 >= 2)...);
        } else if constexpr (Input == N) {
            return so_far;
        } else {
            return merge<ToLanes, Row, Input + 1>(
                rows,
                __builtin_shufflevector(so_far.data, rows[Input].data,
                                        pick(source(ToLanes, Row, L % span), Input, L)...),
                lanes);
        }
    }

    template <bool ToLanes, std::size_t Kind, std::size_t... L>
    static Register reorder(Register values, std::index_sequence<L...> /*lanes*/) {
        if constexpr (by_blends) {
            return __builtin_shufflevector(
                values.data, values.data, beside(L, ToLanes ? (L * N) + Kind : member_at(Kind, L % span))...);
        } else {
            return values;
        }
    }
};

#endif

/// Whether a full block of members that aren't contiguous moves N scalars each with no copy between.
template <class Iterator, std::size_t N>
inline constexpr bool moves_apart =
    !std::contiguous_iterator<Iterator> && std::is_lvalue_reference_v<std::iter_reference_t<Iterator>> &&
    Transposer<LaneType<std::iter_value_t<Iterator>>, N>::shuffles;

template <class Iterator>
auto addresses_from(Iterator first) {
    using Member = std::remove_reference_t<std::iter_reference_t<Iterator>>;
    using T = LaneType<std::iter_value_t<Iterator>>;
    return [first](std::size_t lane) {
        return reinterpret_cast<std::conditional_t<std::is_const_v<Member>, const T, T>*>(
            std::addressof(first[static_cast<std::ptrdiff_t>(lane)]));
    };
}

/// `count` members from `first` on, as the scalars of a full pack. A full block of contiguous members is used
/// where it is. Any other is copied, and its spare lanes repeat the last member, so that they are valid
/// states.
template <class Iterator>
class MemberBlock {
    using Member = std::iter_value_t<Iterator>;
    using T = LaneType<Member>;
    static constexpr std::size_t scalars = scalars_in<Member>;

public:
    MemberBlock(Iterator first, std::size_t count) : first_(first), count_(count) {}

    void load(Packed<Member>& packed) {
        if constexpr (moves_apart<Iterator, scalars>) {
            if (count_ == Pack<T>::size) [[likely]] {
                Transposer<T, scalars>::gather(addresses_from(first_), packed);
                return;
            }
        }
        const T* from = copy_.data();
        if (is_direct()) [[likely]]
            from = address<const T>();
        else
            copy_in();
        Transposer<T, scalars>::load(from, packed);
    }

    /// Asks the cache for the block. The CPU's own guess falls behind when the arithmetic comes in bursts.
    void prefetch() const {
#ifdef __GNUC__
        constexpr std::size_t cache_line = 64;
        if constexpr (std::contiguous_iterator<Iterator>)
            for (std::size_t offset = 0; offset < sizeof(copy_); offset += cache_line)
                __builtin_prefetch(address<const char>() + offset, 1);
#endif
    }

    void store(const Packed<Member>& packed) {
        if constexpr (moves_apart<Iterator, scalars>) {
            if (count_ == Pack<T>::size) [[likely]] {
                Transposer<T, scalars>::scatter(packed, addresses_from(first_));
                return;
            }
        }
        Transposer<T, scalars>::store(packed, is_direct() ? address<T>() : copy_.data());
        if (!is_direct())
            copy_out();
    }

private:
    [[nodiscard]] bool is_direct() const {
        return std::contiguous_iterator<Iterator> && count_ == Pack<T>::size;
    }

    template <class Scalar>
    [[nodiscard]] Scalar* address() const {
        if constexpr (std::contiguous_iterator<Iterator>)
            return reinterpret_cast<Scalar*>(std::to_address(first_));
        else
            return nullptr;
    }

    void copy_in() {
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane) {
            const Member& member = first_[static_cast<std::ptrdiff_t>(lane < count_ ? lane : count_ - 1)];
            std::memcpy(&copy_[lane * scalars], static_cast<const void*>(&member), sizeof(Member));
        }
    }

    void copy_out() const {
        for (std::size_t lane = 0; lane < count_; ++lane) {
            std::memcpy(static_cast<void*>(std::addressof(first_[static_cast<std::ptrdiff_t>(lane)])),
                        &copy_[lane * scalars], sizeof(Member));
        }
    }

    Iterator first_;
    std::size_t count_;
    std::array<T, scalars * Pack<T>::size> copy_;
};

} // namespace stepwell::detail
