// Moves a pack's worth of consecutive members between the caller's ranges and the lanes.
#pragma once

#include <stepwell/ensemble/packed.hpp>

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
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane) {
            for (std::size_t i = 0; i < N; ++i) {
                set_lane(pack_at<T>(packed, i), lane, from[(lane * N) + i]);
            }
        }
    }

    template <class P>
    static void store(const P& packed, T* to) {
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane) {
            for (std::size_t i = 0; i < N; ++i) {
                to[(lane * N) + i] = lane_of(pack_at<T>(packed, i), lane);
            }
        }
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
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((Simd::registers(pack_at<T>(packed, I)) = {a[I], b[I], c[I], d[I]}), ...);
        }(each_row);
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

private:
    template <std::size_t... I>
    static Rows load_quarter(const T* from, std::index_sequence<I...> /*rows*/) {
        const Rows members{Register::load_unaligned(from + (I * width))...};
        return {row<true, I>(members, members[0])...};
    }

    template <std::size_t... I>
    static void store_quarter(const Rows& scalars, T* to, std::index_sequence<I...> /*rows*/) {
        (row<false, I>(scalars, scalars[0]).store_unaligned(to + (I * width)), ...);
    }

    /// The shuffle index for one lane of output `row`, when input row `input` is merged in.
    static constexpr int pick(bool to_lanes, std::size_t row, std::size_t input, std::size_t lane) {
        const std::size_t place = (row * width) + lane;
        const std::size_t source = to_lanes ? (lane * N) + row : (place % N * width) + (place / N);
        if (source / width == input) {
            return static_cast<int>(width + (source % width));
        }
        return static_cast<int>(input == 1 ? source % width : lane); // the first merge also takes from row 0
    }

    template <bool ToLanes, std::size_t Row, std::size_t Input = 1>
    static Register row(const Rows& rows, Register so_far) {
        if constexpr (Input == N) {
            return so_far;
        } else {
            return [&]<std::size_t... L>(std::index_sequence<L...>) {
                return row<ToLanes, Row, Input + 1>(
                    rows,
                    __builtin_shufflevector(so_far.data, rows[Input].data, pick(ToLanes, Row, Input, L)...));
            }(std::make_index_sequence<width>{});
        }
    }
};

#endif

/// `count` members from `first` on, as the scalars of a full pack. A full block of contiguous members is used
/// where it is. Any other is copied, and its spare lanes repeat the last member, so that they are valid
/// states.
template <class Iterator>
class Block {
    using Member = std::iter_value_t<Iterator>;
    using T = LaneType<Member>;
    static constexpr std::size_t scalars = scalars_in<Member>;

public:
    Block(Iterator first, std::size_t count) : first_(first), count_(count) {}

    void load(Packed<Member>& packed) {
        const T* from = copy_.data();
        if (is_direct()) [[likely]] {
            from = address<const T>();
        } else {
            copy_in();
        }
        Transposer<T, scalars>::load(from, packed);
    }

    void store(const Packed<Member>& packed) {
        Transposer<T, scalars>::store(packed, is_direct() ? address<T>() : copy_.data());
        if (!is_direct()) [[unlikely]] {
            copy_out();
        }
    }

private:
    [[nodiscard]] bool is_direct() const {
        return std::contiguous_iterator<Iterator> && count_ == Pack<T>::size;
    }

    template <class Scalar>
    [[nodiscard]] Scalar* address() const {
        if constexpr (std::contiguous_iterator<Iterator>) {
            return reinterpret_cast<Scalar*>(std::to_address(first_));
        } else {
            return nullptr;
        }
    }

    void copy_in() {
        for (std::size_t lane = 0; lane < Pack<T>::size; ++lane) {
            const Member& member = first_[static_cast<std::ptrdiff_t>(lane < count_ ? lane : count_ - 1)];
            std::memcpy(&copy_[lane * scalars], static_cast<const void*>(&member), sizeof(Member));
        }
    }

    void copy_out() const {
        for (std::size_t lane = 0; lane < count_; ++lane) {
            std::memcpy(static_cast<void*>(&first_[static_cast<std::ptrdiff_t>(lane)]),
                        &copy_[lane * scalars], sizeof(Member));
        }
    }

    Iterator first_;
    std::size_t count_;
    std::array<T, scalars * Pack<T>::size> copy_;
};

} // namespace stepwell::detail
