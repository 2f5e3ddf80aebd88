// The sparse Jacobian of rates with loops.
//
// Each loop's body is differentiated by what it loads, which gives slopes that are loops themselves. The
// chain rule through the reductions is then a list of products, whose pattern is settled once.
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

struct LoopJacobian {
    std::vector<model::Batch> slopes;
    std::vector<model::Partial> entries; ///< by row, then column; the last column is time
    Assembly assembly;
};

LoopJacobian differentiate_loops(model::Graph& graph, std::span<const model::Batch> rates);
/// About as many terms as that would list, or more; it takes no memory for them.
double count_jacobian_terms(const model::Graph& graph, std::span<const model::Batch> rates);

} // namespace stepwell::engine
