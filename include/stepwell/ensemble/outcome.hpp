// How the run of an ensemble ended.
#pragma once

#include <stepwell/outcome.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stepwell {

struct [[nodiscard]] EnsembleOutcome {
    struct Ending {
        std::size_t member = 0;
        Outcome outcome; ///< the member is left in its state at `outcome.t`
    };

    /// `ok`; the status of the first failure; or, with no failures listed, why no member was run.
    Status status = Status::ok;
    std::vector<Ending> failures; ///< in member order
    std::vector<Ending> stops;    ///< likewise, the members that an event stopped
    // Totals over all members.
    std::uint64_t steps = 0;
    std::uint64_t rejected = 0;
    std::uint64_t evaluations = 0;

    /// True if every member reached the end or was stopped.
    explicit operator bool() const { return status == Status::ok; }
    [[nodiscard]] const char* message() const {
        if (status != Status::bad_options || !failures.empty())
            return Outcome{.status = status}.message();
        return "bad options: `to` must be given and finite, a fixed step given and large enough to move the "
               "time, no tolerance negative, and the members' ranges of one length";
    }
};

namespace detail {

template <class Time>
void record(EnsembleOutcome& all, std::size_t member, const BasicOutcome<Time>& one) {
    all.steps += one.steps;
    all.rejected += one.rejected;
    all.evaluations += one.evaluations;
    if (one.status != Status::ok) {
        (one ? all.stops : all.failures)
            .push_back({member,
                        {one.status, static_cast<double>(one.t), one.steps, one.rejected, one.evaluations,
                         one.index}});
    }
}

} // namespace detail

} // namespace stepwell
