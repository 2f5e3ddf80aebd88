#include "model/strips.hpp"

#include <fmt/format.h>

namespace stepwell::model {

std::string component_name(const std::string& name, std::size_t width, std::size_t index) {
    return width == 1 ? name : fmt::format("{}.{}", name, component_letters(width)[index]);
}

std::string Strip::name_at(std::size_t offset) const {
    return component_name(name + domain.subscript(offset / components), components, offset % components);
}

std::optional<Strip::Part> Strip::find(std::string_view text) const {
    if (!text.starts_with(name))
        return std::nullopt;
    text.remove_prefix(name.size());
    if (text.empty())
        return Part{first, size()};
    const bool has_letter = components > 1 && text.size() >= 2 && text[text.size() - 2] == '.';
    const std::optional<std::size_t> element =
        domain.element(text.substr(0, text.size() - (has_letter ? 2 : 0)));
    const std::size_t letter = has_letter ? component_letters(components).find(text.back()) : 0;
    if (!element || letter >= components)
        return std::nullopt;
    return Part{first + (*element * components) + letter, has_letter ? 1 : components};
}

} // namespace stepwell::model
