// The table of units, and their grammar.
#include "model/error.hpp"
#include "model/graph/elementary.hpp"
#include "model/text.hpp"
#include "model/units/unit_spelling.hpp"
#include "model/units/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <optional>

namespace stepwell::model {
namespace {

struct UnitSymbol {
    std::string_view symbol;
    std::array<int, 8> powers{}; ///< of kg, m, px, s, A, K, mol, cd
    bool prefixed = true;
    double factor = 1;
    int decade = 0;
};

// All are exact by definition: the SI's, the inch and pound of 1959, the thermochemical calorie, the
// conventional mmHg, the mechanical horsepower, and the IAU's au (2012), parsec (2015) and light-year.
constexpr auto unit_symbols = std::to_array<UnitSymbol>({
    {"g", {1}, true, 1, -3},
    {"m", {0, 1}},
    {"s", {0, 0, 0, 1}},
    {"A", {0, 0, 0, 0, 1}},
    {"K", {0, 0, 0, 0, 0, 1}},
    {"mol", {0, 0, 0, 0, 0, 0, 1}},
    {"cd", {0, 0, 0, 0, 0, 0, 0, 1}},
    {"Hz", {0, 0, 0, -1}},
    {"N", {1, 1, 0, -2}},
    {"Pa", {1, -1, 0, -2}},
    {"J", {1, 2, 0, -2}},
    {"W", {1, 2, 0, -3}},
    {"C", {0, 0, 0, 1, 1}},
    {"V", {1, 2, 0, -3, -1}},
    {"F", {-1, -2, 0, 4, 2}},
    {"ohm", {1, 2, 0, -3, -2}},
    {"\u03A9", {1, 2, 0, -3, -2}},
    {"S", {-1, -2, 0, 3, 2}},
    {"Wb", {1, 2, 0, -2, -1}},
    {"T", {1, 0, 0, -2, -1}},
    {"H", {1, 2, 0, -2, -2}},
    {"Bq", {0, 0, 0, -1}},
    {"Gy", {0, 2, 0, -2}},
    {"Sv", {0, 2, 0, -2}},
    {"kat", {0, 0, 0, -1, 0, 0, 1}},
    {"lm", {0, 0, 0, 0, 0, 0, 0, 1}},
    {"lx", {0, -2, 0, 0, 0, 0, 0, 1}},
    {"L", {0, 3}, true, 1, -3},
    {"rad"},
    {"sr"},
    {"bar", {1, -1, 0, -2}, true, 1, 5},
    {"Torr", {1, -1, 0, -2}, true, 101325.0 / 760},
    {"eV", {1, 2, 0, -2}, true, 1.602176634, -19},
    {"Wh", {1, 2, 0, -2}, true, 3600},
    {"cal", {1, 2, 0, -2}, true, 4.184},
    {"M", {0, -3, 0, 0, 0, 0, 1}, true, 1, 3},
    {"pc", {0, 1}, true, 149597870700.0 * 648000 / std::numbers::pi},
    {"px", {0, 0, 1}, false},
    {"min", {0, 0, 0, 1}, false, 60},
    {"h", {0, 0, 0, 1}, false, 3600},
    {"day", {0, 0, 0, 1}, false, 86400},
    {"year", {0, 0, 0, 1}, false, 365.25 * 86400},
    {"deg", {}, false, std::numbers::pi / 180},
    {"rpm", {0, 0, 0, -1}, false, std::numbers::pi / 30},
    {"au", {0, 1}, false, 149597870700},
    {"ft", {0, 1}, false, 0.3048},
    {"in", {0, 1}, false, 0.0254},
    {"mi", {0, 1}, false, 1609.344},
    {"mph", {0, 1, 0, -1}, false, 0.44704},
    {"lb", {1}, false, 0.45359237},
    {"lbf", {1, 1, 0, -2}, false, 4.4482216152605},
    {"yd", {0, 1}, false, 0.9144},
    {"nmi", {0, 1}, false, 1852},
    {"ly", {0, 1}, false, 299792458 * 365.25 * 86400},
    {"kn", {0, 1, 0, -1}, false, 1852.0 / 3600},
    {"g0", {0, 1, 0, -2}, false, 9.80665},
    {"oz", {1}, false, 0.45359237 / 16},
    {"tonne", {1}, false, 1, 3},
    {"hp", {1, 2, 0, -3}, false, 550 * 0.3048 * 4.4482216152605},
    {"atm", {1, -1, 0, -2}, false, 101325},
    {"psi", {1, -1, 0, -2}, false, 4.4482216152605 / (0.0254 * 0.0254)},
    {"mmHg", {1, -1, 0, -2}, false, 133.322387415},
    {"week", {0, 0, 0, 1}, false, 7 * 86400},
    {"rev", {}, false, 2 * std::numbers::pi},
    {"%", {}, false, 1, -2},
    {"ppm", {}, false, 1, -6},
});

constexpr auto unit_prefixes = std::to_array<std::pair<std::string_view, int>>({
    {"Y", 24},      {"Z", 21}, {"E", 18},  {"P", 15},  {"T", 12},  {"G", 9},   {"M", 6},
    {"k", 3},       {"h", 2},  {"da", 1},  {"d", -1},  {"c", -2},  {"m", -3},  {"u", -6},
    {"\u03BC", -6}, {"n", -9}, {"p", -12}, {"f", -15}, {"a", -18}, {"z", -21}, {"y", -24},
});

/// factor * 10^decade: the power of ten is kept apart so that it is rounded once.
struct Scale {
    double factor = 1;
    int decade = 0;
    Dimension dimension{};
};

double shift_decimal(double number, int decade) {
    if (decade == 0 || !std::isfinite(number))
        return number;
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific).ptr;
    char* mark = std::find(digits.begin(), end, 'e');
    const int exponent = static_cast<int>(*to_number({mark + 1, end})) + decade;
    return to_number(fmt::format("{}e{}", std::string_view(digits.begin(), mark), exponent)).value_or(NAN);
}

Scale scale_of(const UnitSymbol& unit, int decade) {
    Scale scale{unit.factor, unit.decade + decade};
    std::ranges::transform(unit.powers, scale.dimension.powers.begin(), [](int n) { return Rational{n, 1}; });
    return scale;
}

std::optional<Scale> find_symbol(std::string_view word) {
    if (const auto* unit = std::ranges::find(unit_symbols, word, &UnitSymbol::symbol);
        unit != unit_symbols.end()) {
        return scale_of(*unit, 0);
    }
    for (const auto& [prefix, decade] : unit_prefixes) {
        if (word.starts_with(prefix)) {
            const auto* unit =
                std::ranges::find(unit_symbols, word.substr(prefix.size()), &UnitSymbol::symbol);
            if (unit != unit_symbols.end() && unit->prefixed)
                return scale_of(*unit, decade);
        }
    }
    return std::nullopt;
}

[[noreturn]] void refuse_symbol(std::string_view word) {
    if (word == "degC" || word == "degF") {
        throw InputError(fmt::format("{} is an absolute temperature, so it stands alone: within another unit "
                                     "write K, as in J/(kg K)",
                                     word));
    }
    // Only what the word surely stands for: the symbol nearest in spelling is mostly of another kind.
    std::string_view meant = word == "t" ? "tonne" : symbol_meant(word);
    for (const UnitSymbol& unit : unit_symbols)
        if (meant.empty() && word.size() > 1 && lower_case(word) == lower_case(unit.symbol))
            meant = unit.symbol;
    meant = lower_case(word) == "fps" ? "Hz' or 'ft/s" : meant;
    const std::string hint = meant.empty() ? "" : fmt::format("; did you mean '{}'?", meant);
    throw InputError(fmt::format("unknown unit {}{}", in_quotes(word), hint));
}

Scale raise(const Scale& base, Rational exponent) {
    const double real = static_cast<double>(exponent.numerator) / exponent.denominator;
    const Dimension dimension = power(base.dimension, exponent);
    const double decade = base.decade * real;
    if (decade == std::floor(decade) && std::abs(decade) < 1000)
        return {elementary(Op::pow, base.factor, real), static_cast<int>(decade), dimension};
    return {elementary(Op::pow, shift_decimal(base.factor, base.decade), real), 0, dimension};
}

/// "deg C" is no product of degrees and coulombs, nor is "deg K" one of degrees and kelvins.
std::string with_temperatures_joined(std::string_view text) {
    std::string joined;
    for (std::size_t at = text.find("deg"); at != std::string_view::npos; at = text.find("deg")) {
        const std::string_view next = trim(text.substr(at + 3));
        const bool scale = next.find_first_of("CFK") == 0 && !is_letter(character_at(next, 1).code);
        joined += text.substr(0, scale && next[0] == 'K' ? at : at + 3);
        text = scale ? next : text.substr(at + 3);
    }
    return joined.append(text);
}

/// The text in ASCII operators: m·s⁻² is m*s^-2, ° is deg, and ° C is degC.
std::string plain_unit(std::string_view typed) {
    const std::string text = canonical_name(plain_text(typed));
    std::string plain;
    bool raised = false;
    for (std::size_t i = 0; i < text.size(); i += character_at(text, i).size) {
        const char32_t code = character_at(text, i).code;
        const char digit = from_superscript(code);
        if (digit != 0)
            plain += raised ? std::string{digit} : std::string{'^', digit};
        else if (code == U'°' || code == U'º')
            plain += "deg";
        else if (code == U'℃' || code == U'℉')
            plain += code == U'℃' ? "degC" : "degF";
        else
            append_utf8(plain, is_space(code) ? ' ' : code);
        raised = digit != 0;
    }
    return with_temperatures_joined(trim(plain));
}

/// unit = product ('/' factor)*;  product = factor (('*' | ' ') factor)*;  factor = (symbol | 1 | '(' unit
/// ')') ['^' power]
class UnitParser {
public:
    explicit UnitParser(std::string_view text) : text_(text) {}

    Scale whole() {
        const Scale scale = unit(0);
        if (peek() != 0 || position_ < text_.size())
            fail("unexpected " + in_quotes(text_.substr(position_)));
        if (!std::isnormal(shift_decimal(scale.factor, scale.decade)))
            fail("it is too large or too small");
        return scale;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(fmt::format("in the unit {}: {}", in_quotes(text_), cause));
    }

    char32_t peek() {
        while (character_at(text_, position_).code == ' ')
            ++position_;
        return character_at(text_, position_).code;
    }

    bool accept(std::string_view token) {
        peek();
        const bool found = text_.substr(position_).starts_with(token);
        position_ += found ? token.size() : 0;
        return found;
    }

    Scale unit(int depth) {
        Scale scale = factor(depth);
        bool divided = false;
        while (true) {
            const bool divides = accept("/");
            if (!divides && !accept("*") && !is_letter(peek()) && peek() != '(' && peek() != '%')
                return scale;
            if (divided && !divides)
                fail("a product after '/' needs parentheses, as in J/(kg K)");
            divided = divided || divides;
            const Scale next = factor(depth);
            scale = divides ? Scale{scale.factor / next.factor, scale.decade - next.decade,
                                    scale.dimension / next.dimension}
                            : Scale{scale.factor * next.factor, scale.decade + next.decade,
                                    scale.dimension * next.dimension};
            if (std::abs(scale.decade) > 1000)
                fail("it is too large or too small");
        }
    }

    Scale factor(int depth) {
        Scale scale;
        if (accept("(")) {
            if (depth >= 200)
                fail("it is nested more than 200 deep");
            scale = unit(depth + 1);
            close();
        } else if (!accept("1")) {
            scale = symbol();
        }
        return accept("^") || accept("**") ? raise(scale, exponent()) : scale;
    }

    void close() {
        if (!accept(")"))
            fail("expected ')'");
    }

    Scale symbol() {
        if (accept("%"))
            return *find_symbol("%");
        if (!is_letter(peek()))
            fail("expected a unit's symbol, such as m or s");
        const std::size_t begin = position_;
        while (is_letter(character_at(text_, position_).code))
            position_ += character_at(text_, position_).size;
        position_ += text_.substr(begin).starts_with("g0") ? 1 : 0;
        const std::string_view word = text_.substr(begin, position_ - begin);
        const std::optional<Scale> scale = find_symbol(word);
        if (!scale)
            refuse_symbol(word);
        if (const char32_t next = character_at(text_, position_).code; is_digit(next))
            fail(fmt::format("a power needs '^', as in {}^{}", word, static_cast<char>(next)));
        return *scale;
    }

    Rational exponent() {
        if (!accept("("))
            return decimal();
        Rational value = decimal();
        if (accept("/"))
            value = value * reciprocal(decimal());
        close();
        return value;
    }

    Rational decimal() {
        const int sign = accept("-") ? -1 : 1;
        if (!is_digit(peek()))
            fail("expected a power, such as 2, -1 or (1/2)");
        Rational value{0, 1};
        bool fraction = false;
        for (; position_ < text_.size(); ++position_) {
            const char c = text_[position_];
            if (c == '.' && !fraction)
                fraction = true;
            else if (!is_digit(c))
                break;
            else if (std::max(value.numerator, value.denominator) > 1000)
                fail("the power has too many digits");
            else
                value = {(10 * value.numerator) + (c - '0'), value.denominator * (fraction ? 10 : 1)};
        }
        return value * Rational{sign, 1};
    }

    std::string_view text_;
    std::size_t position_ = 0;
};

} // namespace

Unit parse_unit(std::string_view text) {
    const std::string plain = plain_unit(text);
    if (plain == "degC" || plain == "degF") {
        const Dimension kelvin = find_symbol("K")->dimension;
        return plain == "degC" ? Unit{plain, 1, kelvin, 273.15} : Unit{plain, 5.0 / 9, kelvin, 459.67};
    }
    const Scale scale = UnitParser(plain).whole();
    return {plain == "1" ? "" : plain, shift_decimal(scale.factor, scale.decade), scale.dimension};
}

void convert_to_si(std::span<double> numbers, std::string_view text) {
    if (const Unit unit = parse_unit(text); unit.offset != 0) {
        std::ranges::transform(numbers, numbers.begin(), [&](double number) { return unit.in_si(number); });
        return;
    }
    const Scale scale = UnitParser(plain_unit(text)).whole();
    for (double& number : numbers)
        number = shift_decimal(number, scale.decade) * scale.factor;
}

} // namespace stepwell::model
