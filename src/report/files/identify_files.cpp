#include "report/identify.hpp"

#include "analysis/reference/reference.hpp"
#include "draw/palette.hpp"
#include "draw/trace.hpp"
#include "model/suggestions.hpp"
#include "report/csv.hpp"
#include "report/format.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::report {
namespace {

using analysis::Identified;

void add_number(Csv& csv, std::optional<double> value, double unit = 1) {
    value ? csv.number(*value / unit) : csv.blank();
}

std::size_t drawn_scalar(const api::IdentifyResult& result, const std::string& which) {
    std::vector<std::string_view> names;
    for (const Identified& file : result.files)
        for (const analysis::PrintedScalar& column : file.printout.scalars)
            if (names.emplace_back(result.job.model->integrated[column.scalar].name()) == which ||
                which.empty())
                return column.scalar;
    if (which.empty())
        return 0;
    throw model::InputError(model::worded("<which>: no file has a column {}{}", model::in_quotes(which),
                                          model::did_you_mean(which, names)));
}

std::string_view method_of(const Identified& file) {
    return file.matches.empty() ? "none" : file.matches[0]->name;
}

/// Each of a few files has its own colour, and of many, each method.
draw::Series styled_series(const api::IdentifyResult& result, std::size_t index,
                           std::vector<std::string>& legend) {
    const std::string_view method = method_of(result.files[index]);
    const auto alike = std::ranges::count_if(result.files, [&](const Identified& file) {
        return file.status != Identified::Status::unreadable && method_of(file) == method;
    });
    const std::string label = fmt::format(
        "{}: {}",
        result.files.size() <= 8 || alike == 1 ? one_line(result.names[index]) : counted(alike, "file"),
        method);
    const auto place = static_cast<std::size_t>(std::ranges::find(legend, label) - legend.begin());
    return {.name = place == legend.size() ? legend.emplace_back(label) : "",
            .style = draw::nth_style(place)};
}

draw::Series truth_series(const api::Job& job, std::size_t column, double duration, const api::Host& host) {
    constexpr int points = 4000;
    const analysis::Pulse pulse = host.pulse("drawing");
    analysis::Reference truth(job, {.start = job.settings.start, .duration = duration});
    draw::Series series{.name = "the true motion", .style = draw::reference_style, .reference = true};
    for (int i = 0; i <= points && truth.trusted(); pulse(-1)) {
        const double t = job.settings.start + (duration * (1.0 * i / points));
        if (truth.advance_to(t, 10'000)) {
            series.points.push_back(
                {job.model->shown_time.shown(t), job.model->columns[column].unit.shown(truth.row()[column])});
            ++i;
        }
    }
    return series;
}

} // namespace

std::string grades_csv(const api::IdentifyResult& result) {
    const model::Model& model = *result.job.model;
    const std::vector<std::size_t> groups = result.measured_groups();
    Csv csv;
    for (const std::string_view name : {"file", "status", "message", "rows", "step", "precision", "matches"})
        csv.text(name);
    for (const std::size_t group : groups)
        csv.text("max_error." + model.groups[group].name);
    csv.end_row();
    for (std::size_t i = 0; i < result.files.size(); ++i) {
        const Identified& file = result.files[i];
        std::vector<std::string_view> matches(file.matches.size());
        std::ranges::transform(file.matches, matches.begin(), &MethodInfo::name);
        csv.text(result.names[i])
            .text(name_of(file.status))
            .text(one_line(file.message()))
            .integer(file.printout.rows());
        add_number(csv, file.step);
        csv.text(file.precision_name()).text(fmt::format("{}", fmt::join(matches, " ")));
        for (const std::size_t group : groups)
            add_number(csv, file.max_error(group), model.groups[group].unit.factor);
        csv.end_row();
    }
    return std::string(csv.rows());
}

draw::Figure identify_figure(const api::IdentifyResult& result, const std::string& which,
                             const api::Host& host) {
    const model::Model& model = *result.job.model;
    const std::size_t scalar = drawn_scalar(result, which);
    const model::Column& column = model.columns[model.integrated[scalar].column];
    draw::Figure figure{.name = "identify",
                        .title = model.title,
                        .x = {.name = "t", .unit = model.shown_time.text},
                        .y = {.name = column.name(), .unit = column.unit.text}};
    std::vector<std::string> legend;
    std::vector<double> spans;
    for (std::size_t i = 0; i < result.files.size(); ++i) {
        const Identified& file = result.files[i];
        const auto printed =
            std::ranges::find(file.printout.scalars, scalar, &analysis::PrintedScalar::scalar);
        if (printed == file.printout.scalars.end())
            continue;
        draw::Trace trace(16384, true);
        for (std::size_t row = 0; row < file.times.size(); ++row)
            trace.add({model.shown_time.shown(file.times[row]), column.unit.shown(printed->rows[row].value)});
        figure.series.emplace_back(styled_series(result, i, legend)).points = trace.points();
        spans.push_back(file.times.back() - result.job.settings.start);
    }
    double duration = 0;
    if (!spans.empty()) { // one very long file mustn't squeeze the rest
        std::ranges::sort(spans, {}, [](double span) { return std::abs(span); });
        const double usual = spans[spans.size() / 2];
        duration = std::abs(spans.back()) > 3 * std::abs(usual) ? usual : spans.back();
        if (duration != spans.back()) {
            const double from = model.shown_time.shown(result.job.settings.start);
            const double to = model.shown_time.shown(result.job.settings.start + duration);
            figure.x.range = {{std::min(from, to), std::max(from, to)}};
        }
    }
    figure.series.push_back(truth_series(result.job, model.integrated[scalar].column, duration, host));
    return figure;
}

} // namespace stepwell::report
