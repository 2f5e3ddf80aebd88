#include "cli/run_recorders.hpp"

#include "cli/console.hpp"
#include "cli/findings.hpp"
#include "model/model.hpp"
#include "report/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace stepwell::cli {
namespace {

constexpr int smooth_curve_points = 2000;

/// Empty where the truth isn't known, and after Ctrl-C.
std::span<const double> truth_at(analysis::Reference& reference, double t) {
    constexpr std::uint64_t steps_between_looks = 1000;
    while (!reference.advance_to(t, steps_between_looks))
        if (!reference.trusted() || interrupted())
            return {};
    return reference.row();
}

const model::Plot* plot_in_file(const model::Model& model, const std::string& name) {
    const auto found = std::ranges::find(model.plots, name, &model::Plot::name);
    return found == model.plots.end() ? nullptr : &*found;
}

bool plots_error(const model::Model& model, const std::string& name) {
    const model::Plot* plot = plot_in_file(model, name);
    return plot != nullptr ? plot->kind == model::Plot::Kind::error : name == "error";
}

std::string first_plot(const model::Model& model) {
    return draw::plot_names(model, true).at(0);
}

/// A numerical reference has an error of its own, below which a measured error means nothing.
void describe_reference(const analysis::Reference& reference, const model::Model& model, std::size_t column) {
    if (reference.kind() != analysis::ReferenceKind::numerical)
        return;
    const model::Column& shown = model.columns[column];
    note(
        fmt::format("reference: {}; its own error in {} is about {}", reference.description(), shown.name,
                    report::quantity(reference.own_error()[column] / shown.unit.factor, shown.unit.text, 2)));
}

} // namespace

analysis::Problem problem_for(const Job& job) {
    return {.model = job.model, .compiled = job.compiled, .overrides = job.overrides};
}

const MethodInfo& settled_method(const Job& job, std::uint64_t most_steps) {
    engine::Simulation trial(job.compiled, job.settings, job.overrides);
    Progress progress("choosing a method");
    while (trial.steps() < most_steps && !trial.switched_at() &&
           trial.status() == engine::RunStatus::running) {
        trial.step(16);
        trial.take_firings();
        progress.update_or_throw(-1);
    }
    return trial.method();
}

CsvRecorder::CsvRecorder(const Job& job, report::RunColumns columns, const std::string& file)
    : model_(*job.model), columns_(std::move(columns)), file_(file) {
    if (columns_.need_reference())
        reference_.emplace(problem_for(job), job.settings);
    columns_.write_header(csv_);
}

void CsvRecorder::add(engine::Simulation& run) {
    constexpr std::size_t bytes_a_write = std::size_t{1} << 16U;
    const double t = run.time();
    columns_.write_row(csv_, run.steps(), t, run.row(),
                       reference_ ? truth_at(*reference_, t) : std::span<const double>());
    if (csv_.rows().size() > bytes_a_write) {
        file_.write(csv_.rows());
        csv_.clear();
    }
}

void CsvRecorder::finish() {
    file_.write(csv_.rows());
    if (!interrupted())
        file_.commit();
    else if (const std::filesystem::path aside = file_.commit_unfinished(); !aside.empty())
        note("the earlier file stays, and the new rows are in " + aside.string());
    if (!reference_)
        return;
    const auto compared = std::ranges::find_if(columns_.picks(), &report::RunColumns::Pick::needs_reference);
    describe_reference(*reference_, model_, compared->first);
    std::ranges::for_each(reference_->notes(), warn);
}

PlotRecorder::PlotRecorder(const Job& job, const std::string& which)
    : job_(job), name_(which.empty() ? first_plot(*job.model) : which),
      shows_error_(plots_error(*job.model, name_)), plots_(*job.model, true, name_),
      reached_(job.settings.start) {
    series_ = plots_.add_run({}, {}, job.overrides);
    if (shows_error_ || job.model->has_exact())
        reference_.emplace(problem_for(job), job.settings);
    if (job.settings.error_controlled() && !job.every)
        follower_.emplace(job.compiled, job.settings, job.overrides);
}

void PlotRecorder::mark(std::span<const engine::Firing> firings) {
    if (follower_) // it has its own, in step with its rows
        return;
    for (const engine::Firing& firing : firings)
        plots_.add_firing(series_, firing.t, firing.row);
}

void PlotRecorder::add(engine::Simulation& run) {
    if (follower_)
        follow_to(run.time());
    else
        add_row(run);
    reached_ = run.time();
    steps_ = run.steps();
}

void PlotRecorder::add_row(engine::Simulation& run) {
    plots_.add_row(series_, run.steps(), run.time(), run.row(),
                   shows_error_ ? truth_at(*reference_, run.time()) : std::span<const double>());
}

void PlotRecorder::follow_to(double t) {
    const double length = t - reached_;
    const double share = length == 0 ? 0 : length / job_.settings.duration;
    const int least = length != 0 && follower_->steps() < smooth_curve_points ? 8 : 1;
    const int pieces = std::max(least, static_cast<int>(share * smooth_curve_points));
    for (int left = pieces; left-- > 0;) {
        follower_->advance_to(t - (length * left / pieces));
        for (const engine::Firing& firing : follower_->take_firings())
            plots_.add_firing(series_, firing.t, firing.row);
        add_row(*follower_);
    }
}

void PlotRecorder::draw_reference() {
    const double start = job_.settings.start;
    const double span = reached_ - start;
    const auto points = static_cast<int>(std::clamp<std::uint64_t>(4 * steps_, smooth_curve_points, 200'000));
    for (int i = 0; i <= points; ++i) {
        const double t = i == points ? reached_ : start + (span * i / points);
        const std::span<const double> row = truth_at(*reference_, t);
        if (row.empty() || reference_->stop_time())
            break;
        plots_.add_reference_row(t, row);
    }
    plots_.name_reference(reference_->kind() == analysis::ReferenceKind::exact ? "exact"
                                                                               : "numerical reference");
}

draw::Figure PlotRecorder::finish(const MethodInfo& last) {
    plots_.rename_run(series_, last.name, legend_text(last.name, job_.settings, *job_.model));
    if (reference_ && !shows_error_)
        draw_reference();
    if (shows_error_) {
        const std::size_t group = plots_.plots().front().curves.front().group.value_or(0);
        describe_reference(*reference_, *job_.model, job_.model->groups[group].first);
    }
    if (reference_)
        std::ranges::for_each(reference_->notes(), warn);
    return plots_.figures().at(0);
}

} // namespace stepwell::cli
