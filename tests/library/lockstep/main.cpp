// Prints where each explicit method leaves a nonlinear oscillator, to the bit.
#include <stepwell/catalogue.hpp>
#include <stepwell/integrate.hpp>

#include <cmath>
#include <cstdio>

namespace {

/// A driven double well, made of + - * / sqrt.
template <class Real>
Real well(double t, Real x) {
    const auto phase = static_cast<Real>(t / (8 + t));
    return x - x * x * x + phase / std::sqrt(1 + x * x);
}

template <class Real>
void play(auto method, auto acceleration, std::string_view name) {
    Real x = 1.5;
    Real v = 0.25;
    for (int tick = 0; tick < 2000; ++tick)
        stepwell::step(method, acceleration, x, v, {tick / 240.0, 1 / 240.0});
    std::printf("%.*s %a %a\n", static_cast<int>(name.size()), name.data(), double{x}, double{v});
}

} // namespace

int main() {
    stepwell::for_each_method([]<class M>(M method, const stepwell::MethodInfo& info) {
        if constexpr (!M::implicit)
            play<float>(method, well<float>, info.name);
    });
    const auto dragged = [](double t, double x, double v) { return well(t, x) - 0.01 * v; };
    play<double>(stepwell::verlet, dragged, "verlet with drag");
    play<double>(stepwell::rk4, dragged, "rk4 with drag");

    double x = 1.5;
    double v = 0.25;
    const auto outcome = stepwell::integrate(stepwell::pefrl, well<double>, x, v, {.to = 100, .step = 0.03});
    std::printf("integrate %a %a\n", x, v);
    return outcome ? 0 : 1;
}
