#include "viewer/core/paint/next_step.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/lettering.hpp"
#include "draw/paint/paint_figure.hpp"

#include <algorithm>

namespace stepwell::viewer {
namespace {

/// Each stage is a point and an arrow along its slope. A label moves down until it is clear of the others.
void paint_stages(draw::Canvas& canvas, const StepDiagram& diagram, const draw::Axes& axes, double em) {
    const draw::Color color = diagram.figure.series.back().style.color;
    std::vector<draw::Rect> labels;
    for (std::size_t i = 0; i < diagram.stages.size(); ++i) {
        const auto& [at, slope] = diagram.stages[i];
        const draw::Segment step{axes(at), axes({at.x + diagram.length, at.y + slope * diagram.length})};
        if (!axes.box.contains(step.from))
            continue;
        draw::draw_arrow(canvas, {step.from, step.at(std::min(0.2, 4.5 * em / step.length()))}, axes.box,
                         {color, 0.13 * em}, 0.6 * em);
        draw::draw_circle(canvas, {step.from, 0.3 * em}, draw::no_color, {color, 0.12 * em});

        const bool highest = std::ranges::none_of(
            diagram.stages, [&](const StageSlope& other) { return other.at.x == at.x && other.at.y > at.y; });
        auto label =
            draw::Rect::around(step.from + draw::Point{0, highest ? -1.2 * em : 1.2 * em}, 2 * em, em);
        while (std::ranges::any_of(labels, [&](const draw::Rect& other) { return other.overlaps(label); }))
            label = label.inset(0, 1.2 * em, 0, -1.2 * em);
        labels.push_back(label);
        draw::Lettering{canvas, em}.draw(label.centre(), draw::anchor::middle, "k" + std::to_string(i + 1));
    }
}

} // namespace

void paint_next_step(draw::Canvas& canvas, const std::optional<StepDiagram>& diagram,
                     const draw::Rect& area) {
    const double em = std::clamp(std::min(area.width() / 28, area.height() / 24), 10.0, 26.0);
    if (diagram) {
        paint_stages(canvas, *diagram, draw::paint_figure(canvas, diagram->figure, area, em), em);
        return;
    }
    canvas.fill_rect(area, draw::paper);
    draw::Lettering{canvas, em, draw::faint_ink}.draw(area.centre(), draw::anchor::middle,
                                                      "This run has no next step.");
}

} // namespace stepwell::viewer
