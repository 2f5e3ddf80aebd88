#include "model/load/document.hpp"

#include "model/text.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace stepwell::model {
namespace {

Place place_from(const toml::source_region& region) {
    return {region.begin.line, region.begin.column};
}

void read_node(const Source& source, const toml::node& node, Item& item) {
    item.offset = source.offset_of(place_from(node.source()));
    if (const toml::table* table = node.as_table()) {
        for (const auto& [key, value] : *table) {
            Item& entry = item.items.emplace_back(
                Item{.key = typed_name(key.str()), .key_offset = source.offset_of(place_from(key.source()))});
            read_node(source, value, entry);
        }
        std::ranges::sort(item.items, {}, &Item::key_offset); // toml++ keeps keys alphabetically
    } else if (const toml::array* array = node.as_array()) {
        item.kind = Item::Kind::array;
        item.items.reserve(array->size());
        for (const toml::node& value : *array) {
            Item& entry = item.items.emplace_back(Item{.key = item.key.substr(0, 64)});
            read_node(source, value, entry);
            entry.key_offset = entry.offset;
        }
    } else if (node.is_number()) {
        item.kind = Item::Kind::number;
        item.number = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                        : node.as_floating_point()->get();
    } else if (node.is_string()) {
        item.kind = Item::Kind::text;
        item.text = node.as_string()->get();
    } else if (node.is_boolean()) {
        item.kind = Item::Kind::flag;
        item.flag = node.as_boolean()->get();
    } else {
        item.kind = Item::Kind::date;
    }
}

} // namespace

Item parse_document(const Source& source) {
    try {
        Item root;
        read_node(source, toml::parse(source.text()), root);
        return root;
    } catch (const toml::parse_error& error) {
        const Place place = place_from(error.source());
        source.fail(place, explain_toml_error(source, place, error.description()));
    }
}

std::vector<std::uint32_t> source_offsets(const Source& source, const Item& string) {
    const std::string_view raw = source.text();
    const bool escapes = raw.substr(string.offset).starts_with('"');
    const bool triple = raw.substr(string.offset).starts_with(escapes ? R"(""")" : "'''");
    std::size_t at = string.offset + (triple ? 3 : 1);
    const auto next = [&](std::size_t ahead = 0) { return at + ahead < raw.size() ? raw[at + ahead] : '\0'; };
    at += triple && next() == '\n' ? 1 : 0;

    std::vector<std::uint32_t> offsets;
    while (offsets.size() <= string.text.size()) {
        const bool escape = escapes && next() == '\\';
        if (escape && is_space(next(1))) { // a line that is continued
            at = std::min(raw.find_first_not_of(" \t\n", at + 1), raw.size());
            continue;
        }
        const std::size_t size = std::max<std::size_t>(1, character_at(string.text, offsets.size()).size);
        offsets.insert(offsets.end(), size, static_cast<std::uint32_t>(std::min(at, raw.size())));
        const std::size_t digits = (next(1) == 'u' ? 4 : 0) + (next(1) == 'U' ? 8 : 0);
        at += escape ? 2 + digits : size;
    }
    return offsets;
}

} // namespace stepwell::model
