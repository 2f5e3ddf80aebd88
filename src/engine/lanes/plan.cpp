#include "engine/lanes/plan.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "engine/run/refusals.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/control/stiffness.hpp>

#include <algorithm>

namespace stepwell::engine {
namespace {

/// Lanes have no cubic between steps, and keep values only for steps of one length.
bool update_suits_lanes(const CompiledModel& compiled, const Settings& settings) {
    const model::Update* update = model::update_of(first_method(settings));
    return update == nullptr || update->shortens ||
           (compiled.model->events.empty() && compiled.sampled.narrows.empty() &&
            (!update->keeps || has_whole_steps(settings)));
}

bool suits_lanes(const CompiledModel& compiled, const Settings& settings) {
    const model::Model& model = *compiled.model;
    const auto only_watches = [](const model::Event& event) {
        return event.trigger <= model::Event::Trigger::crosses && event.set.empty();
    };
    const bool locates_switches = settings.error_controlled() && !compiled.located.switches.empty();
    return !model.graph.has_loops() && !settings_refusal(model, settings) &&
           !first_method(settings).implicit && settings.duration != 0 && !model.integrated.empty() &&
           model.contacts.empty() && !locates_switches && std::ranges::all_of(model.events, only_watches) &&
           update_suits_lanes(compiled, settings);
}

std::vector<LanePlan::Derived> derived_parameters(const MemberPlan& members) {
    const model::Model& model = *members.model->model;
    std::vector<bool> changes(model.parameter_scalars.size());
    for (const std::size_t parameter : members.varied)
        changes.at(parameter) = true;
    std::vector<bool> replaced = changes;
    for (const Override& one : members.fixed)
        replaced.at(one.parameter) = true;
    std::vector<LanePlan::Derived> derived;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const model::NodeId& definition = model.parameter_scalars[i].definition;
        if (replaced[i] || model.graph.is_constant(definition))
            continue;
        auto program = compile_program(model.graph, {&definition, 1});
        if (std::ranges::any_of(program->parameters,
                                [&](Program::Input read) { return changes[read.index]; })) {
            changes[i] = true;
            derived.push_back({i, std::move(program)});
        }
    }
    return derived;
}

RowRange rows_read(const Program& program) {
    if (program.state.empty())
        return {.first = 0, .count = 1};
    const auto [low, high] = std::ranges::minmax(program.state, {}, &Program::Input::index);
    return {.first = low.index, .count = std::size_t{high.index} - low.index + 1};
}

/// Narrower blocks cost more dispatches a member, but keep a large model's rows near the processor.
std::size_t widest_block(const LanePlan& plan) {
    const model::Update* update = model::update_of(*plan.method);
    const std::size_t states =
        update != nullptr ? update->slots + 2 : detail::slot_count(*plan.method->detail_table) + 5;
    const std::size_t rows = (states * plan.atol.size()) + plan.force->registers;
    return rows <= 128 ? most_lanes : rows <= 256 ? 2 * lane_group : lane_group;
}

} // namespace

std::shared_ptr<const LanePlan> plan_lanes(const MemberPlan& members) {
    const CompiledModel& compiled = *members.model;
    const model::Model& model = *compiled.model;
    const Settings& settings = members.settings;
    if (!suits_lanes(compiled, settings))
        return nullptr;
    LanePlan plan{
        .members = members,
        .method = &first_method(settings),
        .dynamics = settings.error_controlled() ? &compiled.located : &compiled.sampled,
        .options = driver_options(settings),
        .stiffness = stiffness_check(model, settings),
        .atol = settings.atol,
        .positions = model.positions,
        .reads_velocity = needs_velocity(model),
        .parameters = model::parameter_values(model, members.fixed),
        .derived = derived_parameters(members),
        .force = compiled.programs[compiled.sampled.forces],
        .triggers = compiled.programs[compiled.triggers],
    };
    plan.atol.resize(model.integrated.size());
    plan.trigger_rows = rows_read(*plan.triggers);
    plan.widest = widest_block(plan);
    const detail::Table& table = *plan.method->detail_table;
    const Status status = settings.precision == Precision::float32
                              ? detail::complete_options<float>(plan.options, table)
                              : detail::complete_options<double>(plan.options, table);
    return status == Status::running ? std::make_shared<const LanePlan>(std::move(plan)) : nullptr;
}

} // namespace stepwell::engine
