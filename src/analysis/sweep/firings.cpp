#include "analysis/sweep/firings.hpp"

#include "platform/threads.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace stepwell::analysis {
namespace {

constexpr std::uint64_t most_drawn_members = 2000;
constexpr std::size_t most_firings = 1000;

std::vector<double> late_values(const Sweep& sweep, std::uint64_t member, const FiringChoice& choice) {
    Problem problem = sweep.problem;
    std::ranges::copy(sweep.plan.overrides(member), std::back_inserter(problem.overrides));
    const engine::Settings settings = sweep.settings_of(member);
    engine::Simulation run = problem.start(settings);
    std::deque<double> values;
    for (bool running = true; running;) {
        running = run.step(1000) && run.status() == engine::RunStatus::running;
        for (const engine::Firing& firing : run.take_firings()) {
            if (firing.source == choice.source && std::abs(firing.t - settings.start) >= choice.after)
                values.push_back(firing.row[choice.column]);
            if (values.size() > most_firings)
                values.pop_front();
        }
    }
    return {run.status() == engine::RunStatus::failed ? values.end() : values.begin(), values.end()};
}

} // namespace

std::vector<MemberFirings> settled_firings(const Sweep& sweep, const FiringChoice& choice, unsigned threads,
                                           const Pulse& pulse) {
    std::vector<MemberFirings> all(std::min(sweep.plan.members(), most_drawn_members));
    const std::size_t batch = std::size_t{4} * threads;
    for (std::size_t first = 0; first < all.size(); first += batch) {
        pulse(static_cast<double>(first) / static_cast<double>(all.size()));
        platform::parallel_for(std::min(batch, all.size() - first), threads, [&](std::size_t i) {
            MemberFirings& one = all[first + i];
            one.member = sweep.plan.members() * (first + i) / all.size();
            try {
                one.values = late_values(sweep, one.member, choice);
            } catch (
                const model::InputError&) { // its times are unusable, and the sweep has counted it failed
                one.values.clear();
            }
        });
    }
    return all;
}

} // namespace stepwell::analysis
