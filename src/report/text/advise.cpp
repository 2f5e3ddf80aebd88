#include "report/library_words.hpp"
#include "report/text/phrases.hpp"

#include <algorithm>

namespace stepwell::report {

namespace {

using analysis::Choice;

constexpr Align to_the_right = Align::right;

/// A given step reads best as the rate it was probably typed as.
std::string tick_text(double step, const model::Model& model) {
    const double rate = 1 / step;
    const bool whole_rate = rate >= 15 && std::abs(rate - std::round(rate)) < 1e-9 * rate;
    return whole_rate ? quantity(rate, "Hz") : quantity(step, model.time_unit.text, 10);
}

std::string choice_pace(const engine::Settings& settings, const api::AdviseResult& found) {
    const model::Model& model = *found.job.model;
    if (settings.error_controlled())
        return pace_text(settings, model);
    return found.question.ticks.empty() ? quantity(settings.step, model.time_unit.text, 10)
                                        : tick_text(settings.step, model);
}

std::string budget_text(const api::AdviseResult& found) {
    const analysis::Question& question = found.question;
    const model::Model& model = *found.job.model;
    std::vector<std::string> bounds;
    for (const analysis::Bound& bound : question.budget)
        bounds.push_back(fmt::format("{} within {}", bound.name, bound.size_text()));
    return fmt::format(
        "Budget: {}, from {} for {}, in {}{}.", fmt::join(bounds, ", "),
        analysis::moment(model, question.span.start),
        analysis::in_unit(question.span.duration, model.shown_time, 6),
        question.span.precision == engine::Precision::float32 ? "float" : "double",
        question.plan.varied().empty() ? "" : ", for each of " + counted(question.plan.members(), "member"));
}

std::string substeps_text(const Choice& choice) {
    if (choice.meets)
        return "1";
    if (choice.most_substeps_tried == 0)
        return "-";
    if (choice.substeps)
        return fmt::format("{} ({})", count(*choice.substeps), count(choice.substep_evaluations));
    return choice.substeps_foreseen ? "about " + number(std::ceil(*choice.substeps_foreseen), 2)
                                    : "none up to " + count(choice.most_substeps_tried);
}

std::vector<std::string> choice_cells(const Choice& choice, const api::AdviseResult& found) {
    const analysis::Budget& budget = found.question.budget;
    const bool at_ticks = !found.question.ticks.empty();
    const bool has_numbers =
        choice.meets || (choice.verdict.whole() && (at_ticks || found.question.rtol_is_given));
    std::vector<std::string> cells{std::string(choice.settings.method->name),
                                   has_numbers || at_ticks ? choice_pace(choice.settings, found) : "-",
                                   has_numbers ? count(choice.verdict.evaluations) : "-"};
    for (std::size_t i = 0; i < budget.size(); ++i) {
        const analysis::Error& error = choice.verdict.errors[i];
        cells.push_back(has_numbers && !std::isnan(error.largest)
                            ? error_text(error.largest, error.doubt, budget[i].unit)
                            : "-");
    }
    if (at_ticks)
        cells.push_back(choice.verdict.status == engine::RunStatus::refused ? "-" : substeps_text(choice));
    cells.push_back(choice.reason);
    return cells;
}

TextTable ranking_table(const api::AdviseResult& found, std::vector<std::string>& remarks) {
    const analysis::Budget& budget = found.question.budget;
    const bool at_ticks = !found.question.ticks.empty();
    std::vector<Heading> headings{{"method"}, {"step", to_the_right}, {"evaluations", to_the_right}};
    for (const analysis::Bound& bound : budget)
        headings.push_back({"error " + bound.name, to_the_right});
    if (at_ticks)
        headings.push_back({"substeps (evaluations)", to_the_right});
    headings.push_back({""});
    TextTable table(std::move(headings));
    std::vector<std::string_view> refused;
    for (const Choice& choice : found.advice.choices) {
        const std::string_view name = choice.settings.method->name;
        if (choice.verdict.status == engine::RunStatus::refused && found.question.methods.empty()) {
            if (refused.empty() || refused.back() != name)
                refused.push_back(name);
            continue;
        }
        table.add_row(choice_cells(choice, found));
    }
    if (!refused.empty())
        remarks.push_back(fmt::format("These don't apply to this model: {}.", fmt::join(refused, ", ")));
    return table;
}

/// The cheapest way to keep one tick by cutting it up, if that beats taking it whole.
std::string substep_hint(const api::AdviseResult& found) {
    const analysis::Advice& advice = found.advice;
    const Choice* cheapest = nullptr;
    std::uint64_t least = advice.best ? advice.choices[*advice.best].verdict.evaluations : UINT64_MAX;
    for (const Choice& choice : advice.choices) {
        if (found.question.ticks.size() == 1 && choice.substeps > 1 && choice.substep_evaluations < least) {
            cheapest = &choice;
            least = choice.substep_evaluations;
        }
    }
    if (cheapest == nullptr)
        return "";
    return fmt::format(" With {} substeps a tick, {} meets it{}: {}.", *cheapest->substeps,
                       cheapest->settings.method->name, advice.best ? " for less" : "",
                       counted(least, "evaluation"));
}

void write_best(Page& page, const api::AdviseResult& found, const std::string& export_line) {
    const Choice& best = found.advice.choices[*found.advice.best];
    const analysis::Question& question = found.question;
    const bool is_check =
        found.advice.choices.size() == 1 && (!question.ticks.empty() || question.rtol_is_given);
    std::string text = fmt::format(
        "{} {} at {}{}: {}, confirmed by a run of its own.", is_check ? "The budget holds with" : "Use",
        best.settings.method->name, question.ticks.size() > 1 ? "any of these steps; at " : "",
        choice_pace(best.settings, found) +
            (found.best.has("atol") ? " and atol " + number(best.settings.atol.front()) : ""),
        counted(best.verdict.evaluations, "evaluation"));
    if (!question.plan.varied().empty())
        text += fmt::format(" The worst is member {}: {}.", best.verdict.worst_member,
                            question.plan.describe(best.verdict.worst_member));
    page.say(text + substep_hint(found));
    if (found.job.model->is_constrained()) {
        page.say("In C++, stepwell::advance steps rods, and stepwell::spin a rigid body.");
        return;
    }
    const std::optional<std::string> line = cpp_line(best.settings, *found.job.model);
    if (line)
        page.code("cpp", *line);
    const bool has_more = line && (!found.job.model->events.empty() || !found.job.model->contacts.empty());
    page.say(has_more ? "That line leaves out the events and contacts, so alone it doesn't meet the budget. "
                        "For the whole model as a C++ header:"
                      : "For the whole model as a C++ header:");
    page.code("sh", export_line);
}

/// One value of each run, and of the reference, as a row.
class BehaviourTable {
public:
    BehaviourTable(std::span<const analysis::ComparedRun> runs, const analysis::Truth& truth,
                   const model::Model& model)
        : runs_(runs), truth_(truth), table_(headings(model)) {}

    template <class Of>
    void add(const std::string& name, const model::Unit& unit, Of value_of, double truly) {
        const auto text = [&](double value) {
            return std::isnan(value) ? "-" : quantity(unit.shown(value), unit.text, 5);
        };
        std::vector<std::string> cells{name};
        for (const analysis::ComparedRun& run : runs_)
            cells.push_back(run.measured.run.status() == engine::RunStatus::failed
                                ? "failed"
                                : text(value_of(run.measured)));
        const bool all_alike =
            std::adjacent_find(cells.begin() + 1, cells.end(), std::not_equal_to()) == cells.end();
        if (truth_.whole())
            cells.push_back(text(truly));
        if (!all_alike || cells.back() != cells[1])
            table_.add_row(std::move(cells));
    }

    [[nodiscard]] const TextTable& table() const { return table_; }

private:
    [[nodiscard]] std::vector<Heading> headings(const model::Model& model) const {
        std::vector<Heading> all{{std::string(runs_.front().measured.settings.method->name)}};
        for (const analysis::ComparedRun& run : runs_)
            all.push_back({tick_text(run.measured.settings.step, model), to_the_right});
        if (truth_.whole())
            all.push_back({"true", to_the_right});
        return all;
    }

    std::span<const analysis::ComparedRun> runs_;
    const analysis::Truth& truth_;
    TextTable table_;
};

TextTable behaviour_table(std::span<const analysis::ComparedRun> runs, const analysis::Truth& truth,
                          const model::Model& model) {
    using Values = analysis::Extent::Values;
    constexpr std::size_t most_groups = 8;
    BehaviourTable rows(runs, truth, model);
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        const model::Group& group = model.groups[g];
        if (g >= most_groups && group.kind != model::Group::Kind::output)
            continue;
        const std::string name = group.width > 1 ? "|" + group.name + "|" : group.name;
        for (const auto& [word, field] :
             {std::pair{"largest ", &Values::most}, {"least ", &Values::least}, {"final ", &Values::last}})
            rows.add(
                word + name, group.unit,
                [g, which = field](const auto& run) { return run.extent.of(g).*which; },
                truth.extent.of(g).*field);
    }
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size(); ++source) {
        const auto expected = analysis::firings_of(source, truth);
        const auto first_time = [source](const analysis::MeasuredRun& run) {
            const auto own = analysis::firings_of(source, run.firings);
            return own.empty() ? analysis::unknown : own.front()->t;
        };
        rows.add("first " + model.reaction(source).name, model.shown_time, first_time,
                 expected.empty() ? analysis::unknown : expected.front()->value.t);
    }
    return rows.table();
}

void write_behaviour(Page& page, const api::AdviseResult& found) {
    page.section("Behaviour at each step");
    const std::span<const analysis::ComparedRun> runs = found.behaviour->runs;
    const std::size_t ticks = found.question.ticks.size();
    page.say("What differs between the steps:");
    for (std::size_t first = 0; first < runs.size(); first += ticks) {
        const engine::Simulation& run = runs[first].measured.run;
        const TextTable table =
            behaviour_table(runs.subspan(first, ticks), found.behaviour->truth, *found.job.model);
        const std::string_view name = runs[first].measured.settings.method->name;
        if (run.status() == engine::RunStatus::refused)
            page.say(fmt::format("{} is refused: {}", name, run.message()));
        else if (table.empty())
            page.say(fmt::format("With {}, nothing does in the first five digits.", name));
        else
            page.table(table);
    }
}

} // namespace

void write_advice(Page& page, const api::AdviseResult& found, const std::string& export_line) {
    const analysis::Advice& advice = found.advice;
    if (!found.question.budget.empty()) {
        page.section("Findings");
        page.say(budget_text(found) +
                 (advice.choices.empty() ? "" : " " + reference_text(advice.truth, *found.job.model)));
        std::vector<std::string> remarks = advice.notes;
        page.table(ranking_table(found, remarks));
        page.list(remarks);
        if (advice.best)
            write_best(page, found, export_line);
        else
            page.say(fmt::format("Not met: {}.{}", advice.why_none, substep_hint(found)));
    }
    if (found.behaviour)
        write_behaviour(page, found);
    page.section("Limits");
    page.say("This is numerical error only. Whether the model describes the world is another question.");
}

} // namespace stepwell::report
