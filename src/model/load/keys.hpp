// Every key of a scenario file. The loader checks files against this list, and the JSON Schema is made from
// it.
#pragma once

#include "model/load/document.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

struct Section;

struct Key {
    enum class Type : std::uint8_t {
        text,
        texts, ///< one string or a list
        flag,
        integer,
        scalar,  ///< a number, quantity or expression
        scalars, ///< one or a list: a vector, say
        rows,    ///< a list of lists of scalars
        pair,    ///< a list of two
        choice,
        color,
        colors,
        tolerance, ///< a scalar, or a table of them
        section,
        sections,       ///< [[name]]
        named_sections, ///< [name.NAME]
        named_values,   ///< NAME = value, or NAME = { section }
    };

    std::string_view name;
    Type type = Type::text;
    std::string_view about;
    bool required = false;
    const Section* section = nullptr;
    std::vector<std::string_view> choices{};
};

struct Section {
    std::string_view title; ///< "[run]"
    std::vector<Key> keys;
    const Section* others = nullptr; ///< if the user may name keys too: each is a list, or one of these
};

const Section& file_section();

/// A table whose keys have been checked against its section. Everything here throws Mistake.
class Fields {
public:
    Fields(const Item& table, const Section& section);

    [[nodiscard]] const Item& item() const { return *table_; }
    [[nodiscard]] const Item* find(std::string_view key) const;
    /// A required key.
    const Item& operator[](std::string_view key) const;
    /// The one of these keys that the table has.
    [[nodiscard]] const Item& one_of(const std::vector<std::string_view>& keys, std::string_view what) const;

    [[nodiscard]] std::string text(std::string_view key) const;
    [[nodiscard]] bool flag(std::string_view key, bool otherwise = false) const;
    /// The position of the key's value among its choices; 0 if it is absent.
    [[nodiscard]] std::size_t choice(std::string_view key) const;
    /// A list's items, or the single value; none if the key is absent.
    [[nodiscard]] std::span<const Item> list(std::string_view key) const;
    /// The entries of [key], under the user's names.
    [[nodiscard]] std::span<const Item> entries(std::string_view key) const;

    [[nodiscard]] std::optional<Fields> section(std::string_view key) const;
    /// Of [[key]], or of [key.NAME].
    [[nodiscard]] std::vector<Fields> sections(std::string_view key) const;
    /// One of `entries(key)`, if it is a table.
    [[nodiscard]] std::optional<Fields> details(std::string_view key, const Item& entry) const;
    /// A key that the user named.
    [[nodiscard]] Fields other(const Item& entry) const { return {entry, *section_->others}; }

private:
    [[nodiscard]] const Key& declared(std::string_view key) const;
    [[noreturn]] void refuse_unknown(const Item& entry) const;

    const Item* table_;
    const Section* section_;
};

/// The item's string.
const std::string& text_of(const Item& item);

} // namespace stepwell::model
