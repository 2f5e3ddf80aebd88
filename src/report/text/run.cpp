#include "report/text/phrases.hpp"

#include "analysis/rows.hpp"
#include "report/confirmed.hpp"

#include <algorithm>
#include <map>

namespace stepwell::report {
namespace {

constexpr int result_digits = 10;

constexpr std::size_t listed_firings = analysis::confirmed_firings;

using analysis::BoundedRow;

std::string time_text(const model::Model& model, double t) {
    return "t = " + quantity(model.shown_time.shown(t), model.shown_time.text, result_digits);
}

/// The run's own numbers, to be shown as they are.
BoundedRow as_computed(double t, std::span<const double> row) {
    BoundedRow all{.t = {t, 0}};
    for (const double value : row)
        all.columns.push_back({value, 0});
    return all;
}

std::string digits_in(const analysis::Bounded& value, const model::Unit& unit, int most = result_digits) {
    return right_digits_text(value.shown_in(unit), most);
}

std::string ending_of(const model::Model& model, const engine::Simulation& run, const analysis::Bounded& t) {
    std::string when = time_text(model, run.time());
    if (run.status() == engine::RunStatus::stopped)
        when = fmt::format("t = {}{}{}", digits_in(t, model.shown_time), model.has_units ? " " : "",
                           model.shown_time.text);
    switch (run.status()) {
    case engine::RunStatus::ok: return "reached " + when;
    case engine::RunStatus::stopped: return "stopped at " + when;
    case engine::RunStatus::running: return "interrupted at " + when;
    default: return "failed; the last good state is at " + when;
    }
}

std::string cost_of(const engine::Simulation& run) {
    const std::string rejected =
        run.rejected() > 0 ? fmt::format(", {} rejected", count(run.rejected())) : "";
    return fmt::format("{}{}, {}", counted(run.steps(), "step"), rejected,
                       counted(run.evaluations(), "evaluation"));
}

/// It gets one line in the summary, and no column beside firings.
bool is_large(const model::Group& group) {
    constexpr std::size_t most_listed = 18;
    return group.width > most_listed;
}

/// A row's values, with their errors if it was confirmed.
struct ShownRow {
    analysis::Row computed;
    const BoundedRow* confirmed = nullptr;

    analysis::Bounded operator[](std::size_t column) const {
        return confirmed != nullptr ? confirmed->columns[column] : analysis::Bounded{computed[column], 0};
    }
};

/// The least and the greatest of a group's scalars or lengths, each with the error of its worst element.
std::array<analysis::Bounded, 2> extremes_of(const model::Group& group, const ShownRow& row) {
    std::vector<double> values;
    std::vector<double> errors;
    for (std::size_t i = 0; row.confirmed != nullptr && i < group.width; ++i) {
        values.push_back(row[group.first + i].value);
        errors.push_back(row[group.first + i].error);
    }
    const auto [least, greatest] = analysis::extremes(
        values.empty() ? row.computed.subspan(group.first) : values, {0, group.width, group.components});
    const double error = analysis::length(errors, {0, errors.size(), group.components});
    // An end that is lost in that error is still known to be that close to zero.
    return {{{least, error, true}, {greatest, error, true}}};
}

TextTable start_and_end(const model::Model& model, analysis::Row first, const ShownRow& last) {
    constexpr std::size_t most_rows = 40;
    const bool any_unit =
        std::ranges::any_of(model.groups, [](const auto& g) { return !g.unit.text.empty(); });
    TextTable table({{""}, {"start", Align::right}, {"end", Align::right}, {any_unit ? "unit" : ""}});
    std::size_t next = 0;
    for (std::size_t rows = 0; rows < most_rows && next < model.columns.size(); ++rows) {
        const model::Column column = model.columns[next];
        const model::Group& group = model.groups[column.group];
        const auto range = [&](const std::array<analysis::Bounded, 2>& ends) {
            const std::string low = digits_in(ends[0], group.unit, 6);
            const std::string high = digits_in(ends[1], group.unit, 6);
            return low == high ? low : fmt::format("{} to {}", low, high);
        };
        if (is_large(group)) {
            const std::string name = group.name + group.domain.ranges();
            table.add_row({group.components > 1 ? "|" + name + "|" : name, range(extremes_of(group, {first})),
                           range(extremes_of(group, last)), group.unit.text});
        } else {
            table.add_row({column.name(), number(column.unit.shown(first[next]), result_digits),
                           digits_in(last[next], column.unit), column.unit.text});
        }
        next += is_large(group) ? group.width : 1;
    }
    if (next < model.columns.size())
        table.add_remark(
            {model::worded("and {} more: see <output> or <json>", count(model.columns.size() - next))});
    return table;
}

std::string with_unit(const std::string& name, const std::string& unit) {
    return unit.empty() ? name : fmt::format("{} ({})", name, unit);
}

/// "floor", "floor: r[3]", "balls: r[3] with r[17], and 2 more"
std::string firing_name(const model::Model& model, const engine::Firing& firing) {
    std::string name = model.reaction(firing.source).name;
    if (firing.impacts.empty() || !model.contacts[firing.source - model.events.size()].indexed)
        return name;
    const auto& [body, other] = firing.impacts.front();
    name += ": " + model.states[body.state].name_of(body.element);
    if (other)
        name += " with " + model.states[other->state].name_of(other->element);
    return firing.impacts.size() == 1
               ? name
               : fmt::format("{}, and {} more", name, count(firing.impacts.size() - 1));
}

TextTable firing_list(const model::Model& model, std::span<const engine::Firing> firings,
                      const analysis::Confirmation* confirmation) {
    constexpr std::size_t most_columns = 6;
    std::vector<std::size_t> columns;
    for (const model::Group& group : model.groups)
        for (std::size_t i = 0; i < group.width && !is_large(group) && columns.size() < most_columns; ++i)
            columns.push_back(group.first + i);
    std::vector<Heading> headings{{"just after"}, {with_unit("t", model.shown_time.text), Align::right}};
    for (const std::size_t i : columns)
        headings.push_back({with_unit(model.columns[i].name(), model.columns[i].unit.text), Align::right});

    TextTable table(std::move(headings));
    std::map<std::size_t, std::size_t> listed; // by source
    for (const engine::Firing& firing : firings.first(std::min(firings.size(), listed_firings))) {
        const BoundedRow row = confirmation != nullptr
                                   ? confirmation->firings[firing.source].at(listed[firing.source]++)
                                   : as_computed(firing.t, firing.row);
        std::vector<std::string> cells{firing_name(model, firing), digits_in(row.t, model.shown_time)};
        for (const std::size_t i : columns)
            cells.push_back(digits_in(row.columns[i], model.columns[i].unit, 6));
        table.add_row(std::move(cells));
    }
    if (firings.size() > listed_firings)
        table.add_remark({model::worded("... <json> lists them all")});
    return table;
}

std::string firing_totals(const model::Model& model, std::span<const std::uint64_t> counts,
                          const analysis::Confirmation* confirmation) {
    std::vector<std::string> totals;
    for (const auto& [name, first, elements] : model.families()) {
        std::uint64_t total = 0;
        bool sure = true;
        for (std::size_t source = first; source < first + elements; ++source) {
            total += counts[source];
            sure = sure && (confirmation == nullptr || confirmation->counts[source].is_bounded());
        }
        totals.push_back(fmt::format("{}: {}{}", one_line(name), sure ? "" : "about ",
                                     counted(total, first < model.events.size() ? "time" : "impact")));
    }
    return fmt::format("{}\n", fmt::join(totals, "; "));
}

std::string violation_line(const model::Model& model, double violation) {
    return fmt::format("worst violation of a constraint: {}\n",
                       quantity(violation, model.has_units ? "in SI units" : "", 3));
}

std::string penetration_line(const model::Model& model, double depth) {
    const model::Unit& unit = model.states[model.contacts.front().bodies.front().state].unit;
    return fmt::format("deepest penetration: {}\n", quantity(depth / unit.factor, unit.text, 3));
}

} // namespace

std::string method_line(const api::RunResult& result) {
    std::string line = describe_settings(result.job, result.run.method());
    if (const auto switched = result.run.switched_at())
        line += fmt::format("; it took over at {}, where the model proved stiff",
                            time_text(*result.job.model, *switched));
    return line;
}

std::string confirmation_text(const model::Model& model, const analysis::Confirmation& confirmation) {
    if (!confirmation.trusted_until)
        return "A tighter run confirms every digit shown.";
    return fmt::format(
        "The run is known until t = {}. After that a tighter run parts from it, as happens "
        "with chaos, a singularity, underflow or too loose a tolerance.",
        quantity(model.shown_time.shown(*confirmation.trusted_until), model.shown_time.text, 4));
}

Page page_of(api::RunResult& result) {
    const model::Model& model = *result.job.model;
    engine::Simulation& run = result.run;
    const analysis::Confirmation* confirmation = result.confirmation ? &*result.confirmation : nullptr;
    const ShownRow end{run.row(), confirmation != nullptr ? &confirmation->end : nullptr};
    const analysis::Bounded end_time =
        confirmation != nullptr ? confirmation->end.t : analysis::Bounded{run.time(), 0};
    Page page;
    page.lines(fmt::format("{}\n{}\n{} ({})", heading(result.job), method_line(result),
                           ending_of(model, run, end_time), cost_of(run)));
    page.table(start_and_end(model, result.first_row, end), 2);
    page.table(firing_list(model, result.firings, confirmation), 2);
    page.lines((run.firing_counts().empty() ? "" : firing_totals(model, run.firing_counts(), confirmation)) +
               (model.contacts.empty() ? "" : penetration_line(model, run.deepest_penetration())) +
               (model.constraints.empty() ? "" : violation_line(model, run.worst_violation())));
    if (confirmation != nullptr)
        page.lines(confirmation_text(model, *confirmation));
    return page;
}

} // namespace stepwell::report
