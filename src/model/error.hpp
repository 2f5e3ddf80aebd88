// Bad input, and where in a file it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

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

/// The text with control characters spelled out, so that a terminal shows them instead of obeying them.
std::string printable(std::string_view text);
/// Printable, cut short if long, in single quotes.
std::string in_quotes(std::string_view text);

} // namespace stepwell::model
