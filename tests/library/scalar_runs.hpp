// Problems on one number. They are all plain function pointers, so the tests share a few copies of the
// driver.
#pragma once

#include <stepwell/implicit.hpp>

#include <vector>

using Rate = double (*)(double t, double y);

inline double steady(double /*t*/, double /*y*/) {
    return 1;
}
inline double decay(double /*t*/, double y) {
    return -y;
}

struct Ending {
    stepwell::Outcome outcome;
    double y = 0;
    double v = 0;
};

/// y' = rate(t, y)
Ending solve(auto method, Rate rate, double y, const stepwell::Options& options, const auto&... handlers) {
    const auto outcome = stepwell::integrate(method, rate, y, options, handlers...);
    return {outcome, y};
}

/// y'' = acceleration(t, y)
Ending swing(auto method, Rate acceleration, double y, double v, const stepwell::Options& options,
             const auto&... handlers) {
    const auto outcome = stepwell::integrate(method, acceleration, y, v, options, handlers...);
    return {outcome, y, v};
}

/// An action that only looks, and notes when and what it saw.
struct Log {
    std::vector<double> times;
    std::vector<double> values;

    auto writer() {
        return [this](double t, double y, auto... /*others*/) {
            times.push_back(t);
            values.push_back(y);
        };
    }
};
