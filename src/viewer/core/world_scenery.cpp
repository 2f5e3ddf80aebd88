// The part of World that serves the scene: trails, marks, and how much there is to show.
#include "viewer/core/world.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace stepwell::viewer {
namespace {

constexpr std::size_t most_marked_bodies = 100; // among more, a mark would only be clutter

/// The body of the scene at which to mark a firing: the one that was struck, or else the first.
std::size_t marked_body(const model::Model& model, const draw::Scene& scene, const engine::Firing& firing) {
    if (firing.impacts.empty())
        return 0;
    const auto [state, element] = firing.impacts.front().body;
    const model::NodeId position = model.columns[model.integrated[model.states[state].first].column].node;
    std::size_t first = 0;
    for (const model::Scene::Ball& part : scene.parts().bodies) {
        if (element < part.domain.count() && std::ranges::count(part.at, position) > 0)
            return first + element;
        first += part.domain.count();
    }
    return 0;
}

void widen(draw::Bounds& bounds, const draw::Bounds& other) {
    for (std::size_t axis = 0; axis < bounds.size(); ++axis)
        bounds.at(axis).include(other.at(axis));
}

} // namespace

// Runs a copy ahead, for a bounded number of steps, so that the view needn't keep zooming out.
void World::survey() {
    constexpr std::size_t samples = 240;
    const engine::Settings& settings = setup_->job.settings;
    const std::uint64_t allowance =
        std::clamp<std::uint64_t>(200'000 / (work_of_an_evaluation(setup_->model()) + 1), 1, 600);
    const auto look_ahead = [&](auto ahead, draw::Bounds& motion, const auto& is_over) {
        std::size_t sample = 0;
        for (std::size_t call = 0; call < allowance && sample <= samples && !is_over(ahead); ++call) {
            const double t = settings.start + settings.duration * (static_cast<double>(sample) / samples);
            if (ahead.advance_to(t, 16) && !is_over(ahead)) {
                draw::include(motion, scene_->pose(t, ahead.row()));
                ++sample;
            }
        }
        return ahead;
    };
    if (references_.front().trusted()) {
        const auto is_over = [](const analysis::Reference& ahead) {
            return !ahead.trusted() || ahead.stop_time();
        };
        expected_end_ = look_ahead(references_.front(), motion_, is_over).stop_time().value_or(expected_end_);
    } else {
        const auto is_over = [](const engine::Simulation& ahead) {
            return ahead.status() != engine::RunStatus::running;
        };
        std::vector<draw::Bounds> motions;
        for (const MethodRun& run : runs_) {
            draw::Bounds own{};
            if (look_ahead(run.simulation, own, is_over).status() != engine::RunStatus::failed &&
                draw::size_of(own) > 0) {
                motions.push_back(own);
            }
        }
        std::ranges::sort(motions, {}, draw::size_of);
        for (const draw::Bounds& motion : motions)
            if (draw::size_of(motion) < 5 * draw::size_of(motions.front())) // or it has exploded
                widen(motion_, motion);
    }
    scenery_ = motion_;
    if (const auto run = std::ranges::find_if(runs_, &MethodRun::has_moved); run != runs_.end())
        scene_->include_scenery(scenery_, scene_->pose(settings.start, run->simulation.row()));
}

draw::Bounds World::bounds(std::span<const MethodRun> shown) const {
    draw::Bounds all = scenery_;
    widen(all, motion_);
    for (const MethodRun& run : runs_)
        if (!run.has_strayed || (shown.size() == 1 && &run == shown.data()))
            widen(all, run.near_bounds);
    return all;
}

double World::stream_time() const {
    const bool stops = expected_end_ != time_of(grid_.last());
    const double whole = std::max(age_of(expected_end_), grid_.unit());
    const double kept = 1150 * static_cast<double>(trail_stride_) * grid_.length_of(ticks_);
    return std::min({whole, kept, stops ? whole : 5 * setup_->model().run.playback});
}

void World::take_firings(MethodRun& run, draw::RunPlots* plots) {
    for (engine::Firing& firing : run.simulation.take_firings()) {
        const draw::Pose pose = scene_->pose(firing.t, firing.row);
        run.trails.add(age_of(firing.t), pose);
        if (!pose.bodies.empty() && pose.bodies.size() <= most_marked_bodies)
            run.trails.mark(age_of(firing.t), pose.bodies[marked_body(setup_->model(), *scene_, firing)].at);
        if (plots != nullptr) {
            plots->add_firing(static_cast<std::size_t>(&run - runs_.data()), firing.source, firing.t,
                              firing.row);
        }
        run.last_firing = std::move(firing);
    }
}

void World::leave_footprints() {
    std::vector<std::pair<MethodRun*, draw::Pose>> poses;
    for (MethodRun& run : runs_) {
        if (!run.now.row.empty()) {
            poses.emplace_back(&run, scene_->pose(run.now.t, run.now.row));
            run.trails.add(age_of(run.now.t), poses.back().second);
        }
    }
    if (const Moment* latest = latest_truth()) {
        const draw::Pose pose = scene_->pose(latest->t, latest->truth);
        true_trails_.add(age_of(latest->t), pose);
        draw::include(motion_, pose);
    } else if (!poses.empty() && !references_.front().trusted()) {
        // With no truth to follow, follow the sound run that strays least.
        const draw::Position middle = draw::middle_of(motion_);
        const auto tamest = std::ranges::min_element(poses, {}, [&](const auto& each) {
            return std::tuple(each.first->simulation.status() == engine::RunStatus::failed,
                              each.first->has_strayed, draw::reach_of(each.second, middle));
        });
        draw::include(motion_, tamest->second);
    }
    for (const auto& [run, pose] : poses)
        if (draw::stays_near(pose, motion_, scene_->stretched()))
            draw::include(run->near_bounds, pose);
        else
            run->has_strayed = true;
}

} // namespace stepwell::viewer
