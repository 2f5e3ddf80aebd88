#include "analysis/converge/converge.hpp"

#include "analysis/converge/order_fit.hpp"
#include "analysis/cost.hpp"
#include "analysis/words.hpp"
#include "engine/run/launch.hpp"
#include "model/method/own_method.hpp"
#include "model/method/trials.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::analysis {

namespace {

constexpr std::size_t fewest_levels = 5;
constexpr std::size_t most_levels = 14;
/// In evaluations of one scalar. No level follows one that took more, but for the three that an order needs.
constexpr double longest_level = 4e6;

bool near_claim(double observed, int claimed) {
    return std::abs(observed - claimed) <= 0.1 + (0.05 * claimed);
}

/// Something in the equations that isn't smooth, as the file wrote it.
std::optional<std::string> discontinuity_in(const model::Model& model) {
    for (const model::NodeId id : model::reachable(model.graph, model::nodes_of(model.rates())))
        if (model.graph.traits(id).moves && model.switches.contains(id))
            return model.switches.at(id).text;
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size(); ++source)
        if (makes_jump(model, source))
            return model.reaction(source).name;
    return std::nullopt;
}

/// The truth over a span, and its last row.
struct Ending {
    Truth truth;
    std::vector<double> row;
    std::vector<double> across_jump;
};

Ending ending_of(const model::Model& model, Reference reference, const engine::Settings& span,
                 const Pulse& pulse) {
    Ending ending{.row = std::vector(model.columns.size(), unknown)};
    Survey look(model, reference, span, pulse, [&](std::uint64_t, double, const Reference& now) {
        if (look.is_at_end()) {
            std::ranges::copy(now.row(), ending.row.begin());
            ending.across_jump = now.row_across_jump();
        }
    });
    ReferenceReader* const only = &look;
    play_reference(reference, span, {&only, 1}, pulse);
    ending.truth = look.finish(reference);
    return ending;
}

/// Runs levels to one final time, and measures them there.
class LevelRunner {
public:
    LevelRunner(const Problem& problem, const Ending& ending, double duration, const Pulse& pulse)
        : problem_(without_stops(problem)), truth_(ending.truth), duration_(duration), pulse_(pulse),
          true_row_(ending.row), across_jump_(ending.across_jump),
          doubt_(norm_of([&](const model::Group& group) { return length(truth_.own_error, group); })) {}

    [[nodiscard]] double duration() const { return duration_; }

    [[nodiscard]] Level run(engine::Settings settings) const {
        settings.duration = duration_;
        engine::Simulation run = problem_.start(settings);
        while (run.status() == engine::RunStatus::running && run.step(4096)) {
            run.take_firings();
            if (pulse_)
                pulse_(-1);
        }
        Level level{.settings = settings, .status = run.status(), .message = run.message()};
        level.errors.assign(problem_.model->groups.size(), unknown);
        level.step = settings.error_controlled() ? unknown : settings.step;
        if (level.status == engine::RunStatus::refused)
            return level;
        level.steps = run.steps();
        level.evaluations = run.evaluations();
        if (level.status == engine::RunStatus::ok) {
            level.step = settings.error_controlled() ? std::abs(duration_) / static_cast<double>(level.steps)
                                                     : settings.step;
            measure(level, run.row());
        }
        return level;
    }

private:
    double norm_of(std::invocable<const model::Group&> auto size) const {
        const auto& groups = problem_.model->groups;
        double sum = 0;
        for (std::size_t g = 0; g < groups.size(); ++g) {
            const double scale = truth_.extent.of(g).magnitude;
            const bool is_noise = scale <= 100 * length(truth_.own_error, groups[g]);
            if (is_integrated(groups[g]) && !is_noise)
                sum += std::pow(size(groups[g]) / scale, 2);
        }
        return std::sqrt(sum);
    }

    void measure(Level& level, Row row) const {
        level.row.assign(row.begin(), row.end());
        const auto norm_from = [&](Row truth) {
            return norm_of([&](const model::Group& group) { return distance(row, truth, group); });
        };
        const bool crossed = !across_jump_.empty() && norm_from(across_jump_) < norm_from(true_row_);
        const Row truth = crossed ? across_jump_ : true_row_;
        for (std::size_t g = 0; g < level.errors.size(); ++g)
            level.errors[g] = distance(row, truth, problem_.model->groups[g]);
        level.norm = norm_from(truth);
        // Rounding errors add up like a random walk; in double, compensated sums keep them below that.
        const double walk = std::sqrt(static_cast<double>(level.steps));
        const double rounding = level.settings.precision == engine::Precision::float32
                                    ? std::numeric_limits<float>::epsilon() * (8 + (4 * walk))
                                    : epsilon * (64 + walk);
        level.floor = rounding + (2 * doubt_) + (across_jump_.empty() ? 0 : 1e-10);
    }

    Problem problem_;
    const Truth& truth_;
    double duration_;
    const Pulse& pulse_;
    Row true_row_;
    Row across_jump_;
    double doubt_;
};

/// Nothing if the tolerance can go no lower.
std::optional<engine::Settings> refined(engine::Settings settings) {
    if (!settings.error_controlled()) {
        settings.step /= 2;
        return settings;
    }
    settings.rtol = round_down(settings.rtol * 0.10001, 3);
    for (double& atol : settings.atol)
        atol /= 10;
    const double tightest = settings.precision == engine::Precision::float32 ? 1e-6 : 1e-13;
    return settings.rtol < tightest ? std::nullopt : std::optional(settings);
}

/// Rounding that the motion amplifies, or that is biased, shows as an error that is tiny yet stops falling.
void raise_floor_where_stalled(std::vector<Level>& levels) {
    Level& last = levels.back();
    if (levels.size() < 2 || last.settings.error_controlled())
        return;
    const Level& before = levels[levels.size() - 2];
    // The floor has the reference's own error in it, and a thousand times that need not be tiny.
    const double tiny = last.settings.precision == engine::Precision::float32
                            ? 100 * last.floor
                            : std::min(1000 * last.floor, 1e-6);
    if (last.norm < tiny && last.norm > 0.75 * before.norm)
        last.floor = std::max(last.floor, last.norm);
}

bool all_failed(const std::vector<Level>& levels) {
    return std::ranges::all_of(levels,
                               [](const Level& level) { return level.status == engine::RunStatus::failed; });
}

bool seen_enough(const MethodConvergence& result, const model::Model& model, bool has_truth) {
    const std::vector<Level>& levels = result.levels;
    const Level& last = levels.back();
    const auto at_floor = [](const Level& level) { return level.norm <= level.floor; };
    const double work = static_cast<double>(last.evaluations) * static_cast<double>(model.integrated.size());
    if (levels.size() >= most_levels || ((levels.size() >= 3 || !has_truth) && work > longest_level))
        return true;
    if (levels.size() >= 3 && at_floor(last) && at_floor(levels[levels.size() - 2]))
        return true;
    if (levels.size() >= 3 && last.settings.error_controlled() && all_failed(levels))
        return true;
    if (levels.size() < fewest_levels || last.settings.error_controlled())
        return false;
    const std::optional<OrderFit> fit = steady_order(levels);
    return !has_truth || model.depends_on_step() ||
           (fit && std::abs(fit->order - result.method->order) < 0.02 * result.method->order + 0.03);
}

/// A shorter last step would start a `keep` method afresh, with an error that falls unevenly.
engine::Settings with_whole_steps_if_needed(engine::Settings settings, double duration) {
    settings.duration = duration;
    const model::Update* update = model::update_of(*settings.method);
    if (update != nullptr && update->keeps && !engine::has_whole_steps(settings))
        settings.step = std::abs(duration) / std::ceil(std::abs(duration) / settings.step);
    return settings;
}

/// Whether a rough reference leaves too few digits of its error for an order.
bool needs_finer_reference(const Level& level) {
    return level.norm < 50 * level.floor;
}

MethodConvergence run_levels(const LevelRunner& runner, const model::Model& model, engine::Settings first,
                             std::optional<std::size_t> wanted, bool has_truth, bool rough) {
    MethodConvergence result{.method = first.method};
    for (std::optional settings = first; settings; settings = refined(*settings)) {
        Level level = runner.run(*settings);
        if (level.status == engine::RunStatus::refused) {
            result.explanation = result.levels.empty() ? level.message : "";
            break;
        }
        result.levels.push_back(std::move(level));
        raise_floor_where_stalled(result.levels);
        if (rough && needs_finer_reference(result.levels.back()))
            break;
        if (wanted ? result.levels.size() >= *wanted : seen_enough(result, model, has_truth))
            break;
    }
    return result;
}

void conclude(MethodConvergence& result, Finding finding, std::string explanation,
              std::optional<OrderFit> fit = {}) {
    result.finding = finding;
    result.explanation = std::move(explanation);
    if (fit) {
        result.observed_order = fit->order;
        for (Level& level : std::span(result.levels).subspan(fit->first, fit->count))
            level.fitted = true;
    }
}

/// Small steps can hide any error under rounding, but a few huge ones can't.
bool is_exact(const LevelRunner& runner, engine::Settings settings) {
    settings.fixed = settings.method->error_controlled();
    settings.step = std::abs(runner.duration()) / 2.3;
    const Level coarse = runner.run(settings);
    return coarse.norm <= coarse.floor;
}

void judge_without_fit(MethodConvergence& result, const model::Model& model) {
    const Level& first = result.levels.front();
    const Level& last = result.levels.back();
    const std::optional<std::string> kink = discontinuity_in(model);
    const std::optional<OrderFit> trend = overall_order(result.levels, result.levels.size());
    if (kink && trend && trend->order < result.method->order - 0.3) {
        conclude(result, Finding::discontinuity,
                 fmt::format("loses order at a discontinuity ({}): the error falls unevenly, so no order is "
                             "fitted",
                             *kink));
    } else if (result.levels.size() >= fewest_levels && first.above_floor() && last.step > first.step / 1.5) {
        conclude(result, Finding::not_asymptotic,
                 model::worded("its steps hardly change with the tolerance, as when stability sets them; for "
                               "an order, try <fixed>"));
    } else if (last.norm <= last.floor) {
        conclude(
            result, Finding::rounding_floor,
            first.status == engine::RunStatus::failed
                ? "hit the rounding floor before an order showed, and larger steps fail"
                : "hit the rounding floor before an order showed; start from a larger step or tolerance");
    } else if (last.status == engine::RunStatus::failed) {
        conclude(result, Finding::not_asymptotic, "not yet in its asymptotic range: " + last.message);
    } else {
        conclude(result, Finding::not_asymptotic,
                 "not yet in its asymptotic range; start from a smaller step, or shorten the duration" +
                     (kink ? " (a discontinuity, " + *kink + ", may be the cause)" : ""));
    }
}

/// Update lines may lose order where a force reads the velocity.
int own_order(const MethodInfo& method, const model::Model& model) {
    const model::Update* update = model::update_of(method);
    return update != nullptr && engine::needs_velocity(model)
               ? model::whole_order(measure(*update, parameter_values(model)).order_with_velocity)
               : method.order;
}

void judge_convergence(MethodConvergence& result, const model::Model& model, const LevelRunner& runner) {
    const std::vector<Level>& levels = result.levels;
    if (std::ranges::all_of(levels, [](const Level& level) { return level.norm <= level.floor; }) &&
        is_exact(runner, levels.front().settings)) {
        return conclude(result, Finding::exact_to_rounding, "exact to rounding, so it shows no order");
    }
    const std::string floor =
        levels.back().norm <= levels.back().floor ? ", until it hits the rounding floor" : "";
    const bool controlled = levels.front().settings.error_controlled();
    const std::optional<OrderFit> fit = controlled ? overall_order(levels, 4) : steady_order(levels);
    if (result.method->order == 0 && (!fit || fit->order < 0.5)) {
        return conclude(
            result, Finding::not_asymptotic,
            model::worded("the method doesn't converge to the model at any step; see <command check>"));
    }
    if (!fit)
        return judge_without_fit(result, model);
    const int claimed = model::claimed_order(*result.method);
    const std::optional<std::string> kink = discontinuity_in(model);
    if (controlled) {
        conclude(result, Finding::converges,
                 "the error falls with the tolerance" + floor +
                     "; the order is against the mean step, and rough",
                 fit);
    } else if (near_claim(fit->order, claimed)) {
        conclude(result, Finding::converges, "converges at its claimed order" + floor, fit);
    } else if (fit->order > claimed) {
        conclude(result, Finding::converges,
                 "converges faster than claimed at these steps, where its leading error term is small" +
                     floor,
                 fit);
    } else if (const int own = own_order(*result.method, model); own < claimed) {
        conclude(result, Finding::converges,
                 model::worded("converges below its claimed order: on such a model the method has order {}; "
                               "see <command check>",
                               own),
                 fit);
    } else if (kink) {
        conclude(result, Finding::discontinuity, fmt::format("loses order at a discontinuity ({})", *kink),
                 fit);
    } else {
        conclude(result, Finding::converges,
                 "converges below its claimed order at these steps: the motion is stiff, or not smooth" +
                     floor,
                 fit);
    }
}

/// The end, unless the motion stops or can't be known before it.
double choose_final_time(Convergence& result, const model::Model& model, const engine::Settings& settings) {
    const double end = settings.start + settings.duration;
    double span = 0;
    std::string why;
    if (result.truth.trusted_until) {
        span = 0.5 * (*result.truth.trusted_until - settings.start);
        why = "where the reference is still good";
    } else if (result.truth.end != end) {
        span = 0.999 * (result.truth.end - settings.start);
        why = "just before the stop";
    } else {
        return end;
    }
    const double whole_steps = settings.step > 0 ? std::trunc(span / settings.step) : 0;
    const double time = settings.start + (whole_steps != 0 ? whole_steps * settings.step : span);
    result.notes.push_back(fmt::format("every run ends at {}, {}", moment(model, time), why));
    return time;
}

/// Nothing if a rough reference won't do.
std::optional<Convergence> converge_to(Reference::Grade grade, const Problem& problem,
                                       std::span<const engine::Settings> first_levels,
                                       std::optional<std::size_t> levels, const Pulse& pulse) {
    const model::Model& model = *problem.model;
    engine::Settings span = first_levels.front();
    const Reference reference(problem, span, SIZE_MAX, grade);
    Ending ending = ending_of(model, reference, span, pulse);
    Convergence result{.truth = ending.truth};
    result.final_time = choose_final_time(result, model, span);
    span.duration = result.final_time - span.start;
    // Magnitudes beyond the final time, as near a singularity, would distort the norm.
    if (!result.notes.empty())
        ending = ending_of(model, reference, span, pulse);
    result.truth.own_error = ending.truth.own_error;
    const bool has_truth = ending.truth.whole() && span.duration != 0;
    const LevelRunner runner(problem, ending, span.duration, pulse);
    const bool rough = grade == Reference::Grade::rough && ending.truth.kind == ReferenceKind::numerical;
    if (rough && !has_truth)
        return std::nullopt;

    for (const engine::Settings& first : first_levels) {
        MethodConvergence method = run_levels(runner, model, with_whole_steps_if_needed(first, span.duration),
                                              levels, has_truth, rough);
        if (rough && std::ranges::any_of(method.levels, needs_finer_reference))
            return std::nullopt;
        if (method.levels.empty()) {
            method.finding = Finding::refused;
        } else if (all_failed(method.levels)) {
            conclude(method, Finding::failed, "every level failed: " + method.levels.back().message);
        } else if (model.depends_on_step()) {
            conclude(
                method, Finding::depends_on_step,
                "the model depends on the step, so each step solves another problem and there is no order");
        } else if (!has_truth) {
            conclude(method, Finding::no_reference, "there is no reference to measure against");
        } else {
            judge_convergence(method, model, runner);
        }
        result.methods.push_back(std::move(method));
    }
    return result;
}

} // namespace

std::string_view name_of(Finding finding) {
    switch (finding) {
    case Finding::converges: return "converges";
    case Finding::exact_to_rounding: return "exact to rounding";
    case Finding::rounding_floor: return "rounding floor";
    case Finding::not_asymptotic: return "not asymptotic";
    case Finding::discontinuity: return "loses order at a discontinuity";
    case Finding::depends_on_step: return "the model depends on the step";
    case Finding::no_reference: return "no reference";
    case Finding::failed: return "failed";
    case Finding::refused: break;
    }
    return "refused";
}

Convergence converge(const Problem& problem, std::span<const engine::Settings> first_levels,
                     std::optional<std::size_t> levels, const Pulse& pulse) {
    // Error control soon passes any rough reference.
    bool rough = has_many_scalars(*problem.model) &&
                 std::ranges::none_of(first_levels, &engine::Settings::error_controlled);
    for (;; rough = false) {
        const Reference::Grade grade = rough ? Reference::Grade::rough : Reference::Grade::fine;
        if (std::optional<Convergence> found = converge_to(grade, problem, first_levels, levels, pulse))
            return std::move(*found);
    }
}

} // namespace stepwell::analysis
