#include <stepwell/step.hpp>

#include <cmath>

// One second of x'' = -x from (1, 0) ends at cos 1.
int main() {
    double x = 1;
    double v = 0;
    const auto spring = [](double /*t*/, double position) { return -position; };
    for (int i = 0; i < 100; ++i)
        stepwell::step(stepwell::rk4, spring, x, v, {i * 0.01, 0.01});
    return std::abs(x - std::cos(1.0)) < 1e-9 ? 0 : 1;
}
