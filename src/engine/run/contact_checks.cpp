// The ranges of a contact's values, which parameters and sweeps can move after the file is loaded.
#include "engine/run/contacts.hpp"

#include "engine/run/contact_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::engine {
namespace {

using ContactFault = std::optional<std::string>;
using SizedBody = ContactValues::Body;

bool finite_non_negative(double number) {
    return std::isfinite(number) && number >= 0;
}

ContactFault body_fault(const model::Model& model, const SizedBody& body) {
    const model::State& state = model.states[body.state];
    if (!finite_non_negative(body.radius))
        return fmt::format("the radius of {} is {}, expected 0 or more", state.name_of(body.element),
                           body.radius);
    if (!std::isfinite(body.mass) || body.mass <= 0)
        return fmt::format("the mass of {} is {}, expected more than 0", state.name_of(body.element),
                           body.mass);
    return std::nullopt;
}

ContactFault material_fault(const model::Contact& entry, const ContactValues& values) {
    if (const double e = values.restitution(entry); !finite_non_negative(e) || e > 1) {
        return fmt::format("the restitution of {} is {}, expected 0 to 1 (use `set` for a bumper)",
                           entry.name, e);
    }
    if (const double mu = values.friction(entry); !finite_non_negative(mu))
        return fmt::format("the friction of {} is {}, expected 0 or more", entry.name, mu);
    return std::nullopt;
}

ContactFault obstacle_fault(const model::Contact& entry, const ContactValues& values) {
    using enum model::Contact::Obstacle;
    if (entry.obstacle == body)
        return std::nullopt;
    const std::vector<double> first = values.of(entry.first);
    const std::vector<double> second = values.of(entry.second);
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

ContactFault bodies_fault(const model::Model& model, const model::Contact& entry, ContactValues& values) {
    const std::vector<SizedBody> bodies = values.of(entry.bodies);
    const std::vector<SizedBody> others = values.others(entry);
    for (const auto* list : {&others, &bodies})
        for (const SizedBody& body : *list)
            if (ContactFault fault = body_fault(model, body))
                return fault;
    // Off a line, two points meet only by a coincidence that rounding decides.
    const auto is_point = [](const SizedBody& body) { return body.radius == 0; };
    const auto point = std::ranges::find_if(bodies, is_point);
    if (point == bodies.end() || model.states[point->state].width == 1)
        return std::nullopt;
    if (std::ranges::any_of(others, is_point) ||
        (entry.among && std::any_of(point + 1, bodies.end(), is_point)) ||
        (entry.obstacle == model::Contact::Obstacle::sphere && values.of(entry.second).front() == 0)) {
        return fmt::format("{} is between two points, which never meet: give {} a radius", entry.name,
                           model.states[point->state].name_of(point->element));
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> contact_refusal(const model::Model& model, std::span<const double> parameters) {
    ContactValues values(model, parameters);
    for (const model::Contact& entry : model.contacts) {
        ContactFault fault = material_fault(entry, values);
        fault = fault ? fault : obstacle_fault(entry, values);
        fault = fault ? fault : bodies_fault(model, entry, values);
        if (fault)
            return fault;
    }
    return std::nullopt;
}

} // namespace stepwell::engine
