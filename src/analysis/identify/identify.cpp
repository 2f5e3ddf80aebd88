#include "analysis/identify/identify.hpp"

#include "analysis/identify/causes.hpp"
#include "analysis/identify/mistakes.hpp"
#include "analysis/identify/ties.hpp"
#include "analysis/reference/reference.hpp"
#include "analysis/rows.hpp"
#include "analysis/words.hpp"
#include "model/wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace stepwell::analysis {
namespace {

using engine::Precision;

/// Over more steps a row than this, float's rounding could pass for anything.
constexpr std::uint64_t longest_guessed_float_stride = 100;

/// Those that people write out themselves. Only these are tried with guessed strides and causes.
bool is_homemade(const MethodInfo* method) {
    return model::as_own(*method) != nullptr || (!method->error_controlled() && method->evaluations <= 4);
}

std::vector<double> times_of(const Evidence& evidence, const std::optional<StepGrid>& grid,
                             const StepHints& hints) {
    std::vector<double> times;
    times.reserve(evidence.printout.rows());
    for (std::size_t row = 0; row < evidence.printout.rows(); ++row) {
        times.push_back(grid && row < evidence.timeline.intervals.size()
                            ? hints.start + (hints.direction * grid->step *
                                             static_cast<double>(evidence.timeline.steps(*grid, row)))
                            : evidence.printout.times[row].value);
    }
    return times;
}

class Judge {
public:
    Judge(Exercise exercise, Printout printout, const Pulse& pulse)
        : exercise_(std::move(exercise)), evidence_{std::move(printout)}, pulse_(pulse) {
        if (const std::vector<Printed>& times = evidence_.printout.times; !times.empty())
            exercise_.hints.direction = times[1].value < times[0].value ? -1 : 1;
        evidence_.timeline = timeline_of(evidence_.printout, exercise_.hints);
        search();
    }

    [[nodiscard]] bool has_match() const { return !matches_.empty(); }

    /// All but the errors.
    Identified verdict() && {
        Identified result;
        judge(result);
        if (const std::optional<StepGrid> found = grid())
            result.step = found->step;
        result.times = times_of(evidence_, grid(), exercise_.hints);
        std::ranges::copy(evidence_.printout.notes, std::back_inserter(result.findings));
        std::ranges::copy(evidence_.timeline.notes, std::back_inserter(result.findings));
        std::erase(result.findings, "");
        result.printout = std::move(evidence_.printout);
        return result;
    }

private:
    void judge(Identified& result) {
        if (matches_.empty()) {
            result.status = Identified::Status::unmatched;
            return explain_failure(result.findings);
        }
        put_expected_first(matches_);
        const Guess& first = matches_.front();
        std::ranges::transform(matches_, std::back_inserter(result.matches), &Guess::method);
        if (precision_ == Precision::float32 || !evidence_.printout.may_be_float ||
            fit_of(first, evidence_, Precision::float32, pulse_).rounding_shows) {
            result.precision = precision_;
        }
        const bool as_expected = exercise_.expected == nullptr || exercise_.expected == first.method;
        result.status = as_expected ? Identified::Status::ok : Identified::Status::unexpected;
        describe_matches(as_expected, result.findings);
    }

    /// That of the first match, or else the likeliest.
    [[nodiscard]] std::optional<StepGrid> grid() const {
        if (!matches_.empty())
            return matches_.front().grid;
        return evidence_.timeline.likely.empty() ? std::nullopt
                                                 : std::optional(evidence_.timeline.likely.front());
    }

    [[nodiscard]] Guess guess(const MethodInfo* method, const StepGrid& grid) const {
        return {exercise_.problem, method, grid, exercise_.hints.start, exercise_.hints.direction};
    }

    void put_expected_first(std::vector<Guess>& guesses) const {
        const auto expected = std::ranges::find(guesses, exercise_.expected, &Guess::method);
        if (expected != guesses.end())
            std::rotate(guesses.begin(), expected, expected + 1);
    }

    /// What fits in double leaves no room for what would need float's rounding. More steps a row are tried
    /// even if an elaborate method fits, as that is how a plain one at a small step looks.
    void search() {
        for (const Precision precision : {Precision::float64, Precision::float32}) {
            if (!matches_.empty() || (precision == Precision::float32 && !evidence_.printout.may_be_float))
                return;
            precision_ = precision;
            for (const MethodInfo* method : exercise_.candidates)
                try_method(method, evidence_.timeline.likely, false);
            const bool step_is_plain = matches_.empty() && most_rows_ > 1000; // the fault is elsewhere
            if (!step_is_plain && std::ranges::none_of(matches_, is_homemade, &Guess::method))
                for (const MethodInfo* method : exercise_.candidates | std::views::filter(is_homemade))
                    try_method(method, evidence_.timeline.possible, precision == Precision::float32);
        }
    }

    /// Takes the first grid that fits, or a later one for as long as each fits much better.
    void try_method(const MethodInfo* method, std::span<const StepGrid> grids, bool only_short_strides) {
        std::optional<double> misfit;
        for (const StepGrid& grid : grids) {
            if (only_short_strides && grid.stride > longest_guessed_float_stride)
                break;
            const Fit fit = fit_of(guess(method, grid), evidence_, precision_, pulse_);
            if (fit.rows > most_rows_) {
                most_rows_ = fit.rows;
                nearest_ = guess(method, grid);
            }
            if (misfit && !(fit.whole && fit.misfit < *misfit / 2))
                break;
            if (misfit)
                matches_.pop_back();
            if (fit.whole) {
                matches_.push_back(guess(method, grid));
                misfit = fit.misfit;
            }
        }
    }

    void describe_matches(bool as_expected, std::vector<std::string>& findings) const {
        const MethodInfo& first = *matches_.front().method;
        if (!as_expected) {
            findings.push_back(
                fmt::format("You meant {}, but this is {}.", exercise_.expected->name, first.name));
        }
        if (!first.about.empty() && (!as_expected || is_known_mistake(first)))
            findings.push_back(std::string(first.about) + (first.about.ends_with('.') ? "" : "."));
        if (const std::uint64_t stride = matches_.front().grid.stride; stride > 1)
            findings.push_back(fmt::format("There are {} steps to a row.", stride));
        std::vector<const MethodInfo*> others;
        std::ranges::transform(std::span(matches_).subspan(1), std::back_inserter(others), &Guess::method);
        if (!others.empty()) {
            findings.push_back(fmt::format(
                "The file can't tell {} from {}{}.", first.name,
                !std::ranges::all_of(others, [](const MethodInfo* other) { return is_known_mistake(*other); })
                    ? ""
                    : "the known mistake ",
                some_names(others, "or")));
            findings.push_back(tie_breakers(matches_.front(), std::span(matches_).subspan(1), evidence_));
        }
        if (std::ranges::any_of(
                matches_, [&](const Guess& match) { return match.grid.step != matches_[0].grid.step; })) {
            findings.push_back(
                model::worded("Nor can it tell how many steps there are to a row: give the <step>."));
        }
    }

    void explain_failure(std::vector<std::string>& findings) const {
        findings.emplace_back("No method explains its rows.");
        std::vector<Guess> guesses;
        for (const StepGrid& grid : evidence_.timeline.likely) {
            for (const MethodInfo* method : exercise_.candidates)
                if (is_homemade(method) || method == exercise_.expected)
                    guesses.push_back(guess(method, grid));
        }
        put_expected_first(guesses);
        if (const std::optional<std::string> cause = likely_cause(guesses, evidence_, pulse_)) {
            findings.push_back(*cause);
        } else if (nearest_ && most_rows_ >= 5) {
            findings.push_back(where_the_rows_part(*nearest_));
        } else if (!guesses.empty()) {
            findings.emplace_back(
                "Nor does another value of one parameter, another start, or damping at each step.");
            findings.push_back(other_start(guesses.front(), evidence_).value_or(""));
        }
    }

    [[nodiscard]] std::string where_the_rows_part(const Guess& nearest) const {
        const std::uint32_t line = evidence_.printout.lines[most_rows_];
        if (const std::optional<std::string> jump = jump_before(nearest, evidence_, most_rows_))
            return fmt::format(
                "They fit {} until {} fires, at line {}. A program that tests for that after the "
                "step matches only a scenario that does too, with an each_step event.",
                nearest.method->name, jump->empty() ? "an event" : *jump, line);
        return fmt::format("One explains those before line {}, so look at what the program does there.",
                           line);
    }

    Exercise exercise_;
    Evidence evidence_;
    const Pulse& pulse_;
    std::vector<Guess> matches_;
    Precision precision_ = Precision::float64;
    std::size_t most_rows_ = 0;
    std::optional<Guess> nearest_; ///< the first that explains `most_rows_`
};

/// The first reading that a method explains, or else the likeliest.
Judge best_reading(const Exercise& exercise, const Sheet& sheet, const Pulse& pulse) {
    const model::Model& model = *exercise.problem.model;
    const std::vector<double> start =
        GuessedRun({exercise.problem, find_method("euler"), {1}, exercise.hints.start}, 1).memory();
    std::optional<Judge> likeliest;
    std::string fault;
    for (const Reading& reading : readings_of(model, sheet, exercise.columns)) {
        const bool is_first = !likeliest && fault.empty();
        try {
            Judge judge(exercise, read_printout(model, sheet, reading, start), pulse);
            if (judge.has_match())
                return judge;
            if (is_first)
                likeliest.emplace(std::move(judge));
        } catch (const model::InputError& error) {
            if (is_first)
                fault = error.what() + (reading.notes.empty() ? "" : ". " + reading.notes.front());
        }
    }
    if (!likeliest)
        throw model::InputError(fault);
    return std::move(*likeliest);
}

void measure_errors(const Exercise& exercise, Identified& result, const Pulse& pulse) {
    const model::Model& model = *exercise.problem.model;
    const double start = exercise.hints.start;
    const double end = result.times.back();
    Reference truth(exercise.problem, {.start = start, .duration = end - start});
    result.errors.resize(model.groups.size());
    bool is_the_truth = true;
    for (std::size_t row = 0; row < result.times.size(); ++row) {
        const double t = std::clamp(result.times[row], std::min(start, end), std::max(start, end));
        for (bool reached = false; !reached; pulse(-1)) {
            reached = truth.advance_to(t, 10'000);
            if (!reached && !truth.trusted()) {
                result.findings.push_back(row == 0 ? "There is no reference to measure its error against."
                                                   : fmt::format("Its error is known only up to {}.",
                                                                 moment(model, result.times[row - 1], 3)));
                return;
            }
        }
        for (const PrintedScalar& printed : result.printout.scalars) {
            const std::size_t column = model.integrated[printed.scalar].column;
            std::vector<double>& errors = result.errors[model.columns[column].group];
            errors.resize(row + 1);
            const double error = printed.rows[row].value - truth.row()[column];
            errors[row] = std::isnan(error) ? errors[row] : std::hypot(errors[row], error);
            is_the_truth =
                is_the_truth && !(std::abs(error) > printed.rows[row].half + (1e-11 * printed.peak));
        }
    }
    if (is_the_truth)
        result.findings.insert(
            result.findings.begin(),
            "Its rows are the true motion to every printed digit, so they could also come from a formula.");
}

} // namespace

std::string Identified::message() const {
    return fmt::format("{}", fmt::join(findings, " "));
}

std::string_view Identified::precision_name() const {
    if (!precision)
        return "";
    return *precision == Precision::float32 ? "float" : "double";
}

std::optional<double> Identified::max_error(std::size_t group) const {
    return group < errors.size() && !errors[group].empty() ? std::optional(std::ranges::max(errors[group]))
                                                           : std::nullopt;
}

std::string_view name_of(Identified::Status status) {
    constexpr auto names = std::to_array<std::string_view>({"ok", "unexpected", "unmatched", "unreadable"});
    return names.at(static_cast<std::size_t>(status));
}

Identified identify(const Exercise& exercise, std::string_view bytes, const Pulse& pulse) {
    Identified result = best_reading(exercise, read_sheet(bytes), pulse).verdict();
    measure_errors(exercise, result, pulse);
    return result;
}

} // namespace stepwell::analysis
