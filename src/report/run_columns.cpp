#include "report/run_columns.hpp"

#include "analysis/rows.hpp"
#include "model/suggestions.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace stepwell::report {
namespace {

using Pick = RunColumns::Pick;
using PickKind = RunColumns::Kind;

model::Strip::Part part_named(const model::Model& model, std::string_view name) {
    if (const std::optional<model::Strip::Part> part = model.columns.find(name))
        return *part;
    constexpr std::size_t most_listed = 10;
    std::string hint = model.column_hint(name);
    if (hint.empty())
        hint = model::did_you_mean(name, std::vector<std::string_view>{"step", "t"});
    if (hint.empty() && model.columns.size() <= most_listed) {
        hint = "; there are step, t";
        for (const model::Column& column : model.columns)
            hint += ", " + column.name();
    }
    throw model::InputError(
        model::worded("<columns>: there is no column {}{}", model::in_quotes(name), hint));
}

Pick pick_named(const model::Model& model, std::string_view name) {
    if (name == "step" || name == "t")
        return {.name = std::string(name),
                .kind = name == "t" ? PickKind::time : PickKind::step,
                .unit = &model.shown_time};
    const PickKind kind = name.ends_with(".error")       ? PickKind::error
                          : name.ends_with(".reference") ? PickKind::reference
                                                         : PickKind::value;
    const auto [first, size] =
        part_named(model, kind == PickKind::value ? name : name.substr(0, name.rfind('.')));
    const model::ColumnStrip& strip = model.columns[first].strip;
    return {std::string(name), kind, first, size, &strip.unit, &strip};
}

/// The name of its cell `i`.
std::string heading_of(const Pick& pick, std::size_t i) {
    return pick.cells_are_columns() ? pick.strip->name_at(pick.first - pick.strip->first + i) +
                                          (pick.kind == PickKind::reference ? ".reference" : "")
                                    : pick.name;
}

void expect_no_repeat(std::vector<Pick> picks) {
    const auto place = [](const Pick& pick) { return std::tuple(pick.kind, pick.first, pick.width); };
    std::ranges::sort(picks, {}, place);
    const auto twice = std::ranges::adjacent_find(picks, [&](const Pick& a, const Pick& b) {
        return a.cells_are_columns() ? a.kind == b.kind && b.first < a.first + a.width : place(a) == place(b);
    });
    if (twice != picks.end())
        throw model::InputError(model::worded("<columns>: {} is named twice", heading_of(twice[1], 0)));
}

} // namespace

std::string_view status_name(engine::RunStatus status) {
    switch (status) {
    case engine::RunStatus::ok: return "ok";
    case engine::RunStatus::stopped: return "stopped";
    case engine::RunStatus::refused: return "refused";
    default: return "failed";
    }
}

RunColumns::RunColumns(const model::Model& model, std::span<const std::string> names) {
    for (const std::string& name : names)
        picks_.push_back(pick_named(model, name));
    expect_no_repeat(picks_);
    if (names.empty()) {
        picks_ = {pick_named(model, "step"), pick_named(model, "t")};
        for (const model::ColumnStrip& strip : model.columns.strips())
            picks_.push_back({strip.name, Kind::value, strip.first, strip.size(), &strip.unit, &strip});
    }
}

bool RunColumns::need_reference() const {
    return std::ranges::any_of(picks_, &Pick::needs_reference);
}

void RunColumns::write_header(Csv& csv) const {
    for (const Pick& pick : picks_)
        for (std::size_t i = 0; i < pick.cells(); ++i)
            csv.text(heading_of(pick, i));
    csv.end_row();
}

void RunColumns::write_row(Csv& csv, std::uint64_t step, double t, std::span<const double> row,
                           std::span<const double> reference) const {
    for (const Pick& pick : picks_) {
        for (std::size_t i = pick.first; i < pick.first + pick.cells(); ++i)
            if (pick.kind == Kind::value)
                csv.number(pick.unit->shown(row[i]));
            else if (pick.kind == Kind::step)
                csv.integer(step);
            else if (pick.kind == Kind::time)
                csv.number(pick.unit->shown(t));
            else if (reference.empty() || std::isnan(reference[i]))
                csv.blank();
            else if (pick.kind == Kind::reference)
                csv.number(pick.unit->shown(reference[i]));
            else
                csv.number(analysis::distance(row, reference,
                                              {i, pick.width, std::min(pick.width, pick.strip->components)}) /
                           pick.unit->factor);
    }
    csv.end_row();
}

} // namespace stepwell::report
