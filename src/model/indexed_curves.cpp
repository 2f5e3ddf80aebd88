#include "model/indexed_curves.hpp"

#include <fmt/format.h>

namespace stepwell::model {
namespace {

constexpr std::size_t most_followed = 12; // all of so many elements get curves
constexpr std::size_t curves_of_more = 6;

} // namespace

Curve across_indices(Coordinate y, const Domain& domain) {
    return {
        .label = y.label, .x = {.label = domain.indices.front().name}, .y = std::move(y), .domain = domain};
}

void add_indexed_curves(Plot& plot, const Model& model, std::size_t group) {
    const Group& whole = model.groups[group];
    const auto coordinate = [&](const std::string& name, std::size_t element, std::size_t component) {
        return Coordinate{.label = component_name(name, whole.components, component),
                          .unit = whole.unit,
                          .column = whole.first + element * whole.components + component,
                          .stride = whole.components};
    };
    if (plot.spans_indices()) {
        for (std::size_t c = 0; c < whole.components; ++c)
            plot.curves.push_back(across_indices(coordinate(whole.name, 0, c), whole.domain));
        return;
    }
    const bool is_path = plot.kind == Plot::Kind::path;
    const std::size_t curves_each = is_path ? 1 : whole.components;
    const std::size_t count = whole.domain.count();
    const std::size_t picks = count * curves_each <= most_followed ? count : curves_of_more / curves_each;
    if (is_path) {
        plot.curves.push_back({.label = whole.name,
                               .x = coordinate(whole.name, 0, 0),
                               .y = coordinate(whole.name, 0, 1),
                               .domain = whole.domain});
    }
    for (std::size_t k = 0; k < picks; ++k) {
        const std::size_t element = spread_pick(k, picks, count);
        const std::string name = whole.name + whole.domain.subscript(element);
        if (is_path)
            plot.curves.push_back({name, coordinate(name, element, 0), coordinate(name, element, 1)});
        for (std::size_t c = 0; c < curves_each && !is_path; ++c) {
            const Coordinate y = coordinate(name, element, c);
            plot.curves.push_back({y.label, {.label = "t", .unit = model.shown_time}, y});
        }
    }
    if (picks < count)
        plot.note +=
            fmt::format("{}(follows {} of {} in {})", plot.note.empty() ? "" : " ", picks, count, whole.name);
}

} // namespace stepwell::model
