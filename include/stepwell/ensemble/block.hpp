// Moves a pack's worth of consecutive members between the caller's ranges and the lanes.
#pragma once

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

    /// `load` for members that lie apart. Copied together first, they would stall the wide loads that follow.
    template <class Iterator, class P>
    static void gather(const Iterator first, P& packed) {
        const Rows a = gather_quarter(first, each_row);
        const Rows b = gather_quarter(first + signed_width, each_row);
        const Rows c = gather_quarter(first + (2 * signed_width), each_row);
        const Rows d = gather_quarter(first + (3 * signed_width), each_row);
        join(a, b, c, d, packed, each_row);
    }

private:
    static constexpr std::ptrdiff_t signed_width = width;
    // SSE2 has no blend. Its shuffle takes two floats from one register and two from another.
    static constexpr bool by_pairs = width == 4 && sizeof(T) == 4;
    // With an odd N, the scalars of one kind lie in different lanes of the members' registers. Blends, which
    // are cheaper than shuffles, then collect them, and one shuffle puts them in order.
    static constexpr bool by_blends = N % 2 == 1 && !by_pairs;
    static constexpr auto each_lane = std::make_index_sequence<width>{};

    template <class P, std::size_t... I>
    static void join(const Rows& a, const Rows& b, const Rows& c, const Rows& d, P& packed,
                     std::index_sequence<I...> /*rows*/) {
        ((Simd::registers(pack_at<T>(packed, I)) = {a[I], b[I], c[I], d[I]}), ...);
    }

    template <class Iterator, std::size_t... I>
    static Rows gather_quarter(Iterator first, std::index_sequence<I...> /*rows*/) {
        const auto scalar = [](const auto& member, std::size_t kind) {
            return reinterpret_cast<const T*>(&member)[kind];
        };
        const auto row = [&]<std::size_t... L>(std::size_t kind, std::index_sequence<L...> /*lanes*/) {
            return typename Register::register_type{scalar(first[std::ptrdiff_t{L}], kind)...};
        };
        return {Register(row(I, each_lane))...};
    }

    template <std::size_t... I>
    static Rows load_quarter(const T* from, std::index_sequence<I...> /*rows*/) {
        const Rows members{Register::load_unaligned(from + (I * width))...};
        return {reorder<true, I>(merge<true, I>(members, members[0], each_lane), each_lane)...};
    }

    template <std::size_t... I>
    static void store_quarter(const Rows& scalars, T* to, std::index_sequence<I...> /*rows*/) {
        const Rows rows{reorder<false, I>(scalars[I], each_lane)...};
        (merge<false, I>(rows, rows[0], each_lane).store_unaligned(to + (I * width)), ...);
    }

    /// The member whose scalar `kind` lies in this lane of some register, for an odd N.
    static constexpr std::size_t member_at(std::size_t kind, std::size_t lane) {
        std::size_t member = 0;
        while (((member * N) + kind) % width != lane)
            ++member;
        return member;
    }

    /// Where a lane of output `row` comes from, counting lanes through all the inputs.
    static constexpr std::size_t source(bool to_lanes, std::size_t row, std::size_t lane) {
        if (to_lanes)
            return ((by_blends ? member_at(row, lane) : lane) * N) + row;
        const std::size_t place = (row * width) + lane;
        return (place % N * width) + (by_blends ? lane : place / N);
    }

    /// The shuffle index that takes `from` if it is in row `input`. The first merge also takes from row 0.
    static constexpr int pick(std::size_t from, std::size_t input, std::size_t lane) {
        const std::size_t kept = input == 1 ? from % width : lane;
        return static_cast<int>(from / width == input ? width + (from % width) : kept);
    }

    template <int First, int Second>
    static Register twice_each(const Rows& rows) {
        return __builtin_shufflevector(rows[First / 4].data, rows[Second / 4].data, First % 4, First % 4,
                                       4 + (Second % 4), 4 + (Second % 4));
    }

    template <bool ToLanes, std::size_t Row, std::size_t Input = 1, std::size_t... L>
    static Register merge(const Rows& rows, Register so_far, std::index_sequence<L...> lanes) {
        if constexpr (by_pairs) {
            constexpr std::array from{static_cast<int>(source(ToLanes, Row, L))...};
            return __builtin_shufflevector(twice_each<from[0], from[1]>(rows).data,
                                           twice_each<from[2], from[3]>(rows).data, 0, 2, 4, 6);
        } else if constexpr (Input == N) {
            return so_far;
        } else {
            return merge<ToLanes, Row, Input + 1>(
                rows,
                __builtin_shufflevector(so_far.data, rows[Input].data,
                                        pick(source(ToLanes, Row, L), Input, L)...),
                lanes);
        }
    }

    template <bool ToLanes, std::size_t Kind, std::size_t... L>
    static Register reorder(Register values, std::index_sequence<L...> /*lanes*/) {
        if constexpr (by_blends) {
            return __builtin_shufflevector(
                values.data, values.data,
                static_cast<int>(ToLanes ? ((L * N) + Kind) % width : member_at(Kind, L))...);
        } else {
            return values;
        }
    }
};

#endif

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
        if constexpr (!std::contiguous_iterator<Iterator> &&
                      requires { Transposer<T, scalars>::gather(first_, packed); }) {
            if (count_ == Pack<T>::size) [[likely]] {
                Transposer<T, scalars>::gather(first_, packed);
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
        // By assignment: after a copy of bytes, the compiler would read the iterator's insides again.
        const Iterator first = first_;
        const auto put = [&](std::size_t lane) STEPWELL_DETAIL_INLINE {
            Member member;
            std::memcpy(static_cast<void*>(&member), &copy_[lane * scalars], sizeof(Member));
            first[static_cast<std::ptrdiff_t>(lane)] = member;
        };
        if (!std::contiguous_iterator<Iterator> && count_ == Pack<T>::size)
            detail::repeat(Index<0>{}, Index<std::contiguous_iterator<Iterator> ? 0 : Pack<T>::size>{}, put);
        else
            detail::repeat(0, count_, put);
    }

    Iterator first_;
    std::size_t count_;
    std::array<T, scalars * Pack<T>::size> copy_;
};

} // namespace stepwell::detail
