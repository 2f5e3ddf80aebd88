// How the commands that make rows hand them over as they go, in constant memory.
#pragma once

#include "analysis/compare/compare.hpp"
#include "analysis/sweep/sweep.hpp"
#include "api/job.hpp"

namespace stepwell::api {

struct Recorder {
    Recorder() = default;
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    virtual ~Recorder() = default;
};

/// Where a run's rows go.
struct RunRecorder : Recorder {
    /// Firings come before the row that follows them.
    virtual void mark(std::span<const engine::Firing> /*firings*/) {}
    virtual void add(engine::Simulation& run) = 0;
    virtual void finish(const engine::Simulation& run, bool cancelled) = 0;
};
using RunRecorders = std::vector<std::unique_ptr<RunRecorder>>;

struct RunOutputs {
    /// Called before any work, so it may refuse bad input. The job outlives the recorders.
    std::function<RunRecorders(const Job&)> recorders;
    bool all_firings = false; ///< in the result; otherwise only the first few
};

/// Where the rows of the runs and of the reference go.
struct CompareRecorder : Recorder {
    /// What to hand to the comparison of this member. Its runs are `Job::runs`.
    virtual analysis::ComparisonWatch watch(std::uint64_t member, const analysis::Problem& problem) = 0;
    /// Returns the names of what it made.
    virtual std::vector<std::string> finish(analysis::ReferenceKind kind) = 0;
};
/// Called before any work, so it may refuse bad input. The job outlives the recorder.
using CompareOutputs = std::function<std::unique_ptr<CompareRecorder>(const Job& job, bool has_reference)>;

/// Where the members go, in order.
struct SweepRecorder : Recorder {
    using Keep = std::function<void(std::span<const double> record)>;
    /// Gives `keep` the members that it has from an earlier attempt.
    virtual void open(const Keep& /*keep*/) {}
    virtual void add_record(std::span<const double> /*record*/) {}
    virtual void add_rows(std::string_view /*text*/) {}
    virtual void finish(bool complete) = 0;
};
using SweepRecorders = std::vector<std::unique_ptr<SweepRecorder>>;
using Workers = std::unique_ptr<analysis::ChunkWorkers>;

struct SweepOutputs {
    /// Those of the model to report.
    std::function<std::vector<std::size_t>(const model::Model&)> columns;
    /// Called before any member is recorded, so it may refuse bad input. The sweep outlives the recorders.
    std::function<SweepRecorders(const analysis::Sweep&)> recorders;
    /// Makes the text for `add_rows`, on the workers' threads.
    std::function<std::string(const analysis::SweepLayout&, const analysis::Chunk&)> rows;
    /// Joins this process's workers to those of others. It returns none once it has only served another's.
    std::function<Workers(const analysis::Sweep&, Workers)> share;
    bool confirm_statistics = true;
};

} // namespace stepwell::api
