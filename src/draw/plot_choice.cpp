#include "draw/plot_choice.hpp"
#include "model/indexed_curves.hpp"
#include "model/suggestions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace stepwell::draw {
namespace {

using model::Curve;
using model::Group;
using model::Model;
using model::Plot;

constexpr std::size_t most_curves = 4;
constexpr std::size_t most_output_plots = 8;

model::Coordinate coordinate_of(const Model& model, std::size_t column) {
    const model::Column found = model.columns[column];
    return {.label = found.name(), .node = found.node, .unit = found.unit, .column = column};
}

/// Time has no node: `RunPlots` takes it from the row.
Curve over_time(const Model& model, std::size_t column) {
    return {.label = model.columns[column].name(),
            .x = {.label = "t", .unit = model.shown_time},
            .y = coordinate_of(model, column)};
}

Curve against(const Model& model, std::string label, std::size_t x_column, std::size_t y_column) {
    return {
        .label = std::move(label), .x = coordinate_of(model, x_column), .y = coordinate_of(model, y_column)};
}

/// The leading state and the next few of its width and unit.
std::vector<const Group*> leading_states(const Model& model) {
    const Group& lead = model.groups[leading_group(model)];
    std::vector<const Group*> alike;
    for (const Group& group : model.groups) {
        if (group.kind == lead.kind && group.held == lead.held && group.domain.indices.empty() &&
            group.width == lead.width && group.unit.text == lead.unit.text && alike.size() < most_curves) {
            alike.push_back(&group);
        }
    }
    return alike;
}

Plot path_plot(const Model& model) {
    Plot plot{.name = "path", .kind = Plot::Kind::path};
    for (const Group* group : leading_states(model))
        if (group->width > 1)
            plot.curves.push_back(against(model, group->name, group->first, group->first + 1));
    return plot;
}

Plot values_plot(const Model& model) {
    Plot plot{.name = "values", .kind = Plot::Kind::values};
    for (const Group* group : leading_states(model))
        for (std::size_t i = 0; i < group->width && plot.curves.size() + group->width - i <= most_curves; ++i)
            plot.curves.push_back(over_time(model, group->first + i));
    return plot;
}

/// A velocity against its position (the height, for a vector), or else the first two integrated scalars.
Plot phase_plot(const Model& model) {
    Plot plot{.name = "phase", .kind = Plot::Kind::phase};
    if (model.integrated.size() > 1) {
        const std::size_t x = model.positions > 0 && model.groups[leading_group(model)].width > 1 ? 1 : 0;
        const std::size_t y = model.positions > 0 ? model.positions + x : 1;
        plot.curves.push_back(against(model, "", model.integrated[x].column, model.integrated[y].column));
    }
    return plot;
}

Plot error_plot(const Model& model) {
    const std::size_t index = leading_group(model);
    Curve curve = over_time(model, model.groups[index].first);
    curve.label = curve.y.label = model.groups[index].name;
    curve.group = index;
    return {.name = "error", .kind = Plot::Kind::error, .curves = {curve}, .log = true};
}

Plot indexed_plot(const Model& model, std::size_t group, std::string name, Plot::Kind kind) {
    Plot plot{.name = std::move(name), .kind = kind};
    model::add_indexed_curves(plot, model, group);
    return plot;
}

void add_plot(std::vector<Plot>& plots, Plot plot) {
    if (!plot.curves.empty() && std::ranges::find(plots, plot.name, &Plot::name) == plots.end())
        plots.push_back(std::move(plot));
}

void add_other_indexed_plots(std::vector<Plot>& plots, const Model& model) {
    const std::size_t limit = plots.size() + most_curves;
    for (std::size_t i = 0; i < model.groups.size() && plots.size() < limit; ++i) {
        const Group& group = model.groups[i];
        if (i != leading_group(model) && group.kind != Group::Kind::velocity && group.components == 1 &&
            !group.domain.indices.empty()) {
            Plot plot = plot_across(model, i);
            plot.name = group.name;
            add_plot(plots, std::move(plot));
        }
    }
}

std::vector<Plot> file_plots(const Model& model, bool has_reference) {
    std::vector<Plot> plots = model.plots;
    std::erase_if(plots, [&](const Plot& plot) { return plot.kind == Plot::Kind::error && !has_reference; });
    return plots;
}

} // namespace

std::size_t leading_group(const Model& model) {
    return model.integrated.empty() ? 0 : model.columns[model.integrated.front().column].group;
}

Plot plot_across(const Model& model, std::size_t group) {
    return model.groups[group].domain.indices.size() > 1
               ? indexed_plot(model, group, "field", Plot::Kind::field)
               : indexed_plot(model, group, "profile", Plot::Kind::profile);
}

std::vector<Plot> default_plots(const Model& model, bool has_reference) {
    std::vector<Plot> plots;
    const std::size_t lead = leading_group(model);
    const bool indexed = !model.groups[lead].domain.indices.empty();
    if (!indexed) {
        add_plot(plots, path_plot(model));
    } else if (model.groups[lead].components > 1) {
        add_plot(plots, indexed_plot(model, lead, "path", Plot::Kind::path));
    } else {
        add_plot(plots, plot_across(model, lead));
        add_plot(plots, indexed_plot(model, lead, "field", Plot::Kind::field));
    }
    add_plot(plots, indexed ? indexed_plot(model, lead, "values", Plot::Kind::values) : values_plot(model));
    if (has_reference)
        add_plot(plots, error_plot(model));
    const std::size_t limit = plots.size() + most_output_plots;
    for (const bool conserved : {true, false}) {
        for (const Group& group : model.groups) {
            if (group.kind == Group::Kind::output && group.width == 1 && group.domain.indices.empty() &&
                group.conserved == conserved && plots.size() < limit) {
                add_plot(plots, {.name = group.name, .curves = {over_time(model, group.first)}});
            }
        }
    }
    add_other_indexed_plots(plots, model);
    if (!indexed)
        add_plot(plots, phase_plot(model));
    return plots;
}

std::string omission_from(const Model& model, const Plot& plot) {
    std::set<std::size_t> all;
    std::set<std::size_t> shown;
    for (const Group& group : model.groups) {
        if (group.kind == Group::Kind::output || group.held)
            continue;
        all.insert(group.owner);
        const auto is_in_group = [&group](const model::Coordinate& side) {
            return side.column && *side.column >= group.first && *side.column < group.first + group.width;
        };
        if (std::ranges::any_of(plot.curves, [&](const Curve& curve) {
                return is_in_group(curve.y) || is_in_group(curve.x);
            }))
            shown.insert(group.owner);
    }
    if (!plot.note.empty() || shown.empty() || shown == all || plot.spans_indices() ||
        std::ranges::count(model.plots, plot.name, &Plot::name) > 0)
        return plot.note;
    return fmt::format("(shows {} of {} states)", shown.size(), all.size());
}

std::vector<Plot> all_plots(const Model& model, bool has_reference) {
    std::vector<Plot> plots = file_plots(model, has_reference);
    for (Plot& plot : default_plots(model, has_reference))
        add_plot(plots, std::move(plot));
    return plots;
}

std::vector<Plot> chosen_plots(const Model& model, bool has_reference, std::string_view which) {
    if (which.empty()) {
        std::vector<Plot> plots = file_plots(model, has_reference);
        return plots.empty() ? default_plots(model, has_reference) : plots;
    }
    const std::vector<Plot> plots = all_plots(model, true);
    const auto found = std::ranges::find(plots, which, &Plot::name);
    if (found == plots.end()) {
        std::vector<std::string_view> names;
        names.reserve(plots.size());
        for (const Plot& plot : plots)
            names.emplace_back(plot.name);
        throw model::InputError(fmt::format("there is no plot {} (there are: {}){}", model::in_quotes(which),
                                            fmt::join(names, ", "), model::did_you_mean(which, names)));
    }
    if (found->kind == Plot::Kind::error && !has_reference) {
        throw model::InputError(
            fmt::format("the plot {} shows an error, but this run has no reference to measure it from",
                        model::in_quotes(which)));
    }
    return {*found};
}

} // namespace stepwell::draw
