#include "analysis/sweep/confirm.hpp"

#include "model/error.hpp"

#include <algorithm>
#include <set>

namespace stepwell::analysis {
namespace {

constexpr std::uint64_t largest_whole_sweep = 64;
constexpr std::uint64_t sample_size = 32;

RunToConfirm member_run(const Sweep& sweep, std::uint64_t member) {
    RunToConfirm run{sweep.problem, sweep.settings_of(member)};
    std::ranges::copy(sweep.plan.overrides(member), std::back_inserter(run.problem.overrides));
    return run;
}

struct MemberRuns {
    std::vector<std::uint64_t> members;
    std::vector<RunToConfirm> runs;

    MemberRuns(const Sweep& sweep, const std::set<std::uint64_t>& wanted) {
        for (const std::uint64_t member : wanted) {
            try {
                runs.push_back(member_run(sweep, member));
                members.push_back(member);
            } catch (const model::InputError&) {
                continue; // the sweep counts it as failed
            }
        }
    }

    void add_to(ConfirmedMembers& known, std::vector<Confirmation> found) const {
        for (std::size_t i = 0; i < found.size(); ++i)
            known[members[i]] = std::move(found[i]);
    }
};

/// The members that a tolerance is chosen by: all of a small sweep, else both ends and some between. Those
/// are spaced by the golden ratio, so that they fall in step with no grid.
std::set<std::uint64_t> sample_of(const SweepPlan& plan) {
    const std::uint64_t count = plan.members();
    std::set<std::uint64_t> sample{0, count - 1};
    for (std::uint64_t i = 1; i < (count <= largest_whole_sweep ? count : sample_size - 1); ++i) {
        const double place = std::fmod(0.6180339887498949 * static_cast<double>(i), 1.0);
        sample.insert(count <= largest_whole_sweep
                          ? i
                          : static_cast<std::uint64_t>(place * static_cast<double>(count)));
    }
    return sample;
}

/// `value` is what the sweep has of that member, which another build may have begun.
Bounded as_reported(double value, const Bounded& confirmed) {
    return {value, confirmed.error + std::abs(value - confirmed.value), confirmed.negligible};
}

double worse(double error, double other) {
    return other > error || std::isnan(other) ? other : error;
}

/// A member that is far larger than those on either side of the percentile, and can't be near it, stands only
/// for its relative error. `members` include the least and the greatest.
Bounded bound_percentile(const Bounded& binned, std::span<const Bounded> members, bool all_negligible) {
    double below = -unbounded;
    double above = unbounded;
    double size = 0;
    for (const Bounded& member : members) {
        below = member.value <= binned.value ? std::max(below, member.value) : below;
        above = member.value >= binned.value ? std::min(above, member.value) : above;
        size = std::max(size, std::abs(member.value));
    }
    size = std::min(size, 100 * std::max(std::abs(below), std::abs(above)));
    double error = 0;
    for (const Bounded& member : members) {
        const bool is_far =
            std::abs(member.value) > size && std::abs(member.value - binned.value) > 2 * member.error;
        error = worse(error, 2 * member.error * (is_far ? size / std::abs(member.value) : 1));
    }
    return {binned.value, binned.error + error, all_negligible || error <= 1e-3 * size};
}

} // namespace

ConfirmedMembers choose_tolerance(Sweep& sweep, unsigned threads, const Pulse& pulse) {
    const MemberRuns sample(sweep, sample_of(sweep.plan));
    ConfirmedMembers known;
    if (!sample.runs.empty()) {
        Confirmed chosen = choose_tolerance(sample.runs, threads, pulse);
        sweep.settings.rtol = chosen.rtol;
        sample.add_to(known, std::move(chosen.runs));
    }
    return known;
}

std::vector<BoundedStatistics> bound_statistics(const Sweep& sweep, const SweepTally& tally,
                                                ConfirmedMembers known, unsigned threads,
                                                const Pulse& pulse) {
    std::set<std::uint64_t> wanted = sample_of(sweep.plan);
    for (std::size_t i = 0; i < tally.width(); ++i)
        if (const Statistics& field = tally.field(i); field.defined())
            wanted.insert({field.min_member(), field.max_member()});
    std::erase_if(wanted, [&](std::uint64_t member) { return known.contains(member); });
    const MemberRuns rest(sweep, wanted);
    rest.add_to(known, confirm(rest.runs, threads, pulse));

    std::map<std::uint64_t, std::vector<Bounded>> records;
    for (const auto& [member, confirmation] : known)
        records[member] = sweep.layout.bounded_record(confirmation);
    std::vector<BoundedStatistics> bounds(tally.width());
    for (std::size_t i = 0; i < bounds.size(); ++i) {
        const Statistics& field = tally.field(i);
        if (!field.defined())
            continue;
        const Bounded min = as_reported(field.min(), records.at(field.min_member())[i]);
        const Bounded max = as_reported(field.max(), records.at(field.max_member())[i]);
        double error = min.error + max.error;
        std::vector<Bounded> members{min, max};
        for (const auto& [member, record] : records) {
            if (!std::isnan(record[i].value)) {
                members.push_back(record[i]);
                error = worse(error, 2 * record[i].error);
            }
        }
        const double size = std::max(std::abs(field.min()), std::abs(field.max()));
        const bool negligible = error <= 1e-3 * size || (min.negligible && max.negligible);
        bounds[i] = {{field.mean(), error, negligible},
                     {field.sd(), error, negligible},
                     min,
                     max,
                     field.percentiles()};
        for (Bounded& percentile : bounds[i].percentiles)
            percentile = bound_percentile(percentile, members, min.negligible && max.negligible);
    }
    return bounds;
}

} // namespace stepwell::analysis
