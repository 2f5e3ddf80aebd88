#include "model/units/quantity.hpp"

#include "model/error.hpp"
#include "model/expression/lexer.hpp"
#include "model/text.hpp"
#include "model/units/unit_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

bool is_integer(const Token& token) {
    return token.kind == Token::Kind::number && std::ranges::all_of(token.text, is_digit);
}

/// Takes in what may follow a quantity's first number: "/60", "× 10⁻³" or "* 10^-3".
void extend_number(std::string_view text, Token& number) {
    const Token operation = token_at(text, number.end);
    const Token operand = token_at(text, operation.end);
    if (operation.is("/") && is_integer(number) && is_integer(operand)) {
        number.value /= operand.value;
        number.end = operand.end;
    } else if (operation.is("*") && operand.is("10")) {
        Token exponent = token_at(text, operand.end);
        std::string sign;
        const bool raised = exponent.is("^");
        if (raised)
            exponent = token_at(text, exponent.end);
        if (raised && (exponent.is("-") || exponent.is("+"))) {
            sign = exponent.text;
            exponent = token_at(text, exponent.end);
        }
        const std::optional<double> value = to_number(number.text + "e" + sign + exponent.text);
        if ((raised ? is_integer(exponent) : exponent.kind == Token::Kind::superscript) && value) {
            number.value = *value;
            number.end = exponent.end;
        }
    }
}

/// Whether a wrong unit is a slip such as "m/s2" or "sec", rather than the rest of an expression.
bool is_meant_as_unit(std::string_view text) {
    if (text.size() > 40 || text.find_first_of("*+") != std::string_view::npos)
        return false;
    std::string product = respelled_unit(text);
    std::ranges::replace(product, '/', ' ');
    return text.find("°") != std::string_view::npos || text.find("deg") != std::string_view::npos ||
           (text.size() > 2 && unit_if_any(product));
}

} // namespace

void attach_unit(Syntax& number, std::string_view unit, std::size_t offset) {
    try {
        number.text = parse_unit(unit).text;
        number.written = number.value;
        convert_to_si({&number.value, 1}, unit);
    } catch (const InputError& error) {
        throw Mistake(offset, error.what());
    }
    if (!std::isfinite(number.value))
        throw Mistake(number.begin, "this quantity is not a finite number in SI units");
}

std::optional<Syntax> parse_quantity(std::string_view text) {
    const Token first = token_at(text, 0);
    Token number = first.is("-") || first.is("+") ? token_at(text, first.end) : first;
    if (number.kind != Token::Kind::number)
        return std::nullopt;
    extend_number(text, number);
    const Token unit = token_at(text, number.end);
    const auto after = [&] { return token_at(text, unit.end); };
    const bool per = unit.is("1") && after().is("/");
    const bool percent = unit.is("%") && (after().kind == Token::Kind::end || after().is("/"));
    if (unit.kind != Token::Kind::name && !unit.is("°") && !unit.is("℃") && !unit.is("℉") && !per && !percent)
        return std::nullopt;
    Syntax quantity{.value = first.is("-") ? -number.value : number.value,
                    .begin = static_cast<std::uint32_t>(first.begin),
                    .end = static_cast<std::uint32_t>(text.size())};
    const std::string digits =
        printable(text.substr(number.begin, std::min<std::size_t>(number.end - number.begin, 30)));
    const std::string_view symbols = text.substr(unit.begin);
    try {
        attach_unit(quantity, symbols, unit.begin);
    } catch (const Mistake& mistake) {
        if (is_meant_as_unit(symbols))
            throw;
        throw Mistake(
            mistake.offset(),
            fmt::format(
                "{0} (a number followed by a word is read as a quantity: to multiply, write {1} * ...; "
                "in an expression a unit goes in brackets, as in {1}[m])",
                mistake.what(), digits));
    }
    return quantity;
}

} // namespace stepwell::model
