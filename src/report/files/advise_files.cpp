#include "report/files.hpp"

#include "draw/palette.hpp"
#include "draw/render.hpp"
#include "draw/trace.hpp"
#include "platform/files.hpp"
#include "report/output_checks.hpp"
#include "report/text/phrases.hpp"

#include <algorithm>
#include <array>

namespace stepwell::report {

namespace {

const std::array<std::string, 3> advice_files{"report.md", "work-precision.png", "error.png"};

/// The best choice's errors through the run, for its worst member.
draw::Figure budget_use_figure(const api::AdviseResult& found) {
    const model::Model& model = *found.job.model;
    const analysis::Choice& best = found.advice.choices[*found.advice.best];
    const analysis::Budget& budget = found.question.budget;
    const analysis::Problem problem = found.job.member(best.verdict.worst_member);
    std::vector<analysis::Bound> shown;
    std::ranges::copy_if(budget, std::back_inserter(shown), [](const auto& bound) { return !bound.source; });
    std::vector<draw::Trace> traces(shown.size());
    analysis::ComparisonWatch watch;
    watch.runs.emplace_back([&](engine::Simulation& run, auto, analysis::Row truth) {
        for (std::size_t i = 0; i < shown.size(); ++i)
            traces[i].add(
                {model.shown_time.shown(run.time()), analysis::distance(run.row(), truth, *shown[i].slice)});
    });
    const analysis::Truth truth =
        analysis::compare(problem, {problem, found.question.span}, {&best.settings, 1}, watch).truth;

    draw::Figure figure{.title = fmt::format("{}: {}, {}", model.title, best.settings.method->name,
                                             pace_text(best.settings, model)),
                        .x = {.name = "t", .unit = model.shown_time.text},
                        .y = {.name = "error / bound", .range = draw::Range{0, 1.1}},
                        .guides = {{.value = 1, .label = "budget"}}};
    for (std::size_t i = 0; i < shown.size(); ++i) {
        figure.series.push_back(
            {.name = shown[i].name, .style = draw::nth_style(i), .points = traces[i].points()});
        for (draw::Point& point : figure.series.back().points)
            point.y /= analysis::limit_of(shown[i], model, truth);
    }
    return figure;
}

TextTable facts_table(const api::AdviseResult& found) {
    const api::Job& job = found.job;
    TextTable table({{"Setting"}, {"Value"}});
    table.add_row({"model", heading(job)});
    const std::vector<double> values = model::parameter_values(*job.model, job.overrides);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const model::ParameterScalar& scalar = job.model->parameter_scalars[i];
        const model::Parameter& parameter = job.model->parameters[scalar.owner];
        if (!parameter.derived && std::ranges::count(job.plan.varied(), i, &analysis::Varied::parameter) == 0)
            table.add_row({scalar.name, quantity(parameter.unit.shown(values[i]), parameter.unit.text, 12)});
    }
    if (!job.plan.varied().empty())
        table.add_row({"members", fmt::format("{}, from {} to {}", job.plan.members(), job.plan.describe(0),
                                              job.plan.describe(job.plan.members() - 1))});
    if (found.advice.best) {
        const engine::Settings& best = found.advice.choices[*found.advice.best].settings;
        const bool controlled = best.error_controlled();
        table.add_row({"method", std::string(best.method->name)});
        table.add_row({"step", controlled ? "error-controlled" : exact_number(best.step) + " s"});
        table.add_row({"tolerances", controlled ? fmt::format("rtol {}, atol {}", best.rtol,
                                                              std::abs(std::ranges::min(best.atol)))
                                                : "none: the step is fixed"});
    }
    table.add_row({"seed", std::to_string(job.plan.seed())});
    table.add_row({"version", "stepwell " STEPWELL_VERSION});
    return table;
}

} // namespace

void check_advice_folder(const std::filesystem::path& folder, const model::Model& model,
                         const api::Host& host) {
    check_output_folder(folder, advice_files, model);
    if (!draw::available())
        host.warn("this build has no Qt, so the report has no plots");
}

std::vector<std::string> write_advice_files(const std::filesystem::path& folder,
                                            const api::AdviseResult& found, const std::string& export_line) {
    platform::make_folder(folder);
    std::vector<std::string> written{advice_files[0]};
    Page page;
    page.say(found.job.model->about);
    page.table(facts_table(found));
    const auto add_picture = [&](const draw::Figure& figure, std::string_view caption,
                                 const std::string& file) {
        if (figure.series.empty() || !draw::available())
            return;
        platform::write_file(folder / file, draw::render(figure, draw::Format::png));
        page.picture(caption, file);
        written.push_back(file);
    };
    add_picture(work_precision_figure(found), "Error against work for the leading methods", advice_files[1]);
    if (found.advice.best)
        add_picture(budget_use_figure(found), "The chosen method's error through the run", advice_files[2]);
    write_advice(page, found, export_line);
    page.say("Errors are measured at the ends of steps and at events, for these parameters and this duration "
             "only. "
             "Methods are ranked by evaluations of the model, not by wall time.");
    platform::write_file(
        folder / advice_files[0],
        fmt::format("# Advice for {}\n\n{}", markdown_text(found.job.model->title), page.markdown()));
    return written;
}

} // namespace stepwell::report
