// What the tests of the same bits share.
#pragma once

#include "engine/lanes/members.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell::engine {

/// Tells 0 from -0, but not one NaN from another.
inline std::uint64_t bits(double value) {
    return std::isnan(value) ? UINT64_MAX : std::bit_cast<std::uint64_t>(value);
}

/// Every number in a result, exactly.
inline std::string spelled(const MemberResult& result) {
    const auto row_text = [](const std::vector<double>& row) {
        std::string text;
        for (const double value : row)
            text += fmt::format(" {:x}", bits(value));
        return text;
    };
    std::string text = fmt::format("status {} t {} steps {} rejected {} evaluations {} row{} {}",
                                   static_cast<int>(result.status), result.t, result.steps, result.rejected,
                                   result.evaluations, row_text(result.row), result.message);
    for (const FirstFiring& first : result.firings)
        text += fmt::format("\nfired {} times from {}:{}", first.count, first.t, row_text(first.row));
    return text;
}

// A scenario with sin, exp and ^, and events to add to it.
inline constexpr std::string_view driven_pendulum = R"toml(
[parameters]
p = 0.5
pull = "1 + p^1.7"
[state.x]
start = "p"
velocity = "sin(3*p)"
acceleration = "-pull*sin(x) + 0.3*exp(-x^2)*cos(t) - 0.01*(2 + x^2)^p"
[state.offset]
start = "p/7"
held = true
[outputs]
energy = "x'^2/2 - pull*cos(x) + offset*t"
)toml";

inline constexpr std::string_view crossings = R"toml(
[[event]]
crosses = "x"
[[event]]
rises = "sin(9*t*p) + x'"
when = "x > 0"
[[event]]
falls = "x'"
once = true
[[event]]
falls = "x"
log = false
[[event]]
falls = "9 - t*(1 + 2*p) + x/9"
stop = true
)toml";

} // namespace stepwell::engine
