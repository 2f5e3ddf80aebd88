// Runs an ensemble in chunks of consecutive members, and hands them over in order, in constant memory.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/sweep/layout.hpp"
#include "analysis/sweep/plan.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::analysis {

struct Sweep {
    Problem problem;
    engine::Settings settings;
    SweepPlan plan;
    SweepLayout layout;
    /// If set, each member runs alone with its times from these. It may throw `model::InputError`.
    std::function<engine::Settings(std::uint64_t member)> member_settings;
    /// Before any tightening: what tells one sweep's inputs from another's.
    double asked_rtol = settings.rtol;

    [[nodiscard]] engine::Settings settings_of(std::uint64_t member) const {
        engine::Settings own = member_settings ? member_settings(member) : settings;
        own.rtol = settings.rtol;
        return own;
    }
};

struct MemberRange {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};

struct Chunk {
    MemberRange members;
    std::vector<double> records; ///< one of the layout's for each member
    std::string text;            ///< the rows, if they are wanted
    std::string first_failure;   ///< the message of the first member that failed
};

/// Whoever runs chunks: this process's threads, or a cluster's.
class ChunkWorkers {
public:
    ChunkWorkers() = default;
    ChunkWorkers(const ChunkWorkers&) = delete;
    ChunkWorkers& operator=(const ChunkWorkers&) = delete;
    /// Abandons what is unfinished.
    virtual ~ChunkWorkers() = default;

    /// The most chunks that may have been started and not yet taken.
    [[nodiscard]] virtual std::size_t capacity() const = 0;
    [[nodiscard]] virtual std::size_t threads() const = 0;
    virtual void start(MemberRange members) = 0;
    /// Any finished chunk, if there is one in time. Rethrows what a worker threw.
    virtual std::optional<Chunk> take(std::chrono::microseconds longest_wait) = 0;
};

/// `write_text` fills `Chunk::text` on the worker's thread, and may be empty. The sweep must outlive these.
std::unique_ptr<ChunkWorkers> thread_workers(const Sweep& sweep, unsigned threads,
                                             std::function<void(Chunk&)> write_text);

/// Whether members run in SIMD lanes, rather than one by one.
bool runs_in_lanes(const Sweep& sweep);

/// Runs the members from `first` on, and calls `fold` on this thread with each chunk in turn. A free worker
/// takes the next chunk, so uneven members balance. `go_on` is asked every few milliseconds; returns false if
/// it said no.
bool run_chunks(const Sweep& sweep, ChunkWorkers& workers, std::uint64_t first,
                const std::function<void(const Chunk&)>& fold, const std::function<bool()>& go_on);

} // namespace stepwell::analysis
