#include "analysis/reference/exact_check.hpp"

#include "analysis/reference/confirmed_run.hpp"
#include "analysis/rows.hpp"
#include "analysis/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace stepwell::analysis {

namespace {

/// Relative. Far above rounding, and far below what a constant typed to eight digits gives.
constexpr double exact_tolerance = 1e-10;
constexpr int exact_samples = 64;

/// The formulas of the integrated scalars, and then their derivatives in time.
model::RowEvaluator formulas_and_slopes(const Problem& problem) {
    model::Model extended = *problem.model;
    std::vector<model::Batch> batches = extended.rates();
    std::vector<model::NodeId> nodes;
    for (const model::ScalarStrip& strip : extended.integrated.strips())
        for (const std::optional<model::NodeId>& exact : extended.columns[strip.column].strip.exact)
            nodes.push_back(*exact);
    const model::NodeId time = extended.graph.input(model::Op::time);
    const std::vector<model::Partial> partials = model::differentiate(extended.graph, nodes, {&time, 1});
    std::vector<model::NodeId> slopes(nodes.size(), extended.graph.constant(0));
    for (const model::Partial& slope : partials)
        slopes[slope.row] = slope.node;
    batches = model::with_nodes(batches, nodes);
    std::ranges::move(model::with_nodes(batches, slopes), std::back_inserter(batches));
    return {extended, batches, model::parameter_values(extended, problem.overrides)};
}

class Formulas {
public:
    explicit Formulas(const Problem& problem) : evaluator_(formulas_and_slopes(problem)) {}

    std::vector<double> values(double t) {
        const Row both = evaluator_(t, {});
        return {both.begin(), both.begin() + (std::ssize(both) / 2)};
    }

    std::vector<double> slopes(double t) {
        const Row both = evaluator_(t, {});
        return {both.begin() + (std::ssize(both) / 2), both.end()};
    }

private:
    model::RowEvaluator evaluator_;
};

class ExactCheck {
public:
    ExactCheck(const Problem& problem, const engine::Settings& settings, double end)
        : problem_(problem), model_(*problem.model), settings_(settings), end_(end), formulas_(problem),
          run_(problem.start(controlled_settings(settings, nullptr, 1e-6))), sizes_(model_.groups.size()),
          slope_sizes_(model_.groups.size()) {
        for (int k = 0; k < exact_samples; ++k) {
            // Unevenly spaced, so that no period of the motion can hide between them.
            const double jitter = std::fmod((k + 1) * std::numbers::phi, 1.0);
            times_.push_back(settings.start + ((end - settings.start) * (k + jitter) / exact_samples));
            widen(sizes_, formulas_.values(times_.back()));
            widen(slope_sizes_, formulas_.slopes(times_.back()));
        }
    }

    std::optional<std::string> fault() {
        std::optional<std::string> found = fault_at_start();
        for (std::size_t k = 0; !found && k < times_.size(); ++k)
            found = fault_in_equations(times_[k]);
        return found || model_.switches.empty() ? found : fault_between_samples();
    }

private:
    [[nodiscard]] model::Column column(std::size_t scalar) const {
        return model_.columns[model_.integrated[scalar].column];
    }

    void widen(std::vector<double>& sizes, const std::vector<double>& scalars) const {
        for (std::size_t i = 0; i < scalars.size(); ++i)
            raise_to(sizes[column(i).group], std::isfinite(scalars[i]) ? std::abs(scalars[i]) : 0);
    }

    [[nodiscard]] std::string mismatch(std::size_t i, double t, double formula, double truth,
                                       std::string_view source) const {
        const model::Unit& unit = column(i).unit;
        return fmt::format("at {} it gives {} = {}, but {} {}", moment(model_, t), column(i).name(),
                           in_unit(unit.shown(formula), {unit.text}, 12), source,
                           in_unit(unit.shown(truth), {unit.text}, 12));
    }

    std::optional<std::string> fault_at_start() {
        const std::vector<double> start = run_.state();
        const std::vector<double> values = formulas_.values(settings_.start);
        // Judged by the first sample and not the largest, as the solution may grow by any factor.
        std::vector<double> sizes(sizes_.size());
        widen(sizes, start);
        widen(sizes, formulas_.values(times_.front()));
        for (std::size_t i = 0; i < start.size(); ++i) {
            const std::size_t g = column(i).group;
            const double size = sizes[g] > 1e-6 * sizes_[g] || start[i] != 0 ? sizes[g] : 1e-4 * sizes_[g];
            if (!(std::abs(values[i] - start[i]) <= exact_tolerance * size)) {
                return "it doesn't match the start: " +
                       mismatch(i, settings_.start, values[i], start[i], "the start is");
            }
        }
        return std::nullopt;
    }

    /// How much the rates change when each scalar in turn moves within its rounding: in a stiff equation, a
    /// residual of that size means nothing.
    std::vector<double> rate_noise(double t, const std::vector<double>& state,
                                   const std::vector<double>& rates) {
        std::vector<double> noise(state.size());
        // Near a zero of its formula, an element has the rounding of the largest.
        std::vector<double> sizes(sizes_.size());
        widen(sizes, state);
        constexpr std::size_t most_turns = 61; // beyond it, distant scalars move together
        for (std::size_t turn = 0; turn < std::min(state.size(), most_turns); ++turn) {
            std::vector<double> nudged = state;
            for (std::size_t j = turn; j < state.size(); j += most_turns)
                nudged[j] += 1e3 * epsilon * sizes[column(j).group];
            const std::vector<double> moved = run_.rates(t, nudged);
            for (std::size_t i = 0; i < state.size(); ++i)
                noise[i] += std::abs(moved[i] - rates[i]);
        }
        return noise;
    }

    std::optional<std::string> fault_in_equations(double t) {
        const std::vector<double> values = formulas_.values(t);
        const std::vector<double> slopes = formulas_.slopes(t);
        const std::vector<double> rates = run_.rates(t, values);
        std::vector<double> noise;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double residual = std::abs(slopes[i] - rates[i]);
            const double allowed = exact_tolerance * slope_sizes_[column(i).group];
            if (residual <= allowed)
                continue;
            if (noise.empty())
                noise = rate_noise(t, values, rates);
            if (!(residual <= allowed + noise[i])) {
                std::string slope = column(i).name();
                slope.insert(std::min(slope.find_first_of("[."), slope.size()), 1, '\'');
                return fmt::format("it doesn't satisfy the equations: at {} it gives {} = {:.12g}, but they "
                                   "give {:.12g}",
                                   moment(model_, t), slope, slopes[i] / column(i).unit.factor,
                                   rates[i] / column(i).unit.factor);
            }
        }
        return std::nullopt;
    }

    /// A switch can put a pulse in the equations, or a jump in the formula, that no sample meets.
    std::optional<std::string> fault_between_samples() {
        constexpr std::uint64_t steps_a_sample = 1000;
        ConfirmedRun truth(problem_, settings_, Reference::Grade::fine);
        times_.push_back(end_ - (1e-6 * (end_ - settings_.start)));
        for (const double t : times_) {
            if (!truth.advance_to(t, steps_a_sample))
                break;
            const std::vector<double> values = formulas_.values(t);
            for (std::size_t i = 0; i < values.size(); ++i) {
                const std::size_t c = model_.integrated[i].column;
                const double allowed = (100 * truth.own_error()[c]) + (1e-8 * sizes_[column(i).group]);
                if (!(std::abs(values[i] - truth.row()[c]) <= allowed)) {
                    return "it doesn't satisfy the equations: " +
                           mismatch(i, t, values[i], truth.row()[c], "they lead to");
                }
            }
        }
        return std::nullopt;
    }

    const Problem& problem_;
    const model::Model& model_;
    const engine::Settings& settings_;
    double end_;
    Formulas formulas_;
    engine::Simulation run_;
    std::vector<double> times_;
    std::vector<double> sizes_; ///< of each group, the largest at any sample
    std::vector<double> slope_sizes_;
};

} // namespace

std::optional<std::string> fault_in_exact(const Problem& problem, const engine::Settings& settings,
                                          double end) {
    return ExactCheck(problem, settings, end).fault();
}

} // namespace stepwell::analysis
