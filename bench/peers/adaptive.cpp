#include "peers/problems.hpp"

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/bulirsch_stoer.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>

namespace stepwell::bench {

namespace odeint = boost::numeric::odeint;

namespace {

template <class Problem, class Stepper>
typename Problem::State odeint_solve(Stepper stepper) {
    using State = typename Problem::State;
    State y = Problem::start;
    const auto system = [](const State& at, State& rate, double) { Problem::rates(at.data(), rate.data()); };
    odeint::integrate_adaptive(stepper, system, y, 0.0, Problem::end, 1e-4);
    return y;
}

} // namespace

template <class Problem>
typename Problem::State odeint_fehlberg78(double tolerance) {
    using Stepper = odeint::runge_kutta_fehlberg78<typename Problem::State>;
    return odeint_solve<Problem>(odeint::make_controlled<Stepper>(tolerance, tolerance));
}

template <class Problem>
typename Problem::State odeint_bulirsch_stoer(double tolerance) {
    return odeint_solve<Problem>(odeint::bulirsch_stoer<typename Problem::State>(tolerance, tolerance));
}

template Arenstorf::State odeint_fehlberg78<Arenstorf>(double);
template Pleiades::State odeint_fehlberg78<Pleiades>(double);
template Arenstorf::State odeint_bulirsch_stoer<Arenstorf>(double);
template Pleiades::State odeint_bulirsch_stoer<Pleiades>(double);

} // namespace stepwell::bench
