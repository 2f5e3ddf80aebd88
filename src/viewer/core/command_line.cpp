#include "model/load/values.hpp"
#include "viewer/core/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace stepwell::viewer {
namespace {

std::string shell_word(std::string_view word) {
    constexpr std::string_view safe =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+.,/:@%";
    if (!word.empty() && word.find_first_not_of(safe) == std::string_view::npos) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
    }
    return quoted + "'";
}

std::string scenario_word(const model::Model& model) {
    if (model.built_in) {
        return model.name;
    }
    const std::filesystem::path file = scenario_file(model);
    return file.empty() ? "-" : std::filesystem::absolute(file).string();
}

/// In the file's unit if that reads back to the same bits, else in SI.
std::string parameter_text(const model::Model& model, std::size_t scalar, double value) {
    const model::Unit& unit = model.parameters[model.parameter_scalars[scalar].owner].unit;
    if (unit.text.empty()) {
        return model::format_number(value);
    }
    std::string own = fmt::format("{:.15g} {}", unit.shown(value), unit.text);
    if (model::parse_parameter_value(model, scalar, own, "--set") == value) {
        return own;
    }
    return model::format_number(value) + " " +
           (unit.dimension.none() ? "rad" : model::si_unit(unit.dimension).text);
}

} // namespace

std::string command_line(const Setup& setup) {
    const Choices& chosen = setup.choices;
    std::string line = "stepwell view " + shell_word(scenario_word(setup.model()));
    const auto add = [&line](std::string_view option, std::string_view value) {
        if (!value.empty()) {
            line += fmt::format(" --{}{}{}", option, value.starts_with('-') ? '=' : ' ', shell_word(value));
        }
    };
    const auto add_number = [&add](std::string_view option, std::optional<double> value) {
        add(option, value ? model::format_number(*value) : "");
    };
    std::string methods;
    for (const MethodInfo* method : setup.methods) {
        methods += method == nullptr ? "" : fmt::format("{}{}", methods.empty() ? "" : ",", method->name);
    }
    add("method", methods);
    // The command warns of an option that none of its methods would obey.
    if (setup.uses_step()) {
        add("step", fmt::format("{}", fmt::join(setup.steps, ",")));
    }
    if (std::ranges::any_of(setup.lanes(), &engine::Settings::error_controlled)) {
        add_number("rtol", chosen.rtol);
        add("atol", chosen.atol);
        add_number("first-step", chosen.first_step);
        add_number("largest-step", chosen.largest_step);
    }
    if (chosen.fixed) {
        line += *chosen.fixed ? " --fixed" : " --fixed=false";
    }
    add_number("start", chosen.start);
    add_number("duration", chosen.duration);
    if (chosen.single_precision) {
        add("precision", *chosen.single_precision ? "float" : "double");
    }
    add("max-steps", chosen.max_steps != 0 ? std::to_string(chosen.max_steps) : "");
    for (const auto& [scalar, value] : setup.problem.overrides) {
        add("set", setup.model().parameter_scalars[scalar].name + "=" +
                       parameter_text(setup.model(), scalar, value));
    }
    add_number("playback", chosen.playback);
    return line;
}

} // namespace stepwell::viewer
