#include "viewer/core/world.hpp"

#include "draw/palette.hpp"
#include "report/format.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::uint64_t steps_between_questions = 8;
constexpr double tick_slack = 1e-9; // 0.3 / 0.1 is a little under 3

/// A numerical reference costs a hundred times a run, which would bring a large model to a crawl. With
/// constraints, each of its evaluations also solves for their forces.
std::size_t most_scalars_to_follow(const model::Model& model) {
    return model.constraints.empty() ? 1000 : 200;
}

/// Calls `advance_to` in small pieces until it succeeds or `can_go_on` no longer holds.
bool advance_patiently(auto& mover, double t, const auto& can_go_on, const Patience& patience) {
    while (can_go_on() && !mover.advance_to(t, steps_between_questions))
        if (can_go_on() && !patience())
            return false;
    return true;
}

} // namespace

World::World(const Setup& setup, draw::Scene& scene)
    : setup_(&setup), scene_(&scene), grid_(setup), time_(setup.job.settings.start),
      expected_end_(setup.job.settings.start + setup.job.settings.duration), true_trails_(scene) {
    add_runs();
    has_reference_ = references_.front().trusted();
    find_truths([] { return true; });
    survey();
    // A trail holds the whole of a short run, or else about ten seconds at the file's playback.
    const double playback = setup.model().run.playback;
    const double length = age_of(expected_end_);
    const double trail_time = length <= 45 * playback || grid_.growing() ? length : 10 * playback;
    trail_stride_ = std::llround(std::clamp(std::ceil(grid_.ticks_until(trail_time) / 1150), 1.0, 1e9));
    commit(nullptr);
}

void World::add_runs() {
    std::vector<double> steps = setup_->uses_step() ? setup_->job.steps : std::vector{grid_.unit()};
    std::ranges::sort(steps);
    references_.assign(steps.size(), analysis::Reference(setup_->job, setup_->job.settings,
                                                         most_scalars_to_follow(setup_->model())));
    for (const engine::Settings& settings : setup_->job.runs()) {
        const auto variant = std::ranges::count(runs_, settings.method,
                                                [](const MethodRun& other) { return other.settings.method; });
        std::vector<draw::Style> taken; // by the methods that came before this one
        for (auto other = runs_.begin(); other != runs_.end() && other->settings.method != settings.method;
             ++other)
            taken.push_back(other->style);
        MethodRun& run = runs_.emplace_back(setup_->job, settings, *scene_);
        run.label = settings.method != nullptr ? run.method_name() : "automatic";
        run.style =
            draw::apart_from(taken, draw::method_style(run.method_name(), static_cast<std::size_t>(variant)));
        if (!settings.error_controlled() && steps.size() > 1) {
            run.label += " at " + report::quantity(settings.step, setup_->model().time_unit.text);
            run.reference = static_cast<std::size_t>(std::ranges::find(steps, settings.step) - steps.begin());
        }
    }
}

void World::start_recording(draw::RunPlots& plots) const {
    for (const MethodRun& run : runs_) {
        const std::size_t index = plots.add_run(run.method_name(), run.label, setup_->job.overrides);
        if (!run.now.row.empty())
            plots.add_row(index, 0, run.now.t, run.now.row, run.now.truth);
    }
    if (const Moment* latest = latest_truth())
        plots.add_reference_row(latest->t, latest->truth);
}

double World::time_of(std::int64_t tick) const {
    const engine::Settings& settings = setup_->job.settings;
    return settings.start + (tick >= grid_.last()
                                 ? settings.duration
                                 : std::copysign(grid_.units_at(tick) * grid_.unit(), settings.duration));
}

double World::age_of(double t) const {
    return std::abs(t - setup_->job.settings.start);
}

bool World::tick(const Patience& patience, draw::RunPlots* plots) {
    const auto advance = [&](MethodRun& run) { return advance_run(run, ticks_ + 1, patience); };
    if (!std::ranges::all_of(runs_, advance) || !find_truths(patience))
        return false;
    time_ = time_of(++ticks_);
    commit(plots);
    return true;
}

bool World::move_between_ticks(double t, const Patience& patience) {
    const auto advance = [&](MethodRun& run) {
        return advance_patiently(run.simulation, t, [&run] { return run.running(); }, patience);
    };
    if (!std::ranges::all_of(runs_, advance) || !find_truths(patience))
        return false;
    time_ = t;
    commit(nullptr);
    return true;
}

bool World::advance_run(MethodRun& run, std::int64_t tick, const Patience& patience) const {
    if (run.settings.error_controlled())
        return advance_patiently(run.simulation, time_of(tick), [&run] { return run.running(); }, patience);
    const double due =
        tick >= grid_.last() ? HUGE_VAL : static_cast<double>(tick) * (grid_.unit() / run.settings.step);
    while (run.running() && static_cast<double>(run.simulation.steps() + 1) <= due + tick_slack)
        run.simulation.step();
    return true;
}

// Earliest first, as a run may have stopped partway through the tick.
bool World::find_truths(const Patience& patience) {
    const auto wait = [this](const MethodRun& run) {
        return run.has_next_truth || !run.has_moved() ? HUGE_VAL : age_of(run.simulation.time());
    };
    for (;;) {
        MethodRun& run = *std::ranges::min_element(runs_, {}, wait);
        if (wait(run) == HUGE_VAL)
            return true;
        analysis::Reference& reference = references_[run.reference];
        const double t = run.simulation.time();
        const bool passed = age_of(reference.time()) > age_of(t);
        if (!passed &&
            !advance_patiently(reference, t, [&reference] { return reference.trusted(); }, patience)) {
            return false;
        }
        const std::span<const double> truth =
            reference.trusted() && !passed ? reference.row() : std::span<const double>();
        run.next.truth.assign(truth.begin(), truth.end());
        run.next.truth_error.assign(reference.own_error().begin(), reference.own_error().end());
        run.next.truth_kind = reference.kind();
        run.has_next_truth = true;
    }
}

void World::commit(draw::RunPlots* plots) {
    for (std::size_t index = 0; index < runs_.size(); ++index) {
        MethodRun& run = runs_[index];
        if (!run.has_next_truth)
            continue;
        take_firings(run, plots);
        run.commit(setup_->model());
        if (run.settings.method == nullptr) { // it takes the colour of the method now in use
            run.style = draw::method_style(run.method_name());
            if (plots != nullptr)
                plots->rename_run(index, run.method_name(), run.label);
        }
        if (plots != nullptr)
            plots->add_row(index, run.now.steps, run.now.t, run.now.row, run.now.truth);
    }
    if (const Moment* latest = latest_truth(); latest != nullptr && plots != nullptr)
        plots->add_reference_row(latest->t, latest->truth);
    ended_ = ticks_ >= grid_.last() || std::ranges::none_of(runs_, &MethodRun::running);
    if (ticks_ % trail_stride_ == 0 || ended_)
        leave_footprints();
}

/// The moment whose truth is furthest on, unless that is past the true motion's own stop.
const Moment* World::latest_truth() const {
    const analysis::Reference& reference = references_.front();
    const std::optional<double> stop = reference.stop_time();
    if (stop && age_of(reference.time()) > age_of(*stop) + grid_.length_of(ticks_))
        return nullptr;
    const auto found = std::ranges::find_if(runs_, [&](const MethodRun& run) {
        return run.reference == 0 && !run.now.truth.empty() && run.now.t == reference.time();
    });
    return found == runs_.end() ? nullptr : &found->now;
}

} // namespace stepwell::viewer
