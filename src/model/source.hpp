// Places in a file's text, and messages that point to them.
#pragma once

#include "model/error.hpp"

#include <vector>

namespace stepwell::model {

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

} // namespace stepwell::model
