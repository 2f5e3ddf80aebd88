// The kernels' weighted sums for one member, over weights read at run time.
// The block kernels make the same operations in the same order: that is what gives lanes the same bits.
#pragma once

#include <stepwell/methods/table.hpp>

#include <array>
#include <concepts>
#include <cstddef>

namespace stepwell::engine {

/// The sums of <stepwell/state/sums.hpp>, on vectors and spans.
template <std::floating_point T>
struct FlatSums {
    using Row = detail::Terms<T>;

    static void sum(auto&& out, T h, const Row& row, const auto& term) {
        with_increments(out.size(), h, row, term, [&](std::size_t i, T increment) { out[i] = increment; });
    }

    static void add(auto&& out, const auto& base, T h, const Row& row, const auto& term) {
        with_increments(out.size(), h, row, term,
                        [&](std::size_t i, T increment) { out[i] = base[i] + increment; });
    }

    static void add_compensated(auto&& out, auto&& carry_out, const auto& base, const auto& carry, T h,
                                const Row& row, const auto& term) {
        with_increments(out.size(), h, row, term, [&](std::size_t i, T increment) {
            const T due = increment + carry[i];
            const T total = base[i] + due;
            carry_out[i] = due - (total - base[i]);
            out[i] = total;
        });
    }

private:
    /// increment = h * ((w0 k0 + w1 k1) + ...), or 0 for an empty row.
    static void with_increments(std::size_t size, T h, const Row& row, const auto& term, const auto& use) {
        std::array<const T*, detail::most_stages> k; // NOLINT(*-member-init): filled as far as it is read
        for (std::size_t j = 0; j < row.count; ++j) {
            k[j] = term(row.index[j]).data();
        }
        for (std::size_t i = 0; i < size; ++i) {
            if (row.count == 0) {
                use(i, T{0});
                continue;
            }
            T total = row.weight[0] * k[0][i];
            for (std::size_t j = 1; j < row.count; ++j) {
                total += row.weight[j] * k[j][i];
            }
            use(i, h * total);
        }
    }
};

} // namespace stepwell::engine
