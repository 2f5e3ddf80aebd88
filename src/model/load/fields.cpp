// Reading a table against its list of keys.
#include "model/load/keys.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace stepwell::model {
namespace {

bool has_key(const Section& section, std::string_view key) {
    return std::ranges::find(section.keys, key, &Key::name) != section.keys.end();
}

/// The title of the first section that has this key.
std::string_view home_of(std::string_view key) {
    for (const Key& outer : file_section().keys)
        if (outer.section != nullptr && has_key(*outer.section, key))
            return outer.section->title;
    return has_key(file_section(), key) ? file_section().title : "";
}

constexpr auto key_synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dt", "step"},
    {"timestep", "step"},
    {"time_step", "step"},
    {"end", "duration"},
    {"t_end", "duration"},
    {"initial", "start"},
    {"position", "start"},
    {"value", "start"},
    {"derivative", "rate"},
    {"params", "parameters"},
    {"constants", "parameters"},
    {"definitions", "define"},
    {"description", "about"},
    {"name", "title"},
    {"tolerance", "rtol"},
    {"integrator", "method"},
    {"y", "show"},
});

} // namespace

const std::string& text_of(const Item& item) {
    if (item.kind != Item::Kind::text)
        throw Mistake(item.offset, fmt::format("{} must be text in quotes", in_quotes(item.key)));
    return item.text;
}

Fields::Fields(const Item& table, const Section& section) : table_(&table), section_(&section) {
    if (table.kind != Item::Kind::table) {
        throw Mistake(table.key_offset,
                      fmt::format("{} must be a table with the keys of {}, such as '{}'",
                                  in_quotes(table.key), section.title, section.keys.front().name));
    }
    for (const Item& entry : table.items) {
        if (section.others != nullptr && !has_key(section, entry.key))
            continue;
        if (!has_key(section, entry.key))
            refuse_unknown(entry);
        if (find(entry.key) != &entry)
            throw Mistake(entry.key_offset, in_quotes(entry.key) + " is defined twice");
    }
    for (const Key& key : section.keys)
        if (key.required && find(key.name) == nullptr)
            throw Mistake(table.offset, fmt::format("{} needs '{}': {}", section.title, key.name, key.about));
}

void Fields::refuse_unknown(const Item& entry) const {
    std::vector<std::string_view> known(section_->keys.size());
    std::ranges::transform(section_->keys, known.begin(), &Key::name);
    std::string hint = did_you_mean(entry.key, known);
    for (const auto& [theirs, ours] : key_synonyms)
        if (entry.key == theirs && has_key(*section_, ours))
            hint = fmt::format("; did you mean '{}'?", ours);
    if (const std::string_view home = home_of(entry.key); hint.empty() && !home.empty())
        hint = fmt::format("; it belongs in {}", home);
    throw Mistake(entry.key_offset,
                  fmt::format("unknown key {} in {}{}", in_quotes(entry.key), section_->title,
                              hint.empty() ? "; expected " + list_of(known) : hint));
}

const Key& Fields::declared(std::string_view key) const {
    const auto found = std::ranges::find(section_->keys, key, &Key::name);
    if (found == section_->keys.end()) {
        throw std::logic_error(
            fmt::format("the loader reads '{}', which isn't a key of {}", key, section_->title));
    }
    return *found;
}

const Item* Fields::find(std::string_view key) const {
    const auto found = std::ranges::find(table_->items, declared(key).name, &Item::key);
    return found == table_->items.end() ? nullptr : &*found;
}

const Item& Fields::operator[](std::string_view key) const {
    const Item* item = find(key);
    if (item == nullptr) {
        throw Mistake(table_->offset,
                      fmt::format("{} needs '{}' here: {}", section_->title, key, declared(key).about));
    }
    return *item;
}

const Item& Fields::one_of(const std::vector<std::string_view>& keys, std::string_view what) const {
    const Item* chosen = nullptr;
    for (const Item& entry : table_->items) {
        if (std::ranges::find(keys, entry.key) == keys.end() ||
            (declared(entry.key).type == Key::Type::flag && !flag(entry.key))) {
            continue;
        }
        if (chosen != nullptr) {
            throw Mistake(entry.key_offset,
                          fmt::format("{} has both '{}' and '{}': keep one", what, chosen->key, entry.key));
        }
        chosen = &entry;
    }
    if (chosen == nullptr)
        throw Mistake(table_->offset, fmt::format("{} needs one of {}", what, list_of(keys)));
    return *chosen;
}

std::string Fields::text(std::string_view key) const {
    const Item* item = find(key);
    return item != nullptr ? text_of(*item) : "";
}

bool Fields::flag(std::string_view key, bool otherwise) const {
    const Item* item = find(key);
    if (item != nullptr && item->kind != Item::Kind::flag)
        throw Mistake(item->offset, fmt::format("'{}' must be true or false, without quotes", key));
    return item != nullptr ? item->flag : otherwise;
}

std::size_t Fields::choice(std::string_view key) const {
    const Item* item = find(key);
    if (item == nullptr)
        return 0;
    const std::vector<std::string_view>& choices = declared(key).choices;
    const auto found = std::ranges::find(choices, keyword_form(text_of(*item)));
    if (found == choices.end()) {
        std::vector<std::string> quoted(choices.size());
        std::ranges::transform(choices, quoted.begin(), in_quotes);
        throw Mistake(item->offset, fmt::format("{} is {}, expected {}", key, in_quotes(item->text),
                                                list_of({quoted.begin(), quoted.end()})));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

std::span<const Item> Fields::list(std::string_view key) const {
    const Item* item = find(key);
    if (item == nullptr)
        return {};
    return item->kind == Item::Kind::array ? std::span<const Item>(item->items)
                                           : std::span<const Item>(item, 1);
}

std::span<const Item> Fields::entries(std::string_view key) const {
    const Item* item = find(key);
    if (item == nullptr)
        return {};
    if (item->kind != Item::Kind::table) {
        const bool named = declared(key).type == Key::Type::named_sections;
        throw Mistake(item->key_offset,
                      fmt::format("expected a section that starts [{}{}]{}", key, named ? ".NAME" : "",
                                  key == "method" ? "; a choice of method belongs in [run]" : ""));
    }
    return item->items;
}

std::optional<Fields> Fields::section(std::string_view key) const {
    const Item* item = find(key);
    return item != nullptr ? std::optional(Fields(*item, *declared(key).section)) : std::nullopt;
}

std::vector<Fields> Fields::sections(std::string_view key) const {
    const bool named = declared(key).type == Key::Type::named_sections;
    if (const Item* item = find(key); !named && item != nullptr && item->kind != Item::Kind::array) {
        throw Mistake(item->key_offset,
                      fmt::format("'{0}' is a list: start each one with double brackets, as in [[{1}{0}]]",
                                  key, section_ == &file_section() ? "" : table_->key + "."));
    }
    std::vector<Fields> found;
    for (const Item& entry : named ? entries(key) : list(key)) {
        if (named && entry.kind != Item::Kind::table) {
            throw Mistake(entry.key_offset,
                          fmt::format("each {0} has a section of its own, which starts [{0}.NAME]", key));
        }
        found.emplace_back(entry, *declared(key).section);
    }
    return found;
}

std::optional<Fields> Fields::details(std::string_view key, const Item& entry) const {
    const Section* section = declared(key).section;
    return section != nullptr && entry.kind == Item::Kind::table ? std::optional(Fields(entry, *section))
                                                                 : std::nullopt;
}

} // namespace stepwell::model
