// Row 11: stiff problems at equal measured error. Both sides are given the Jacobian.
#include "harness/equal_error.hpp"
#include "robertson_by_hand.hpp"

#include <stepwell/implicit.hpp>

namespace stepwell::bench {
namespace {

template <class Problem>
typename Problem::State by_rodas5p(double tolerance) {
    const auto jacobian = [](double /*t*/, const typename Problem::State& y, auto& matrix) {
        const auto rows = Problem::jacobian(y.data());
        for (int i = 0; i < std::ssize(y); ++i)
            for (int j = 0; j < std::ssize(y); ++j)
                matrix(i, j) = rows[i][j];
    };
    auto y = Problem::start;
    require_success(
        integrate(rodas5p, with_jacobian(rates_of<Problem>, jacobian), y,
                  {.to = Problem::end, .rtol = tolerance, .atol = tolerance * Problem::atol_per_rtol}));
    return y;
}

/// Races rodas5p, rosenbrock4 and any ceiling, against a reference from a third method.
template <class Problem>
void race_stiff(std::string_view work, double error, const std::vector<Solver<Problem>>& ceilings = {}) {
    std::vector<Solver<Problem>> solvers{{"`rodas5p`", by_rodas5p<Problem>},
                                         {"odeint rosenbrock4", odeint_rosenbrock4<Problem>}};
    solvers.insert(solvers.end(), ceilings.begin(), ceilings.end());
    const auto times = race_at_equal_error(solvers, gsl_bsimp<Problem>(1e-13), error);
    for (std::size_t peer = 1; peer < times.size(); ++peer)
        report_ratio(work, times[0], times[peer], peer == 1 ? 3 : 0);
}

void stiff_problems() {
    race_stiff<Robertson>("Robertson to t = 1e5, error 1e-8", 1e-8,
                          {{"hand-written Rodas5P", robertson_by_hand}});
    race_stiff<VanDerPol>("Van der Pol, mu = 1000, to t = 3000, error 1e-6", 1e-6);
}

const Row row_11{"11", stiff_problems};

} // namespace
} // namespace stepwell::bench
