// Sweeps with events and switches: in lanes, and the same members one by one.
#include "engine/lanes/members.hpp"
#include "harness/harness.hpp"
#include "model/load/load.hpp"
#include "model/load/values.hpp"

#include <fmt/format.h>

namespace stepwell::bench {
namespace {

std::vector<double> final_rows(std::span<const engine::MemberResult> results) {
    std::vector<double> all;
    for (const engine::MemberResult& result : results)
        all.insert(all.end(), result.row.begin(), result.row.end());
    return all;
}

/// With the file's own settings, and one parameter on a grid.
void race_with_itself(std::string_view name, const std::shared_ptr<const model::Model>& model,
                      std::string_view parameter, double low, double high, double target) {
    constexpr std::size_t members = 512;
    const engine::Settings settings{.method = find_method(model->run.methods.front()),
                                    .duration = model->run.duration.value_or(0),
                                    .step = model->run.steps.front()};
    engine::MemberRunner runner(engine::compile(model), settings,
                                {model::find_parameter(*model, parameter, name)});
    std::vector<double> values(members);
    for (std::size_t i = 0; i < members; ++i)
        values[i] = low + ((high - low) * static_cast<double>(i) / (members - 1));
    std::vector<engine::MemberResult> together(members);
    std::vector<engine::MemberResult> alone(members);
    bool finished = true;
    const auto one_by_one = [&] {
        for (std::size_t i = 0; i < members; ++i)
            finished = runner.run({&values[i], 1}, {&alone[i], 1}) && finished;
    };
    const auto times = race({{"in lanes", [&] { finished = runner.run(values, together) && finished; }},
                             {"member by member", one_by_one}},
                            members, 3);
    require_agreement(name, final_rows(together), final_rows(alone), 0);
    report_ratio(fmt::format("A sweep of {}: a member", name), times[0], times[1], target);
}

void sweep_with_events() {
    race_with_itself("`pid`", model::load_example("pid"), "kp", 10, 100, 3);
    race_with_itself("`rocket`", model::load_example("rocket"), "payload", 0, 100, 3);
}

const Row row_15{"15", sweep_with_events};

} // namespace
} // namespace stepwell::bench
