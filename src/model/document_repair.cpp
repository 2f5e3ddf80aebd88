// TOML as word processors and people type it: mend what is certain, and explain the rest.
#include "model/document.hpp"
#include "model/parser.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

class Punctuation {
public:
    explicit Punctuation(std::string_view text) : text_(text) {}

    std::string mend() {
        while (at_ < text_.size()) {
            const char32_t code = plain(at_);
            if (code == '#') {
                copy_to(std::min(text_.find('\n', at_), text_.size()));
            } else if (code == '"' || code == '\'') {
                string(code);
            } else {
                limit_nesting(code);
                put_plain(1);
            }
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] char32_t plain(std::size_t offset) const {
        const char32_t code = character_at(text_, offset).code;
        return is_invisible(code) ? ' ' : plain_form(code);
    }
    [[nodiscard]] std::size_t after(std::size_t offset) const {
        return offset + character_at(text_, offset).size;
    }

    [[nodiscard]] bool is_triple(std::size_t offset, char32_t quote) const {
        return plain(offset) == quote && plain(after(offset)) == quote &&
               plain(after(after(offset))) == quote;
    }

    [[nodiscard]] bool could_end_a_string(std::size_t offset) const {
        do {
            offset = after(offset);
        } while (plain(offset) == ' ' || plain(offset) == '\t');
        return offset == text_.size() ||
               std::u32string_view(U",]}#=.\n").find(plain(offset)) != std::u32string_view::npos;
    }

    void copy_to(std::size_t end) {
        result_ += text_.substr(at_, end - at_);
        at_ = end;
    }

    void put_plain(int count) {
        for (; count > 0 && at_ < text_.size(); --count) {
            append_utf8(result_, plain(at_));
            at_ = after(at_);
        }
    }

    /// Curly quotes inside straight ones are text, unless nothing else closes the string.
    [[nodiscard]] std::size_t closing_quote(char32_t quote, bool triple, bool straight) const {
        std::size_t curly = std::string_view::npos;
        std::size_t i = at_;
        for (; i < text_.size() && (triple || text_[i] != '\n'); i = after(i)) {
            if (text_[i] == '\\' && quote == '"') {
                i = after(i);
            } else if (triple ? is_triple(i, quote) && !is_triple(after(i), quote) : plain(i) == quote) {
                const bool closes = triple || could_end_a_string(i);
                if (static_cast<char32_t>(text_[i]) == quote || (closes && !straight)) {
                    return i;
                }
                curly = closes ? std::min(curly, i) : curly;
            }
        }
        return std::min(curly, i);
    }

    void string(char32_t quote) {
        const bool straight = static_cast<char32_t>(text_[at_]) == quote;
        const int marks = is_triple(at_, quote) ? 3 : 1;
        put_plain(marks);
        copy_to(closing_quote(quote, marks == 3, straight));
        put_plain(marks);
    }

    /// toml++ builds and destroys its tree by recursion.
    void limit_nesting(char32_t code) {
        depth_ += static_cast<int>(code == '[' || code == '{') -
                  static_cast<int>(depth_ > 0 && (code == ']' || code == '}'));
        dots_ = code == '=' || code == ',' || code == '\n' ? 0 : dots_ + static_cast<int>(code == '.');
        if (depth_ > static_cast<int>(nesting_limit) ||
            dots_ * (depth_ + 1) > static_cast<int>(nesting_limit)) {
            throw Mistake(at_, fmt::format("the file is nested more than {} deep", nesting_limit));
        }
    }

    std::string_view text_;
    std::string result_;
    std::size_t at_ = 0;
    int depth_ = 0;
    int dots_ = 0;
};

/// The first of these characters outside strings.
std::size_t find_unquoted(std::string_view line, std::string_view characters) {
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        quoted = quoted != (line[i] == '"');
        if (!quoted && characters.find(line[i]) != std::string_view::npos) {
            return i;
        }
    }
    return std::string_view::npos;
}

bool has_comma_in_number(std::string_view text) {
    const std::size_t comma = text.find(',');
    return comma > 0 && comma < text.size() - 1 && is_digit(text[comma - 1]) && is_digit(text[comma + 1]) &&
           to_number(text.substr(0, comma)).has_value();
}

std::string explain_key(std::string_view key, bool assigned) {
    if (key.starts_with("```")) {
        return "this line is Markdown, not part of the scenario: remove it, and the one that ends the block";
    }
    if (key.starts_with('[')) {
        const std::size_t begin = key.find_last_of("[.") + 1;
        key = trim(key.substr(begin, key.find(']', begin) - begin));
    } else if (!assigned) {
        return "expected key = value, a [section] or a # comment";
    }
    const bool bare = std::ranges::all_of(
        key, [](char c) { return c > 0 && (is_letter(c) || is_digit(c) || c == '-' || c == '.'); });
    if (bare || key.find('"') != std::string_view::npos || key.size() > 60) {
        return "";
    }
    if (key.ends_with('\'')) {
        return "a key with a prime needs quotes; a state's derivatives are its 'rate', 'velocity' and "
               "'acceleration'";
    }
    return fmt::format(R"(TOML wants this key in quotes: write "{}")", key);
}

std::string explain_value(std::string_view key, std::string_view value) {
    if (value.empty()) {
        return fmt::format("{} has no value", in_quotes(key));
    }
    if (has_comma_in_number(value)) {
        return "a comma in a number: write a decimal point (0.5), and no thousands separator (1000)";
    }
    if (const std::string word = lower_case(value);
        word == "true" || word == "false" || word == "yes" || word == "no") {
        return "write true or false, in lower case";
    }
    if (value.starts_with('"')) {
        return "";
    }
    if (value.starts_with('\'')) {
        return "a string with a prime in it needs double quotes";
    }
    if (value.starts_with('[') || value.starts_with('{')) {
        return "a list needs commas between its items, quotes around quantities and expressions, and numbers "
               "like 0.5 (not .5 or 0,5)";
    }
    if (const std::optional<double> number = to_number(value)) {
        return fmt::format("TOML doesn't take this spelling of the number: write {} = {:#}", key, *number);
    }
    if (key.size() + value.size() > 80) {
        return "a quantity, an expression or a word needs quotes";
    }
    return fmt::format(R"(a quantity, an expression or a word needs quotes: write {} = "{}")", key, value);
}

} // namespace

std::string with_plain_punctuation(std::string_view text) {
    return Punctuation(text).mend();
}

std::string explain_toml_error(const Source& source, Place place, std::string_view complaint) {
    std::string_view line = source.line(place.line);
    line = trim(line.substr(0, find_unquoted(line, "#")));
    const std::size_t equals = find_unquoted(line, "=");
    const bool assigned = equals != std::string_view::npos;
    const std::string_view key = trim(line.substr(0, equals));

    if (const std::size_t colon = complaint.find(": ");
        complaint.starts_with("Error while") && colon != std::string_view::npos) {
        complaint.remove_prefix(colon + 2);
    }
    if (complaint.starts_with("cannot redefine")) {
        const std::size_t quote = complaint.find('\'');
        const std::string_view name =
            complaint.substr(quote + 1, complaint.find('\'', quote + 1) - quote - 1);
        return fmt::format("{} is defined twice: remove or rename one (a section that repeats is written "
                           "[[event]], [[contact]] or [[plot]])",
                           in_quotes(trim(name)));
    }
    const std::size_t backslash = line.find('\\');
    const bool escapes = backslash != std::string_view::npos && line.find('"') < backslash;
    std::string cause =
        escapes ? "a backslash in a string starts an escape: write / in paths" : explain_key(key, assigned);
    if (cause.empty() && assigned) {
        cause = explain_value(key, trim(line.substr(equals + 1)));
    }
    return cause.empty() ? fmt::format("not valid TOML: {}", complaint)
                         : fmt::format("{} (TOML: {})", cause, complaint);
}

} // namespace stepwell::model
