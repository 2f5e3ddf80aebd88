#include "export/row.hpp"

#include "export/mechanism.hpp"
#include "export/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::exporter {
namespace {

Code group_code(Printer& printer, const model::Group& group) {
    if (group.kind == model::Group::Kind::output)
        return printer.definition(group.owner);
    const std::string& state = printer.model().states[group.owner].name;
    return {"s." + (group.kind == model::Group::Kind::state ? printer.names().member(state)
                                                            : printer.names().derived(state, "velocity"))};
}

/// `whole` for a scalar, else each of its components.
std::vector<std::string> components_of(const std::string& whole, std::size_t width) {
    std::vector<std::string> parts;
    parts.reserve(width);
    for (std::size_t axis = 0; axis < width; ++axis)
        parts.push_back(model::component_name(whole, width, axis));
    return parts;
}

} // namespace

std::string name_loops(const model::Strip& strip) {
    std::string loops;
    std::string name = fmt::format("std::string({})", string_literal(strip.name));
    for (std::size_t k = 0; k < strip.domain.indices.size(); ++k) {
        const model::Domain::Index& index = strip.domain.indices[k];
        loops += fmt::format("for (int i{0} = {1}; i{0} < {2}; ++i{0}) ", k, index.first,
                             index.first + static_cast<std::int64_t>(index.count));
        name += fmt::format(R"( + "{}" + std::to_string(i{}){})", k == 0 ? '[' : ',', k,
                            k + 1 == strip.domain.indices.size() ? R"( + "]")" : "");
    }
    if (strip.components == 1)
        return fmt::format("    {}{{\n        names.push_back({});\n    }}\n", loops, name);
    return fmt::format(
        "    {}for (const char* part : {{\"{}\"}}) {{\n        names.push_back({} + part);\n    }}\n", loops,
        fmt::join(components_of("", strip.components), R"(", ")"), name);
}

std::string row_function(Printer& printer) {
    const model::Model& model = printer.model();
    const bool indexed = std::ranges::any_of(
        model.groups, [](const model::Group& group) { return !group.domain.axes.empty(); });
    std::vector<std::string> names;
    std::vector<std::string> values;
    Reads reads;
    for (const model::Group& group : model.groups) {
        if (group.peak || (group.kind == model::Group::Kind::output &&
                           reads_multiplier(model, model.definitions[group.owner])))
            continue;
        const Code whole = group_code(printer, group);
        reads |= whole.reads;
        if (indexed) {
            names.push_back(name_loops({group.name, group.domain, group.components}));
            values.push_back(fmt::format(
                "    for (const auto& each : {}) {{\n        values.insert(values.end(), {{{}}});\n    }}\n",
                group.domain.axes.empty() ? "{" + whole.text + "}" : whole.text,
                fmt::join(components_of("each", group.components), ", ")));
            continue;
        }
        std::ranges::transform(components_of(group.name, group.width), std::back_inserter(names),
                               string_literal);
        std::ranges::copy(components_of(whole.text, group.width), std::back_inserter(values));
    }
    const std::string arguments = fmt::format("const Parameters&{}, Real{}, const State& s",
                                              reads.parameters ? " p" : "", reads.time ? " t" : "");
    const std::string_view comment = "/// The command's CSV columns, but in SI units.\n";
    if (indexed) {
        return fmt::format("{}inline const std::vector<std::string> columns = [] {{\n    "
                           "std::vector<std::string> names;\n{}    return names;\n}}();\n\n"
                           "inline std::vector<Real> row({}) {{\n    std::vector<Real> values;\n{}    return "
                           "values;\n}}\n\n",
                           comment, fmt::join(names, ""), arguments, fmt::join(values, ""));
    }
    return fmt::format("{0}inline constexpr std::array<const char*, {1}> columns{{{2}}};\n\n"
                       "inline std::array<Real, {1}> row({3}) {{\n    return {{{4}}};\n}}\n\n",
                       comment, names.size(), fmt::join(names, ", "), arguments, fmt::join(values, ", "));
}

} // namespace stepwell::exporter
