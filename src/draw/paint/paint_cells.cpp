#include "draw/paint/paint_cells.hpp"

#include "draw/elements.hpp"
#include "draw/paint/paint_figure.hpp"
#include "draw/palette.hpp"

namespace stepwell::draw {

void paint_cells(Canvas& canvas, const model::Plot& plot, const Shot& shot, const Rect& box, double em) {
    const model::Curve& curve = plot.curves.front();
    const bool is_field = plot.kind == model::Plot::Kind::field;
    // That of the whole motion, so that it stands still.
    const Extent& seen = shot.bounds[1];
    const model::Range own = plot.y_range.value_or(model::Range{seen.low, seen.high});
    Range range{curve.y.unit.shown(own.low), curve.y.unit.shown(own.high)};
    if (const double margin = 0.05 * (range.high - range.low); !is_field && !plot.y_range && !plot.log)
        range = {range.low - margin, range.high + margin};

    const Rect area = box.inset(0, em, 0, 0); // under the notes
    const double width = area.width() / static_cast<double>(shot.actors.size());
    Figure profiles{.x = {.name = curve.x.label},
                    .y = {.name = curve.y.label, .unit = curve.y.unit.text, .log = plot.log, .range = range}};
    const auto capacity = static_cast<std::size_t>(std::max(4 * area.width(), 1.0));
    double left = area.left;
    for (const Actor& actor : shot.actors) {
        if (is_field) {
            Figure figure = field_figure(curve, actor.pose.cells);
            figure.field->value.range = range;
            paint_figure(canvas, figure, {left, area.top, left + width, area.bottom},
                         std::min(0.8 * em, width / 30));
            left += width;
            continue;
        }
        profiles.series.push_back(
            {.style = actor.style, .points = profile_of(curve, actor.pose.cells, capacity)});
        if (actor.truth) {
            profiles.series.push_back({.style = reference_style,
                                       .points = profile_of(curve, actor.truth->cells, capacity),
                                       .reference = true});
        }
    }
    const model::Domain::Index& index = curve.domain.indices.front();
    profiles.x.range = {static_cast<double>(index.first) - 1,
                        static_cast<double>(index.first) + static_cast<double>(index.count)};
    if (!is_field)
        paint_figure(canvas, profiles, area, 0.8 * em);
}

} // namespace stepwell::draw
