#include "support/json.hpp"

#include <nlohmann/json.hpp>

namespace stepwell::test {

using Document = nlohmann::ordered_json;

Json Json::parse(std::string_view text) {
    return Json(std::make_shared<const Document>(Document::parse(text)));
}

bool Json::is_null() const {
    return node_->is_null();
}

bool Json::contains(std::string_view key) const {
    return node_->contains(std::string(key));
}

Json Json::operator[](std::string_view key) const {
    return Json(Node(node_, &node_->at(std::string(key))));
}

Json Json::operator[](std::size_t index) const {
    return Json(Node(node_, &node_->at(index)));
}

std::size_t Json::size() const {
    return node_->is_object() ? node_->size() : node_->get_ref<const Document::array_t&>().size();
}

double Json::number() const {
    return node_->get<double>();
}

bool Json::boolean() const {
    return node_->get<bool>();
}

const std::string& Json::text() const {
    return node_->get_ref<const std::string&>();
}

std::vector<Json> Json::items() const {
    std::vector<Json> all;
    for (const Document& item : node_->get_ref<const Document::array_t&>())
        all.push_back(Json(Node(node_, &item)));
    return all;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
    std::vector<std::pair<std::string, Json>> all;
    for (const auto& [key, member] : node_->get_ref<const Document::object_t&>())
        all.emplace_back(key, Json(Node(node_, &member)));
    return all;
}

std::string Json::dump() const {
    return node_->dump(2);
}

} // namespace stepwell::test
