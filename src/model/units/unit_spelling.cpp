#include "model/units/unit_spelling.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <array>

namespace stepwell::model {
namespace {

/// What people write in words, without a final s, and the symbol to suggest.
constexpr auto unit_words = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"sec", "s"},          {"second", "s"},   {"msec", "ms"},         {"minute", "min"},  {"hr", "h"},
    {"hour", "h"},         {"d", "day"},      {"yr", "year"},         {"meter", "m"},     {"metre", "m"},
    {"degree", "deg"},     {"radian", "rad"}, {"pixel", "px"},        {"hertz", "Hz"},    {"newton", "N"},
    {"joule", "J"},        {"watt", "W"},     {"gram", "g"},          {"kilogram", "kg"}, {"feet", "ft"},
    {"foot", "ft"},        {"inch", "in"},    {"mile", "mi"},         {"kph", "km/h"},    {"kmh", "km/h"},
    {"nm", "N m"},         {"n", "N s"},      {"tonne", "tonne"},     {"kelvin", "K"},    {"volt", "V"},
    {"millisecond", "ms"}, {"min", "min"},    {"day", "day"},         {"year", "year"},   {"week", "week"},
    {"usec", "us"},        {"knot", "kn"},    {"yard", "yd"},         {"ounce", "oz"},    {"liter", "L"},
    {"litre", "L"},        {"pascal", "Pa"},  {"bar", "bar"},         {"calorie", "cal"}, {"percent", "%"},
    {"celsius", "degC"},   {"degc", "degC"},  {"fahrenheit", "degF"}, {"degf", "degF"},
});

/// Those that mean the same in any letter case, as mN and MN don't.
constexpr auto caseless_symbols = std::to_array<std::string_view>(
    {"kg",  "km",  "cm", "kN",  "kJ",  "kW", "kV",  "kHz",  "kPa", "Hz", "deg",
     "rad", "rpm", "ft", "lbf", "mph", "px", "psi", "mbar", "atm", "kWh"});

} // namespace

std::optional<Unit> unit_if_any(std::string_view text) {
    try {
        return parse_unit(text);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::string_view symbol_meant(std::string_view word) {
    const std::string lower = lower_case(word);
    for (const auto& [spelled, symbol] : unit_words)
        if ((lower == spelled && word != "n") || lower == std::string(spelled) + "s")
            return symbol;
    const auto* found = std::ranges::find(caseless_symbols, lower, lower_case);
    return found != caseless_symbols.end() ? *found : "";
}

std::string respelled_unit(std::string_view text) {
    const auto in_word = [](char c) { return (c & 0x80) != 0 || is_letter(c); };
    std::string mended;
    while (!text.empty()) {
        const std::string_view word(text.begin(), std::ranges::find_if_not(text, in_word));
        const std::string_view symbol = word.empty() || unit_if_any(word) ? "" : symbol_meant(word);
        mended += symbol.empty() ? word : symbol;
        text.remove_prefix(word.size());
        if (!text.empty()) {
            mended += !word.empty() && is_digit(text[0]) ? "^" : "";
            mended += text[0];
            text.remove_prefix(1);
        }
    }
    return mended;
}

} // namespace stepwell::model
