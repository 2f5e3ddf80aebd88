// The kernels' weighted sums for one member, over weights read at run time.
// The block kernels make the same operations in the same order: that is what gives lanes the same bits.
#pragma once

#include "engine/interpreter/block_kernels.hpp"

#include <stepwell/methods/kernels.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace stepwell::engine {

/// Float runs have no compensated sums, so that they round as a game would.
template <std::floating_point T>
inline constexpr bool compensated = std::is_same_v<T, double>;

template <std::floating_point T>
using PointOf = std::conditional_t<compensated<T>, detail::CarriedPoint<std::vector<T>>,
                                   detail::PlainPoint<std::vector<T>>>;

template <std::floating_point T>
using TermList = std::array<const T*, detail::most_stages>;

/// Gives `job` the row's weights and terms. It then points into `terms`.
template <std::floating_point T>
void set_terms(BlockSum<T>& job, TermList<T>& terms, const detail::Terms<T>& row, const auto& term) {
    for (std::size_t n = 0; n < row.count; ++n)
        terms[n] = term(row.index[n]).data();
    job.count = row.count;
    job.weights = row.weight.data();
    job.terms = terms.data();
}

/// increment = h * ((w0 k0 + w1 k1) + ...); (h w0) k0 for one term, which waits less for k0; 0 for none.
/// `sum.h` isn't read.
template <std::floating_point T>
void add_up(const BlockSum<T>& sum, T h);

/// The sums of <stepwell/state/sums.hpp>, on vectors and spans.
template <std::floating_point T>
struct FlatSums {
    using Row = detail::Terms<T>;

    static void sum(auto&& out, T h, const Row& row, const auto& term) {
        run({.out = out.data(), .size = out.size()}, h, row, term);
    }

    static void add(auto&& out, const auto& base, T h, const Row& row, const auto& term) {
        run({.out = out.data(), .base = base.data(), .size = out.size()}, h, row, term);
    }

    static void add_compensated(auto&& out, auto&& carry_out, const auto& base, const auto& carry, T h,
                                const Row& row, const auto& term) {
        run({.out = out.data(),
             .base = base.data(),
             .carry_out = carry_out.data(),
             .carry = carry.data(),
             .size = out.size()},
            h, row, term);
    }

private:
    static void run(BlockSum<T> job, T h, const Row& row, const auto& term) {
        TermList<T> terms;
        set_terms(job, terms, row, term);
        add_up(job, h);
    }
};

} // namespace stepwell::engine
