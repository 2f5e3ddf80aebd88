// Row 7 compiles this file and with_stepwell.cpp. Each prints the end of the same orbit.
#ifdef ONLY_THE_STEPPER
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#else
#include <boost/numeric/odeint.hpp>
#endif

#include <array>
#include <cmath>
#include <cstdio>

int main() {
    using State = std::array<double, 4>;
    const auto rates = [](const State& y, State& rate, double /*t*/) {
        const double r2 = (y[0] * y[0]) + (y[1] * y[1]);
        const double pull = -1 / (r2 * std::sqrt(r2));
        rate = {y[2], y[3], pull * y[0], pull * y[1]};
    };
    State y{1, 0, 0, 1};
    boost::numeric::odeint::runge_kutta4<State> stepper;
    for (int n = 0; n < 200'000; ++n)
        stepper.do_step(rates, y, n * 1e-3, 1e-3);
    std::printf("%.17g\n", y[0]);
}
