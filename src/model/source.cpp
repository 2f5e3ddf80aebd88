#include "model/source.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace stepwell::model {

constexpr std::size_t counted_block = 64;

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
    for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
        line_starts_.push_back(end + 1);
    for (std::size_t begin = 0; begin + counted_block <= text_.size(); begin += counted_block) {
        counts_.push_back(counts_.back() +
                          count_characters(std::string_view(text_).substr(begin, counted_block)));
    }
}

std::size_t Source::characters_before(std::size_t offset) const {
    const std::size_t rest = offset % counted_block;
    return counts_[offset / counted_block] +
           count_characters(std::string_view(text_).substr(offset - rest, rest));
}

std::string_view Source::line(std::uint32_t number) const {
    if (number == 0 || number > line_starts_.size())
        return {};
    const std::size_t begin = line_starts_[number - 1];
    const std::size_t end = number < line_starts_.size() ? line_starts_[number] - 1 : text_.size();
    return std::string_view(text_).substr(begin, end - begin);
}

Place Source::place_of(std::size_t offset) const {
    const auto after = std::ranges::upper_bound(line_starts_, offset);
    const std::size_t before =
        characters_before(std::min(offset, text_.size())) - characters_before(after[-1]);
    return {static_cast<std::uint32_t>(after - line_starts_.begin()), static_cast<std::uint32_t>(before + 1)};
}

std::size_t Source::offset_of(Place place) const {
    if (place.line == 0 || place.line > line_starts_.size())
        return text_.size();
    const std::size_t begin = line_starts_[place.line - 1];
    const std::size_t wanted = characters_before(begin) + std::max(place.column, 1U);
    const auto offsets = std::views::iota(static_cast<std::uint32_t>(begin),
                                          static_cast<std::uint32_t>(begin + line(place.line).size()));
    const auto found = std::ranges::partition_point(
        offsets, [&](std::size_t at) { return characters_before(at + 1) < wanted; });
    return begin + static_cast<std::size_t>(found - offsets.begin());
}

std::string Source::locate(Place place) const {
    return fmt::format("{}:{}:{}", printable(name_), std::max(place.line, 1U), std::max(place.column, 1U));
}

std::string Source::describe(Place place, std::string_view message) const {
    constexpr std::size_t context = 70; // characters shown on each side of the place
    const std::string_view whole = line(place.line);
    const std::size_t column = std::max(place.column, 1U) - 1;
    const std::size_t begin = skip_characters(whole, column - std::min(column, context));
    const std::size_t mark = skip_characters(whole, column);
    const std::size_t end = skip_characters(whole, column + context);
    const auto shown = [&](std::size_t from, std::size_t to) {
        std::string part(whole.substr(from, to - from));
        std::ranges::replace(part, '\t', ' ');
        return printable(part);
    };
    const std::string before = (begin > 0 ? "..." : "") + shown(begin, mark);
    std::string head = fmt::format("{}: {}", locate(place), printable(message));
    if (trim(whole).empty())
        return head;
    return fmt::format("{}\n    {}{}{}\n    {}^", head, before, shown(mark, end),
                       end < whole.size() ? "..." : "", std::string(display_width(before), ' '));
}

void Source::fail(Place place, std::string_view message) const {
    throw InputError(describe(place, message), place);
}

} // namespace stepwell::model
