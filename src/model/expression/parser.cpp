#include "model/expression/parser.hpp"

#include "model/error.hpp"
#include "model/expression/lexer.hpp"
#include "model/text.hpp"
#include "model/units/quantity.hpp"
#include "model/units/temperatures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace stepwell::model {
namespace {

/// What other languages write, and what to write here.
constexpr auto foreign_symbols = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"&&", "write 'and'"},
    {"&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"|", "write abs(x) or norm(r) for a size, and 'or' between conditions"},
    {"=", "write only the right-hand side of an equation, and == to compare"},
    {"<>", "write !="},
    {"=>", "write >="},
    {"?", "write if(condition, a, b)"},
    {"%", "write mod(a, b) for a remainder, and in an expression 5[%] for 5%"},
    {"√", "write sqrt(x)"},
    {";", "separate values with commas, and put each assignment in its own string"},
    {"[", "indices follow a name, as in u[i, j], and a unit only a number; a component is .x, .y or .z"},
    {"..", "a range goes after `for`, as in sum(u[i] for i in 1..N)"},
    {"'", "only a state's name takes a prime, as in x' or r'.x"},
    {"{", "group with parentheses"},
    {"#", "a comment goes outside the quotes"},
});

bool is_comparison(const Token& token) {
    return token.is("<") || token.is("<=") || token.is(">") || token.is(">=") || token.is("==") ||
           token.is("!=");
}

bool is_operator_word(const Token& token) {
    return token.is("and") || token.is("or") || token.is("not");
}

class ExpressionParser {
    using Kind = Syntax::Kind;

public:
    explicit ExpressionParser(std::string_view text) : text_(text), token_(token_at(text, 0)) {}

    Syntax whole() {
        Syntax syntax = disjunction();
        if (token_.kind != Token::Kind::end)
            unexpected("an operator");
        return syntax;
    }

    /// The target, and the assignment's operator.
    std::pair<Syntax, Token> target() {
        Syntax syntax = postfix();
        if (!token_.is("=") && !token_.is("+=") && !token_.is("-=") && !token_.is("*=") && !token_.is("/="))
            throw Mistake(token_.begin, "expected an assignment, such as x' = -0.8 * x'");
        return {std::move(syntax), token_};
    }

    std::vector<std::string> signature() {
        std::vector<std::string> names{word()};
        expect("(");
        while (!token_.is(")") && (names.size() == 1 || accept(",")))
            names.push_back(word());
        expect(")");
        if (token_.kind != Token::Kind::end)
            unexpected("nothing more");
        return names;
    }

    std::vector<Syntax> whole_ranges() {
        std::vector<Syntax> all = ranges();
        if (token_.is("if")) {
            throw Mistake(token_.begin,
                          "only sum, mean, min and max take an `if`: here use if(condition, a, b) "
                          "in the value, or `when` in an event");
        }
        if (token_.kind != Token::Kind::end)
            unexpected("a comma and another range, or nothing more");
        return all;
    }

private:
    void advance() { previous_ = std::exchange(token_, token_at(text_, token_.end)); }

    bool accept(std::string_view symbol) {
        const bool found = token_.is(symbol);
        if (found)
            advance();
        return found;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol))
            unexpected(in_quotes(symbol));
    }

    std::string word() {
        if (token_.kind != Token::Kind::name || is_operator_word(token_))
            unexpected("a name");
        advance();
        return previous_.text;
    }

    /// Why two values stand side by side.
    [[nodiscard]] std::string missing_operator() const {
        const bool after_number = previous_.kind == Token::Kind::number;
        if (after_number && token_.kind == Token::Kind::number) {
            return "two numbers in a row: write a number with one decimal point and no spaces, or put an "
                   "operator between them";
        }
        std::string message =
            fmt::format("missing operator before {}: to multiply, write *", in_quotes(token_.text));
        if (token_.kind == Token::Kind::name && (after_number || previous_.is("]")))
            message += "; in an expression a unit goes in brackets after each number, as in 9.81[m/s^2]";
        return message;
    }

    [[noreturn]] void unexpected(std::string_view wanted) const {
        if (token_.kind == Token::Kind::end)
            throw Mistake(token_.begin, fmt::format("expected {}, but the text ends", wanted));
        if (token_.is("for"))
            throw Mistake(token_.begin, "`for` follows the one argument of sum, mean, min or max");
        const bool after_value = previous_.kind != Token::Kind::end && !is_operator_word(previous_) &&
                                 (previous_.kind != Token::Kind::symbol || previous_.is(")") ||
                                  previous_.is("]") || previous_.is("'"));
        if (after_value &&
            (token_.kind == Token::Kind::number || token_.kind == Token::Kind::name || token_.is("("))) {
            throw Mistake(token_.begin, missing_operator());
        }
        if (token_.is(",") && previous_.kind == Token::Kind::number &&
            is_digit(character_at(text_, token_.end).code)) {
            throw Mistake(
                token_.begin,
                "a comma in a number: write a decimal point (0.5), and no thousands separator (1000)");
        }
        const auto* foreign =
            std::ranges::find_if(foreign_symbols, [&](auto entry) { return token_.is(entry.first); });
        if (foreign != foreign_symbols.end()) {
            throw Mistake(token_.begin,
                          fmt::format("unexpected {}: {}", in_quotes(token_.text), foreign->second));
        }
        throw Mistake(token_.begin, fmt::format("expected {}, found {}", wanted, in_quotes(token_.text)));
    }

    void descend() {
        if (++depth_ > nesting_limit) {
            throw Mistake(token_.begin,
                          fmt::format("the expression is nested more than {} deep", nesting_limit));
        }
    }

    [[nodiscard]] Syntax open(Kind kind) const {
        return {.kind = kind, .begin = static_cast<std::uint32_t>(token_.begin)};
    }

    /// Puts a new node of this kind above `syntax`.
    static void wrap(Syntax& syntax, Kind kind) {
        Syntax outer{.kind = kind, .begin = syntax.begin};
        outer.children.push_back(std::move(syntax));
        syntax = std::move(outer);
    }

    void close(Syntax& syntax) const { syntax.end = static_cast<std::uint32_t>(previous_.end); }

    using Rule = Syntax (ExpressionParser::*)();

    Syntax chain(Kind kind, Rule operand, std::string_view direct, std::string_view inverse) {
        Syntax syntax = (this->*operand)();
        if (token_.is(direct) || token_.is(inverse)) {
            wrap(syntax, kind);
            while (accept(direct) || accept(inverse)) {
                if (++operations_ > operation_limit)
                    throw Mistake(previous_.begin, "the expression has more than a million operations");
                const bool inverted = !previous_.is(direct);
                syntax.children.push_back((this->*operand)());
                syntax.children.back().inverse = inverted;
            }
            close(syntax);
        }
        return syntax;
    }

    Syntax nested(Rule rule) {
        descend();
        Syntax syntax = (this->*rule)();
        --depth_;
        return syntax;
    }

    Syntax prefixed(Kind kind, Rule operand) {
        Syntax syntax = open(kind);
        advance();
        syntax.children.push_back(nested(operand));
        close(syntax);
        return syntax;
    }

    Syntax disjunction() { return chain(Kind::logical_or, &ExpressionParser::conjunction, "or", "or"); }
    Syntax conjunction() { return chain(Kind::logical_and, &ExpressionParser::negation, "and", "and"); }
    Syntax negation() {
        return token_.is("not") ? prefixed(Kind::logical_not, &ExpressionParser::negation) : comparison();
    }
    Syntax sum() { return chain(Kind::sum, &ExpressionParser::product, "+", "-"); }
    Syntax product() { return chain(Kind::product, &ExpressionParser::unary, "*", "/"); }

    Syntax comparison() {
        Syntax syntax = sum();
        if (is_comparison(token_)) {
            wrap(syntax, Kind::comparison);
            syntax.text = token_.text;
            advance();
            syntax.children.push_back(sum());
            close(syntax);
        }
        if (is_comparison(token_))
            throw Mistake(token_.begin, "comparisons don't chain: write a < b and b < c");
        return syntax;
    }

    Syntax unary() {
        if (accept("+"))
            return nested(&ExpressionParser::unary);
        return token_.is("-") ? prefixed(Kind::negate, &ExpressionParser::unary) : power();
    }

    Syntax power() {
        Syntax syntax = postfix();
        if (token_.kind == Token::Kind::superscript) {
            wrap(syntax, Kind::power);
            syntax.children.push_back(number());
            close(syntax);
        } else if (accept("^")) {
            wrap(syntax, Kind::power);
            syntax.children.push_back(nested(&ExpressionParser::unary));
            close(syntax);
        }
        return syntax;
    }

    Syntax postfix() {
        Syntax syntax = primary();
        if (accept(".")) {
            if (!token_.is("x") && !token_.is("y") && !token_.is("z") && !token_.is("w"))
                throw Mistake(
                    token_.begin,
                    "expected a component (.x, .y or .z), or a column of data with its row, as in star.m[i]");
            wrap(syntax, Kind::component);
            syntax.text = word();
            close(syntax);
        }
        return syntax;
    }

    Syntax primary() {
        if (token_.kind == Token::Kind::number)
            return number_with_unit();
        if (token_.kind == Token::Kind::name && !is_operator_word(token_))
            return named();
        Syntax syntax = open(Kind::vector);
        if (accept("[")) {
            list(syntax, "]");
        } else if (accept("(")) {
            const std::uint32_t begin = syntax.begin;
            syntax = nested(&ExpressionParser::disjunction);
            if (token_.is(",") && !is_digit(character_at(text_, token_.end).code))
                throw Mistake(begin, "a vector goes in square brackets: [a, b]");
            expect(")");
            syntax.begin = begin;
        } else {
            unexpected("a value");
        }
        close(syntax);
        return syntax;
    }

    void list(Syntax& syntax, std::string_view closer) {
        while (!token_.is(closer) && (syntax.children.empty() || accept(",")))
            syntax.children.push_back(nested(&ExpressionParser::disjunction));
        expect(closer);
    }

    Syntax number() {
        Syntax syntax = open(Kind::number);
        syntax.value = token_.value;
        advance();
        close(syntax);
        return syntax;
    }

    Syntax number_with_unit() {
        Syntax syntax = number();
        if (accept("°")) {
            attach_unit(syntax, "deg", previous_.begin);
        } else if (accept("[")) {
            const std::size_t begin = previous_.end;
            while (!token_.is("]") && token_.kind != Token::Kind::end)
                advance();
            expect("]");
            attach_unit(syntax, text_.substr(begin, previous_.begin - begin), begin);
        }
        close(syntax);
        return syntax;
    }

    Syntax named() {
        Syntax syntax = open(Kind::name);
        syntax.text = word();
        if (const Token column = token_.is(".") ? token_at(text_, token_.end) : Token{};
            column.kind == Token::Kind::name && token_at(text_, column.end).is("[")) {
            advance();
            syntax.text += "." + word();
        }
        if (accept("(")) {
            arguments(syntax);
        } else {
            prime(syntax);
            if (accept("[")) {
                syntax.kind = syntax.kind == Kind::name ? Kind::element : syntax.kind;
                syntax.children.push_back(nested(&ExpressionParser::disjunction));
                list(syntax, "]");
                prime(syntax);
            }
        }
        close(syntax);
        return syntax;
    }

    void prime(Syntax& syntax) {
        while (accept("'")) {
            if (std::exchange(syntax.kind, Kind::velocity) == Kind::velocity) {
                throw Mistake(
                    syntax.begin,
                    "an acceleration can't be read: give its expression a name in [define] and use that");
            }
        }
    }

    void arguments(Syntax& call) {
        call.kind = Kind::call;
        if (!token_.is(")"))
            call.children.push_back(nested(&ExpressionParser::disjunction));
        const bool reduces =
            call.text == "sum" || call.text == "mean" || call.text == "min" || call.text == "max";
        if (!reduces || !accept("for"))
            return list(call, ")");
        call.kind = Kind::reduction;
        std::ranges::move(ranges(), std::back_inserter(call.children));
        if (accept("if"))
            call.children.push_back(nested(&ExpressionParser::disjunction));
        expect(")");
        for (const Syntax& range : call.children)
            for (Syntax& part : call.children)
                if (range.kind == Kind::range && part.kind != Kind::range)
                    mark_index(part, range.text);
    }

    std::vector<Syntax> ranges() {
        std::vector<Syntax> all;
        do {
            Syntax range = open(Kind::range);
            range.text = word();
            if (!accept("in"))
                throw Mistake(token_.begin,
                              "expected a range, such as i in 1..N, or k in NAME for [data.NAME]");
            range.children.push_back(nested(&ExpressionParser::sum));
            if (accept(".."))
                range.children.push_back(nested(&ExpressionParser::sum));
            else if (range.children[0].kind != Kind::name)
                throw Mistake(token_.begin, "expected .. and the range's last value, as in i in 1..N");
            close(range);
            for (const Syntax& earlier : all) {
                if (earlier.text == range.text)
                    throw Mistake(range.begin,
                                  fmt::format("two indices are called {}", in_quotes(range.text)));
                mark_index(range, earlier.text);
            }
            if (all.size() == 3)
                throw Mistake(range.begin, "a `for` takes one to three ranges");
            all.push_back(std::move(range));
        } while (accept(",") || accept("for"));
        return all;
    }

    std::string_view text_;
    Token token_;
    Token previous_;
    std::size_t depth_ = 0;
    std::size_t operations_ = 0;
};

} // namespace

Syntax parse_formula(std::string_view text) {
    if (std::optional<Syntax> quantity = parse_quantity(text))
        return std::move(*quantity);
    Syntax formula = ExpressionParser(text).whole();
    fold_temperatures(formula);
    return formula;
}

ParsedAssignment parse_assignment(std::string_view text) {
    auto [target, operation] = ExpressionParser(text).target();
    // Blanks in place of the target keep the offsets.
    Syntax value = parse_formula(std::string(operation.end, ' ').append(text.substr(operation.end)));
    if (operation.is("="))
        return {std::move(target), std::move(value)};
    value.inverse = operation.is("-=") || operation.is("/=");
    Syntax combined{.kind =
                        operation.is("+=") || operation.is("-=") ? Syntax::Kind::sum : Syntax::Kind::product,
                    .children = {target},
                    .begin = target.begin,
                    .end = value.end};
    combined.children.push_back(std::move(value));
    fold_temperatures(combined);
    return {std::move(target), std::move(combined)};
}

std::vector<Syntax> parse_ranges(std::string_view text) {
    return ExpressionParser(text).whole_ranges();
}

void mark_index(Syntax& syntax, std::string_view name) {
    for_each_node(syntax, [&](Syntax& node) {
        if (node.kind == Syntax::Kind::name && node.text == name)
            node.symbol = {Symbol::Kind::index};
    });
}

bool has_unit(const Syntax& syntax) {
    return (syntax.kind == Syntax::Kind::number && !syntax.text.empty()) ||
           std::ranges::any_of(syntax.children, has_unit);
}

std::vector<std::string> parse_signature(std::string_view text) {
    return ExpressionParser(text).signature();
}

} // namespace stepwell::model
