// The sparse Jacobian of rates with loops.
//
// Each loop's body is differentiated by what it loads, which gives slopes that are loops themselves. The
// chain rule through the reductions is then a list of products, whose pattern is settled once. A long
// reduction that many rates read, such as a mean field, would make it dense, and becomes an unknown instead.
#pragma once

#include "model/graph/loops.hpp"

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

namespace stepwell::engine {

/// From the slopes to the entries.
struct Assembly {
    /// values[to] += slopes[slope] * values[factor]
    struct Term {
        std::uint32_t to = 0;
        std::uint32_t slope = 0;
        std::uint32_t factor = 0;
    };

    std::vector<Term> terms;
    std::size_t size = 0; ///< of the values: the entries, a 1, and the entries of the reductions' Jacobians
    std::size_t one = 0;

    template <std::floating_point T>
    void run(std::span<const T> slopes, std::vector<T>& values) const {
        values.assign(size, 0);
        values[one] = 1;
        for (const Term& term : terms)
            values[term.to] += slopes[term.slope] * values[term.factor];
    }
};

/// Where the partial derivatives are. With n scalars, column n is time, and the rows and columns after it are
/// the border: entries of reductions, each of which reads only earlier ones.
struct JacobianShape {
    struct Entry {
        std::uint32_t row = 0;
        std::uint32_t column = 0;
    };

    std::size_t time = 0;
    std::vector<Entry> entries;                  ///< by row, then column; the border's rows come first
    std::vector<std::uint32_t> border_starts{0}; ///< of those rows in `entries`, and their end

    [[nodiscard]] std::size_t border() const { return border_starts.size() - 1; }
    /// The number of a row or column in the square matrix that leaves time out.
    [[nodiscard]] std::uint32_t without_time(std::uint32_t i) const { return i > time ? i - 1 : i; }

    /// Calls `use(row, column, term)` with terms that add up to the Jacobian of the rates alone. With no
    /// border they are the entries.
    template <std::floating_point T, class Use>
    void each_term(const std::vector<T>& values, const Use& use) const {
        const auto follow = [&](const auto& self, std::size_t row, std::size_t column, T term) -> void {
            if (column <= time)
                return use(row, column, term);
            for (std::size_t k = border_starts[column - time - 1]; k < border_starts[column - time]; ++k)
                self(self, row, entries[k].column, term * values[k]);
        };
        for (std::size_t k = border_starts.back(); k < entries.size(); ++k)
            follow(follow, entries[k].row, entries[k].column, values[k]);
    }
};

struct LoopJacobian {
    std::vector<model::Batch> slopes;
    JacobianShape shape;
    Assembly assembly;
};

enum class Border : bool { none, where_it_pays };

LoopJacobian differentiate_loops(model::Graph& graph, std::span<const model::Batch> rates, Border border);
/// About as many terms as that would list, or more; it takes no memory for them.
double count_jacobian_terms(const model::Graph& graph, std::span<const model::Batch> rates, Border border);

} // namespace stepwell::engine
