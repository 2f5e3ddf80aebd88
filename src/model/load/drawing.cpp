#include "model/load/drawing.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stepwell::model {

bool is_whole_in(const Item& item, double low, double high) {
    return item.kind == Item::Kind::number && item.number >= low && item.number <= high &&
           item.number == std::floor(item.number);
}

Color read_color(const Item& item) {
    const auto channel = [](auto value) { return static_cast<std::uint8_t>(value); };
    if (item.kind == Item::Kind::array && item.items.size() == 3 &&
        std::ranges::all_of(item.items, [](const Item& part) { return is_whole_in(part, 0, 255); })) {
        return {channel(item.items[0].number), channel(item.items[1].number), channel(item.items[2].number)};
    }
    const std::string_view text = trim(item.text);
    unsigned bits = 0;
    if (text.size() != 7 || text[0] != '#' ||
        std::from_chars(&text[1], &text[6] + 1, bits, 16).ptr != &text[6] + 1) {
        throw Mistake(item.offset, R"(a color is written "#rrggbb", or [red, green, blue] from 0 to 255)");
    }
    return {channel(bits >> 16), channel(bits >> 8), channel(bits)};
}

std::optional<Color> read_color(const Fields& fields, std::string_view key) {
    const Item* item = fields.find(key);
    return item != nullptr ? std::optional(read_color(*item)) : std::nullopt;
}

std::optional<Range> read_range(Loader& loader, const Fields& fields, const std::string& key,
                                const Unit& unit, Measure measure) {
    if (fields.find(key) == nullptr)
        return std::nullopt;
    const std::span<const Item> ends = fields.list(key);
    if (ends.size() != 2)
        throw Mistake(fields[key].offset, key + " is written [low, high]");
    return loader.range(ends[0], ends[1], unit, key, measure);
}

} // namespace stepwell::model
