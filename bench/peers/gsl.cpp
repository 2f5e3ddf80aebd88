#include "peers/problems.hpp"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace stepwell::bench {

namespace {

template <class Problem>
int gsl_rates(double /*t*/, const double* y, double* rate, void* /*parameters*/) {
    Problem::rates(y, rate);
    return GSL_SUCCESS;
}

template <class Problem>
int gsl_jacobian(double /*t*/, const double* y, double* by_state, double* by_time, void* /*parameters*/) {
    for (const auto& row : Problem::jacobian(y)) {
        by_state = std::ranges::copy(row, by_state).out;
        *by_time++ = 0;
    }
    return GSL_SUCCESS;
}

template <class Problem>
typename Problem::State gsl_solve(const gsl_odeiv2_step_type* method, const gsl_odeiv2_system& system,
                                  double atol, double rtol) {
    const std::unique_ptr<gsl_odeiv2_driver, decltype(&gsl_odeiv2_driver_free)> driver(
        gsl_odeiv2_driver_alloc_y_new(&system, method, 1e-4, atol, rtol), gsl_odeiv2_driver_free);
    auto y = Problem::start;
    double t = 0;
    if (gsl_odeiv2_driver_apply(driver.get(), &t, Problem::end, y.data()) != GSL_SUCCESS)
        throw std::runtime_error("GSL didn't reach the end");
    return y;
}

} // namespace

template <class Problem>
typename Problem::State gsl_rk8pd(double tolerance) {
    return gsl_solve<Problem>(gsl_odeiv2_step_rk8pd,
                              {gsl_rates<Problem>, nullptr, Problem::start.size(), nullptr}, tolerance,
                              tolerance);
}

template <class Problem>
typename Problem::State gsl_bsimp(double tolerance) {
    return gsl_solve<Problem>(gsl_odeiv2_step_bsimp,
                              {gsl_rates<Problem>, gsl_jacobian<Problem>, Problem::start.size(), nullptr},
                              tolerance * Problem::atol_per_rtol, tolerance);
}

template Arenstorf::State gsl_rk8pd<Arenstorf>(double);
template Pleiades::State gsl_rk8pd<Pleiades>(double);
template Robertson::State gsl_bsimp<Robertson>(double);
template VanDerPol::State gsl_bsimp<VanDerPol>(double);

} // namespace stepwell::bench
