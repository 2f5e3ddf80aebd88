#include "viewer/core/step_diagram.hpp"

#include "draw/palette.hpp"
#include "draw/plot_choice.hpp"
#include "draw/ranges.hpp"
#include "model/indexed_curves.hpp"
#include "viewer/core/setup.hpp"

#include <stepwell/step.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr int curve_pieces = 48;

std::vector<draw::Point> rk4_curve(engine::Simulation& run, std::size_t scalar, double length, int substeps) {
    const auto rates = [&run](double t, const std::vector<double>& state) { return run.rates(t, state); };
    const double start = run.time();
    const double dt = length / (curve_pieces * substeps);
    std::vector<double> state = run.state();
    std::vector<draw::Point> curve{{start, state[scalar]}};
    for (int i = 0; i < curve_pieces * substeps; ++i) {
        stepwell::step(stepwell::rk4, rates, state, {start + i * dt, dt});
        if ((i + 1) % substeps == 0)
            curve.push_back({start + (i + 1) * dt, state[scalar]});
    }
    return curve;
}

/// The solution through the run's own present state, which is what the step tries to follow; the reference
/// is elsewhere by now. Refined until two curves agree to well under a pixel.
std::vector<draw::Point> true_curve(engine::Simulation& run, std::size_t scalar, double length,
                                    std::uint64_t model_size) {
    if (model_size > 500'000) // it would hold the window up
        return {};
    std::vector<draw::Point> coarse = rk4_curve(run, scalar, length, 1);
    for (int substeps = 2; substeps == 2 || static_cast<std::size_t>(substeps) * model_size < 20'000;
         substeps *= 4) {
        std::vector<draw::Point> fine = rk4_curve(run, scalar, length, substeps);
        draw::Extent extent;
        for (const draw::Point point : fine)
            extent.include(point.y);
        const double tolerance = 1e-3 * extent.span() + 1e-14 * extent.magnitude();
        if (std::ranges::equal(coarse, fine, [&](draw::Point a, draw::Point b) {
                return std::abs(a.y - b.y) <= tolerance;
            })) {
            return fine;
        }
        coarse = std::move(fine);
    }
    return {};
}

/// Applies `change` to every value, given its time.
void change_values(StepDiagram& diagram, const auto& change) {
    for (draw::Series& series : diagram.figure.series)
        for (draw::Point& point : series.points)
            point.y = change(point);
    for (StageSlope& stage : diagram.stages)
        stage.at.y = change(stage.at);
}

draw::Extent values_of(const StepDiagram& diagram) {
    draw::Extent extent;
    for (const draw::Series& series : diagram.figure.series)
        for (const draw::Point point : series.points)
            extent.include(point.y);
    for (const StageSlope& stage : diagram.stages)
        extent.include(stage.at.y);
    return extent;
}

void subtract_first_slope_if_it_hides_all(StepDiagram& diagram, draw::Point start, double slope) {
    StepDiagram bent = diagram;
    change_values(bent, [&](draw::Point point) { return point.y - (start.y + slope * (point.x - start.x)); });
    const draw::Extent plain = values_of(diagram);
    const double bend = values_of(bent).span();
    if (bend < 0.08 * plain.span() && bend > 1e-11 * plain.magnitude()) {
        for (StageSlope& stage : bent.stages)
            stage.slope -= slope;
        bent.figure.y.name += " above the dashed line";
        diagram = std::move(bent);
    }
}

} // namespace

std::optional<StepDiagram> diagram_of_next_step(const model::Model& model, const MethodRun& shown,
                                                std::size_t scalar, bool magnify) {
    if (!shown.running() || scalar >= model.integrated.size())
        return std::nullopt;
    engine::Simulation run = shown.simulation;
    if (shown.settings.error_controlled() && run.time() != shown.settings.start)
        run.step(); // a tick falls inside one of its steps
    engine::Simulation after = run;
    if (!after.step())
        return std::nullopt;
    const std::size_t index = model.integrated[scalar].column;
    const model::Column column = model.columns[index];
    const draw::Point start{run.time(), run.row()[index]};
    const draw::Point landing{after.time(), after.row()[index]};
    const double slope = run.rates(start.x, run.state())[scalar];

    StepDiagram diagram{.figure = {.x = {.name = "t", .unit = model.time_unit.text},
                                   .y = {.name = column.name(), .unit = column.unit.text}},
                        .length = landing.x - start.x};
    diagram.figure.series = {
        {.name = "true curve",
         .style = draw::reference_style,
         .points = true_curve(run, scalar, diagram.length, work_of_an_evaluation(model) + 50),
         .reference = true},
        {.name = "one slope alone",
         .style = {{90, 90, 90}, draw::Dash::dashed},
         .shape = draw::Shape::line_and_points,
         .points = {start, {landing.x, start.y + slope * diagram.length}}},
        {.name = std::string(shown.method_name()) + " lands",
         .style = {shown.style.color},
         .shape = draw::Shape::points,
         .points = {landing}}};
    for (const engine::Stage& stage : run.next_stages())
        diagram.stages.push_back({{stage.t, stage.row[index]}, stage.slope[index] / column.unit.factor});
    change_values(diagram, [&column](draw::Point point) { return column.unit.shown(point.y); });
    if (magnify) {
        subtract_first_slope_if_it_hides_all(diagram, {start.x, column.unit.shown(start.y)},
                                             slope / column.unit.factor);
    }

    draw::Extent times{std::min(start.x, landing.x), std::max(start.x, landing.x)};
    for (const StageSlope& stage : diagram.stages)
        times.include(stage.at.x);
    const draw::Extent values = values_of(diagram);
    diagram.figure.x.range = {times.low - 0.15 * times.span(), times.high + 0.25 * times.span()};
    if (values.span() > 1e-13 * values.magnitude())
        diagram.figure.y.range = {values.low - 0.25 * values.span(), values.high + 0.25 * values.span()};
    return diagram;
}

std::vector<std::size_t> scalars_to_show(const model::Model& model) {
    std::vector<std::size_t> scalars(std::min<std::size_t>(model.integrated.size(), 500));
    for (std::size_t k = 0; k < scalars.size(); ++k)
        scalars[k] = model::spread_pick(k, scalars.size(), model.integrated.size());
    return scalars;
}

std::size_t first_scalar_to_show(const model::Model& model) {
    return model.groups[draw::leading_group(model)].components > 1 ? 1 : 0;
}

std::string text_of(const StepDiagram& diagram) {
    std::vector<std::string> parts;
    parts.reserve(diagram.stages.size() + diagram.figure.series.size());
    for (const StageSlope& stage : diagram.stages)
        parts.push_back(fmt::format("k{}: {:g}", parts.size() + 1, stage.slope));
    for (const draw::Series& series : diagram.figure.series)
        if (!series.points.empty())
            parts.push_back(fmt::format("{}: {:g}", series.name, series.points.back().y));
    return fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace stepwell::viewer
