#include "report/files.hpp"

#include "analysis/rows.hpp"
#include "analysis/stability/regions.hpp"
#include "analysis/words.hpp"
#include "draw/palette.hpp"
#include "model/method/own_method.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace stepwell::report {
namespace {

draw::Style style_in(const draw::Figure& figure, const MethodInfo& method) {
    std::vector<draw::Style> taken(figure.series.size());
    std::ranges::transform(figure.series, taken.begin(), &draw::Series::style);
    return draw::apart_from(taken, draw::method_style(method.name));
}

} // namespace

draw::Figure work_precision_figure(const api::AdviseResult& found) {
    constexpr std::size_t most_methods = 8; // more can't be told apart
    const std::size_t ticks = std::max<std::size_t>(found.question.ticks.size(), 1);
    const analysis::Budget& budget = found.question.budget;
    draw::Figure figure{.name = "work-precision",
                        .title = found.job.model->title + ": work and precision",
                        .x = {.name = "evaluations", .log = true},
                        .y = {.name = budget.size() == 1 ? fmt::format("error in {} / {}", budget[0].name,
                                                                       budget[0].size_text())
                                                         : "largest error / its bound",
                              .log = true},
                        .guides = {{.value = 1, .label = "budget"}}};
    for (std::size_t i = 0; i < found.advice.choices.size() && figure.series.size() < most_methods;
         i += ticks) {
        const analysis::Choice& choice = found.advice.choices[i];
        draw::Series series{.name = std::string(choice.settings.method->name),
                            .style = style_in(figure, *choice.settings.method),
                            .shape = draw::Shape::line_and_points};
        for (const analysis::Effort& effort : choice.efforts)
            if (effort.excess < 1e6) // beyond that it has blown up
                series.points.push_back({effort.evaluations, effort.excess});
        if (!series.points.empty())
            figure.series.push_back(std::move(series));
    }
    return figure;
}

draw::Figure convergence_figure(const api::ConvergeResult& result) {
    const model::Model& model = *result.job.model;
    draw::Figure figure{.name = "convergence",
                        .title = model.title + ": convergence",
                        .x = {.name = "step", .unit = model.time_unit.text, .log = true},
                        .y = {.name = "relative error of the whole state", .log = true}};
    for (const analysis::MethodConvergence& method : result.methods) {
        draw::Series series{.name = std::string(method.method->name),
                            .style = style_in(figure, *method.method),
                            .shape = draw::Shape::line_and_points};
        if (method.observed_order)
            series.name += fmt::format(" (order {:.2f})", *method.observed_order);
        for (const analysis::Level& level : method.levels)
            series.points.push_back({level.step, level.norm});
        if (!series.points.empty())
            figure.series.push_back(std::move(series));
    }
    return figure;
}

draw::Figure stability_figure(const api::StabilityResult& result, const api::Host& host) {
    std::vector<const MethodInfo*> methods;
    double least_limit = analysis::unbounded;
    for (const analysis::MethodStability& method : result.methods) {
        const model::Update* update = model::update_of(*method.method);
        if (update != nullptr && (update->reads_parameters || update->has_units))
            host.warn(fmt::format("the plot leaves out {}: its lines read a parameter or a unit, so "
                                  "it has no one region",
                                  method.method->name));
        else if (!method.refusal)
            methods.push_back(method.method);
        if (method.max_step > 0)
            least_limit = std::min(least_limit, method.max_step);
    }
    std::vector<double> steps = result.job.steps;
    if (steps.empty() && result.fastest_rate > 0)
        steps = {std::isfinite(least_limit) ? least_limit : 1 / result.fastest_rate};
    const double farthest = steps.empty() ? 0 : std::ranges::max(steps) * result.fastest_rate;
    const auto [reach, regions] = analysis::stability_regions(methods, farthest, host.pulse("drawing"));

    draw::Figure figure{.name = "stability",
                        .title = result.job.model->title + ": stability",
                        .note = "stable where tinted:",
                        .x = {.name = "step × eigenvalue, real part", .range = {{-reach, reach / 2}}},
                        .y = {.name = "imaginary part", .range = {{-reach, reach}}},
                        .guides = {{.at = draw::Guide::At::x}, {.at = draw::Guide::At::y}},
                        .equal_aspect = true,
                        .width = 820,
                        .height = 1000};
    for (const analysis::Region& region : regions) {
        draw::Series& series = figure.series.emplace_back(
            std::string(region.method->name), style_in(figure, *region.method), draw::Shape::region);
        for (const analysis::Outline& outline : region.outlines) {
            for (const std::complex<double> z : outline)
                series.points.push_back({z.real(), z.imag()});
            series.points.push_back({analysis::unknown, analysis::unknown});
        }
    }
    constexpr std::size_t black = 7;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        draw::Series& series =
            figure.series.emplace_back("modes at " + analysis::interval(steps[i]),
                                       draw::nth_style(black - (i % 8)), draw::Shape::points);
        std::set<std::pair<double, double>> taken; // a path has thousands, nearly alike
        for (const std::complex<double> rate : result.modes) {
            const std::complex<double> z = steps[i] * rate;
            if (taken.emplace(std::round(50 * z.real() / reach), std::round(50 * z.imag() / reach)).second)
                series.points.insert(series.points.end(), {{z.real(), z.imag()}, {z.real(), -z.imag()}});
        }
    }
    return figure;
}

} // namespace stepwell::report
