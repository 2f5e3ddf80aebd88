#include "analysis/sweep/layout.hpp"

#include "model/model.hpp"
#include "model/wording.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace stepwell::analysis {
namespace {

/// In a run that goes either way, to `end`.
bool comes_before(double t, double other, double end) {
    return std::abs(end - t) > std::abs(end - other);
}

} // namespace

SweepLayout::SweepLayout(const model::Model& model, const SweepPlan& plan, std::vector<std::size_t> columns)
    : columns_(std::move(columns)), fields_{{.name = "status", .key = "status"}},
      time_unit_(model.shown_time) {
    constexpr double most_fields = 2e6;
    std::vector<model::Family> named = model.families();
    std::erase_if(named, [&](const model::Family& family) { return !model.reaction(family.first).named; });
    if (const double fields =
            static_cast<double>(named.size() + 1) * static_cast<double>(columns_.size() + 2);
        fields > most_fields) {
        throw model::InputError(
            model::worded("each member would have {:.0f} columns, with those at each named event, and the "
                          "limit is 2,000,000: choose some with <columns>",
                          fields));
    }
    for (const std::size_t column : columns_)
        units_.push_back(model.columns[column].unit);
    for (const Varied& varied : plan.varied())
        fields_.push_back({.name = varied.name, .key = varied.name, .unit = varied.unit});
    add_block(model, {});
    for (const model::Family& family : named) {
        fields_.push_back({.name = family.name + ".count", .key = "count"});
        add_block(model, family);
    }
}

void SweepLayout::add_block(const model::Model& model, const model::Family& family) {
    const std::string& event = family.name;
    blocks_.push_back({event, family.first, family.count, fields_.size(), 1 + columns_.size()});
    const std::string prefix = event.empty() ? "" : event + ".";
    fields_.push_back({.name = prefix + "t", .key = "t", .unit = time_unit_.text});
    for (const std::size_t index : columns_) {
        const model::Column& column = model.columns[index];
        const bool name_taken = !event.empty() && (column.name() == "count" || column.name() == "members");
        const std::string key = (name_taken ? "state." : "") + column.name();
        fields_.push_back({.name = prefix + key, .key = key, .unit = column.unit.text});
    }
}

void SweepLayout::fill(const engine::MemberResult& result, std::span<double> record) const {
    using engine::RunStatus;
    constexpr double absent = std::numeric_limits<double>::quiet_NaN();
    const auto fill_block = [&](const SweepBlock& block, double t, std::span<const double> row) {
        record[block.first] = time_unit_.shown(t);
        for (std::size_t i = 0; i < columns_.size(); ++i)
            record[block.first + 1 + i] = row.empty() ? absent : units_[i].shown(row[columns_[i]]);
    };

    const bool ended_well = result.status == RunStatus::ok || result.status == RunStatus::stopped;
    record[0] = status_code(ended_well ? result.status : RunStatus::failed);
    fill_block(blocks_.front(), result.t, ended_well ? std::span(result.row) : std::span<const double>());
    const engine::FirstFiring never;
    for (const SweepBlock& block : std::span(blocks_).subspan(1)) {
        const engine::FirstFiring* first = &never;
        std::uint64_t count = 0;
        for (std::size_t i = block.source; i < std::min(block.source + block.sources, result.firings.size());
             ++i) {
            const engine::FirstFiring& firing = result.firings[i];
            count += firing.count;
            if (!firing.row.empty() && (first == &never || comes_before(firing.t, first->t, result.t)))
                first = &firing;
        }
        record[block.count_field()] = static_cast<double>(count);
        fill_block(block, first->row.empty() ? absent : first->t, first->row);
    }
}

std::vector<Bounded> SweepLayout::bounded_record(const Confirmation& member) const {
    std::vector<Bounded> record(width());
    if (member.status != engine::RunStatus::ok && member.status != engine::RunStatus::stopped)
        return record;
    for (const SweepBlock& block : blocks_) {
        const BoundedRow* first = block.event.empty() ? &member.end : nullptr;
        Bounded count{0, 0};
        for (std::size_t i = block.source; !block.event.empty() && i < block.source + block.sources; ++i) {
            count = {count.value + member.counts[i].value, count.error + member.counts[i].error};
            record[block.count_field()] = count;
            if (const std::vector<BoundedRow>& rows = member.firings[i];
                !rows.empty() &&
                (first == nullptr || comes_before(rows[0].t.value, first->t.value, member.end.t.value)))
                first = rows.data();
        }
        if (first == nullptr)
            continue;
        const BoundedRow& row = *first;
        record[block.first] = row.t.shown_in(time_unit_);
        for (std::size_t i = 0; i < columns_.size(); ++i)
            record[block.first + 1 + i] = row.columns[columns_[i]].shown_in(units_[i]);
    }
    return record;
}

} // namespace stepwell::analysis
