#include "analysis/problem.hpp"

#include "model/model.hpp"

#include <algorithm>

namespace stepwell::analysis {

bool has_stops(const model::Model& model) {
    const auto stops = [](const model::Reaction& reaction) { return reaction.stop; };
    return std::ranges::any_of(model.events, stops) || std::ranges::any_of(model.contacts, stops);
}

Problem without_stops(const Problem& problem) {
    if (!has_stops(*problem.model))
        return problem;
    auto endless = std::make_shared<model::Model>(*problem.model);
    for (model::Event& event : endless->events) {
        event.log = event.log || event.stop; // so that the moment of the stop can still be seen
        event.stop = false;
    }
    for (model::Contact& contact : endless->contacts)
        contact.stop = false;
    return {endless, engine::compile(endless), problem.overrides};
}

bool makes_jump(const model::Model& model, std::size_t source) {
    return source >= model.events.size() || !model.events[source].set.empty();
}

bool has_jumps(const model::Model& model) {
    return !model.contacts.empty() ||
           std::ranges::any_of(model.events, [](const model::Event& event) { return !event.set.empty(); });
}

engine::Settings controlled_settings(const engine::Settings& settings, const MethodInfo* method,
                                     double rtol) {
    return {.method = method,
            .start = settings.start,
            .duration = settings.duration,
            .rtol = rtol,
            .atol = settings.atol,
            .largest_step = settings.largest_step};
}

engine::Settings fixed_settings(const engine::Settings& settings, const MethodInfo* method, double step) {
    return {.method = method,
            .precision = settings.precision,
            .start = settings.start,
            .duration = settings.duration,
            .step = step,
            .fixed = method->error_controlled(),
            .max_steps = std::max<std::uint64_t>(settings.max_steps, 1'000'000'000)};
}

} // namespace stepwell::analysis
