#include "analysis/identify/causes.hpp"

#include "analysis/rows.hpp"
#include "analysis/words.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace stepwell::analysis {
namespace {

using Values = std::vector<double>;

constexpr int most_digits = 9;
constexpr std::size_t most_suspects = 60;

/// One number that the program may have had otherwise.
struct Suspect {
    std::string before; ///< the words before its value
    std::string after;
    model::Unit unit;
    double usual = 0;
    std::function<void(Guess&, double)> set;

    [[nodiscard]] Guess with(Guess guess, double value) const {
        set(guess, value);
        return guess;
    }
};

Values start_of(const Guess& guess) {
    Values start = GuessedRun(guess, 1).memory();
    start.resize(guess.problem.model->integrated.size());
    return start;
}

std::vector<Suspect> suspects_of(const Guess& plain, const Printout& printout) {
    using When = TickDamping::When;
    const model::Model& model = *plain.problem.model;
    std::vector<Suspect> all;
    for (const auto& [when, words] : {std::pair(When::after_step, " after each step"),
                                      {When::before_step, " before each step"},
                                      {When::before_move, " in each step, before the position moves"}}) {
        if (model.positions > 0) {
            all.push_back({"damping that multiplies the velocity by ",
                           words,
                           {},
                           1,
                           [at = when](Guess& guess, double factor) { guess.damping = {factor, at}; }});
        }
    }
    const Values parameters = model::parameter_values(model, plain.problem.overrides);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const model::ParameterScalar& scalar = model.parameter_scalars[i];
        const model::Unit& unit = model.parameters[scalar.owner].unit;
        if (scalar.fixed)
            continue;
        all.push_back({scalar.name + " = ", " in place of " + value_in(parameters[i], unit), unit,
                       parameters[i], [i](Guess& guess, double value) {
                           std::erase_if(guess.problem.overrides,
                                         [i](const auto& old) { return old.parameter == i; });
                           guess.problem.overrides.push_back({i, value});
                       }});
    }
    all.push_back({"a step of ", printout.times.empty() ? "" : ", whatever its times say", model.time_unit,
                   plain.grid.step, [](Guess& guess, double step) { guess.grid.step = step; }});
    const Values start = start_of(plain);
    for (std::size_t i = 0; i < std::min(start.size(), most_suspects); ++i) {
        const model::Unit& unit = model.columns[model.integrated[i].column].unit;
        all.push_back({"a start of " + model.integrated[i].name() + " = ",
                       " in place of " + value_in(start[i], unit), unit, start[i],
                       [i, start](Guess& guess, double value) {
                           guess.start = start;
                           guess.start[i] = value;
                       }});
    }
    all.resize(std::min(all.size(), most_suspects));
    return all;
}

/// Of a free run over the first rows, each in units of what printing and float could explain. Empty if it
/// fails.
Values misses(const Guess& guess, const Evidence& evidence, std::size_t rows) {
    const Timeline& timeline = evidence.timeline;
    rows = std::min(rows, timeline.intervals.size());
    GuessedRun run(guess, timeline.steps(guess.grid, rows - 1));
    Values all;
    Values peaks(evidence.printout.scalars.size());
    for (std::size_t row = 0; row < rows; ++row) {
        if (!run.advance(timeline.steps(guess.grid, row) -
                         (row == 0 ? 0 : timeline.steps(guess.grid, row - 1)))) {
            return {};
        }
        const Values state = run.memory();
        for (std::size_t i = 0; i < peaks.size(); ++i) {
            const auto [value, half] = evidence.printout.scalars[i].rows[row];
            peaks[i] = std::fmax(peaks[i], std::abs(value));
            const double scale = half + (1e-6 * peaks[i]) + (1e-9 * evidence.printout.scalars[i].peak);
            all.push_back(std::isnan(value) ? 0
                                            : (state[evidence.printout.scalars[i].scalar] - value) / scale);
        }
    }
    return all;
}

/// By Gauss and Newton's method, from `value`. Nothing unless it leaves only small misses.
std::optional<double> best_value(const Guess& guess, const Suspect& suspect, const Evidence& evidence,
                                 std::size_t rows, double value) {
    for (int iteration = 0; iteration < 12; ++iteration) {
        const double nudge =
            1e-7 * (value != 0 ? std::max(std::abs(value), std::abs(suspect.usual)) : suspect.unit.factor);
        const Values here = misses(suspect.with(guess, value), evidence, rows);
        const Values there = misses(suspect.with(guess, value + nudge), evidence, rows);
        double along = 0;
        double length = 0;
        double total = 0;
        for (std::size_t i = 0; i < std::min(here.size(), there.size()); ++i) {
            along += here[i] * (there[i] - here[i]);
            length += (there[i] - here[i]) * (there[i] - here[i]);
            total += here[i] * here[i];
        }
        if (!(length > 0))
            break;
        value -= nudge * along / length;
        if (along * along / length < 0.01 * (1 + total)) // no more is to be gained
            return total < 10 * static_cast<double>(here.size()) ? std::optional(value) : std::nullopt;
    }
    return std::nullopt;
}

struct Cause {
    const MethodInfo* method = nullptr;
    int digits = 0;
    std::string words;
};

class Inquiry {
public:
    Inquiry(const Evidence& evidence, const Pulse& pulse) : evidence_(evidence), pulse_(pulse) {}

    /// A few rows find the value, as a long run has false minima, and more of them refine it.
    void try_suspect(const Guess& guess, const Suspect& suspect) {
        std::optional<double> value = best_value(guess, suspect, evidence_, 5, suspect.usual);
        for (std::size_t rows = 20; value && rows < 2000; rows *= 4)
            value = best_value(guess, suspect, evidence_, rows, *value).value_or(*value);
        for (int digits = 1; value && digits <= least_digits(); ++digits) {
            const double round = suspect.unit.in_si(round_nearest(suspect.unit.shown(*value), digits));
            for (const double typed : {0.0, round}) {
                if (std::abs(typed - *value) <= std::abs(typed - suspect.usual) / 2 &&
                    fits(suspect.with(guess, typed))) {
                    return found(guess, digits,
                                 suspect.before + value_in(typed, suspect.unit, digits + 6) + suspect.after);
                }
            }
        }
    }

    void try_first_row(Guess guess) {
        const model::Model& model = *guess.problem.model;
        guess.start = start_of(guess);
        guess.start_doubts.resize(guess.start.size());
        std::vector<std::string> changes;
        for (const PrintedScalar& column : evidence_.printout.scalars) {
            const model::Scalar& scalar = model.integrated[column.scalar];
            if (const auto [value, half] = column.rows[0];
                std::abs(value - guess.start[column.scalar]) > half) {
                changes.push_back(scalar.name() + " = " + value_in(value, model.columns[scalar.column].unit));
                guess.start[column.scalar] = value;
                guess.start_doubts[column.scalar] = half;
            }
        }
        guess.start_time +=
            guess.direction * guess.grid.step * static_cast<double>(std::exchange(guess.grid.lead, 0));
        if (constexpr std::size_t most = 6; changes.size() > most) {
            changes[most - 1] = fmt::format("and {} more", changes.size() - most + 1);
            changes.resize(most);
        }
        if (!changes.empty() && fits(guess)) {
            found(guess, most_digits,
                  fmt::format("another start, as in its first row: {}", fmt::join(changes, ", ")));
        }
    }

    /// For a file that has a double's digits.
    bool try_float(const Guess& guess) {
        const bool near = fits(guess);
        if (near) {
            found(guess, 0,
                  "an error as small as a float's: look for a constant that is a float, or cut short");
        }
        return near;
    }

    void try_shifted_rows(Guess guess) {
        ++guess.grid.lead;
        if (fits(guess))
            found(guess, 0, "each row a step later than its time says: advance the time before you print");
        if (guess.grid.lead >= 2) {
            guess.grid.lead -= 2;
            if (fits(guess)) {
                found(guess, 0,
                      "each row a step earlier than its time says: print before you advance the time");
            }
        }
    }

    /// As in `x += h * f(x, y); y += h * g(x, y)`, from the first state or from the last.
    void try_turns(Guess guess) {
        const model::Model& model = *guess.problem.model;
        if (guess.method != find_method("euler") || model.positions > 0 || has_jumps(model))
            return;
        guess.turns.resize(model.integrated.size());
        std::iota(guess.turns.begin(), guess.turns.end(), std::size_t{0});
        for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(guess.turns))
            if (fits(guess))
                return found(
                    guess, 0,
                    fmt::format("the states updated one by one from {}, so that later rates read new values: "
                                "compute every rate before you change any state",
                                model.integrated[guess.turns[0]].name()));
    }

    [[nodiscard]] std::optional<std::string> sentence() const {
        std::vector<std::string_view> changes;
        for (const Cause& cause : causes_)
            if (cause.method == causes_[0].method && changes.size() < 3)
                changes.emplace_back(cause.words);
        if (changes.empty())
            return std::nullopt;
        return fmt::format("It would be {} with {}.", causes_[0].method->name,
                           fmt::join(changes, ", or with "));
    }

private:
    [[nodiscard]] bool fits(const Guess& guess) const {
        return fit_of(guess, evidence_, engine::Precision::float32, pulse_).whole;
    }
    [[nodiscard]] int least_digits() const { return causes_.empty() ? most_digits : causes_[0].digits; }

    void found(const Guess& guess, int digits, std::string words) {
        if (digits < least_digits())
            causes_.clear();
        if (digits <= least_digits())
            causes_.push_back({guess.method, digits, std::move(words)});
    }

    const Evidence& evidence_;
    const Pulse& pulse_;
    std::vector<Cause> causes_; ///< all equally round
};

} // namespace

std::optional<std::string> likely_cause(std::span<const Guess> guesses, const Evidence& evidence,
                                        const Pulse& pulse) {
    Inquiry inquiry(evidence, pulse);
    for (const Guess& guess : guesses) {
        pulse(-1);
        if (inquiry.try_float(guess))
            break;
        inquiry.try_shifted_rows(guess);
        inquiry.try_turns(guess);
        for (const Suspect& suspect : suspects_of(guess, evidence.printout))
            inquiry.try_suspect(guess, suspect);
        inquiry.try_first_row(guess);
    }
    return inquiry.sentence();
}

std::optional<std::string> jump_before(const Guess& guess, const Evidence& evidence, std::size_t row) {
    const model::Model& model = *guess.problem.model;
    const std::uint64_t before = evidence.timeline.steps(guess.grid, row - 1);
    const std::uint64_t after = evidence.timeline.steps(guess.grid, row);
    GuessedRun run(guess, after);
    run.advance(before);
    const std::vector<std::uint64_t> counts(run.firing_counts().begin(), run.firing_counts().end());
    run.advance(after - before);
    for (std::size_t source = 0; source < counts.size(); ++source)
        if (makes_jump(model, source) && run.firing_counts()[source] > counts[source])
            return model.reaction(source).name;
    return std::nullopt;
}

std::optional<std::string> other_start(const Guess& guess, const Evidence& evidence) {
    const model::Model& model = *guess.problem.model;
    const Values start = start_of(guess);
    for (const PrintedScalar& column : evidence.printout.scalars) {
        const model::Scalar& scalar = model.integrated[column.scalar];
        const model::Unit& unit = model.columns[scalar.column].unit;
        if (const auto [value, half] = column.rows[0];
            guess.grid.lead == 0 && std::abs(value - start[column.scalar]) > half + (1e-5 * std::abs(value)))
            return fmt::format(
                "Its first row has {} = {}, and the scenario starts at {}. If it is in another "
                "unit, name that in the header, in brackets.",
                scalar.name(), value_in(value, unit), value_in(start[column.scalar], unit));
    }
    return std::nullopt;
}

} // namespace stepwell::analysis
