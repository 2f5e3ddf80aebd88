// Text as people type it: characters, typographic ones, names and numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

struct Character {
    char32_t code = 0;
    std::size_t size = 0; ///< bytes; 0 at the end of the text
};

/// U+FFFD, one byte long, where the text isn't UTF-8.
Character character_at(std::string_view text, std::size_t offset);
void append_utf8(std::string& text, char32_t code);
std::size_t count_characters(std::string_view text);
/// The byte at which the character `count` starts, or the text's size.
std::size_t skip_characters(std::string_view text, std::size_t count);
/// The columns that the text takes on a terminal.
std::size_t display_width(std::string_view text);

/// The ASCII character that a typographic one stands for (spaces, dashes, quotes, times signs), else itself.
char32_t plain_form(char32_t code);
/// Zero-width characters that come along with pasted text.
bool is_invisible(char32_t code);
/// The text with every character in its plain form, and nothing invisible.
std::string plain_text(std::string_view text);
/// '2' for a superscript two, '-' for a superscript minus; 0 for what isn't one.
char from_superscript(char32_t code);

constexpr bool is_digit(char32_t code) {
    return code >= '0' && code <= '9';
}
constexpr bool is_space(char32_t code) {
    return code == ' ' || code == '\t' || code == '\n' || code == '\r';
}
/// Whether a name may start with it: a letter of any script, or an underscore.
bool is_letter(char32_t code);
bool is_name(std::string_view text);
/// One spelling for the characters that Unicode has twice: micro and mu, ohm and omega.
std::string canonical_name(std::string_view name);
/// A name as someone typed it, in the form that it is kept in.
std::string typed_name(std::string_view text);

std::string_view trim(std::string_view text);
/// Unicode's case folding, for comparing text in any letter case.
std::string lower_case(std::string_view text);
/// Trimmed, in lower case, with - for _: how method names and other keywords are compared.
std::string keyword_form(std::string_view text);
/// "a, b or c".
std::string list_of(const std::vector<std::string_view>& words, std::string_view conjunction = "or");

/// The whole text as a finite decimal number, whatever the locale.
std::optional<double> to_number(std::string_view text);

} // namespace stepwell::model
