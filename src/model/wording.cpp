#include "model/wording.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

Speller face_speller = [](std::string_view name, std::string_view value) {
    return name == "command" ? fmt::format("the {} command", value)
                             : fmt::format("{}{}{}", name, value.empty() ? "" : " ", value);
};

} // namespace

void spell_with(Speller speller) {
    face_speller = speller;
}

std::string setting(std::string_view name, std::string_view value) {
    return face_speller(name, value);
}

std::string with_settings(std::string_view text) {
    const std::size_t open = text.find('<');
    const std::size_t close = text.find('>', open);
    if (close == std::string_view::npos)
        return std::string(text);
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    const std::string_view name = inside.substr(0, inside.find(' '));
    return std::string(text.substr(0, open)) +
           setting(name, inside.substr(std::min(name.size() + 1, inside.size()))) +
           with_settings(text.substr(close + 1));
}

} // namespace stepwell::model
