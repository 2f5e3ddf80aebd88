#include "report/sweep_report.hpp"

#include "report/confirmed.hpp"
#include "report/csv.hpp"
#include "report/format.hpp"
#include "report/run_report.hpp"
#include "report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace stepwell::report {
namespace {

using analysis::Statistics;
using analysis::SweepBlock;
using analysis::SweepLayout;
using analysis::SweepPlan;

void write_sweep_row(Csv& csv, const SweepLayout& layout, std::uint64_t member,
                     std::span<const double> record) {
    const engine::RunStatus status = SweepLayout::status(record);
    csv.integer(member).text(status_name(status));
    for (std::size_t i = SweepLayout::first_varied; i < layout.blocks().front().first; ++i)
        csv.number(record[i]);
    for (const SweepBlock& block : layout.blocks()) {
        const bool is_event = !block.event.empty();
        if (is_event)
            csv.number(record[block.count_field()]);
        const bool may_be_absent =
            is_event ? std::isnan(record[block.first]) : status == engine::RunStatus::failed;
        for (const double value : record.subspan(block.first, block.width)) {
            if (may_be_absent && std::isnan(value))
                csv.blank();
            else
                csv.number(value);
        }
    }
    csv.end_row();
}

template <class Number>
bool read_cell(std::string_view cell, Number& value) {
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    return error == std::errc{} && end == cell.data() + cell.size();
}

bool read_status(std::string_view cell, double& code) {
    using enum engine::RunStatus;
    return std::ranges::any_of(std::array{ok, stopped, failed}, [&](engine::RunStatus status) {
        code = SweepLayout::status_code(status);
        return cell == status_name(status);
    });
}

/// {member, PARAMETER: value}
Json member_json(const SweepPlan& plan, std::uint64_t member) {
    Json::Object values{{"member", member}};
    for (std::size_t which = 0; which < plan.varied().size(); ++which)
        values.emplace_back(plan.varied()[which].name, plan.shown(which, member));
    return values;
}

Json statistics_json(const SweepPlan& plan, const Statistics& field,
                     const analysis::BoundedStatistics* bounds) {
    Json json = Json::Object{{"min", field.min()},
                             {"max", field.max()},
                             {"mean", field.mean()},
                             {"sd", field.sd()},
                             {"min_at", field.defined() ? member_json(plan, field.min_member()) : Json()},
                             {"max_at", field.defined() ? member_json(plan, field.max_member()) : Json()}};
    if (bounds != nullptr)
        json.set("error", Json::Object{{"min", bounds->min.error},
                                       {"max", bounds->max.error},
                                       {"mean", bounds->mean.error},
                                       {"sd", bounds->sd.error}});
    return json;
}

/// The fields that have statistics: an event's start with its count.
std::size_t first_tallied(const SweepBlock& block) {
    return block.event.empty() ? block.first : block.count_field();
}

std::string varied_values(const SweepPlan& plan, std::uint64_t member) {
    std::vector<std::string> values(plan.varied().size());
    for (std::size_t which = 0; which < values.size(); ++which)
        values[which] = quantity(plan.shown(which, member), plan.varied()[which].unit);
    return fmt::to_string(fmt::join(values, ", "));
}

void add_block_rows(Table& table, const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                    SweepBounds bounds, const SweepBlock& block) {
    constexpr std::size_t most_rows = 24;
    const std::size_t end = block.first + std::min(block.width, most_rows);
    for (std::size_t i = first_tallied(block); i < end; ++i) {
        const Statistics& field = tally.fields[i];
        const auto [mean, sd, min, max] = bounds.empty() || !field.defined()
                                              ? analysis::BoundedStatistics{{field.mean(), 0},
                                                                            {field.sd(), 0},
                                                                            {field.min(), 0},
                                                                            {field.max(), 0}}
                                              : bounds[i];
        const bool spread = min.value + min.error < max.value - max.error;
        if (field.count() > 0)
            table.add_row({sweep.layout.fields()[i].name, sweep.layout.fields()[i].unit,
                           right_digits_text(mean, 6), right_digits_text(sd, 3), right_digits_text(min, 6),
                           spread ? varied_values(sweep.plan, field.min_member()) : "",
                           right_digits_text(max, 6),
                           spread ? varied_values(sweep.plan, field.max_member()) : ""});
    }
    if (block.width > most_rows)
        table.add_remark(
            {fmt::format("and {} more: see --columns or --json", count(block.width - most_rows))});
}

} // namespace

std::string sweep_header(const SweepLayout& layout) {
    Csv csv;
    csv.text("member");
    for (const analysis::SweepField& field : layout.fields())
        csv.text(field.name);
    csv.end_row();
    return std::string(csv.rows());
}

std::string sweep_rows(const SweepLayout& layout, const analysis::Chunk& chunk) {
    thread_local Csv csv; // growing a new one for each chunk cost a quarter of the time, in page faults
    csv.clear();
    for (std::size_t i = 0; i < chunk.members.count; ++i)
        write_sweep_row(csv, layout, chunk.members.first + i,
                        std::span(chunk.records).subspan(i * layout.width(), layout.width()));
    return std::string(csv.rows());
}

bool read_sweep_row(std::string_view line, std::uint64_t member, std::span<double> record) {
    if (static_cast<std::size_t>(std::ranges::count(line, ',')) != record.size())
        return false;
    const auto next_cell = [&line] {
        const std::string_view cell = line.substr(0, line.find(','));
        line.remove_prefix(std::min(cell.size() + 1, line.size()));
        return cell;
    };
    std::uint64_t written = 0;
    if (!read_cell(next_cell(), written) || written != member || !read_status(next_cell(), record[0]))
        return false;
    for (double& value : record.subspan(1)) {
        const std::string_view cell = next_cell();
        value = std::numeric_limits<double>::quiet_NaN();
        if (!cell.empty() && !read_cell(cell, value))
            return false;
    }
    return true;
}

Json sweep_json(const analysis::Sweep& sweep, const analysis::SweepTally& tally, SweepBounds bounds) {
    const std::vector<analysis::SweepField>& fields = sweep.layout.fields();
    const auto with_statistics = [&](Json::Object object, const SweepBlock& block) {
        for (std::size_t i = first_tallied(block); i < block.first + block.width; ++i)
            object.emplace_back(fields[i].key, statistics_json(sweep.plan, tally.fields[i],
                                                               bounds.empty() ? nullptr : &bounds[i]));
        return object;
    };
    Json::Object events;
    for (std::size_t b = 1; b < tally.blocks.size(); ++b)
        events.emplace_back(tally.blocks[b].event,
                            with_statistics({{"members", tally.fired[b]}}, tally.blocks[b]));
    Json::Object units;
    for (const analysis::SweepField& field : std::span(fields).subspan(SweepLayout::first_varied))
        units.emplace_back(field.name, field.unit);
    return Json::Object{{"members", tally.members},
                        {"failed", tally.failed},
                        {"stopped", tally.stopped},
                        {"seed", sweep.plan.seed()},
                        {"rtol", sweep.settings.error_controlled() ? Json(sweep.settings.rtol) : Json()},
                        {"final", with_statistics({}, tally.blocks.front())},
                        {"events", std::move(events)},
                        {"units", std::move(units)}};
}

std::string sweep_summary(const analysis::Sweep& sweep, const analysis::SweepTally& tally,
                          SweepBounds bounds) {
    std::vector<std::string_view> names(sweep.plan.varied().size());
    std::ranges::transform(sweep.plan.varied(), names.begin(), &analysis::Varied::name);
    const std::string where = fmt::format("at {}", fmt::join(names, ", "));
    const bool any_unit = std::ranges::any_of(std::span(sweep.layout.fields()).subspan(tally.blocks[0].first),
                                              [](const auto& field) { return !field.unit.empty(); });
    Table table({{""},
                 {any_unit ? "unit" : ""},
                 {"mean", Align::right},
                 {"sd", Align::right},
                 {"min", Align::right},
                 {where},
                 {"max", Align::right},
                 {where}});
    for (std::size_t b = 0; b < tally.blocks.size(); ++b) {
        const SweepBlock& block = tally.blocks[b];
        if (b > 0) {
            table.add_row({});
            table.add_remark({fmt::format("{} fired in {}", block.event, counted(tally.fired[b], "member"))});
        }
        if (b == 0 || tally.fired[b] > 0)
            add_block_rows(table, sweep, tally, bounds, block);
    }
    return table.text(2);
}

} // namespace stepwell::report
