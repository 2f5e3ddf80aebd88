#include "report/text/phrases.hpp"

#include "engine/interpreter/simd.hpp"
#include "report/confirmed.hpp"

#include <algorithm>

namespace stepwell::report {
namespace {

using analysis::Statistics;
using analysis::SweepBlock;
using analysis::SweepPlan;
using SweepBounds = std::span<const analysis::BoundedStatistics>;

std::string varied_values(const SweepPlan& plan, std::uint64_t member) {
    std::vector<std::string> values(plan.varied().size());
    for (std::size_t which = 0; which < values.size(); ++which)
        values[which] = quantity(plan.shown(which, member), plan.varied()[which].unit);
    return fmt::to_string(fmt::join(values, ", "));
}

/// With no error but that of the percentiles' bins.
analysis::BoundedStatistics as_computed(const Statistics& field) {
    analysis::BoundedStatistics all{
        {field.mean(), 0}, {field.sd(), 0}, {field.min(), 0}, {field.max(), 0}, field.percentiles()};
    for (analysis::Bounded& percentile : all.percentiles)
        percentile.negligible = true;
    return all;
}

void add_block_rows(TextTable& table, const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                    SweepBounds bounds, const SweepBlock& block) {
    constexpr std::size_t most_rows = 24;
    const std::size_t end = block.first + std::min(block.width, most_rows);
    for (std::size_t i = block.first_tallied(); i < end; ++i) {
        const Statistics& field = tally.field(i);
        if (field.count() == 0)
            continue;
        const auto [mean, sd, min, max, percentiles] =
            bounds.empty() || !field.defined() ? as_computed(field) : bounds[i];
        const bool spread = min.value + min.error < max.value - max.error;
        std::vector<std::string> cells{
            sweep.layout.fields()[i].name, sweep.layout.fields()[i].unit,
            right_digits_text(mean, 6),    right_digits_text(sd, 3),
            right_digits_text(min, 6),     spread ? varied_values(sweep.plan, field.min_member()) : "",
            right_digits_text(max, 6),     spread ? varied_values(sweep.plan, field.max_member()) : ""};
        for (const analysis::Bounded& percentile : percentiles)
            cells.push_back(right_digits_text(percentile, 4));
        table.add_row(std::move(cells));
    }
    if (block.width > most_rows)
        table.add_remark(
            {model::worded("and {} more: see <columns> or <json>", count(block.width - most_rows))});
}

TextTable sweep_summary(const analysis::Sweep& sweep, const analysis::SweepTally& tally, SweepBounds bounds) {
    std::vector<std::string_view> names(sweep.plan.varied().size());
    std::ranges::transform(sweep.plan.varied(), names.begin(), &analysis::Varied::name);
    const std::string where = fmt::format("at {}", fmt::join(names, ", "));
    const bool any_unit = std::ranges::any_of(std::span(sweep.layout.fields()).subspan(tally.blocks[0].first),
                                              [](const auto& field) { return !field.unit.empty(); });
    std::vector<Heading> headings{{""},
                                  {any_unit ? "unit" : ""},
                                  {"mean", Align::right},
                                  {"sd", Align::right},
                                  {"min", Align::right},
                                  {where},
                                  {"max", Align::right},
                                  {where}};
    for (const analysis::Percentile& percentile : analysis::reported_percentiles)
        headings.push_back({std::string(percentile.name), Align::right});
    TextTable table(std::move(headings));
    for (std::size_t b = 0; b < tally.blocks.size(); ++b) {
        const SweepBlock& block = tally.blocks[b];
        if (b > 0) {
            table.add_row({});
            table.add_remark({fmt::format("{} fired in {}", block.event, counted(tally.fired[b], "member"))});
        }
        if (b == 0 || tally.fired[b] > 0)
            add_block_rows(table, sweep, tally, bounds, block);
    }
    if (tally.is_short_of_bins())
        table.add_remark(
            {model::worded("with so many columns the percentiles are coarser: pick some with <columns>")});
    return table;
}

std::string failures_text(const api::SweepResult& result, std::uint64_t member) {
    const analysis::SweepTally& tally = result.tally;
    const std::string first = model::worded("The first is member {0} ({1}){2}{3}\n`<command run>` with the "
                                            "same options and <member {0}> repeats it",
                                            member, result.sweep.plan.describe(member),
                                            result.first_failure.empty() ? "" : ": ", result.first_failure);
    if (tally.failed == tally.members)
        return "every member failed. " + first;
    return fmt::format("{} of {} failed, and the statistics leave {} out. {}", count(tally.failed),
                       counted(tally.members, "member"), tally.failed == 1 ? "it" : "them", first);
}

} // namespace

std::string method_line(const api::SweepResult& result) {
    const api::Job& job = result.job;
    if (job.settings.method == nullptr)
        return fmt::format(
            "method chosen automatically ({}, then rodas5p for a member that proves stiff), rtol {}",
            job.start(job.settings).method().name, number(job.settings.rtol));
    return describe_settings(job, *job.settings.method);
}

Page page_of(const api::SweepResult& result, int ranks) {
    const analysis::Sweep& sweep = result.sweep;
    const analysis::SweepTally& tally = result.tally;
    const std::string how =
        analysis::runs_in_lanes(sweep)
            ? fmt::format("in {} lanes{}", engine::instruction_set(),
                          sweep.problem.model->contacts.empty() ? "" : " while clear of contacts")
            : "member by member";
    Page page;
    page.lines(fmt::format(
        "{}\n{}{}; {} on {}{}\n{} (seed {}): {} ran to the end, {} stopped, {} failed", heading(result.job),
        method_line(result), sweep.member_settings ? ", with each member's own times" : "", how,
        counted(result.threads, "thread"), ranks > 1 ? fmt::format(" in {} ranks", ranks) : "",
        counted(tally.members, "member"), sweep.plan.seed(),
        count(tally.members - tally.stopped - tally.failed), count(tally.stopped), count(tally.failed)));
    if (tally.failed < tally.members)
        page.table(sweep_summary(sweep, tally, result.bounds), 2);
    return page;
}

std::vector<std::string> odd_members(const api::SweepResult& result) {
    const analysis::SweepTally& tally = result.tally;
    std::vector<std::string> remarks;
    if (tally.first_failed)
        remarks.push_back(failures_text(result, *tally.first_failed));
    if (tally.stopped > 0 && tally.stopped < tally.members - tally.failed)
        remarks.push_back(model::worded(
            "only {} of {} stopped at an event, so the final statistics mix those with members that "
            "ran to the end; a longer <duration> may let all stop",
            count(tally.stopped), counted(tally.members - tally.failed, "member")));
    constexpr int most = 3;
    int spoiled = 0;
    for (std::size_t i = 0; i < tally.width(); ++i)
        if (const auto member = tally.field(i).first_not_finite(); member && ++spoiled <= most)
            remarks.push_back(model::worded(
                "{0} is not a finite number in member {1} ({2}), which spoils its statistics; "
                "`<command run>` with the same options and <member {1}> repeats it",
                result.sweep.layout.fields()[i].name, *member, result.sweep.plan.describe(*member)));
    if (spoiled > most)
        remarks.push_back(fmt::format("the same goes for {} more", spoiled - most));
    return remarks;
}

} // namespace stepwell::report
