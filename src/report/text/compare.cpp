#include "analysis/compare/worst_groups.hpp"
#include "report/text/phrases.hpp"

#include <algorithm>

namespace stepwell::report {

namespace {

using analysis::ComparedRun;

constexpr std::size_t most_state_columns = 3;

bool was_refused(const ComparedRun& run) {
    return run.measured.run.status() == engine::RunStatus::refused;
}

std::vector<std::string> leading_cells(const ComparedRun& run, const model::Model& model) {
    const engine::Settings& settings = run.measured.settings;
    const bool no_step = !settings.error_controlled() && settings.step == 0;
    return {std::string((settings.method != nullptr ? *settings.method : run.measured.run.method()).name),
            no_step ? "" : pace_text(settings, model)};
}

std::vector<double> largest_of(std::span<const analysis::Error> errors) {
    std::vector<double> largest(errors.size());
    std::ranges::transform(errors, largest.begin(), &analysis::Error::largest);
    return largest;
}

/// A run that blew up is wrong everywhere, so it has no say.
std::vector<std::size_t> telling_states(const analysis::Comparison& comparison, const model::Model& model) {
    std::vector<std::vector<double>> errors;
    for (const ComparedRun& run : comparison.runs)
        if (!run.blew_up)
            errors.push_back(largest_of(run.measured.meter.errors()));
    return analysis::worst_groups(model, comparison.truth, moving_states(model), errors, most_state_columns);
}

/// The farthest that it gets from its first value: "+171%".
std::string drift_text(const analysis::Extent::Values& values, const model::Group& group) {
    const bool fell = group.width == 1 && values.first - values.least > values.most - values.first;
    const std::string sign = group.width > 1 || values.drift == 0 ? "" : fell ? "-" : "+";
    if (values.first == 0)
        return sign + quantity(values.drift / group.unit.factor, group.unit.text, 3);
    return sign + number(100 * values.drift / std::abs(values.first), 3) + "%";
}

class ComparisonText {
public:
    ComparisonText(const model::Model& model, analysis::Comparison& comparison)
        : model_(model), comparison_(comparison), states_(telling_states(comparison, model)),
          has_truth_(comparison.truth.kind != analysis::ReferenceKind::none) {
        for (std::size_t g = 0; g < model.groups.size(); ++g)
            if (model.groups[g].conserved)
                conserved_.push_back(g);
    }

    void write(Page& page) const {
        page.table(runs_table());
        page.list(remarks());
        constexpr std::size_t most_elements = 5;
        for (const auto& [name, first, elements] : model_.families()) {
            for (std::size_t i = 0; i < std::min(elements, most_elements); ++i)
                page.table(event_table(first + i));
            if (elements > most_elements)
                page.lines(model::worded("{} has {} more elements: see <json>", one_line(name),
                                         count(elements - most_elements)));
        }
        page.table(penetration_table());
        page.table(violation_table());
    }

private:
    [[nodiscard]] TextTable runs_table() const {
        std::vector<Heading> headings{{"method"}, {"step", Align::right}};
        for (const std::size_t g : states_) {
            if (has_truth_)
                headings.push_back({"max error " + model_.groups[g].name, Align::right});
            headings.push_back(
                {(has_truth_ ? "final error " : "final ") + model_.groups[g].name, Align::right});
        }
        for (const std::size_t g : conserved_)
            headings.push_back({model_.groups[g].name + " drift", Align::right});
        headings.insert(headings.end(), {{"evaluations", Align::right}, {"time", Align::right}, {""}});
        TextTable table(std::move(headings));
        for (const ComparedRun& run : comparison_.runs) {
            std::vector<std::string> cells = leading_cells(run, model_);
            if (was_refused(run)) {
                cells.push_back("refused: " + run.measured.run.message());
                table.add_remark(std::move(cells));
            } else {
                add_measures(cells, run);
                table.add_row(std::move(cells));
            }
        }
        return table;
    }

    void add_measures(std::vector<std::string>& cells, const ComparedRun& run) const {
        const analysis::MeasuredRun& measured = run.measured;
        const bool failed = measured.run.status() == engine::RunStatus::failed;
        for (const std::size_t g : states_) {
            const analysis::Error& error = measured.meter.errors()[g];
            const model::Unit& unit = model_.groups[g].unit;
            if (has_truth_)
                cells.push_back(error_text(error.largest, error.doubt, unit));
            if (failed)
                cells.emplace_back("-");
            else if (has_truth_)
                cells.push_back(error_text(error.last, error.doubt, unit));
            else
                cells.push_back(quantity(unit.shown(measured.extent.of(g).last), unit.text));
        }
        for (const std::size_t g : conserved_)
            cells.push_back(drift_text(measured.extent.of(g), model_.groups[g]));
        cells.push_back(count(measured.run.evaluations()));
        cells.push_back(run.seconds > 0 ? seconds(run.seconds, 2) : "-"); // a browser's clock is coarse
        cells.emplace_back(failed ? "failed" : run.blew_up ? "blew up" : "");
    }

    [[nodiscard]] std::vector<std::string> remarks_on(const ComparedRun& each) const {
        const engine::Simulation& run = each.measured.run;
        std::vector<std::string> parts = run.warnings();
        if (each.measured.settings.method == nullptr)
            parts.push_back("chosen automatically" +
                            (run.switched_at() ? ", from " + analysis::moment(model_, *run.switched_at()) +
                                                     ", where the model proved stiff"
                                               : ""));
        if (run.status() == engine::RunStatus::failed)
            parts.push_back(run.message());
        if (each.explanation)
            parts.push_back(*each.explanation);
        const std::optional<double> until = each.measured.meter.compared_until();
        if (has_truth_ && until && comparison_.truth.whole())
            parts.push_back("compared only until " + analysis::moment(model_, *until) +
                            ", as the true motion has stopped");
        return parts;
    }

    [[nodiscard]] std::vector<std::string> remarks() const {
        std::vector<std::string> lines;
        for (const ComparedRun& run : comparison_.runs)
            if (const auto parts = was_refused(run) ? std::vector<std::string>{} : remarks_on(run);
                !parts.empty())
                lines.push_back(fmt::format("{}: {}", fmt::join(leading_cells(run, model_), " at "),
                                            fmt::join(parts, "; ")));
        if (const auto until = comparison_.truth.trusted_until)
            lines.push_back("The largest errors are those up to " + analysis::moment(model_, *until, 4) +
                            ".");
        if (const std::size_t all = moving_states(model_).size(); states_.size() < all)
            lines.push_back(model::worded("These are the {} of {} states{}; <json> gives all.",
                                          (has_truth_ ? "" : "first ") + std::to_string(states_.size()), all,
                                          has_truth_ ? " with the largest errors" : ""));
        return lines;
    }

    [[nodiscard]] std::string times_text(const std::vector<double>& times) const {
        constexpr std::size_t listed = 4;
        std::vector<std::string> parts;
        for (std::size_t k = 0; k < std::min(times.size(), listed); ++k)
            parts.push_back(number(model_.shown_time.shown(times[k])));
        return fmt::format("{}{}", fmt::join(parts, ", "), times.size() > listed ? " ..." : "");
    }

    [[nodiscard]] std::vector<std::string> event_cells(const ComparedRun& run,
                                                       const analysis::EventErrors& errors) const {
        std::vector<std::string> cells = leading_cells(run, model_);
        cells.push_back(count(errors.count));
        const auto add = [&](const analysis::Error& error, const model::Unit& unit) {
            if (has_truth_)
                cells.push_back(errors.compared > 0 ? error_text(error.largest, error.doubt, unit) : "-");
        };
        add(errors.time, model_.shown_time);
        for (const std::size_t g : states_)
            add(errors.groups[g], model_.groups[g].unit);
        std::vector<double> times;
        for (const engine::Firing* firing : analysis::firings_of(errors.source, run.measured.firings))
            times.push_back(firing->t);
        cells.push_back(times_text(times));
        return cells;
    }

    /// Empty for an event that isn't logged, and for an obstacle that nothing hits.
    [[nodiscard]] TextTable event_table(std::size_t source) const {
        const bool is_contact = source >= model_.events.size();
        std::vector<Heading> headings{{model_.reaction(source).name},
                                      {"step", Align::right},
                                      {is_contact ? "impacts" : "count", Align::right}};
        if (has_truth_) {
            headings.push_back({"max error t", Align::right});
            for (const std::size_t g : states_)
                headings.push_back({"max error " + model_.groups[g].name, Align::right});
        }
        headings.push_back({model_.has_units ? "at t (" + model_.shown_time.text + ")" : "at t"});
        std::vector<std::string> true_cells(headings.size());
        TextTable table(std::move(headings));
        for (const ComparedRun& run : comparison_.runs)
            for (const analysis::EventErrors& errors : run.events)
                if (errors.source == source)
                    table.add_row(event_cells(run, errors));
        std::vector<double> times;
        for (const analysis::Reference::Firing* firing : analysis::firings_of(source, comparison_.truth))
            times.push_back(firing->value.t);
        true_cells[0] = "reference";
        true_cells[2] = count(times.size()) + (comparison_.truth.whole() ? "" : " or more");
        true_cells.back() = times_text(times);
        if (has_truth_ && !table.empty())
            table.add_row(std::move(true_cells));
        const bool never_hit =
            is_contact && times.empty() && std::ranges::all_of(comparison_.runs, [&](const auto& run) {
                return analysis::firings_of(source, run.measured.firings).empty();
            });
        return never_hit ? TextTable({}) : table;
    }

    [[nodiscard]] TextTable violation_table() const {
        TextTable table({{"method"},
                         {"step", Align::right},
                         {model_.has_units ? "worst violation (SI)" : "worst violation", Align::right}});
        for (const ComparedRun& run : comparison_.runs) {
            if (model_.constraints.empty() || was_refused(run))
                continue;
            std::vector<std::string> cells = leading_cells(run, model_);
            cells.push_back(quantity(run.measured.run.worst_violation(), "", 4));
            table.add_row(std::move(cells));
        }
        return table;
    }

    [[nodiscard]] TextTable penetration_table() const {
        TextTable table({{"method"}, {"step", Align::right}, {"deepest penetration", Align::right}});
        for (const ComparedRun& run : comparison_.runs) {
            if (model_.contacts.empty() || was_refused(run))
                continue;
            const model::Unit& unit = model_.states[model_.contacts.front().bodies.front().state].unit;
            std::vector<std::string> cells = leading_cells(run, model_);
            cells.push_back(quantity(run.measured.run.deepest_penetration() / unit.factor, unit.text, 4));
            table.add_row(std::move(cells));
        }
        return table;
    }

    const model::Model& model_;
    analysis::Comparison& comparison_;
    std::vector<std::size_t> states_;
    std::vector<std::size_t> conserved_;
    bool has_truth_;
};

/// How the true motion differs from the first member's: what the methods' errors are to be set beside.
std::string change_text(const api::Job& job, const api::ComparedMember& member,
                        const analysis::Truth& first) {
    const model::Model& model = *job.model;
    std::vector<std::string> parts;
    const std::vector<double> change = largest_of(member.change);
    const auto most_changed = [&](std::size_t count) {
        return analysis::worst_groups(model, first, moving_states(model), {&change, 1}, count);
    };
    for (const std::size_t g : most_changed(most_state_columns))
        parts.push_back(
            fmt::format("{} by up to {}", model.groups[g].name,
                        error_text(member.change[g].largest, member.change[g].doubt, model.groups[g].unit)));
    std::vector<engine::Firing> firings;
    firings.reserve(member.comparison.truth.firings.size());
    for (const analysis::Reference::Firing& firing : member.comparison.truth.firings)
        firings.push_back(firing.value);
    const std::size_t g = most_changed(1).front();
    for (const analysis::EventErrors& event : analysis::event_errors(model, firings, first))
        if (event.compared > 0)
            parts.push_back(
                fmt::format("{} by {} in t and {} in {}", model.reaction(event.source).name,
                            error_text(event.time.largest, event.time.doubt, model.shown_time),
                            error_text(event.groups[g].largest, event.groups[g].doubt, model.groups[g].unit),
                            model.groups[g].name));
    return fmt::format("The change of model from {} moves {}.", job.plan.describe(0), fmt::join(parts, "; "));
}

} // namespace

void write_comparison(Page& page, api::CompareResult& result) {
    const api::Job& job = result.job;
    std::vector<api::ComparedMember>& members = result.members;
    page.say(heading(job) + (job.settings.precision == engine::Precision::float32 ? ", in float" : ""));
    for (std::size_t i = 0; i < members.size(); ++i) {
        analysis::Comparison& comparison = members[i].comparison;
        const std::string with = job.plan.varied().empty() ? "" : "With " + job.plan.describe(i) + ". ";
        page.say(with + reference_text(comparison.truth, *job.model));
        ComparisonText(*job.model, comparison).write(page);
        if (i > 0 && comparison.truth.kind != analysis::ReferenceKind::none)
            page.say(change_text(job, members[i], members.front().comparison.truth));
    }
}

} // namespace stepwell::report
