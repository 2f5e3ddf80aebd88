// The JSON Schema (draft 7, which TOML editors read) of the loader's list of keys.
#include "model/load/keys.hpp"
#include "model/load/load.hpp"

#include <fmt/format.h>

namespace stepwell::model {
namespace {

std::string schema_of(const Section& section, const std::string& indent);

/// The key list's own words need no escapes.
std::string json_strings(const std::vector<std::string_view>& words) {
    std::string list;
    for (const std::string_view word : words)
        list += fmt::format(R"({}"{}")", list.empty() ? "" : ", ", word);
    return "[" + list + "]";
}

std::string schema_of(const Key& key, const std::string& indent) {
    const std::string scalar = R"("type": ["number", "string"])";
    const std::string scalars = R"("type": ["number", "string", "array"], "items": {)" + scalar + "}";
    const std::string color =
        R"("type": ["string", "array"], "pattern": "^#[0-9a-fA-F]{6}$", )"
        R"("items": {"type": "integer", "minimum": 0, "maximum": 255}, "minItems": 3, "maxItems": 3)";
    const std::string inner = key.section != nullptr ? "{" + schema_of(*key.section, indent) + "}" : "false";
    switch (key.type) {
    case Key::Type::text: return R"("type": "string")";
    case Key::Type::texts: return R"("type": ["string", "array"], "items": {"type": "string"})";
    case Key::Type::flag: return R"("type": "boolean")";
    case Key::Type::integer: return R"("type": "integer")";
    case Key::Type::scalar: return std::string(scalar);
    case Key::Type::scalars: return std::string(scalars);
    case Key::Type::rows: return R"("type": "array", "items": {"type": "array", "items": {)" + scalar + "}}";
    case Key::Type::pair:
        return R"("type": "array", "minItems": 2, "maxItems": 2, "items": {)" + scalar + "}";
    case Key::Type::choice: return R"("enum": )" + json_strings(key.choices);
    case Key::Type::color: return std::string(color);
    case Key::Type::colors: return R"("type": "array", "items": {)" + color + "}";
    case Key::Type::tolerance:
        return R"("type": ["number", "string", "object"], "additionalProperties": {)" + scalar + "}";
    case Key::Type::section: return schema_of(*key.section, indent);
    case Key::Type::sections: return R"("type": "array", "items": )" + inner;
    case Key::Type::named_sections: return R"("type": "object", "additionalProperties": )" + inner;
    default:
        return R"("type": "object", "additionalProperties": {"anyOf": [{)" + scalars + "}, " + inner + "]}";
    }
}

std::string schema_of(const Section& section, const std::string& indent) {
    std::string properties;
    std::vector<std::string_view> required;
    for (const Key& key : section.keys) {
        properties +=
            fmt::format(R"({}{}  "{}": {{"description": "{}", {}}})", properties.empty() ? "\n" : ",\n",
                        indent, key.name, key.about, schema_of(key, indent + "  "));
        if (key.required)
            required.push_back(key.name);
    }
    const std::string others = section.others == nullptr ? "false"
                                                         : R"({"anyOf": [{"type": "array"}, {)" +
                                                               schema_of(*section.others, indent) + "}]}";
    return fmt::format(
        R"("type": "object", "additionalProperties": {}, "required": {}, "properties": {{{}{}{}}})", others,
        json_strings(required), properties, "\n", indent);
}

} // namespace

std::string json_schema() {
    return R"({"$schema": "http://json-schema.org/draft-07/schema#", "title": "Stepwell scenario, format 1",)"
           "\n " +
           schema_of(file_section(), " ") + "}\n";
}

} // namespace stepwell::model
