#include "report/files.hpp"

#include "analysis/sampling.hpp"
#include "draw/render.hpp"
#include "draw/run_plots.hpp"
#include "report/files/run_sheet.hpp"
#include "report/output_checks.hpp"
#include "report/text/phrases.hpp"

#include <algorithm>

namespace stepwell::report {

namespace {

using analysis::Row;

constexpr double points_a_curve = 2000;

using analysis::TimeGrid;

/// Repeats a run, to see it at other times than its steps.
class RepeatedRun : public analysis::ReferenceReader {
public:
    RepeatedRun(engine::Simulation run, analysis::Sampler sampler, analysis::MeasuredRun::Observer observer)
        : run_(std::move(run)), sampler_(std::move(sampler)), observer_(std::move(observer)) {}

    [[nodiscard]] std::optional<double> next_time() const override {
        return done_ ? std::nullopt : std::optional(run_.time());
    }

    void see(const analysis::Reference& reference, bool /*known*/) override {
        observer_(run_, run_.take_firings(), reference.row());
        done_ = !sampler_.advance(run_);
    }

private:
    engine::Simulation run_;
    analysis::Sampler sampler_;
    analysis::MeasuredRun::Observer observer_;
    bool done_ = false;
};

/// The reference on a grid of times, for as long as it is known, and last at its stop.
class ReferenceSampler : public analysis::ReferenceReader {
public:
    ReferenceSampler(TimeGrid grid, analysis::Reference scout, analysis::Survey::Observer observer)
        : grid_(grid), scout_(std::move(scout)), observer_(std::move(observer)), time_(grid.time()) {}

    [[nodiscard]] std::optional<double> next_time() const override { return time_; }

    void see(const analysis::Reference& reference, bool known) override {
        if (known)
            observer_(grid_.index(), *time_, reference);
        if (!known || grid_.at_end() || scout_.stop_time()) {
            time_.reset();
            return;
        }
        grid_.advance();
        if (!reference.firing_counts().empty())
            scout_.advance_to(grid_.time());
        time_ = scout_.stop_time().value_or(grid_.time());
    }

private:
    TimeGrid grid_;
    analysis::Reference scout_; ///< one time ahead, to find the stop
    analysis::Survey::Observer observer_;
    std::optional<double> time_;
};

std::string_view method_name(const engine::Settings& run) {
    return run.method != nullptr ? run.method->name : "automatic";
}

/// A user's name for a plot, as a file in the folder and nowhere else.
std::string plot_file(std::string name) {
    const auto unsafe = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; };
    std::ranges::replace_if(name, unsafe, '_');
    return name + ".png";
}

class CompareFiles final : public api::CompareRecorder {
public:
    CompareFiles(const api::Job& job, const std::optional<std::filesystem::path>& folder, bool has_reference,
                 const api::Host& host);

    analysis::ComparisonWatch watch(std::uint64_t member, const analysis::Problem& problem) override;
    std::vector<std::string> finish(analysis::ReferenceKind kind) override;

private:
    [[nodiscard]] std::string run_file(std::size_t run, std::uint64_t member) const;
    [[nodiscard]] std::string member_suffix(std::uint64_t member) const;
    [[nodiscard]] std::string label(std::string_view method, const engine::Settings& run,
                                    std::uint64_t member) const;
    /// Null if no sheets are made.
    RunSheet* open(const std::string& name);
    analysis::MeasuredRun::Observer watch_run(std::size_t run, std::uint64_t member,
                                              const analysis::Problem& problem);
    void watch_reference(std::uint64_t member, const analysis::Problem& problem,
                         analysis::ComparisonWatch& watch);

    const api::Job& job_;
    std::filesystem::path folder_;
    bool has_sheets_;
    std::vector<engine::Settings> runs_;
    bool has_reference_;
    RunColumns columns_;
    draw::RunPlots plots_;
    std::vector<std::string> plot_files_;
    std::vector<std::unique_ptr<RunSheet>> sheets_;
    std::vector<std::unique_ptr<analysis::ReferenceReader>> samplers_;
};

CompareFiles::CompareFiles(const api::Job& job, const std::optional<std::filesystem::path>& folder,
                           bool has_reference, const api::Host& host)
    : job_(job), folder_(folder.value_or("")), has_sheets_(folder.has_value()), runs_(job.runs()),
      has_reference_(has_reference), columns_(*job.model, job.columns),
      plots_(*job.model, {job.settings.start, job.settings.duration}, has_reference) {
    if (draw::available() || !has_sheets_)
        std::ranges::transform(draw::plot_names(*job.model, has_reference), std::back_inserter(plot_files_),
                               plot_file);
    else
        host.warn(model::worded("this build has no Qt, so <out> gets the CSV files but no plots"));
    if (!has_sheets_)
        return;
    std::vector<std::string> names = plot_files_;
    for (std::uint64_t member = 0; member < job.plan.members(); ++member) {
        names.push_back("reference" + member_suffix(member));
        for (std::size_t run = 0; run < runs_.size(); ++run)
            names.push_back(run_file(run, member));
    }
    check_output_folder(folder_, names, *job.model);
    platform::make_folder(folder_);
}

std::string CompareFiles::member_suffix(std::uint64_t member) const {
    return job_.plan.varied().empty() ? ".csv" : fmt::format("_member{}.csv", member);
}

std::string CompareFiles::run_file(std::size_t run, std::uint64_t member) const {
    const engine::Settings& own = runs_[run];
    const bool ambiguous = std::ranges::any_of(
        job_.steps, [&](double step) { return step != own.step && number(step) == number(own.step); });
    const std::string step = ambiguous ? exact_number(own.step) : number(own.step);
    return fmt::format("{}_{}{}", method_name(own), own.error_controlled() ? "rtol" + number(own.rtol) : step,
                       member_suffix(member));
}

std::string CompareFiles::label(std::string_view method, const engine::Settings& run,
                                std::uint64_t member) const {
    const std::string text = legend_text(method, run, *job_.model);
    return job_.plan.varied().empty() ? text : text + ", " + job_.plan.describe(member);
}

RunSheet* CompareFiles::open(const std::string& name) {
    return has_sheets_ ? sheets_.emplace_back(std::make_unique<RunSheet>(folder_ / name, columns_)).get()
                       : nullptr;
}

analysis::MeasuredRun::Observer CompareFiles::watch_run(std::size_t run, std::uint64_t member,
                                                        const analysis::Problem& problem) {
    using Fired = std::span<const engine::Firing>;
    const engine::Settings& settings = runs_[run];
    if (engine::refusal(*problem.compiled, settings, problem.overrides))
        return {};
    const auto write = [sheet = open(run_file(run, member))](engine::Simulation& now, Fired, Row reference) {
        if (sheet != nullptr)
            sheet->add(now.steps(), now.time(), now.row(), reference);
    };
    const std::size_t series = plots_.add_run(
        method_name(settings), label(method_name(settings), settings, member), problem.overrides);
    const auto plot = [this, series, member, &settings](engine::Simulation& now, Fired fired, Row reference) {
        if (settings.method == nullptr)
            plots_.rename_run(series, now.method().name, label(now.method().name, settings, member));
        for (const engine::Firing& firing : fired)
            plots_.add_firing(series, firing.source, firing.t, firing.row);
        plots_.add_row(series, now.steps(), now.time(), now.row(), reference);
    };
    const auto sample = [&](analysis::SaveAt save, analysis::MeasuredRun::Observer observer) {
        samplers_.push_back(std::make_unique<RepeatedRun>(
            problem.start(settings), analysis::Sampler(settings, save), std::move(observer)));
    };
    const bool long_steps = settings.error_controlled(); // a curve needs points inside them
    if (job_.every)
        sample({.every = job_.every}, write);
    if (long_steps)
        sample({.steps = true, .every = std::abs(settings.duration) / points_a_curve}, plot);
    return [=, this](engine::Simulation& now, Fired fired, Row reference) {
        if (!job_.every)
            write(now, fired, reference);
        if (!long_steps)
            plot(now, fired, reference);
    };
}

void CompareFiles::watch_reference(std::uint64_t member, const analysis::Problem& problem,
                                   analysis::ComparisonWatch& watch) {
    double interval = analysis::unknown; // on the finest run's grid, so that the files' rows line up
    for (const engine::Settings& run : runs_)
        if (!run.error_controlled() && !engine::refusal(*problem.compiled, run, problem.overrides))
            analysis::lower_to(interval, run.step);
    interval = job_.every.value_or(std::isnan(interval) ? std::abs(job_.settings.duration) / 1000 : interval);
    if (RunSheet* sheet = open("reference" + member_suffix(member)))
        samplers_.push_back(std::make_unique<ReferenceSampler>(
            TimeGrid(job_.settings, interval), analysis::Reference(problem, job_.settings),
            [sheet](std::uint64_t index, double t, const analysis::Reference& truth) {
                sheet->add(index, t, truth.row(), truth.row());
            }));
    if (member == 0)
        watch.reference = [this](std::uint64_t, double t, const analysis::Reference& truth) {
            plots_.add_reference_row(t, truth.row());
        };
}

analysis::ComparisonWatch CompareFiles::watch(std::uint64_t member, const analysis::Problem& problem) {
    samplers_.clear();
    analysis::ComparisonWatch watch;
    for (std::size_t run = 0; run < runs_.size(); ++run)
        watch.runs.push_back(watch_run(run, member, problem));
    if (has_reference_)
        watch_reference(member, problem, watch);
    for (const auto& sampler : samplers_)
        watch.others.push_back(sampler.get());
    return watch;
}

std::vector<std::string> CompareFiles::finish(analysis::ReferenceKind kind) {
    plots_.name_reference((kind == analysis::ReferenceKind::exact ? "exact" : "numerical reference") +
                          (job_.plan.varied().empty() ? "" : ", " + job_.plan.describe(0)));
    std::vector<std::string> written;
    written.reserve(sheets_.size() + plot_files_.size());
    for (const auto& sheet : sheets_) {
        sheet->flushed().commit();
        written.push_back(sheet->name());
    }
    for (std::size_t i = 0; i < plot_files_.size(); ++i) {
        write_figure((folder_ / plot_files_[i]).string(), plots_.figure(i));
        written.push_back(plot_files_[i]);
    }
    return written;
}

} // namespace

std::unique_ptr<api::CompareRecorder> compare_files(const api::Job& job,
                                                    const std::optional<std::filesystem::path>& folder,
                                                    bool has_reference, const api::Host& host) {
    return std::make_unique<CompareFiles>(job, folder, has_reference, host);
}

} // namespace stepwell::report
