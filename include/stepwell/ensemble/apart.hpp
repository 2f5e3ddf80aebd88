// Moves a register's worth of members that lie apart into lanes and back, 16 bytes at a time. It touches no
// byte but their own.
#pragma once

#include <stepwell/methods/table.hpp>
#include <stepwell/pack/pack.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)

namespace stepwell::detail {

/// `Count` vectors as one: `piece(first)`, `piece(first + 1)` and so on.
template <std::size_t Count>
auto joined(const auto& piece, std::size_t first = 0) {
    if constexpr (Count == 1) {
        return piece(first);
    } else {
        const auto low = detail::joined<Count / 2>(piece, first);
        const auto high = detail::joined<Count / 2>(piece, first + (Count / 2));
        return [&]<std::size_t... L>(std::index_sequence<L...>) {
            return __builtin_shufflevector(low, high, L...);
        }(std::make_index_sequence<2 * sizeof(low) / sizeof(low[0])>{});
    }
}

template <class Piece>
Piece piece_of(const auto vector, std::size_t number) {
    Piece piece;
    std::memcpy(&piece, reinterpret_cast<const char*>(&vector) + (number * sizeof piece), sizeof piece);
    return piece;
}

/// Keeps GCC from starting on all the stores of a pack at once, and so spilling its registers.
inline void finish_stores() {
    asm volatile("" ::: "memory");
}

/// Each member has N scalars, from `address(lane)` on. Every 16 bytes of a few registers hold a square of
/// members and scalars, which cheap shuffles transpose.
template <class T, std::size_t N>
class Apart {
    using Register = xsimd::batch<T>;
    using Rows = std::array<Register, N>;
    using Piece [[gnu::vector_size(16)]] = T;
    static constexpr std::size_t width = Register::size;
    static constexpr std::size_t side = 16 / sizeof(T);
    static constexpr auto each_side = std::make_index_sequence<side>{};
    using Square = std::array<Register, side>;

public:
    static Rows load(const auto& address, std::size_t first) {
        Rows rows;
        detail::repeat(Index<0>{}, Index<(N + side - 1) / side>{}, [&](auto chunk) {
            load_square<decltype(chunk){} * side>(rows, address, first, each_side);
        });
        return rows;
    }

    static void store(const Rows& rows, const auto& address, std::size_t first) {
        // All first: after a copy of bytes, the compiler would read the iterator's insides again.
        const auto places = [&]<std::size_t... L>(std::index_sequence<L...>) {
            return std::array{address(first + L)...};
        }(std::make_index_sequence<width>{});
        detail::repeat(Index<0>{}, Index<(N + side - 1) / side>{},
                       [&](auto chunk) { store_square<decltype(chunk){} * side>(rows, places, each_side); });
        finish_stores();
    }

private:
    static constexpr std::size_t count_from(std::size_t start) { return N - start < side ? N - start : side; }

    template <std::size_t Start, std::size_t... I>
    static void load_square(Rows& rows, const auto& address, std::size_t first,
                            std::index_sequence<I...> sides) {
        const auto row = [&](std::size_t i) {
            return Register(detail::joined<width / side>([&](std::size_t square) {
                return read<count_from(Start)>(address(first + (square * side) + i) + Start);
            }));
        };
        const Square square = transposed({row(I)...}, sides);
        detail::repeat(Index<0>{}, Index<count_from(Start)>{}, [&](auto i) { rows[Start + i] = square[i]; });
    }

    template <std::size_t Start, std::size_t... I>
    static void store_square(const Rows& rows, const std::array<T*, width>& places,
                             std::index_sequence<I...> sides) {
        const Square square = transposed({rows[Start + (I % count_from(Start))]...}, sides);
        detail::repeat(Index<0>{}, Index<width>{}, [&](auto lane) {
            write<count_from(Start)>(piece_of<Piece>(square[lane % side].data, lane / side),
                                     places[lane] + Start);
        });
    }

    template <std::size_t Count>
    static Piece read(const T* from) {
        Piece piece{};
        if constexpr (Count == side) {
            std::memcpy(&piece, from, sizeof piece);
        } else if constexpr (Count == 1) {
            piece[0] = *from;
        } else {
            using Halves [[gnu::vector_size(16)]] = double;
            double two = 0;
            std::memcpy(&two, from, sizeof two);
            piece = Piece(Halves{two, 0});
            if constexpr (Count == 3)
                piece[2] = from[2];
        }
        return piece;
    }

    template <std::size_t Count>
    static void write(Piece piece, T* to) {
        std::memcpy(to, &piece, (Count == 3 ? 2 : Count) * sizeof(T));
        if constexpr (Count == 3)
            to[2] = piece[2];
    }

    /// In every 16 bytes, one half of `a` and of `b` in turn.
    template <std::size_t Half, std::size_t... L>
    static Register zipped(Register a, Register b, std::index_sequence<L...> /*lanes*/) {
        return __builtin_shufflevector(
            a.data, b.data, ((L % 2 * width) + (L / side * side) + (Half * side / 2) + (L % side / 2))...);
    }

    template <std::size_t... I>
    static Square transposed(const Square& square, std::index_sequence<I...> /*sides*/) {
        const auto round = [](const Square& rows) {
            return Square{
                zipped<I % 2>(rows[I / 2], rows[(I + side) / 2], std::make_index_sequence<width>{})...};
        };
        return side == 2 ? round(square) : round(round(square));
    }
};

} // namespace stepwell::detail

#endif
