#include "draw/paint/legend.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/lettering.hpp"

namespace stepwell::draw {
namespace {

void paint_swatch(Canvas& canvas, const Series& series, Point left, double em) {
    const Point right = left + Point{1.7 * em, 0};
    if (series.shape != Shape::points && series.shape != Shape::bars)
        draw_line(canvas, {left, right}, pen_of(series, em));
    if (series.shape != Shape::line && series.shape != Shape::region)
        draw_circle(canvas, {(left + right) * 0.5, 0.25 * em}, series.style.color);
}

} // namespace

Pen pen_of(const Series& series, double em) {
    return pen_of(series.style, std::max(1.0, em * (series.reference ? 0.3 : 0.125)));
}

double paint_legend(Canvas& canvas, std::span<const LegendEntry> entries, const Rect& area, double em,
                    Color text) {
    const double row_height = 1.35 * em;
    Point at{area.left, area.top + row_height / 2};
    const Lettering names{canvas, 0.9 * em, text};
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const double swatch = entries[i].series != nullptr ? 2.1 * em : 0;
        const double width = std::min(swatch + names.width(entries[i].text), area.width());
        const bool last_row = at.y + 1.5 * row_height > area.bottom;
        const double reserved = last_row && i + 1 < entries.size() ? 5 * em : 0;
        if (at.x > area.left && at.x + width + reserved > area.right) {
            if (last_row) {
                names.draw(at, anchor::left, "+" + std::to_string(entries.size() - i) + " more");
                break;
            }
            at = {area.left, at.y + row_height};
        }
        if (entries[i].series != nullptr)
            paint_swatch(canvas, *entries[i].series, at, em);
        names.draw(at + Point{swatch, 0}, anchor::left, entries[i].text, area.width() - swatch);
        at.x += width + 1.2 * em;
    }
    return entries.empty() ? 0 : at.y + row_height / 2 - area.top;
}

} // namespace stepwell::draw
