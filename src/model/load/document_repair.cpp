// TOML as word processors and people type it: mend what is certain, and explain the rest.
#include "model/expression/parser.hpp"
#include "model/load/document.hpp"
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
                if (static_cast<char32_t>(text_[i]) == quote || (closes && !straight))
                    return i;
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

/// The likely cause on a line `key = value`, if it is one of the common ones.
std::string explain_entry(std::string_view key, std::string_view value) {
    const auto is_bare = [](char c) {
        return c > 0 && (is_letter(c) || is_digit(c) || c == '-' || c == '.');
    };
    if (!std::ranges::all_of(key, is_bare) && key.find('"') == std::string_view::npos)
        return fmt::format(R"(TOML wants this key in quotes: write "{}")", key);
    if (value.find('\\') != std::string_view::npos)
        return "a backslash in a string starts an escape: write / in paths";
    if (const std::optional<double> number = to_number(value))
        return fmt::format("TOML doesn't take this spelling of the number: write {} = {:#}", key, *number);
    if (const std::string word = lower_case(value); word == "true" || word == "false")
        return "write true or false, in lower case";
    if (value.empty() || value.starts_with('"') || value.starts_with('\''))
        return value.empty() ? "a value is missing" : "a string goes in one pair of double quotes";
    if (value.starts_with('[') || value.starts_with('{')) {
        return "a list needs commas between its items, quotes around quantities and expressions, and numbers "
               "like 0.5 (not .5 or 0,5)";
    }
    if (value.find(',') != std::string_view::npos && to_number(value.substr(0, value.find(','))))
        return "a comma in a number: write a decimal point (0.5), and no thousands separator (1000)";
    return fmt::format(R"(a quantity, an expression or a word needs quotes: write {} = "{}")", key, value);
}

} // namespace

std::string with_plain_punctuation(std::string_view text) {
    return Punctuation(text).mend();
}

std::string explain_toml_error(const Source& source, Place place, std::string_view complaint) {
    const std::string_view line = trim(source.line(place.line).substr(0, source.line(place.line).find(" #")));
    const std::size_t equals = line.find('=');
    std::string cause = "expected key = value, a [section] or a # comment";
    if (complaint.find("cannot redefine") != std::string_view::npos)
        cause = "this is defined twice: remove or rename one, or write a section that repeats as [[event]]";
    else if (line.size() > 200)
        cause = "not valid TOML";
    else if (equals != std::string_view::npos)
        cause = explain_entry(trim(line.substr(0, equals)), trim(line.substr(equals + 1)));
    else if (line.starts_with("```"))
        cause = "this line is Markdown: remove it, and the one that ends the block";
    else if (line.starts_with('['))
        cause = R"(a section starts [name], with quotes around other than English letters: [state."θ"])";
    return fmt::format("{} ({})", cause, complaint);
}

} // namespace stepwell::model
