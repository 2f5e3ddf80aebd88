#include "model/domain.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <charconv>

namespace stepwell::model {

std::size_t Domain::count() const {
    std::size_t count = 1;
    for (const Index& index : indices)
        count *= index.count;
    return count;
}

std::string Domain::subscript(std::size_t element) const {
    std::string text;
    std::size_t stride = count();
    for (const Index& index : indices) {
        stride /= index.count;
        text += fmt::format("{}{}", text.empty() ? '[' : ',',
                            index.first + static_cast<std::int64_t>((element / stride) % index.count));
    }
    return text.empty() ? text : text + ']';
}

std::optional<std::size_t> Domain::element(std::string_view subscript) const {
    if (indices.empty())
        return subscript.empty() ? std::optional<std::size_t>(0) : std::nullopt;
    if (!subscript.starts_with('['))
        return std::nullopt;
    std::size_t element = 0;
    for (const Index& index : indices) {
        const std::size_t end = subscript.find(&index == &indices.back() ? ']' : ',', 1);
        const std::string_view word = trim(subscript.substr(1, end - 1));
        std::int64_t value = 0;
        const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
        if (end == std::string_view::npos || error != std::errc{} || stop != word.data() + word.size() ||
            value < index.first || value >= index.first + static_cast<std::int64_t>(index.count)) {
            return std::nullopt;
        }
        element = (element * index.count) + static_cast<std::size_t>(value - index.first);
        subscript.remove_prefix(end);
    }
    return subscript == "]" ? std::optional(element) : std::nullopt;
}

std::string Domain::ranges() const {
    std::string text;
    for (const Index& index : indices) {
        text += fmt::format("{}{}..{}", text.empty() ? '[' : ',', index.first,
                            index.first + static_cast<std::int64_t>(index.count) - 1);
    }
    return text.empty() ? text : text + ']';
}

} // namespace stepwell::model
