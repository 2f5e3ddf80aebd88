#include "model/error.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace stepwell::model {
namespace {

constexpr std::size_t counted_block = 64;

/// The byte at which the character `count` starts, or the text's size.
std::size_t skip_characters(std::string_view text, std::size_t count) {
    std::size_t offset = 0;
    for (; count > 0 && offset < text.size(); --count) {
        offset += character_at(text, offset).size;
    }
    return offset;
}

/// Insertions, deletions, changes and swaps of neighbours (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const std::size_t width = b.size() + 1;
    std::vector<std::size_t> cost((a.size() + 1) * width);
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            const std::size_t here = (i * width) + j;
            if (i == 0 || j == 0) {
                cost[here] = i + j;
                continue;
            }
            const std::size_t change =
                cost[here - width - 1] + static_cast<std::size_t>(a[i - 1] != b[j - 1]);
            cost[here] = std::min({cost[here - width] + 1, cost[here - 1] + 1, change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[here] = std::min(cost[here], cost[here - (2 * width) - 2] + 1);
            }
        }
    }
    return cost.back();
}

} // namespace

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
    for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
        line_starts_.push_back(end + 1);
    }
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
    if (number == 0 || number > line_starts_.size()) {
        return {};
    }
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
    if (place.line == 0 || place.line > line_starts_.size()) {
        return text_.size();
    }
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
    if (trim(whole).empty()) {
        return head;
    }
    return fmt::format("{}\n    {}{}{}\n    {}^", head, before, shown(mark, end),
                       end < whole.size() ? "..." : "", std::string(display_width(before), ' '));
}

void Source::fail(Place place, std::string_view message) const {
    throw InputError(describe(place, message), place);
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
    if (word.size() > 64) {
        return {};
    }
    const std::string typed = lower_case(word);
    std::string_view best;
    std::size_t best_distance = (word.size() < 3 ? 0 : 1 + (word.size() / 5)) + 1;
    for (const std::string_view candidate : candidates) {
        if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >=
            best_distance) {
            continue;
        }
        if (const std::size_t distance = edit_distance(typed, lower_case(candidate));
            distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    if (best.empty() && word.size() >= 3) { // an abbreviation: "accel"
        const auto longer =
            std::ranges::find_if(candidates, [&](auto name) { return name.starts_with(typed); });
        return longer == candidates.end() ? best : *longer;
    }
    return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
    const std::string_view guess = nearest(word, candidates);
    return guess.empty() ? "" : fmt::format("; did you mean {}?", in_quotes(guess));
}

std::string printable(std::string_view text) {
    std::string shown;
    for (std::size_t i = 0; i < text.size();) {
        const auto [code, size] = character_at(text, i);
        const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        if (code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders) {
            shown += code == '\n' ? "\\n" : fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code));
        } else {
            append_utf8(shown, code);
        }
        i += size;
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    const std::size_t end = skip_characters(text, 60);
    const char mark = text.find('\'') < end ? '"' : '\'';
    return fmt::format("{0}{1}{2}{0}", mark, printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

} // namespace stepwell::model
