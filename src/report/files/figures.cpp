#include "report/files.hpp"

#include "draw/palette.hpp"
#include "draw/render.hpp"
#include "platform/files.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace stepwell::report {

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
                            .style = draw::method_style(choice.settings.method->name),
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
                            .style = draw::method_style(method.method->name),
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

void write_figure(const std::string& file, const draw::Figure& figure) {
    platform::write_file(file, draw::render(figure, draw::format_of(file)));
}

} // namespace stepwell::report
