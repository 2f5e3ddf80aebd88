// JavaScript's values, to and from C++'s.
#pragma once

#include "api/request.hpp"

#include <emscripten/val.h>

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>

namespace stepwell::web {

using emscripten::val;

/// Of names for the user to pick from.
inline constexpr std::size_t longest_list = 500;

/// A string, a number, a boolean, or an array of what a range holds.
template <class T>
val to_js(const T& value) {
    if constexpr (std::same_as<T, val> || std::same_as<T, bool>) {
        return val(value);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
        return val(std::string(value));
    } else if constexpr (std::ranges::range<T>) {
        val array = val::array();
        for (const auto& item : value)
            array.call<void>("push", to_js(item));
        return array;
    } else {
        return val(static_cast<double>(value));
    }
}

template <std::ranges::range Items>
val array_of(const Items& items,
             const std::invocable<std::ranges::range_reference_t<const Items>> auto& convert) {
    val array = val::array();
    for (const auto& item : items)
        array.call<void>("push", to_js(std::invoke(convert, item)));
    return array;
}

struct Property {
    Property(const char* key, const auto& content) : name(key), value(to_js(content)) {}

    const char* name;
    val value;
};

inline val object(std::initializer_list<Property> properties) {
    val made = val::object();
    for (const auto& [name, value] : properties)
        made.set(name, value);
    return made;
}

inline std::string text_in(const val& from, const char* name) {
    return from[name].as<std::string>();
}
inline double number_in(const val& from, const char* name) {
    return from[name].as<double>();
}
inline std::size_t index_in(const val& from, const char* name) {
    return from[name].as<std::size_t>();
}

/// Choices are arrays of [name, value].
inline val choices_to_js(const api::Choices& choices) {
    return array_of(choices.entries, [](const auto& entry) { return std::array{entry.first, entry.second}; });
}
inline api::Choices choices_in(const val& from) {
    api::Choices choices;
    for (const val& entry : emscripten::vecFromJSArray<val>(from["choices"]))
        choices.entries.emplace_back(entry[0].as<std::string>(), entry[1].as<std::string>());
    return choices;
}

} // namespace stepwell::web
