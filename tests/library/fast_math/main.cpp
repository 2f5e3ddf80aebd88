// Compiled with -ffast-math. It prints what goes wrong.
#include <stepwell/clock.hpp>
#include <stepwell/ensemble.hpp>
#include <stepwell/implicit.hpp>

#include <cstdio>
#include <vector>

int main() {
    using stepwell::Status;
    int failures = 0;
    const auto expect = [&failures](bool holds, const char* what) {
        failures += holds ? 0 : std::printf("wrong: %s\n", what);
    };
    const auto near = [](double value, double truth) {
        return std::abs(value - truth) < 1e-6 * std::abs(truth);
    };
    const auto squared = [](const auto& /*t*/, const auto& y) { return y * y; };

    double x = 1;
    double v = 0;
    const auto spring = [](double /*t*/, double at) { return -10 * at; };
    expect(stepwell::integrate(stepwell::dopri5, spring, x, v, {.to = 10}) &&
               near(x, std::cos(10 * std::sqrt(10.0))),
           "a spring");

    double y = 1;
    expect(stepwell::integrate(stepwell::rk4, squared, y, {.to = 2, .step = 0.01}).status ==
               Status::non_finite,
           "an overflow");
    y = 1;
    expect(stepwell::integrate(stepwell::dopri5, squared, y, {.to = 2}).status == Status::step_too_small,
           "a pole");
    y = 1;
    expect(stepwell::integrate(stepwell::dopri5, squared, y, {}).status == Status::bad_options, "no end");
    y = 1;
    const auto root = [](double t, double /*y*/) { return std::sqrt(1 - t); };
    expect(stepwell::integrate(stepwell::rodas5p, root, y, {.to = 2}).status == Status::non_finite &&
               near(y, 5.0 / 3),
           "a NaN");

    y = 0;
    int firings = 0;
    const auto gap = [](double t, double /*y*/) { return std::sin(t) - 0.5; };
    const auto outcome = stepwell::integrate(
        stepwell::dopri5, [&](double t, double at) { return gap(t, at) > 0 ? 1.0 : 0.0; }, y, {.to = 6},
        stepwell::crosses(gap, stepwell::restart), stepwell::at(1, [&](double, double) { ++firings; }),
        stepwell::falls(gap, [&](double, double) { ++firings; }));
    expect(outcome && near(y, 2 * std::acos(0.5)) && firings == 2, "events");

    for (const bool fixed : {false, true}) {
        std::vector<double> members{0.25, 1, -1};
        const auto all = stepwell::integrate_all(stepwell::dopri5, squared, stepwell::Members{members},
                                                 {.to = 2, .step = 0.01, .fixed = fixed});
        expect(all.failures.size() == 1 && near(members[0], 0.5) && near(members[2], -1.0 / 3),
               "an ensemble");
    }

    stepwell::FixedClock clock;
    const volatile double zero = 0;
    expect(clock.advance(1 / zero).empty(), "an endless frame");
    return failures == 0 ? 0 : 1;
}
