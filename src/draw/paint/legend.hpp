// The key to a figure's series, in rows above it so that it never hides data.
#pragma once

#include "draw/canvas.hpp"

#include <span>

namespace stepwell::draw {

struct LegendEntry {
    const Series* series = nullptr; ///< null for a note
    std::string text;
};

/// How a series' line is drawn when text is `em` pixels high.
Pen pen_of(const Series& series, double em);

/// Fills `area` from the top, and returns the height used. Entries that don't fit are counted in a last one.
double paint_legend(Canvas& canvas, std::span<const LegendEntry> entries, const Rect& area, double em,
                    Color text);

} // namespace stepwell::draw
