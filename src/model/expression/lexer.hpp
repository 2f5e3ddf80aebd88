// The words of an expression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell::model {

struct Token {
    enum class Kind : std::uint8_t { end, number, name, symbol, superscript };

    Kind kind = Kind::end;
    std::string text{}; ///< in plain characters: "**" is "^"
    double value = 0;   ///< of a number or a superscript
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool is(std::string_view word) const { return kind != Kind::superscript && text == word; }
};

/// The first token at or after `offset`. Throws Mistake for a malformed number.
Token token_at(std::string_view text, std::size_t offset);

} // namespace stepwell::model
