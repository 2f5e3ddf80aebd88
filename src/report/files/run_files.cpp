#include "report/files.hpp"

#include "analysis/reference/reference.hpp"
#include "draw/run_plots.hpp"
#include "report/files/run_sheet.hpp"
#include "report/text/phrases.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace stepwell::report {
namespace {

constexpr int smooth_curve_points = 2000;

/// The reference of a run that is being recorded.
class RunTruth : public analysis::Reference {
public:
    RunTruth(const api::Job& job, const api::Host& host)
        : Reference(job, job.settings), job_(job), host_(host) {}

    /// Empty where the truth isn't known, and once cancelled.
    std::span<const double> at(double t) {
        constexpr std::uint64_t steps_between_looks = 1000;
        while (!advance_to(t, steps_between_looks))
            if (!trusted() || !host_.go_on("running", (t - job_.settings.start) / job_.settings.duration))
                return {};
        return row();
    }

    /// A numerical reference has an error of its own, below which one measured in `column` means nothing.
    void describe(std::optional<std::size_t> column) const {
        if (column && kind() == analysis::ReferenceKind::numerical) {
            const model::Column& shown = job_.model->columns[*column];
            host_.note(fmt::format("reference: {}; its own error in {} is about {}", description(),
                                   shown.name(),
                                   quantity(own_error()[*column] / shown.unit.factor, shown.unit.text, 2)));
        }
        std::ranges::for_each(notes(), host_.warn);
    }

private:
    const api::Job& job_;
    const api::Host& host_;
};

class RunCsv final : public api::RunRecorder {
public:
    RunCsv(const api::Job& job, const std::string& file, const api::Host& host)
        : host_(host), columns_(*job.model, job.columns), sheet_(file, columns_) {
        if (columns_.need_reference())
            truth_.emplace(job, host);
    }

    void add(engine::Simulation& run) override {
        sheet_.add(run.steps(), run.time(), run.row(),
                   truth_ ? truth_->at(run.time()) : std::span<const double>());
    }

    void finish(const engine::Simulation& /*run*/, bool cancelled) override {
        if (!cancelled)
            sheet_.flushed().commit();
        else if (const std::filesystem::path aside = sheet_.flushed().commit_unfinished(); !aside.empty())
            host_.note("the earlier file stays, and the new rows are in " + aside.string());
        if (truth_)
            truth_->describe(
                std::ranges::find_if(columns_.picks(), &RunColumns::Pick::needs_reference)->first);
    }

private:
    const api::Host& host_;
    RunColumns columns_;
    std::optional<RunTruth> truth_;
    RunSheet sheet_;
};

bool plots_error(const model::Model& model, const std::string& name) {
    const auto plot = std::ranges::find(model.plots, name, &model::Plot::name);
    return plot != model.plots.end() ? plot->kind == model::Plot::Kind::error : name == "error";
}

class RunPlot final : public api::RunRecorder {
public:
    RunPlot(const api::Job& job, std::string file, const std::string& name, const api::Host& host)
        : job_(job), file_(std::move(file)), shows_error_(plots_error(*job.model, name)),
          long_steps_(job.settings.error_controlled() && !job.every),
          plots_(*job.model, {job.settings.start, job.settings.duration}, true, name),
          series_(plots_.add_run({}, {}, job.overrides)), times_(plots_.times_needed(job.overrides)),
          reached_(job.settings.start) {
        if (shows_error_ || job.model->has_exact())
            truth_.emplace(job, host);
    }

    void mark(std::span<const engine::Firing> firings) override {
        if (!long_steps_) // the repeat has its own, in step with its rows
            add_firings(firings);
    }

    void add(engine::Simulation& run) override {
        long_steps_ ? repeat_to(run.time()) : add_row(run);
        reached_ = run.time();
        steps_ = run.steps();
    }

    void finish(const engine::Simulation& run, bool /*cancelled*/) override {
        plots_.rename_run(series_, run.method().name,
                          legend_text(run.method().name, job_.settings, *job_.model));
        if (shows_error_) {
            truth_->describe(
                job_.model->groups[plots_.plots().front().curves.front().group.value_or(0)].first);
        } else if (truth_) {
            draw_reference();
            truth_->describe(std::nullopt);
        }
        write_figure(file_, plots_.figures().at(0));
    }

private:
    void add_firings(std::span<const engine::Firing> firings) {
        for (const engine::Firing& firing : firings)
            plots_.add_firing(series_, firing.source, firing.t, firing.row);
    }

    void add_row(engine::Simulation& run) {
        plots_.add_row(series_, run.steps(), run.time(), run.row(),
                       shows_error_ ? truth_->at(run.time()) : std::span<const double>());
    }

    void repeat_to(double t) {
        if (!repeat_) // only now is the tolerance chosen
            repeat_ = job_.start(job_.settings);
        const double length = t - reached_;
        if (!times_.empty()) {
            for (const double time : times_)
                if ((time - reached_) * length > 0 && (t - time) * length > 0 && repeat_->advance_to(time))
                    add_row(*repeat_);
            repeat_->advance_to(t);
            repeat_->take_firings();
            add_row(*repeat_);
            return;
        }
        const double share = length == 0 ? 0 : length / job_.settings.duration;
        const int least = length != 0 && repeat_->steps() < smooth_curve_points ? 8 : 1;
        const int pieces = std::max(least, static_cast<int>(share * smooth_curve_points));
        for (int left = pieces; left-- > 0;) {
            repeat_->advance_to(t - (length * left / pieces));
            add_firings(repeat_->take_firings());
            add_row(*repeat_);
        }
    }

    void draw_reference() {
        const double start = job_.settings.start;
        const double span = reached_ - start;
        const auto points =
            static_cast<int>(std::clamp<std::uint64_t>(4 * steps_, smooth_curve_points, 200'000));
        std::vector<double> times = times_;
        std::erase_if(times, [&](double t) { return (t - start) * span < 0 || (reached_ - t) * span <= 0; });
        for (int i = 0; i < points && times_.empty(); ++i)
            times.push_back(start + (span * i / points));
        times.push_back(reached_);
        for (const double t : times) {
            const std::span<const double> row = truth_->at(t);
            if (row.empty() || truth_->stop_time())
                break;
            plots_.add_reference_row(t, row);
        }
        plots_.name_reference(truth_->kind() == analysis::ReferenceKind::exact ? "exact"
                                                                               : "numerical reference");
    }

    const api::Job& job_;
    std::string file_;
    std::optional<RunTruth> truth_;
    bool shows_error_;
    bool long_steps_;
    draw::RunPlots plots_;
    std::size_t series_;
    std::vector<double> times_; ///< if the plot needs no others
    /// Repeats an error-controlled run, to draw the curve inside its long steps.
    std::optional<engine::Simulation> repeat_;
    double reached_;
    std::uint64_t steps_ = 0;
};

} // namespace

std::unique_ptr<api::RunRecorder> run_csv(const api::Job& job, const std::string& file,
                                          const api::Host& host) {
    return std::make_unique<RunCsv>(job, file, host);
}

std::unique_ptr<api::RunRecorder> run_plot(const api::Job& job, const std::string& file,
                                           const std::string& which, const api::Host& host) {
    return std::make_unique<RunPlot>(job, file,
                                     which.empty() ? draw::plot_names(*job.model, true).at(0) : which, host);
}

} // namespace stepwell::report
