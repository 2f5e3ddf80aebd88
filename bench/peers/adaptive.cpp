#include "peers/problems.hpp"

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>

namespace stepwell::bench {

namespace odeint = boost::numeric::odeint;

template <class Problem>
[[gnu::flatten]] typename Problem::State odeint_fehlberg78(double tolerance) {
    using State = typename Problem::State;
    State y = Problem::start;
    const auto system = [](const State& at, State& rate, double) { Problem::rates(at.data(), rate.data()); };
    odeint::integrate_adaptive(
        odeint::make_controlled<odeint::runge_kutta_fehlberg78<State>>(tolerance, tolerance), system, y, 0.0,
        Problem::end, 1e-4);
    return y;
}

template Arenstorf::State odeint_fehlberg78<Arenstorf>(double);
template Pleiades::State odeint_fehlberg78<Pleiades>(double);

} // namespace stepwell::bench
