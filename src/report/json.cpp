#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace stepwell::report {
namespace {

using Document = nlohmann::ordered_json;

template <class T>
const T& held_as(const Json::Value& value, const char* kind) {
    if (const T* held = std::get_if<T>(&value))
        return *held;
    throw std::out_of_range(std::string("this JSON value isn't ") + kind);
}

struct ToDocument {
    Document operator()(const Json::Array& items) const {
        Document::array_t array;
        array.reserve(items.size());
        for (const Json& item : items)
            array.push_back(std::visit(*this, item.value()));
        return array;
    }
    Document operator()(const Json::Object& members) const {
        Document::object_t object;
        object.reserve(members.size());
        for (const auto& [key, member] : members) // `emplace` would search every earlier key
            object.emplace_back(key, std::visit(*this, member.value()));
        return object;
    }
    Document operator()(const auto& scalar) const { return scalar; }
};

Json from_document(const Document& document) {
    if (document.is_array()) {
        Json::Array items;
        for (const Document& item : document)
            items.push_back(from_document(item));
        return items;
    }
    if (document.is_object()) {
        Json::Object members;
        for (const auto& [key, member] : document.get_ref<const Document::object_t&>())
            members.emplace_back(key, from_document(member));
        return members;
    }
    if (document.is_string())
        return document.get<std::string>();
    if (document.is_boolean())
        return document.get<bool>();
    if (document.is_number_unsigned())
        return document.get<std::uint64_t>();
    if (document.is_number_integer())
        return document.get<std::int64_t>();
    return document.is_number() ? Json(document.get<double>()) : Json();
}

} // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* text) : value_(std::string(text)) {}
Json::Json(std::string_view text) : value_(std::string(text)) {}
Json::Json(std::string text) : value_(std::move(text)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(Object members) : value_(std::move(members)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::set(std::string_view key, Json value) {
    if (is_null())
        value_ = Object{};
    auto& object = std::get<Object>(value_);
    const auto found = std::ranges::find(object, key, &Object::value_type::first);
    if (found == object.end())
        object.emplace_back(key, std::move(value));
    else
        found->second = std::move(value);
    return *this;
}

Json& Json::push(Json value) {
    if (is_null())
        value_ = Array{};
    std::get<Array>(value_).push_back(std::move(value));
    return *this;
}

bool Json::is_null() const {
    return std::holds_alternative<std::nullptr_t>(value_);
}

bool Json::contains(std::string_view key) const {
    return std::ranges::find(members(), key, &Object::value_type::first) != members().end();
}

const Json& Json::operator[](std::string_view key) const {
    const auto found = std::ranges::find(members(), key, &Object::value_type::first);
    if (found == members().end())
        throw std::out_of_range("this JSON object has no " + std::string(key));
    return found->second;
}

const Json& Json::operator[](std::size_t index) const {
    return items().at(index);
}

std::size_t Json::size() const {
    return std::holds_alternative<Object>(value_) ? members().size() : items().size();
}

double Json::number() const {
    if (const auto* whole = std::get_if<std::int64_t>(&value_))
        return static_cast<double>(*whole);
    if (const auto* natural = std::get_if<std::uint64_t>(&value_))
        return static_cast<double>(*natural);
    return held_as<double>(value_, "a number");
}

bool Json::boolean() const {
    return held_as<bool>(value_, "true or false");
}

const std::string& Json::text() const {
    return held_as<std::string>(value_, "text");
}

const Json::Array& Json::items() const {
    return held_as<Array>(value_, "an array");
}

const Json::Object& Json::members() const {
    return held_as<Object>(value_, "an object");
}

std::string Json::dump() const {
    // Escaping all but ASCII keeps users' control characters away from the terminal.
    return std::visit(ToDocument{}, value_).dump(2, ' ', true, Document::error_handler_t::replace);
}

Json Json::parse(std::string_view text) {
    try {
        return from_document(Document::parse(text));
    } catch (const Document::exception& error) {
        throw std::invalid_argument(error.what());
    }
}

} // namespace stepwell::report
