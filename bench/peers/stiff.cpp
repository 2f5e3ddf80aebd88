#include "peers/problems.hpp"

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4_controller.hpp>

#include <algorithm>
#include <utility>

namespace stepwell::bench {

template <class Problem>
[[gnu::flatten]] typename Problem::State odeint_rosenbrock4(double tolerance) {
    namespace odeint = boost::numeric::odeint;
    using Vector = boost::numeric::ublas::vector<double>;
    using Matrix = boost::numeric::ublas::matrix<double>;
    constexpr std::size_t size = Problem::start.size();

    const auto rates = [](const Vector& y, Vector& rate, double) { Problem::rates(&y[0], &rate[0]); };
    const auto jacobian = [](const Vector& y, Matrix& by_state, double, Vector& by_time) {
        const auto rows = Problem::jacobian(&y[0]);
        for (std::size_t i = 0; i < size; ++i) {
            by_time[i] = 0;
            for (std::size_t j = 0; j < size; ++j)
                by_state(i, j) = rows[i][j];
        }
    };
    Vector y(size);
    std::copy(Problem::start.begin(), Problem::start.end(), y.begin());
    odeint::integrate_adaptive(
        odeint::make_controlled<odeint::rosenbrock4<double>>(tolerance * Problem::atol_per_rtol, tolerance),
        std::make_pair(rates, jacobian), y, 0.0, Problem::end, 1e-4);
    typename Problem::State end{};
    std::copy(y.begin(), y.end(), end.begin());
    return end;
}

template Robertson::State odeint_rosenbrock4<Robertson>(double);
template VanDerPol::State odeint_rosenbrock4<VanDerPol>(double);

} // namespace stepwell::bench
