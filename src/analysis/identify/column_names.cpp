#include "analysis/identify/column_names.hpp"

#include "analysis/rows.hpp"
#include "model/load/values.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::analysis {
namespace {

using Kind = Meaning::Kind;
using Names = std::vector<std::string>;

std::string squeezed(std::string_view name) {
    std::string plain = model::lower_case(name);
    std::erase_if(plain,
                  [](char c) { return std::string_view(" _-./#%\"").find(c) != std::string_view::npos; });
    return plain;
}

Names names_of_position(const model::Model& model, const model::State& state, std::size_t component) {
    const std::string axis = state.width == 1 ? "" : std::string(1, "xyz"[component]);
    Names names{squeezed(state.name) + axis};
    const bool only_body = state.kind == model::State::Kind::second_order && model.positions == state.width;
    if (only_body && state.width == 1)
        names.insert(names.end(), {"x", "y", "q", "pos", "position", "displacement", "height", "angle"});
    else if (only_body)
        names.insert(names.end(), {axis, "p" + axis, "pos" + axis, axis + "pos", "position" + axis});
    else if (state.width > 1) // x1 for r1.x, and xa for a.x
        names.insert(names.end(), {axis + squeezed(state.name.substr(1)), axis + squeezed(state.name)});
    return names;
}

Names names_of_velocity(const model::Model& model, const Names& positions) {
    Names names;
    for (const std::string& x : positions) {
        names.insert(names.end(), {x + "'", "v" + x, "vel" + x, "velocity" + x, x + "v", x + "vel",
                                   x + "velocity", x + "dot", "d" + x, "d" + x + "dt", x + "prime"});
    }
    if (model.positions == 1)
        names.insert(names.end(), {"v", "vel", "velocity", "speed", "omega", "w"});
    return names;
}

/// Earlier ones have the first claim on a column.
std::vector<std::pair<std::string, Meaning>> usual_names(const model::Model& model) {
    std::vector<std::pair<std::string, Meaning>> all;
    const auto add = [&](const Names& names, Meaning meaning) {
        for (const std::string& name : names)
            all.emplace_back(name, meaning);
    };
    add({"t", "time", "times", "seconds", "sec", "ts", "elapsed"}, {Kind::time});
    for (std::size_t i = 0; i < model.integrated.size(); ++i)
        add({squeezed(model.integrated[i].name())}, {Kind::scalar, i});
    for (std::size_t i = 0; i < model.integrated.size(); ++i) { // u3 and u_3 for u[3]
        std::string name = squeezed(model.integrated[i].name());
        if (model.integrated[i].strip.domain.axes.size() == 1 &&
            std::erase(name, '[') + std::erase(name, ']') > 0)
            add({name}, {Kind::scalar, i});
    }
    for (const model::State& state : model.states) {
        for (std::size_t k = 0;
             k < state.width && state.kind != model::State::Kind::held && state.domain.axes.empty(); ++k) {
            const Names positions = names_of_position(model, state, k);
            add(positions, {Kind::scalar, state.first + k});
            if (state.kind == model::State::Kind::second_order)
                add(names_of_velocity(model, positions), {Kind::scalar, state.first + k + model.positions});
        }
    }
    add({"step", "steps", "tick", "frame", "iteration", "iter", "n", "i"}, {Kind::step});
    return all;
}

} // namespace

std::vector<Meaning> meanings_of(const model::Model& model, std::span<const std::string> names) {
    std::vector<Meaning> meanings(names.size());
    Names open; // the names that are not yet understood, squeezed
    for (const std::string& name : names)
        open.push_back(model.find_column(name) ? "" : squeezed(name));
    const auto claim = [&](std::span<const std::string> among, const std::string& name, Meaning meaning) {
        const auto column = static_cast<std::size_t>(std::ranges::find(among, name) - among.begin());
        if (column < names.size() && std::ranges::find(meanings, meaning) == meanings.end()) {
            meanings[column] = meaning;
            open[column].clear();
        }
    };
    for (std::size_t i = 0; i < model.integrated.size(); ++i)
        claim(names, model.integrated[i].name(), {Kind::scalar, i});
    for (std::size_t i = 0; i < model.integrated.size(); ++i) {
        const model::Column& own = model.columns[model.integrated[i].column];
        for (const model::ColumnStrip& output : model.columns.strips()) // such as v = "x'"
            for (std::size_t k = 0; k < output.components; ++k)
                if (output.nodes[k] == own.node && output.domain.axes == own.strip.domain.axes &&
                    output.unit.text == own.unit.text)
                    claim(names, output.name_at((own.offset / own.strip.components * output.components) + k),
                          {Kind::scalar, i});
    }
    for (const auto& [name, meaning] : usual_names(model))
        claim(open, name, meaning);
    return meanings;
}

std::vector<Meaning> parse_columns(const model::Model& model, std::string_view list) {
    Names names;
    for (const std::string& item : model::split_list(list, model::setting("columns"))) {
        const std::string name = model::typed_name(item);
        const std::optional<model::Strip::Part> part = model.columns.find(name);
        if (!part || model.columns[part->first].strip.domain.axes.empty())
            names.push_back(name);
        else
            for (std::size_t i = 0; i < part->size; ++i)
                names.push_back(model.columns[part->first + i].name());
    }
    const std::vector<Meaning> meanings = meanings_of(model, names);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const bool repeated = std::ranges::count(names, names[i]) > 1;
        if (meanings[i].kind == Kind::nothing && names[i] != "_" &&
            (repeated || !model.find_column(names[i]))) {
            throw model::InputError(
                model::worded("<columns>: {} is unknown or repeated; use step, {}, and _ to skip one",
                              model::in_quotes(names[i]), fmt::join(usual_columns(model), ", ")));
        }
    }
    if (std::ranges::count(meanings, Kind::scalar, &Meaning::kind) == 0) {
        throw model::InputError(
            model::worded("<columns> must name a state, such as {}", model.integrated.front().name()));
    }
    return meanings;
}

std::vector<std::string> usual_columns(const model::Model& model) {
    Names names{"t"};
    for (const model::Column& column : model.columns)
        if (is_integrated(model.groups[column.group]))
            names.push_back(column.name());
    return names;
}

} // namespace stepwell::analysis
