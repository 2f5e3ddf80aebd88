// Whether a printed number's digits are those of the truth.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>

namespace stepwell::test {

/// The value of the last digit shown.
inline long double last_place(const std::string& text) {
    if (const std::string_view bounded = "0±"; text.starts_with(bounded))
        return 2 * std::stold(text.substr(bounded.size()));
    const std::size_t e = text.find('e');
    const std::size_t point = text.find('.');
    const std::size_t end = e == std::string::npos ? text.size() : e;
    const int decimals = point == std::string::npos ? 0 : static_cast<int>(end - point - 1);
    return std::pow(10.0L, (e == std::string::npos ? 0 : std::stoi(text.substr(e + 1))) - decimals);
}

/// "unknown" has no wrong digit. `doubt` is how well the truth itself is known.
inline testing::AssertionResult has_no_wrong_digit(const std::string& text, long double truth,
                                                   long double doubt = 0) {
    if (text == "unknown" || std::abs(std::stold(text) - truth) <= (0.500001L * last_place(text)) + doubt)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << text << " is printed for " << truth;
}

} // namespace stepwell::test
