// Races solvers at equal measured error, which isn't equal tolerance.
#pragma once

#include "harness/harness.hpp"
#include "peers/problems.hpp"

namespace stepwell::bench {

template <class Problem>
struct Solver {
    std::string name;
    std::function<typename Problem::State(double tolerance)> solve;
};

template <class Problem>
inline constexpr auto rates_of = [](double /*t*/, const typename Problem::State& y) {
    typename Problem::State rates;
    Problem::rates(y.data(), rates.data());
    return rates;
};

/// Times each solver at the loosest tolerance that ends within `error` of `reference` in every variable.
template <class Problem>
std::vector<Timing> race_at_equal_error(const std::vector<Solver<Problem>>& solvers,
                                        const typename Problem::State& reference, double error) {
    std::vector<Contender> contenders;
    for (const Solver<Problem>& solver : solvers) {
        const double tolerance = tolerance_for(
            error, [&](double tried) { return largest_difference(solver.solve(tried), reference); });
        contenders.push_back({solver.name, [&, tolerance] {
                                  require_agreement(solver.name, solver.solve(tolerance), reference, error);
                              }});
    }
    return race(contenders);
}

} // namespace stepwell::bench
