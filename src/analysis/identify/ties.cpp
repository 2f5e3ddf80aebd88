#include "analysis/identify/ties.hpp"

#include "analysis/words.hpp"
#include "model/load/load.hpp"
#include "model/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace stepwell::analysis {
namespace {

struct Rival {
    const MethodInfo* method = nullptr;
    int lead = 0; ///< 1 if its rows are a step later than the guess's, -1 if earlier
};

Rival rival_of(const Guess& guess, const Guess& other) {
    const bool alike = other.grid.step == guess.grid.step;
    return {other.method, static_cast<int>(alike && other.grid.lead == guess.grid.lead + 1) -
                              static_cast<int>(alike && other.grid.lead + 1 == guess.grid.lead)};
}

/// A run that the program could be asked to make instead.
struct Experiment {
    std::string words;
    Guess guess;
    std::uint64_t steps = 0;
    std::vector<std::pair<std::size_t, double>>
        visible; ///< scalars, each with the least difference that shows

    /// Whether the two differ before either has grown out of all proportion.
    [[nodiscard]] bool separates(const Rival& other) const {
        Guess rival = guess;
        rival.method = other.method;
        GuessedRun one(guess, steps + 1);
        GuessedRun two(rival, steps + 1);
        if (other.lead != 0)
            (other.lead > 0 ? two : one).advance(1);
        for (std::uint64_t step = 0; step < steps && one.advance(1) && two.advance(1); ++step) {
            const std::vector<double> a = one.memory();
            const std::vector<double> b = two.memory();
            for (const auto& [i, least] : visible)
                if (std::abs(a[i] - b[i]) > least + (1e-5 * std::abs(a[i])))
                    return true;
        }
        return false;
    }
};

Experiment with_larger_step(Guess guess, double factor, const Evidence& evidence) {
    const auto steps =
        static_cast<double>(evidence.timeline.steps(guess.grid, evidence.timeline.intervals.size() - 1));
    guess.grid.step *= factor;
    Experiment larger{"a step of " + interval(guess.grid.step), guess,
                      static_cast<std::uint64_t>(std::clamp(steps / factor, 10.0, 200.0))};
    for (const PrintedScalar& column : evidence.printout.scalars)
        larger.visible.emplace_back(column.scalar, (10 * column.rows.back().half) + (1e-4 * column.peak));
    return larger;
}

Problem example(std::string_view name) {
    const std::shared_ptr<const model::Model> model = model::load_example(name);
    return {model, engine::compile(model)};
}

Experiment on_example(const Problem& problem, const MethodInfo* method, double step) {
    return {fmt::format("the example {} at a step of {}", problem.model->name, interval(step)),
            {problem, method, {step}},
            50,
            {{0, 1e-4}}};
}

} // namespace

std::string some_names(std::span<const MethodInfo* const> methods, std::string_view conjunction) {
    const std::size_t shown = methods.size() > 6 ? 5 : methods.size();
    const std::string rest = fmt::format("{} more", methods.size() - shown);
    std::vector<std::string_view> names(shown);
    std::ranges::transform(methods.first(shown), names.begin(), &MethodInfo::name);
    if (shown < methods.size())
        names.emplace_back(rest);
    return model::list_of(names, conjunction);
}

std::string tie_breakers(const Guess& guess, std::span<const Guess> others, const Evidence& evidence) {
    static const Problem nonlinear = example("pendulum");
    static const Problem driven_and_damped = example("duffing");
    std::vector<Experiment> experiments;
    for (const double factor : {2, 5, 10, 20, 50, 100, 1000, 10000})
        experiments.push_back(with_larger_step(guess, factor, evidence));
    experiments.push_back(on_example(nonlinear, guess.method, 0.2));
    experiments.push_back(on_example(driven_and_damped, guess.method, 0.2));

    // Each round takes the first of the experiments that settle the most.
    std::vector<Rival> left(others.size());
    std::ranges::transform(others, left.begin(), [&](const Guess& other) { return rival_of(guess, other); });
    std::vector<std::string> parts;
    while (!left.empty()) {
        std::vector<const MethodInfo*> most;
        const Experiment* best = nullptr;
        for (const Experiment& experiment : experiments) {
            std::vector<const MethodInfo*> settled;
            for (const Rival& other : left)
                if (experiment.separates(other))
                    settled.push_back(other.method);
            if (settled.size() > most.size()) {
                most = settled;
                best = &experiment;
            }
            if (most.size() == left.size())
                break;
        }
        if (best == nullptr)
            break;
        const bool all = most.size() == others.size() && most.size() > 1;
        parts.push_back(
            fmt::format("{} would tell it from {}", best->words, all ? "them all" : some_names(most, "and")));
        std::erase_if(left, [&](const Rival& other) { return std::ranges::count(most, other.method) > 0; });
    }
    return parts.empty() ? "" : fmt::format("Running {}.", fmt::join(parts, "; "));
}

} // namespace stepwell::analysis
