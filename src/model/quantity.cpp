#include "model/quantity.hpp"

#include "model/error.hpp"
#include "model/lexer.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

bool is_integer(const Token& token) {
    return token.kind == Token::Kind::number && std::ranges::all_of(token.text, is_digit);
}

/// Takes in what may follow a quantity's first number: "/60", or a typeset "× 10⁻³".
void extend_number(std::string_view text, Token& number) {
    const Token operation = token_at(text, number.end);
    const Token operand = token_at(text, operation.end);
    if (operation.is("/") && is_integer(number) && is_integer(operand)) {
        number.value /= operand.value;
        number.end = operand.end;
    } else if (operation.is("*") && operand.is("10")) {
        const Token exponent = token_at(text, operand.end);
        const std::optional<double> value = to_number(number.text + "e" + exponent.text);
        if (exponent.kind == Token::Kind::superscript && value) {
            number.value = *value;
            number.end = exponent.end;
        }
    }
}

} // namespace

void attach_unit(Syntax& number, std::string_view unit, std::size_t offset, std::string_view advice) {
    try {
        number.text = parse_unit(unit).text;
        convert_to_si({&number.value, 1}, unit);
    } catch (const InputError& error) {
        throw Mistake(offset, error.what() + std::string(advice));
    }
    if (!std::isfinite(number.value)) {
        throw Mistake(number.begin, "this quantity is not a finite number in SI units");
    }
}

std::optional<Syntax> parse_quantity(std::string_view text) {
    const Token first = token_at(text, 0);
    Token number = first.is("-") || first.is("+") ? token_at(text, first.end) : first;
    if (number.kind != Token::Kind::number) {
        return std::nullopt;
    }
    extend_number(text, number);
    const Token unit = token_at(text, number.end);
    const bool per = unit.is("1") && token_at(text, unit.end).is("/");
    if (unit.kind != Token::Kind::name && !unit.is("°") && !per) {
        return std::nullopt;
    }
    Syntax quantity{.value = first.is("-") ? -number.value : number.value,
                    .begin = static_cast<std::uint32_t>(first.begin),
                    .end = static_cast<std::uint32_t>(text.size())};
    const std::string digits =
        printable(text.substr(number.begin, std::min<std::size_t>(number.end - number.begin, 30)));
    attach_unit(
        quantity, text.substr(unit.begin), unit.begin,
        fmt::format(" (a number followed by a word is read as a quantity: to multiply, write {0} * ...; "
                    "in an expression a unit goes in brackets, as in {0}[m])",
                    digits));
    return quantity;
}

} // namespace stepwell::model
