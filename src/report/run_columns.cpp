#include "report/run_columns.hpp"

#include "analysis/rows.hpp"
#include "model/suggestions.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace stepwell::report {
namespace {

using Pick = RunColumns::Pick;
using PickKind = RunColumns::Kind;

/// Finds the columns that are named.
class PickFinder {
public:
    explicit PickFinder(const model::Model& model) : model_(model) {
        for (const model::Group& group : model.groups)
            spans_[group.name] = {.first = group.first, .width = group.width};
        for (std::size_t i = 0; i < model.columns.size(); ++i)
            spans_[model.columns[i].name] = {.first = i, .width = 1};
    }

    void add(std::string_view name, std::vector<Pick>& picks) const {
        if (name == "step" || name == "t") {
            picks.push_back({.name = std::string(name),
                             .kind = name == "t" ? PickKind::time : PickKind::step,
                             .unit = &model_.shown_time});
            return;
        }
        const std::size_t dot = name.rfind('.');
        const std::string_view suffix = dot == std::string_view::npos ? "" : name.substr(dot);
        if (suffix == ".error") {
            const Span span = find(name.substr(0, dot));
            picks.push_back({std::string(name), PickKind::error, span.first, span.width, unit(span.first)});
        } else if (suffix == ".reference") {
            add_each(find(name.substr(0, dot)), PickKind::reference, ".reference", picks);
        } else {
            add_each(find(name), PickKind::value, "", picks);
        }
    }

private:
    struct Span {
        std::size_t first = 0;
        std::size_t width = 1;
    };

    [[nodiscard]] const model::Unit* unit(std::size_t column) const { return &model_.columns[column].unit; }

    void add_each(Span span, PickKind kind, const char* suffix, std::vector<Pick>& picks) const {
        for (std::size_t i = span.first; i < span.first + span.width; ++i)
            picks.push_back({model_.columns[i].name + suffix, kind, i, 1, unit(i)});
    }

    [[nodiscard]] Span find(std::string_view name) const {
        if (const auto found = spans_.find(name); found != spans_.end())
            return found->second;
        constexpr std::size_t most_listed = 12;
        std::vector<std::string_view> names{"step", "t"};
        for (const model::Column& column : model_.columns)
            names.push_back(column.name);
        std::string hint = model::did_you_mean(name, names);
        if (hint.empty() && names.size() <= most_listed)
            hint = fmt::format("; there are {}", fmt::join(names, ", "));
        throw model::InputError(
            model::worded("<columns>: there is no column {}{}", model::in_quotes(name), hint));
    }

    const model::Model& model_;
    std::unordered_map<std::string_view, Span> spans_;
};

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
    const PickFinder finder(model);
    for (const std::string& name : names)
        finder.add(name, picks_);
    if (names.empty()) {
        finder.add("step", picks_);
        finder.add("t", picks_);
        for (const model::Column& column : model.columns)
            finder.add(column.name, picks_);
    }
    std::unordered_set<std::string_view> seen;
    for (const Pick& pick : picks_)
        if (!seen.insert(pick.name).second)
            throw model::InputError(model::worded("<columns>: {} is named twice", pick.name));
}

bool RunColumns::need_reference() const {
    return std::ranges::any_of(picks_, &Pick::needs_reference);
}

void RunColumns::write_header(Csv& csv) const {
    for (const Pick& pick : picks_)
        csv.text(pick.name);
    csv.end_row();
}

void RunColumns::write_row(Csv& csv, std::uint64_t step, double t, std::span<const double> row,
                           std::span<const double> reference) const {
    for (const Pick& pick : picks_)
        if (pick.kind == Kind::value)
            csv.number(pick.unit->shown(row[pick.first]));
        else if (pick.kind == Kind::step)
            csv.integer(step);
        else if (pick.kind == Kind::time)
            csv.number(pick.unit->shown(t));
        else if (reference.empty() || std::isnan(reference[pick.first]))
            csv.blank();
        else if (pick.kind == Kind::reference)
            csv.number(pick.unit->shown(reference[pick.first]));
        else
            csv.number(analysis::distance(row, reference, {pick.first, pick.width}) / pick.unit->factor);
    csv.end_row();
}

} // namespace stepwell::report
