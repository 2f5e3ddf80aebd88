#include "engine/lanes/plan.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "engine/run/contacts.hpp"
#include "engine/run/refusals.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/control/stiffness.hpp>

#include <algorithm>

namespace stepwell::engine {
namespace {

/// Beyond this, what each lane remembers of them no longer suits the caches.
constexpr std::size_t most_lane_watches = 1000;

/// For update lines, lanes have no cubic between steps, and keep values only for steps of one length that
/// nothing interrupts.
bool update_suits_lanes(const CompiledModel& compiled, const Settings& settings,
                        const model::Update& update) {
    const model::Model& model = *compiled.model;
    if (!model.contacts.empty())
        return false;
    if (update.shortens) {
        return std::ranges::all_of(model.events, [](const model::Event& event) {
            return event.trigger <= model::Event::Trigger::crosses && event.set.empty();
        });
    }
    return model.events.empty() && model.peaks.empty() && (!update.keeps || has_whole_steps(settings));
}

std::size_t count_gaps(const model::Model& model) {
    std::size_t gaps = 0;
    for (const model::Contact& contact : model.contacts) {
        const std::size_t bodies = contact.body_count();
        const std::size_t others =
            contact.obstacle == model::Contact::Obstacle::body ? contact.other.count : 1;
        gaps += contact.among ? bodies * (bodies - 1) / 2 : bodies * others;
    }
    return gaps;
}

/// Whether, while its bodies are apart, it comes down to one guard that depends on their positions alone.
bool is_only_a_gap(const model::Contact& contact) {
    return contact.swept && !contact.when && contact.path.empty() &&
           contact.obstacle != model::Contact::Obstacle::wall;
}

bool suits_lanes(const CompiledModel& compiled, const Settings& settings, const Dynamics& dynamics) {
    const model::Model& model = *compiled.model;
    const model::Update* update = model::update_of(first_method(compiled, settings));
    const auto has_band = [](const Switch& each) { return each.root.has_value(); };
    return !model.graph.has_loops() && !model.is_constrained() && !settings_refusal(model, settings) &&
           !first_method(compiled, settings).implicit && settings.duration != 0 &&
           !model.integrated.empty() && std::ranges::all_of(model.contacts, is_only_a_gap) &&
           !has_crowd(model) && !compiled.has_onlookers &&
           std::ranges::none_of(dynamics.switches, has_band) &&
           model.events.size() + dynamics.switches.size() + dynamics.narrows.size() + count_gaps(model) <=
               most_lane_watches &&
           (update == nullptr || update_suits_lanes(compiled, settings, *update));
}

/// With the rule of Equations::free_force written into it: where a locked force isn't finite, all are
/// unlocked.
std::shared_ptr<const Program> force_program(const CompiledModel& compiled, const Dynamics& dynamics) {
    if (!dynamics.locked)
        return compiled.programs[dynamics.forces];
    model::Graph graph = compiled.graph;
    const std::vector<model::NodeId> locked = model::nodes_of(dynamics.force_nodes);
    const std::vector<model::NodeId> unlocked = model::nodes_of(compiled.sampled.force_nodes);
    const model::NodeId zero = graph.constant(0);
    model::NodeId taint = zero;
    for (const model::NodeId force : locked)
        taint = graph.add(taint, graph.multiply(force, zero));
    const model::NodeId finite = graph.apply(model::Op::equal, taint, zero);
    std::vector<model::NodeId> forces;
    forces.reserve(locked.size());
    for (std::size_t i = 0; i < locked.size(); ++i)
        forces.push_back(graph.select(finite, locked[i], unlocked[i]));
    return compile_program(graph, forces);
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

std::shared_ptr<const Program> positions_program(const model::Model& model) {
    model::Graph graph;
    std::vector<model::NodeId> positions(model.positions);
    for (std::size_t i = 0; i < positions.size(); ++i)
        positions[i] = graph.input(model::Op::state, i);
    return compile_program(graph, positions);
}

void plan_readings(LanePlan& plan) {
    const CompiledModel& compiled = plan.compiled();
    const model::Model& model = plan.scenario();
    const Dynamics& dynamics = *plan.dynamics;
    std::vector<Program::Input> read;
    const auto add = [&](bool wanted, ProgramId id) {
        if (wanted) {
            plan.watched.push_back(id);
            plan.readings += plan.programs[id]->outputs.size();
            std::ranges::copy(plan.programs[id]->state, std::back_inserter(read));
        }
        return plan.readings;
    };
    plan.first_operand = add(!model.events.empty(), compiled.triggers);
    plan.first_position = add(!dynamics.switches.empty(), dynamics.operands);
    if (plan.gaps != 0)
        plan.programs.push_back(positions_program(model));
    plan.first_narrow = add(plan.gaps != 0, plan.programs.size() - 1);
    plan.first_peak = add(!dynamics.narrows.empty(), dynamics.narrow_values);
    add(!model.peaks.empty(), compiled.peak_values);
    read.resize(std::max<std::size_t>(read.size(), 1));
    const auto [low, high] = std::ranges::minmax(read, {}, &Program::Input::index);
    plan.watched_rows = {.first = low.index, .count = std::size_t{high.index} - low.index + 1};
    plan.samples_start = dynamics.rate_narrows != 0 || !model.peaks.empty();
    plan.checks_every_step = !model.peaks.empty() || plan.gaps != 0 ||
                             std::ranges::any_of(model.events, [](const model::Event& event) {
                                 return event.trigger > model::Event::Trigger::becomes;
                             });
}

/// Narrower blocks cost more dispatches a member, but keep a large model's rows near the processor.
std::size_t widest_block(const LanePlan& plan) {
    const model::Update* update = model::update_of(*plan.method);
    const std::size_t states =
        update != nullptr ? update->slots + 2 : detail::slot_count(*plan.method->detail_table) + 5;
    const std::size_t rows = (states * plan.atol.size()) + plan.programs[plan.force]->registers;
    return rows <= 128 ? most_lanes : rows <= 256 ? 2 * lane_group : lane_group;
}

} // namespace

std::shared_ptr<const LanePlan> plan_lanes(const MemberPlan& members) {
    const CompiledModel& compiled = *members.model;
    const model::Model& model = *compiled.model;
    const Settings& settings = members.settings;
    const Dynamics& dynamics = settings.error_controlled() ? compiled.located : compiled.sampled;
    if (!suits_lanes(compiled, settings, dynamics))
        return nullptr;
    LanePlan plan{
        .members = members,
        .method = &first_method(compiled, settings),
        .dynamics = &dynamics,
        .options = driver_options(settings),
        .stiffness = stiffness_check(compiled, settings),
        .atol = settings.atol,
        .positions = model.positions,
        .reads_velocity = needs_velocity(model),
        .parameters = model::parameter_values(model, members.fixed),
        .derived = derived_parameters(members),
        .programs = compiled.programs,
        .force = compiled.programs.size(),
        .gaps = count_gaps(model),
    };
    plan.programs.push_back(force_program(compiled, dynamics));
    plan.atol.resize(model.integrated.size());
    plan_readings(plan);
    plan.widest = widest_block(plan);
    const detail::Table& table = *plan.method->detail_table;
    const Status status = settings.precision == Precision::float32
                              ? detail::complete_options<float>(plan.options, table)
                              : detail::complete_options<double>(plan.options, table);
    return status == Status::running ? std::make_shared<const LanePlan>(std::move(plan)) : nullptr;
}

} // namespace stepwell::engine
