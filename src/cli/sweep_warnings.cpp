#include "cli/sweep_warnings.hpp"

#include "cli/console.hpp"
#include "cli/option_warnings.hpp"
#include "report/format.hpp"

#include <fmt/format.h>

namespace stepwell::cli {
namespace {

void warn_of_spoiled_statistics(const analysis::Sweep& sweep, const analysis::SweepTally& tally) {
    constexpr int most = 3;
    int spoiled = 0;
    for (std::size_t i = 0; i < tally.fields.size(); ++i)
        if (const auto member = tally.fields[i].first_not_finite(); member && ++spoiled <= most)
            warn(fmt::format("{0} is not a finite number in member {1} ({2}), which spoils its statistics; "
                             "`stepwell run` with the same options and --member {1} repeats it",
                             sweep.layout.fields()[i].name, *member, sweep.plan.describe(*member)));
    if (spoiled > most)
        warn(fmt::format("the same goes for {} more", spoiled - most));
}

} // namespace

void report_odd_members(const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                        const std::string& first_failure) {
    if (const auto member = tally.first_failed) {
        const std::string first = fmt::format(
            "The first is member {0} ({1}){2}{3}\n`stepwell run` with the same "
            "options and --member {0} repeats it",
            *member, sweep.plan.describe(*member), first_failure.empty() ? "" : ": ", first_failure);
        if (tally.failed == tally.members)
            complain("every member failed. " + first);
        else
            warn(fmt::format("{} of {} failed, and the statistics leave {} out. {}",
                             report::count(tally.failed), report::counted(tally.members, "member"),
                             tally.failed == 1 ? "it" : "them", first));
    }
    if (tally.stopped > 0 && tally.stopped < tally.members - tally.failed)
        warn(fmt::format(
            "only {} of {} stopped at an event, so the final statistics mix those with members that "
            "ran to the end; a longer --duration may let all stop",
            report::count(tally.stopped), report::counted(tally.members - tally.failed, "member")));
    warn_of_spoiled_statistics(sweep, tally);
}

/// Members carry no warnings, such as that of a trigger leaving zero the wrong way. Those arise in the first
/// step, so the two outermost members are asked.
void warn_as_run_would(const Job& job) {
    if (const auto loose = loose_tolerance_warning(job))
        warn(*loose);
    for (const std::uint64_t member : {std::uint64_t{0}, job.plan.members() - 1}) {
        engine::Simulation run(job.compiled, job.settings, job.overrides_for(member));
        run.step();
        for (const std::string& warning : run.warnings())
            warn(fmt::format("member {} ({}): {}", member, job.plan.describe(member), warning));
        if (!run.warnings().empty())
            return;
    }
}

} // namespace stepwell::cli
