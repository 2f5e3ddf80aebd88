// What a face can ask for. Each throws `InputError` for bad input, and may throw `Cancelled`.
#pragma once

#include "analysis/advise/advise.hpp"
#include "analysis/converge/converge.hpp"
#include "analysis/method_check.hpp"
#include "analysis/stability/stability.hpp"
#include "analysis/sweep/confirm.hpp"
#include "api/recorders.hpp"

namespace stepwell::api {

struct RunResult {
    Job job;
    engine::Simulation run; ///< still running if it was cancelled
    std::vector<double> first_row;
    std::vector<engine::Firing> firings;
    std::optional<analysis::Confirmation> confirmation;
    std::string message; ///< why it stopped or failed
    std::vector<std::string> warnings;
};
/// One method, from start to end.
RunResult run(const Request& request, const Host& host, const RunOutputs& outputs = {});

struct ComparedMember {
    analysis::Comparison comparison;
    std::vector<analysis::Error> change; ///< of the true motion from the first member's; empty for that one
};

struct CompareResult {
    Job job;
    std::vector<ComparedMember> members; ///< just one if nothing is varied
    std::vector<std::string> recorded;
    std::vector<std::string> warnings;
};
/// Each method at each step, beside the reference.
CompareResult compare(const Request& request, const Host& host, const CompareOutputs& outputs = {});

struct SweepResult {
    Job job;
    analysis::Sweep sweep;
    analysis::SweepTally tally{sweep.layout};
    bool complete = false;                           ///< unless it was cancelled, or this process only served
    std::vector<analysis::BoundedStatistics> bounds; ///< empty if they aren't confirmed
    std::size_t threads = 0;
    std::string first_failure; ///< empty if that member's row was kept from before
    std::vector<std::string> warnings;
};
/// An ensemble over parameter values.
SweepResult sweep(const Request& request, const Host& host, const SweepOutputs& outputs);

struct ConvergeResult : analysis::Convergence {
    Job job;
};
/// Halves the step, and finds the order at which the error falls.
ConvergeResult converge(const Request& request, const Host& host);

struct StabilityResult : analysis::Stability {
    Job job;
};
/// Each method's largest stable step.
StabilityResult stability(const Request& request, const Host& host);

/// Whether real runs did what an exact limit says; nothing if there were none.
std::optional<bool> confirmed(const analysis::MethodStability& method);

struct AdviseResult {
    Job job;
    analysis::Question question;
    analysis::Advice advice;
    /// Given several steps: a few methods at each of them, in the steps' order.
    std::optional<analysis::Comparison> behaviour;
    /// Those that export the same problem with the best method, if there is one.
    Choices best;
};
/// The cheapest method and step that keep within a budget of errors.
AdviseResult advise(const Request& request, const Host& host);

struct CheckResult {
    Job job;
    std::vector<std::string> warnings; ///< the host has been told them
    std::vector<analysis::MethodCheck> methods{};
};
/// Whether a scenario is sound, without running it.
CheckResult check(const Request& request, const Host& host);
/// For a file that has only methods.
std::vector<analysis::MethodCheck> check_method_file(const std::string& path, const Host& host);

struct ExportResult {
    Job job;
    engine::Settings settings; ///< for `exporter::write_header`: they always name a method
};
/// What a scenario is to be exported with.
ExportResult prepare_export(const Request& request, const Host& host);

} // namespace stepwell::api
