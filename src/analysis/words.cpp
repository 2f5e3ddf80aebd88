#include "analysis/words.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace stepwell::analysis {

namespace {

double last_digit(double value, int digits) {
    return std::copysign(std::pow(10.0, std::floor(std::log10(std::abs(value))) - digits + 1), value);
}

/// As "{:g}", but 2624 stays whole at three digits.
std::string plain_digits(double value, int digits) {
    const bool whole = std::abs(value) >= std::pow(10.0, digits) - 0.5 && std::abs(value) < 1e7;
    return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

} // namespace

std::string in_unit(double value, const model::Unit& unit, int digits) {
    return plain_digits(value / unit.factor, digits) + (unit.text.empty() ? "" : " " + unit.text);
}

std::string value_in(double value, const model::Unit& unit, int digits) {
    return in_unit(unit.shown(value), {.text = unit.text}, digits);
}

std::string moment(const model::Model& model, double t, int digits) {
    return "t = " + in_unit(t, model.shown_time, digits);
}

std::string interval(double seconds, int digits) {
    if (seconds >= 1e-3 && seconds < 0.1)
        return plain_digits(seconds * 1e3, digits) + " ms";
    return plain_digits(seconds, digits) + " s";
}

std::string frequency(double seconds, int digits) {
    return plain_digits(1 / seconds, digits) + " Hz";
}

double round_nearest(double value, int digits) {
    return model::to_number(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

double round_down(double value, int digits) {
    const double nearest = round_nearest(value, digits);
    return std::abs(nearest) <= std::abs(value) ? nearest
                                                : round_nearest(nearest - last_digit(value, digits), digits);
}

double round_up(double value, int digits) {
    const double nearest = round_nearest(value, digits);
    return std::abs(nearest) >= std::abs(value) ? nearest
                                                : round_nearest(nearest + last_digit(value, digits), digits);
}

} // namespace stepwell::analysis
