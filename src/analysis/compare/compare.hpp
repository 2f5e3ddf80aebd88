// Several methods and steps on one problem, beside the reference.
#pragma once

#include "analysis/compare/run_errors.hpp"

#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

struct ComparedRun {
    MeasuredRun measured;
    std::vector<EventErrors> events;
    double seconds = unknown;               ///< of wall time, for a run with nothing measured or written
    bool blew_up = false;                   ///< it failed, or grew far beyond the true motion
    std::optional<std::string> explanation; ///< of that, by the method's stability
};

struct Comparison {
    Truth truth;
    std::vector<ComparedRun> runs;
};

/// Ways to see the rows as they are made.
struct ComparisonWatch {
    std::vector<MeasuredRun::Observer> runs; ///< one for each run, or none
    Survey::Observer reference;
    std::vector<ReferenceReader*> others;
};

/// All the `runs` have the same start and duration. The problem's model must outlive the result.
Comparison compare(const Problem& problem, Reference reference, std::span<const engine::Settings> runs,
                   const ComparisonWatch& watch = {}, const Pulse& pulse = {});

/// The same, with a rough reference if that leaves three digits of each state's errors.
Comparison compare(const Problem& problem, const engine::Settings& span,
                   std::span<const engine::Settings> runs, const Pulse& pulse = {});

/// How far the true motion of one problem is from another's, while both last: for each group.
std::vector<Error> model_change(const model::Model& model, Reference from, Reference to,
                                const engine::Settings& span, const Pulse& pulse = {});

} // namespace stepwell::analysis
