// A TOML file as a tree in file order, with every value's place.
#pragma once

#include "model/expression/syntax.hpp"
#include "model/source.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

struct Item {
    enum class Kind : std::uint8_t { number, text, flag, array, table, date };

    Kind kind = Kind::table;
    std::string key{}; ///< in its table; an array's items have the array's
    std::size_t key_offset = 0;
    std::size_t offset = 0;
    double number = 0;
    bool flag = false;
    std::string text{};
    std::vector<Item> items{}; ///< of an array or a table
};

/// Replaces typographic quotes, spaces and signs outside strings and comments, one character for one.
std::string with_plain_punctuation(std::string_view text);

/// Throws InputError, naming the likely cause, if the text isn't TOML.
Item parse_document(const Source& source);

/// What probably went wrong where the TOML parser complained, and the fix.
std::string explain_toml_error(const Source& source, Place place, std::string_view complaint);

/// For each byte of a string's text, and for its end, the offset in the source.
std::vector<std::uint32_t> source_offsets(const Source& source, const Item& string);

} // namespace stepwell::model
