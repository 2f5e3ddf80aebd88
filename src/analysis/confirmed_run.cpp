#include "analysis/confirmed_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace stepwell::analysis {

namespace {

struct Recipe {
    std::string_view method;
    double rtol = 0;
    double fewest_steps = 0; ///< over the span, so that a quiet stretch doesn't hide a smooth pulse after it
};
constexpr Recipe explicit_main{"dop853", 1e-14, 500};
constexpr Recipe explicit_check{"tsit5", 1e-13, 700};
constexpr Recipe stiff_main{"rodas5p", 1e-13, 500};
constexpr Recipe stiff_check{"rodas5p", 3e-12, 700};

/// The runs have parted once they differ by this fraction of a variable's largest magnitude.
constexpr double parting = 1e-3;
/// They are compared at least this often, however seldom a value is asked for.
constexpr std::uint64_t steps_between_comparisons = 8;
constexpr std::uint64_t least_step_limit = 20'000'000;

double largest_step_of(const Recipe& recipe, const engine::Settings& span) {
    const double longest =
        std::max(std::abs(span.duration) / recipe.fewest_steps, 1e3 * epsilon * std::abs(span.start));
    return span.largest_step > 0 ? std::min(span.largest_step, longest) : longest;
}

/// A rough run that chooses its own method, with an absolute tolerance far below the start's values.
engine::Simulation start_pilot(const Problem& problem, const engine::Settings& span) {
    engine::Settings settings = controlled_settings(span, nullptr, 1e-6);
    engine::Simulation at_start = problem.start(settings);
    if (at_start.status() == engine::RunStatus::refused || !settings.atol.empty()) {
        return at_start;
    }
    double smallest = unknown;
    for (const model::Group& group : problem.model->groups) {
        if (const double size = length(at_start.row(), group); is_integrated(group) && size > 0) {
            lower_to(smallest, size);
        }
    }
    settings.atol.assign(problem.model->integrated.size(),
                         std::isnan(smallest) ? 1e-20 : std::min(1e-10, 1e-6 * smallest));
    return problem.start(settings);
}

/// Each group's size: at the start, or if it starts near zero, in the pilot's first steps.
std::vector<double> typical_sizes(const model::Model& model, engine::Simulation& pilot) {
    const auto& groups = model.groups;
    std::vector<double> at_start(groups.size());
    std::vector<double> early(groups.size());
    for (int step = 0; step <= 30; ++step) {
        const Row row = pilot.row();
        for (std::size_t g = 0; g < groups.size(); ++g) {
            raise_to(early[g], is_integrated(groups[g]) ? length(row, groups[g]) : 0);
        }
        if (step == 0) {
            at_start = early;
        }
        pilot.step();
    }
    for (std::size_t g = 0; g < groups.size(); ++g) {
        early[g] = at_start[g] > 1e-3 * early[g] ? at_start[g] : early[g];
    }
    return early;
}

/// Near rounding for each scalar, whatever its units.
std::vector<double> tight_atol(const model::Model& model, const engine::Settings& settings,
                               const std::vector<double>& sizes) {
    const double largest = *std::ranges::max_element(sizes);
    const double fallback = largest > 0 ? std::min(largest, 1.0) : 1.0;
    std::vector<double> atol;
    for (std::size_t i = 0; i < model.integrated.size(); ++i) {
        const double size = sizes[model.columns[model.integrated[i].column].group];
        // A variable that is mere rounding noise beside the others must not steer the steps.
        atol.push_back(1e-15 * (size > 1e-12 * fallback ? size : fallback));
        if (!settings.atol.empty() && settings.atol[i] > 0) {
            atol.back() = std::min(atol.back(), 1e-2 * settings.atol[i]);
        }
    }
    return atol;
}

engine::Simulation start_recipe(const Problem& problem, const engine::Settings& span, Recipe recipe,
                                const std::vector<double>& atol) {
    engine::Settings settings = controlled_settings(span, find_method(recipe.method), recipe.rtol);
    settings.atol = atol;
    for (double& each : settings.atol) {
        each *= recipe.rtol / explicit_main.rtol;
    }
    settings.largest_step = largest_step_of(recipe, span);
    settings.max_steps = std::max(span.max_steps, least_step_limit);
    return problem.start(settings);
}

bool has_failed(const engine::Simulation& run) {
    return run.status() == engine::RunStatus::failed || run.status() == engine::RunStatus::refused;
}

std::vector<double> differences(Row a, Row b) {
    std::vector<double> result(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
        result[i] = (2 * std::abs(a[i] - b[i])) + (8 * epsilon * std::abs(a[i]));
    }
    return result;
}

} // namespace

/// What a short, rough run shows about the problem.
struct ConfirmedRun::Pilot {
    Pilot(const Problem& problem, const engine::Settings& settings) {
        engine::Simulation run = start_pilot(problem, settings);
        atol = tight_atol(*problem.model, settings, typical_sizes(*problem.model, run));
        run.step(500);
        stiff = run.switched_at().has_value();
    }

    std::vector<double> atol;
    bool stiff = false;
};

ConfirmedRun::ConfirmedRun(const Problem& problem, const engine::Settings& settings)
    : ConfirmedRun(problem, settings, Pilot(problem, settings)) {}

ConfirmedRun::ConfirmedRun(const Problem& problem, const engine::Settings& settings, Pilot pilot)
    : problem_(problem), span_(settings), atol_(std::move(pilot.atol)), stiff_(pilot.stiff),
      main_(start_recipe(problem, settings, stiff_ ? stiff_main : explicit_main, atol_)),
      check_(start_recipe(problem, settings, stiff_ ? stiff_check : explicit_check, atol_)),
      time_(settings.start), own_error_(problem.model->columns.size()), magnitude_(own_error_.size()),
      unpaired_(problem.model->events.size() + problem.model->contacts.size()) {
    if (has_failed(main_)) {
        doubt_ = main_.message();
    } else {
        compare();
    }
}

std::string ConfirmedRun::description() const {
    const Recipe main = stiff_ ? stiff_main : explicit_main;
    const Recipe check = stiff_ ? stiff_check : explicit_check;
    return fmt::format("{} at rtol {:g}, confirmed by {} at {:g}", main.method, main.rtol, check.method,
                       check.rtol);
}

bool ConfirmedRun::advance_to(double t, std::uint64_t step_budget) {
    const double direction = span_.duration < 0 ? -1 : 1;
    while (trusted() && (awaited_ || (t - main_.time()) * direction > 0)) {
        const double before = awaited_ ? unknown : main_.time();
        const Leg leg = move_both(t, step_budget);
        if (leg == Leg::out_of_budget) {
            return false;
        }
        if (leg == Leg::done) {
            compare();
            if (main_.time() == before) {
                break; // the driver takes times within rounding of each other for one
            }
        } else if (!restart_as_stiff()) {
            doubt_ = "its run failed: " + (has_failed(main_) ? main_ : check_).message();
        }
    }
    return trusted();
}

/// Takes the main run a few steps towards `t`, and the other to the same time.
ConfirmedRun::Leg ConfirmedRun::move_both(double t, std::uint64_t& budget) {
    const auto move = [&budget](engine::Simulation& run, double to, std::uint64_t most) {
        const std::uint64_t before = run.steps();
        const bool arrived = run.advance_to(to, std::min(budget, most));
        budget -= std::min(budget, run.steps() - before);
        return arrived;
    };
    if (budget == 0) {
        return Leg::out_of_budget;
    }
    if (!awaited_) {
        if (!move(main_, t, steps_between_comparisons) && has_failed(main_)) {
            return Leg::failed;
        }
        awaited_ = main_.time();
    }
    if (!move(check_, *awaited_, UINT64_MAX)) {
        return check_.status() == engine::RunStatus::running ? Leg::out_of_budget : Leg::failed;
    }
    awaited_.reset();
    return Leg::done;
}

double ConfirmedRun::largest_step() const {
    return largest_step_of(explicit_main, span_);
}

bool ConfirmedRun::restart_as_stiff() {
    if (stiff_ || !(has_failed(main_) ? main_ : check_).failed_as_stiff()) {
        return false;
    }
    engine::Simulation implicit = start_recipe(problem_, span_, stiff_main, atol_);
    if (has_failed(implicit)) {
        return false;
    }
    stiff_ = true;
    main_ = std::move(implicit);
    check_ = start_recipe(problem_, span_, stiff_check, atol_);
    awaited_.reset();
    for (Unpaired& source : unpaired_) {
        source = {.to_skip = source.paired};
    }
    return true;
}

void ConfirmedRun::compare() {
    pair_firings();
    const std::vector<double> known_error = own_error_;
    if (std::ranges::equal(main_.firing_counts(), check_.firing_counts())) {
        note_differences(main_.row(), check_.row());
    } else {
        // They may be on the two sides of one jump, so look a moment later.
        engine::Simulation main = main_;
        engine::Simulation check = check_;
        const double later = main_.time() + (1e-9 * span_.duration);
        if (main.advance_to(later, 1000) && check.advance_to(later, 1000)) {
            note_differences(main.row(), check.row());
        }
    }
    if (const model::Group* group = parted_group()) {
        doubt_ = fmt::format(
            "two accurate runs part there, in {}, as they do with chaos or near a singularity", group->name);
        own_error_ = known_error;
    } else if ((main_.time() - time_) * span_.duration > 0) {
        time_ = main_.time();
    }
}

void ConfirmedRun::note_differences(Row main, Row check) {
    for (std::size_t i = 0; i < main.size(); ++i) {
        if (std::isfinite(main[i])) {
            raise_to(magnitude_[i], std::abs(main[i]));
            raise_to(own_error_[i], (2 * std::abs(main[i] - check[i])) + (8 * epsilon * magnitude_[i]));
        }
    }
}

const model::Group* ConfirmedRun::parted_group() const {
    const model::Model& model = *problem_.model;
    for (std::size_t i = 0; i < model.integrated.size(); ++i) {
        const std::size_t column = model.integrated[i].column;
        const model::Group& group = model.groups[model.columns[column].group];
        if (own_error_[column] > 1e6 * atol_[i] && own_error_[column] > parting * length(magnitude_, group)) {
            return &group;
        }
    }
    return nullptr;
}

void ConfirmedRun::pair_firings() {
    if (unpaired_.empty()) {
        return;
    }
    for (engine::Firing& firing : check_.take_firings()) {
        unpaired_[firing.source].check.push_back(std::move(firing));
    }
    for (engine::Firing& firing : main_.take_firings()) {
        unpaired_[firing.source].main.push_back(std::move(firing));
    }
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
