#include "model/expression/decimal_commas.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stepwell::model {
namespace {

/// The commas of one list. One between digits is doubtful if another has a space after it, or if what
/// follows is no way to write a whole number (0,05) or is the rest of 9,81. Where the items are
/// `counted`, a stray comma is refused anyway.
std::optional<DoubtfulComma> doubt_in(std::string_view text, const std::vector<std::size_t>& commas,
                                      bool counted = false) {
    constexpr std::string_view digits = "0123456789";
    const auto at = [text](std::size_t i) { return i < text.size() ? text[i] : '\n'; };
    const bool spaced = !counted && std::ranges::any_of(commas, [&](std::size_t comma) {
        const char next = at(text.find_first_not_of(' ', comma + 1));
        return at(comma + 1) == ' ' && next != '\n' && next != '#';
    });
    for (const std::size_t comma : commas) {
        const std::size_t begin = text.substr(0, comma).find_last_not_of(digits) + 1;
        const std::size_t end = std::min(text.find_first_not_of(digits, comma + 1), text.size());
        const std::string_view whole = text.substr(begin, comma - begin);
        const std::string_view fraction = text.substr(comma + 1, end - comma - 1);
        const char before = at(begin - (at(begin - 1) == '-' ? 2 : 1));
        const bool halves = !whole.empty() && !fraction.empty() && before != '.' && at(end) != '.' &&
                            !is_letter(static_cast<unsigned char>(before));
        if (halves &&
            (spaced || (fraction.size() > 1 && fraction[0] == '0') || (whole == "9" && fraction == "81"))) {
            return DoubtfulComma{comma, fmt::format("{0},{1} is read as two values: for a decimal write "
                                                    "{0}.{1}, and for two values put a space after the comma",
                                                    whole.substr(0, 20), fraction.substr(0, 20))};
        }
    }
    return std::nullopt;
}

void collect_commas(const Source& source, const Item& item, std::vector<DoubtfulComma>& found) {
    constexpr auto prose =
        std::to_array<std::string_view>({"title", "about", "name", "label", "file", "column"});
    if (std::ranges::find(prose, item.key) == prose.end()) {
        if (const std::optional<DoubtfulComma> comma = doubtful_comma(item.text))
            found.push_back({source_offsets(source, item)[comma->offset], comma->message});
    }
    std::vector<std::size_t> commas;
    for (const Item& entry : item.items) {
        const std::size_t before = source.text().find_last_not_of(" \t\n", entry.offset - 1);
        if (item.kind == Item::Kind::array && before != std::string::npos && source.text()[before] == ',')
            commas.push_back(before);
        collect_commas(source, entry, found);
    }
    if (const std::optional<DoubtfulComma> comma = doubt_in(source.text(), commas))
        found.push_back(*comma);
}

} // namespace

std::optional<DoubtfulComma> doubtful_comma(std::string_view text) {
    std::vector<std::pair<std::vector<std::size_t>, bool>> open(1); // commas, and whether they are counted
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == ',') {
            open.back().first.push_back(i);
        } else if (text[i] == '(' || text[i] == '[') {
            const std::string_view before = text.substr(0, i);
            open.push_back({{}, text[i] == '(' && !before.ends_with("min") && !before.ends_with("max")});
        } else if ((text[i] == ')' || text[i] == ']') && open.size() > 1) {
            if (std::optional<DoubtfulComma> comma = doubt_in(text, open.back().first, open.back().second))
                return comma;
            open.pop_back();
        }
    }
    return doubt_in(text, open.front().first);
}

std::vector<DoubtfulComma> doubtful_commas(const Source& source, const Item& root) {
    std::vector<DoubtfulComma> found;
    collect_commas(source, root, found);
    return found;
}

} // namespace stepwell::model
