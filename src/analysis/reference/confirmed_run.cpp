#include "analysis/reference/confirmed_run.hpp"

#include "analysis/cost.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace stepwell::analysis {

namespace {

struct Recipe {
    std::string_view method;
    double rtol = 0;
};

/// The last digits cost four fifths of the time, which a large model can't spare.
Recipe recipe_for(const Problem& problem, Reference::Grade grade, bool stiff, bool confirms) {
    if (!has_many_scalars(*problem.model)) {
        if (stiff)
            return {"rodas5p", confirms ? 3e-12 : 1e-13};
        return confirms ? Recipe{"tsit5", 1e-13} : Recipe{"dop853", 1e-14};
    }
    if (grade == Reference::Grade::rough)
        return {stiff ? "rodas5p" : "dop853", confirms ? 1e-7 : 1e-9};
    if (stiff)
        return {"rodas5p", (confirms ? 3e-12 : 1e-13) * 100};
    return {"dop853", confirms ? 1e-10 : 1e-12};
}

/// The runs are compared at least this often, however seldom a value is asked for.
constexpr std::uint64_t steps_between_comparisons = 8;

/// By a short, rough run that chooses its own method.
bool starts_stiff(const Problem& problem, const engine::Settings& span) {
    engine::Simulation pilot = problem.start(controlled_settings(span, nullptr, 1e-6));
    pilot.step(static_cast<std::uint64_t>(std::clamp(1e7 / evaluation_cost(*problem.model), 100.0, 500.0)));
    return pilot.switched_at().has_value();
}

bool has_failed(const engine::Simulation& run) {
    return run.status() == engine::RunStatus::failed || run.status() == engine::RunStatus::refused;
}

std::vector<double> differences(Row a, Row b) {
    std::vector<double> result(a.size());
    for (std::size_t i = 0; i < a.size(); ++i)
        result[i] = (2 * std::abs(a[i] - b[i])) + (8 * epsilon * std::abs(a[i]));
    return result;
}

} // namespace

ConfirmedRun::ConfirmedRun(const Problem& problem, const engine::Settings& settings, Reference::Grade grade)
    : problem_(problem), span_(settings), grade_(grade), stiff_(starts_stiff(problem, settings)),
      main_(start(stiff_, false)), check_(start(stiff_, true)), time_(settings.start),
      agreement_(*problem.model, settings.start), own_error_(problem.model->columns.size()),
      unpaired_(problem.model->events.size() + problem.model->contacts.size()) {
    if (has_failed(main_))
        doubt_ = main_.message();
    else
        compare();
}

engine::Simulation ConfirmedRun::start(bool stiff, bool confirms) const {
    const Recipe recipe = recipe_for(problem_, grade_, stiff, confirms);
    // The automatic choice is rodas5p where the model is stiff, and is far quicker where it isn't.
    const MethodInfo* named = find_method(recipe.method);
    engine::Settings settings =
        confirming_settings(span_, named->implicit ? nullptr : named, recipe.rtol, confirms ? 700 : 500);
    settings.jogged = confirms;
    return problem_.start(settings);
}

double ConfirmedRun::work() const {
    return static_cast<double>(main_.evaluations() + check_.evaluations()) *
           (stiff_ ? implicit_overhead(problem_) : 1);
}

std::string ConfirmedRun::description() const {
    const Recipe main = recipe_for(problem_, grade_, stiff_, false);
    const Recipe check = recipe_for(problem_, grade_, stiff_, true);
    return fmt::format("{} at rtol {:g}, confirmed by {} at {:g}", main.method, main.rtol, check.method,
                       check.rtol);
}

bool ConfirmedRun::advance_to(double t, std::uint64_t step_budget) {
    const double direction = span_.duration < 0 ? -1 : 1;
    while (trusted() && (awaited_ || (t - main_.time()) * direction > 0)) {
        const double before = awaited_ ? unknown : main_.time();
        const Leg leg = move_both(t, step_budget);
        if (leg == Leg::out_of_budget)
            return false;
        if (leg == Leg::unchecked)
            break;
        if (leg == Leg::done) {
            compare();
            if (main_.time() == before)
                break; // the driver takes times within rounding of each other for one
        } else if (!restart_as_stiff()) {
            doubt_ = "its run failed: " + (has_failed(main_) ? main_ : check_).message();
        }
    }
    return trusted();
}

/// Comparing many scalars takes as long as a step, and the runs' difference changes little in a few of them.
bool ConfirmedRun::may_leave_unchecked() const {
    return has_many_scalars(*problem_.model) && unpaired_.empty() &&
           main_.status() == engine::RunStatus::running &&
           main_.steps() < steps_compared_ + steps_between_comparisons;
}

/// Takes the main run a few steps towards `t`, and the other to the same time.
ConfirmedRun::Leg ConfirmedRun::move_both(double t, std::uint64_t& budget) {
    const auto move = [&budget](engine::Simulation& run, double to, std::uint64_t most) {
        const std::uint64_t before = run.steps();
        const bool arrived = run.advance_to(to, std::min(budget, most));
        budget -= std::min(budget, run.steps() - before);
        return arrived;
    };
    if (budget == 0)
        return Leg::out_of_budget;
    if (!awaited_) {
        const bool arrived = move(main_, t, steps_between_comparisons);
        if (!arrived && has_failed(main_))
            return Leg::failed;
        if (arrived && may_leave_unchecked())
            return Leg::unchecked;
        awaited_ = main_.time();
    }
    if (!move(check_, *awaited_, UINT64_MAX))
        return check_.status() == engine::RunStatus::running ? Leg::out_of_budget : Leg::failed;
    awaited_.reset();
    return Leg::done;
}

bool ConfirmedRun::restart_as_stiff() {
    if (stiff_ || !(has_failed(main_) ? main_ : check_).failed_as_stiff())
        return false;
    engine::Simulation implicit = start(true, false);
    if (has_failed(implicit))
        return false;
    stiff_ = true;
    main_ = std::move(implicit);
    check_ = start(true, true);
    steps_compared_ = 0;
    awaited_.reset();
    agreement_ = Agreement(*problem_.model, span_.start);
    for (Unpaired& source : unpaired_)
        source = {.to_skip = source.paired};
    return true;
}

void ConfirmedRun::compare() {
    steps_compared_ = main_.steps();
    pair_firings();
    agreement_.note_floors(main_.floors());
    agreement_.note_floors(check_.floors());
    if (std::ranges::equal(main_.firing_counts(), check_.firing_counts())) {
        agreement_.note(main_.time(), main_.row(), check_.row());
    } else {
        // They may be on the two sides of one jump, so look a moment later.
        engine::Simulation main = main_;
        engine::Simulation check = check_;
        const double later = main_.time() + (1e-9 * span_.duration);
        if (main.advance_to(later, 1000) && check.advance_to(later, 1000))
            agreement_.note(main_.time(), main.row(), check.row());
    }
    if (const model::Group* group = agreement_.parted_state()) {
        doubt_ = fmt::format(
            "two accurate runs part there, in {}, as they do with chaos or near a singularity", group->name);
        return;
    }
    for (std::size_t i = 0; i < own_error_.size(); ++i)
        raise_to(own_error_[i], (2 * agreement_.difference()[i]) + (8 * epsilon * magnitude()[i]));
    if ((main_.time() - time_) * span_.duration > 0)
        time_ = main_.time();
}

void ConfirmedRun::pair_firings() {
    if (unpaired_.empty())
        return;
    for (engine::Firing& firing : check_.take_firings())
        unpaired_[firing.source].check.push_back(std::move(firing));
    for (engine::Firing& firing : main_.take_firings())
        unpaired_[firing.source].main.push_back(std::move(firing));
    for (Unpaired& source : unpaired_) {
        for (; !source.main.empty() && !source.check.empty();
             source.main.pop_front(), source.check.pop_front()) {
            if (source.to_skip > 0) {
                --source.to_skip;
                continue;
            }
            const engine::Firing& main = source.main.front();
            const engine::Firing& check = source.check.front();
            const double time_error = (2 * std::abs(main.t - check.t)) + (8 * epsilon * std::abs(main.t));
            const auto progress = [&](const Reference::Firing& firing) {
                return firing.value.t * span_.duration;
            };
            firings_.insert(std::ranges::upper_bound(firings_, main.t * span_.duration, {}, progress),
                            {main, time_error, differences(main.row, check.row)});
            ++source.paired;
        }
    }
}

std::vector<Reference::Firing> ConfirmedRun::take_firings() {
    return std::exchange(firings_, {});
}

} // namespace stepwell::analysis
