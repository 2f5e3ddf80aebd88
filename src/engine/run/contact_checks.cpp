// The ranges of a contact's values, which parameters and sweeps can move after the file is loaded.
#include "engine/run/contacts.hpp"

#include "model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::engine {
namespace {

using ContactFault = std::optional<std::string>;

std::vector<double> contact_values(const model::Expression& expression, const NodeValue& value) {
    std::vector<double> values(expression.nodes.size());
    std::ranges::transform(expression.nodes, values.begin(), value);
    return values;
}

bool finite_non_negative(double number) {
    return std::isfinite(number) && number >= 0;
}

double body_radius(const model::State& body, const NodeValue& value) {
    return body.radius ? value(body.radius->node()) : 0;
}

ContactFault body_fault(const model::State& body, const NodeValue& value) {
    if (const double radius = body_radius(body, value); !finite_non_negative(radius))
        return fmt::format("the radius of {} is {}, expected 0 or more", body.name, radius);
    if (const double mass = body.mass ? value(body.mass->node()) : 1; !std::isfinite(mass) || mass <= 0)
        return fmt::format("the mass of {} is {}, expected more than 0", body.name, mass);
    return std::nullopt;
}

ContactFault material_fault(const model::Contact& entry, const NodeValue& value) {
    if (const double e = value(entry.restitution.node()); !finite_non_negative(e) || e > 1) {
        return fmt::format("the restitution of {} is {}, expected 0 to 1 (use `set` for a bumper)",
                           entry.name, e);
    }
    if (const double mu = entry.friction ? value(entry.friction->node()) : 0; !finite_non_negative(mu))
        return fmt::format("the friction of {} is {}, expected 0 or more", entry.name, mu);
    return std::nullopt;
}

ContactFault obstacle_fault(const model::Model& model, const model::Contact& entry, const NodeValue& value) {
    using enum model::Contact::Obstacle;
    if (entry.obstacle == body)
        return entry.among ? std::nullopt : body_fault(model.states[entry.other], value);
    const std::vector<double> first = contact_values(entry.first, value);
    const std::vector<double> second = contact_values(entry.second, value);
    const auto finite = [](double number) { return std::isfinite(number); };
    if (!std::ranges::all_of(first, finite) || !std::ranges::all_of(second, finite))
        return fmt::format("the obstacle of {} has a value that isn't finite", entry.name);
    if (entry.obstacle == plane && std::ranges::all_of(second, [](double part) { return part == 0; }))
        return fmt::format("the normal of {} is zero: point it to the free side", entry.name);
    if (entry.obstacle == wall && first == second)
        return fmt::format("the wall of {} has no length: `from` and `to` are the same point", entry.name);
    if (entry.obstacle == sphere && second.front() < 0)
        return fmt::format("the sphere of {} has radius {}, expected 0 or more", entry.name, second.front());
    return std::nullopt;
}

/// Off a line, two points meet only by a coincidence that rounding decides.
ContactFault size_fault(const model::Model& model, const model::Contact& entry, const model::State& moving,
                        const NodeValue& value) {
    using enum model::Contact::Obstacle;
    if (moving.width == 1 || body_radius(moving, value) > 0)
        return std::nullopt;
    const auto other_point = [&](std::size_t state) {
        return &model.states[state] != &moving && body_radius(model.states[state], value) == 0;
    };
    if ((entry.obstacle == body &&
         (entry.among ? std::ranges::any_of(entry.bodies, other_point) : other_point(entry.other))) ||
        (entry.obstacle == sphere && value(entry.second.node()) == 0)) {
        return fmt::format("{} is between two points, which never meet: give {} a radius", entry.name,
                           moving.name);
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> contact_refusal(const model::Model& model, const NodeValue& value) {
    for (const model::Contact& entry : model.contacts) {
        ContactFault fault = material_fault(entry, value);
        fault = fault ? fault : obstacle_fault(model, entry, value);
        for (const std::size_t state : entry.bodies) {
            fault = fault ? fault : body_fault(model.states[state], value);
            fault = fault ? fault : size_fault(model, entry, model.states[state], value);
        }
        if (fault)
            return fault;
    }
    return std::nullopt;
}

} // namespace stepwell::engine
