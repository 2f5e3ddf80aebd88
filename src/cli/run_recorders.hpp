// What `run` keeps of a simulation as it goes, each in constant memory.
#pragma once

#include "analysis/reference/reference.hpp"
#include "cli/job.hpp"
#include "draw/run_plots.hpp"
#include "report/output.hpp"
#include "report/run_report.hpp"

#include <optional>
#include <span>
#include <string>

namespace stepwell::cli {

analysis::Problem problem_for(const Job& job);
/// The method that an automatic run ends on, or has after `most_steps`: a stiff model gets an implicit one.
const MethodInfo& settled_method(const Job& job, std::uint64_t most_steps = UINT64_MAX);

class CsvRecorder {
public:
    /// Writes the header.
    CsvRecorder(const Job& job, report::RunColumns columns, const std::string& file);

    void add(engine::Simulation& run);
    void finish();

private:
    const model::Model& model_;
    report::RunColumns columns_;
    std::optional<analysis::Reference> reference_;
    report::Csv csv_;
    report::OutputFile file_;
};

class PlotRecorder {
public:
    /// Throws `model::InputError` if there is no plot called `which`. Empty means the first.
    PlotRecorder(const Job& job, const std::string& which);

    /// Give the firings before the row that follows them.
    void mark(std::span<const engine::Firing> firings);
    void add(engine::Simulation& run);
    /// `last` is the method that the run ended on.
    [[nodiscard]] draw::Figure finish(const MethodInfo& last);

private:
    void add_row(engine::Simulation& run);
    void follow_to(double t);
    void draw_reference();

    const Job& job_;
    std::string name_;
    std::optional<analysis::Reference> reference_;
    bool shows_error_;
    draw::RunPlots plots_;
    std::size_t series_ = 0;
    /// Repeats an error-controlled run, to draw the curve inside its long steps.
    std::optional<engine::Simulation> follower_;
    double reached_;
    std::uint64_t steps_ = 0;
};

} // namespace stepwell::cli
