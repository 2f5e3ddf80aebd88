#include "model/expression/lexer.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace stepwell::model {
namespace {

class Scanner {
public:
    Scanner(std::string_view text, std::size_t offset) : text_(text), position_(offset) {}

    Token scan() {
        while (is_space(peek()) || is_invisible(peek()))
            position_ += character_at(text_, position_).size;
        token_.begin = position_;
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1))))
            scan_number();
        else if (is_letter(peek()))
            scan_name();
        else if (from_superscript(peek()) != 0)
            scan_superscript();
        else if (position_ < text_.size())
            scan_symbol();
        token_.end = position_;
        return std::move(token_);
    }

private:
    [[nodiscard]] char32_t peek(int ahead = 0) const {
        std::size_t offset = position_;
        for (; ahead > 0; --ahead)
            offset += character_at(text_, offset).size;
        return plain_form(character_at(text_, offset).code);
    }

    void take() {
        append_utf8(token_.text, peek());
        position_ += character_at(text_, position_).size;
    }

    void take_digits() {
        while (is_digit(peek())) {
            take();
            if (peek() == '_' && is_digit(peek(1))) {
                take();
                token_.text.pop_back();
            }
        }
    }

    void convert() {
        const std::optional<double> value = to_number(token_.text);
        if (!value)
            throw Mistake(token_.begin, in_quotes(token_.text) + " is not a number that a double can hold");
        token_.value = *value;
    }

    void scan_number() {
        token_.kind = Token::Kind::number;
        take_digits();
        if (peek() == '.' && peek(1) != '.') {
            take();
            take_digits();
        }
        const bool signed_exponent = (peek(1) == '-' || peek(1) == '+') && is_digit(peek(2));
        if ((peek() == 'e' || peek() == 'E') && (is_digit(peek(1)) || signed_exponent)) {
            take();
            take();
            take_digits();
        }
        convert();
    }

    void scan_name() {
        token_.kind = Token::Kind::name;
        bool ascii = true;
        while (is_letter(peek()) || is_digit(peek())) {
            ascii = ascii && peek() < 0x80;
            take();
        }
        if (!ascii)
            token_.text = canonical_name(token_.text);
    }

    void scan_superscript() {
        token_.kind = Token::Kind::superscript;
        while (from_superscript(peek()) != 0) {
            token_.text += from_superscript(peek());
            position_ += character_at(text_, position_).size;
        }
        convert();
    }

    void scan_symbol() {
        constexpr std::array<std::string_view, 14> pairs{
            "**", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "&&", "||", "<>", "=>", ".."};
        constexpr std::array<std::pair<std::string_view, std::string_view>, 5> spellings{
            {{"**", "^"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"º", "°"}}};
        token_.kind = Token::Kind::symbol;
        take();
        if (std::ranges::any_of(pairs, [&](std::string_view pair) {
                return pair[0] == token_.text[0] && static_cast<char32_t>(pair[1]) == peek();
            })) {
            take();
        }
        for (const auto& [typed, plain] : spellings)
            if (token_.text == typed)
                token_.text = plain;
    }

    std::string_view text_;
    std::size_t position_;
    Token token_;
};

} // namespace

Token token_at(std::string_view text, std::size_t offset) {
    return Scanner(text, offset).scan();
}

} // namespace stepwell::model
