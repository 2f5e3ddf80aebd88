// Bad input, and where in a file it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

/// Counted from 1, columns in characters. Line 0 is "nowhere": a command-line value, say.
struct Place {
    std::uint32_t line = 0;
    std::uint32_t column = 0;

    auto operator<=>(const Place&) const = default;
};

/// The user's mistake: exit status 2. `what()` is the whole message, ready to print.
class InputError : public std::runtime_error {
public:
    explicit InputError(const std::string& message, Place place = {})
        : std::runtime_error(message), place_(place) {}

    [[nodiscard]] Place place() const { return place_; }

private:
    Place place_;
};

/// A mistake at a byte of the text being read. Whoever knows the text's name turns it into an InputError.
class Mistake : public std::runtime_error {
public:
    Mistake(std::size_t offset, const std::string& message) : std::runtime_error(message), offset_(offset) {}

    [[nodiscard]] std::size_t offset() const { return offset_; }

private:
    std::size_t offset_;
};

/// A file's name and text (UTF-8, lines ending in \n), for pointing into it.
class Source {
public:
    Source() = default;
    Source(std::string name, std::string text);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] std::string_view line(std::uint32_t number) const;
    [[nodiscard]] Place place_of(std::size_t offset) const;
    [[nodiscard]] std::size_t offset_of(Place place) const;

    /// "FILE:LINE:COLUMN".
    [[nodiscard]] std::string locate(Place place) const;
    /// "FILE:LINE:COLUMN: message", then the line with a mark under the place.
    [[nodiscard]] std::string describe(Place place, std::string_view message) const;
    /// Throws an InputError that says `describe(place, message)`.
    [[noreturn]] void fail(Place place, std::string_view message) const;

private:
    [[nodiscard]] std::size_t characters_before(std::size_t offset) const;

    std::string name_;
    std::string text_;
    std::vector<std::size_t> line_starts_{0};
    std::vector<std::size_t> counts_{
        0}; ///< characters before each block of bytes, so that long lines cost no more
};

/// The candidate that `word` is most likely a misspelling of, or "" if none is near.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);
/// "; did you mean 'NEAREST'?", or "".
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);
/// The text with control characters spelled out, so that a terminal shows them instead of obeying them.
std::string printable(std::string_view text);
/// Printable, cut short if long, in single quotes.
std::string in_quotes(std::string_view text);

} // namespace stepwell::model
