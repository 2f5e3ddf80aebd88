// Small scenarios with known answers, and ways to ask the command about them.
#pragma once

#include "support/command.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace stepwell::test {

inline const std::string oscillator = "[state.x]\nstart = 1\nacceleration = '-x'\n";
inline const std::string decay = "[state.y]\nstart = 1\nrate = '-y'\n";
/// y = 1 / (1 - t)
inline const std::string singular = "[state.y]\nstart = 1\nrate = 'y^2'\n";
/// Critically damped at 60 rad/s.
inline const std::string tight_spring = "[state.x]\nstart = 1\nacceleration = \"-3600 * x - 120 * x'\"\n";
/// y = cos t, approached a million times faster than it changes.
inline const std::string stiff_cosine = "[state.y]\nstart = 1\nrate = '-1e6 * (y - cos(t)) - sin(t)'\n";

/// Masses in a row between two walls, joined by springs of this stiffness. Only the middle one starts
/// displaced.
inline std::string plucked_string(int masses, std::string_view stiffness) {
    const auto u = [masses](int i) { return i < 0 || i == masses ? "0" : "u" + std::to_string(i); };
    std::string text;
    for (int i = 0; i < masses; ++i) {
        text += "[state." + u(i) + "]\nstart = " + (i == masses / 2 ? "1" : "0") + "\nacceleration = '" +
                std::string(stiffness) + " * (" + u(i - 1) + " - 2 * " + u(i) + " + " + u(i + 1) + ")'\n";
    }
    return text;
}

/// Dropped from 5 with g = 10: the first impact is at t = 1. `exact` holds only until then.
inline std::string dropped_ball(std::string_view restitution) {
    return "[state.y]\nstart = 5\nacceleration = -10\nexact = '5 - 5 * t^2'\n"
           "[[contact]]\nname = 'floor'\nbody = 'y'\nplane = { point = 0, normal = 1 }\nrestitution = " +
           std::string(restitution) + "\n";
}

inline Json answer(const std::string& arguments) {
    return run_stepwell(arguments + " --json").json();
}

inline Json answer(std::string_view command, std::string_view scenario, const std::string& options) {
    return run_stepwell(command, scenario, options + " --json").json();
}

/// The first item of a list that is about this method.
inline Json of_method(const Json& list, std::string_view method) {
    for (const Json& item : list.items())
        if (item["method"].text() == method)
            return item;
    throw std::out_of_range("no item for " + std::string(method));
}

/// Whether the text has these words, wherever its lines were wrapped.
inline testing::AssertionResult says(std::string_view text, std::string_view words) {
    std::string flowed;
    for (const char c : text)
        if ((c != ' ' && c != '\n') || !flowed.ends_with(' '))
            flowed += c == '\n' ? ' ' : c;
    return contains(flowed, words) ? testing::AssertionSuccess()
                                   : testing::AssertionFailure() << "no '" << words << "' in:\n"
                                                                 << text;
}

} // namespace stepwell::test
