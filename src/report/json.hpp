// A JSON value that keeps its keys in order. Only json.cpp sees nlohmann_json, which is slow to compile.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace stepwell::report {

/// `Json::Object{{"order", 4}, {"levels", Json::Array{}}}` converts to one. Numbers that aren't finite are
/// written as null. Reading the wrong kind, or a missing key, throws `std::out_of_range`.
class Json {
public:
    using Array = std::vector<Json>;
    using Object = std::vector<std::pair<std::string, Json>>;

    Json();
    Json(std::nullptr_t);
    Json(double value);
    Json(const char* text);
    Json(std::string_view text);
    Json(std::string text);
    Json(Array items);
    Json(Object members);
    template <std::integral T>
    Json(T value) : Json() {
        if constexpr (std::same_as<T, bool>)
            value_ = value;
        else if constexpr (std::signed_integral<T>)
            value_ = static_cast<std::int64_t>(value);
        else
            value_ = static_cast<std::uint64_t>(value);
    }
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(const Json& other);
    Json& operator=(Json&& other) noexcept;
    ~Json();

    /// Adds or replaces a member; null becomes an object first.
    Json& set(std::string_view key, Json value);
    /// Appends an item; null becomes an array first.
    Json& push(Json value);

    [[nodiscard]] bool is_null() const;
    [[nodiscard]] bool contains(std::string_view key) const;
    [[nodiscard]] const Json& operator[](std::string_view key) const;
    [[nodiscard]] const Json& operator[](std::size_t index) const;
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const Array& items() const;
    [[nodiscard]] const Object& members() const;

    /// Indented, with no final line feed.
    [[nodiscard]] std::string dump() const;
    /// Throws `std::invalid_argument` if the text isn't JSON.
    static Json parse(std::string_view text);

    using Value =
        std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string, Array, Object>;
    [[nodiscard]] const Value& value() const { return value_; }

private:
    Value value_;
};

} // namespace stepwell::report
