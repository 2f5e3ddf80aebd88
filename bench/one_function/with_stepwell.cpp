// Row 7 compiles this file and with_odeint.cpp. Each prints the end of the same orbit.
#include <stepwell/step.hpp>

#include <array>
#include <cmath>
#include <cstdio>

int main() {
    using State = std::array<double, 4>;
    const auto rates = [](double /*t*/, const State& y) {
        const double r2 = (y[0] * y[0]) + (y[1] * y[1]);
        const double pull = -1 / (r2 * std::sqrt(r2));
        return State{y[2], y[3], pull * y[0], pull * y[1]};
    };
    State y{1, 0, 0, 1};
    for (int n = 0; n < 200'000; ++n)
        stepwell::step(stepwell::rk4, rates, y, {n * 1e-3, 1e-3});
    std::printf("%.17g\n", y[0]);
}
