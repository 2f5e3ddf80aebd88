#include "engine/contacts.hpp"

#include "model/model.hpp"

#include <stepwell/contact/reaction.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stepwell::engine {
namespace {

namespace contact = detail::contact;
using contact::Triple;
using ObstacleKind = model::Contact::Obstacle;

template <class S>
Triple<S> read_triple(std::span<const S> values, std::size_t first, std::size_t width) {
    return {values[first], width > 1 ? values[first + 1] : 0, width > 2 ? values[first + 2] : 0};
}

/// True if that changed anything.
template <class S>
bool write_triple(Triple<S> triple, std::span<S> values, std::size_t first, std::size_t width) {
    const std::array<S, 3> parts{triple.x, triple.y, triple.z};
    const bool changed = !(read_triple<S>(values, first, width) == triple);
    if (changed) {
        std::copy_n(parts.begin(), width, values.subspan(first).begin());
    }
    return changed;
}

template <class S>
Triple<S> triple_of(const model::Expression& expression, const NodeValue& value) {
    std::array<S, 3> parts{};
    std::ranges::transform(expression.nodes, parts.begin(),
                           [&](model::NodeId node) { return static_cast<S>(value(node)); });
    return {parts[0], parts[1], parts[2]};
}

double value_or(const std::optional<model::Expression>& expression, const NodeValue& value, double absent) {
    return expression ? value(expression->node()) : absent;
}

template <class S>
contact::Surface<S> surface_of(const model::Model& model, const model::Contact& entry,
                               const NodeValue& value) {
    const bool on_a_line = model.states[entry.bodies.front()].width == 1;
    if (entry.obstacle == ObstacleKind::body) {
        const auto radius = static_cast<S>(value_or(model.states[entry.other].radius, value, 0));
        return contact::sphere_surface<S>({}, radius, on_a_line);
    }
    const Triple<S> first = triple_of<S>(entry.first, value);
    const Triple<S> second = triple_of<S>(entry.second, value);
    if (entry.obstacle == ObstacleKind::plane) {
        return contact::plane_surface(first, second, entry.two_sided);
    }
    return entry.obstacle == ObstacleKind::wall ? contact::wall_surface(first, second)
                                                : contact::sphere_surface(first, second.x, on_a_line);
}

contact::Flight flight_of(const ContactInstant& instant) {
    const MethodInfo* method = instant.method;
    if (!instant.fixed || method == nullptr || method->order > 1) {
        return contact::Flight::accurate;
    }
    return method->symplectic || method->implicit ? contact::Flight::coarse : contact::Flight::gaining;
}

} // namespace

template <class S>
Contacts<S>::Contacts(const model::Model& model, const NodeValue& value)
    : positions_(model.positions), slots_(1), bodies_(1), accelerations_(model.positions),
      touching_(model.contacts.size()) {
    S skin = 0;
    for (const model::Contact& entry : model.contacts) {
        skin = std::max(skin, contact::skin_for(surface_of<S>(model, entry, value)));
    }
    for (std::size_t index = 0; index < model.contacts.size(); ++index) {
        const model::Contact& entry = model.contacts[index];
        for (const std::size_t state : entry.bodies) {
            const model::State& body = model.states[state];
            const auto radius = static_cast<S>(value_or(body.radius, value, 0));
            contact::Pair<S> pair{.body = body_for(model, state),
                                  .surface = grown(surface_of<S>(model, entry, value), radius, skin),
                                  .restitution = static_cast<S>(value(entry.restitution.node())),
                                  .friction = static_cast<S>(value_or(entry.friction, value, 0)),
                                  .swept = entry.swept};
            if (entry.obstacle == ObstacleKind::body) {
                const double mass = value_or(body.mass, value, 1);
                const double other_mass = value_or(model.states[entry.other].mass, value, 1);
                pair.other = body_for(model, entry.other);
                pair.set_masses(mass, other_mass);
            }
            spatial_ = spatial_ || body.width == 3;
            pairs_.push_back(pair);
            owners_.push_back(index);
        }
    }
    rows_.resize(pairs_.size());
}

template <class S>
std::uint32_t Contacts<S>::body_for(const model::Model& model, std::size_t state) {
    const auto found = std::ranges::find(slots_.begin() + 1, slots_.end(), state, &Slot::state);
    const auto index = static_cast<std::uint32_t>(found - slots_.begin());
    if (found == slots_.end()) {
        slots_.push_back({state, model.states[state].first, model.states[state].width});
        bodies_.emplace_back();
    }
    return index;
}

template <class S>
void Contacts<S>::read(std::span<const S> state, std::span<const S> accelerations) {
    for (std::size_t index = 1; index < bodies_.size(); ++index) {
        const Slot& slot = slots_[index];
        contact::Body<S>& body = bodies_[index];
        body.position = read_triple(state, slot.first, slot.width);
        body.velocity = read_triple(state, positions_ + slot.first, slot.width);
        body.acceleration =
            accelerations.empty() ? Triple<S>{} : read_triple(accelerations, slot.first, slot.width);
    }
}

template <class S>
bool Contacts<S>::write(std::span<S> state) const {
    bool changed = false;
    for (std::size_t index = 1; index < bodies_.size(); ++index) {
        const Slot& slot = slots_[index];
        changed |= write_triple(bodies_[index].position, state, slot.first, slot.width);
        changed |= write_triple(bodies_[index].velocity, state, positions_ + slot.first, slot.width);
    }
    return changed;
}

template <class S>
void Contacts<S>::enable(std::span<const std::uint8_t> enabled) {
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        pairs_[index].enabled = enabled[owners_[index]] != 0;
    }
}

template <class S>
void Contacts<S>::summarise() {
    std::ranges::fill(touching_, 0);
    holding_ = false;
    reading_velocity_.reset();
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        if (pairs_[index].hold.touching()) {
            touching_[owners_[index]] = 1;
            holding_ = true;
        }
        if (!reading_velocity_ && contact::reads_velocity(pairs_[index])) {
            reading_velocity_ = owners_[index];
        }
    }
}

template <class S>
std::optional<std::string> Contacts<S>::start_refusal(const model::Model& model, std::span<const S> state,
                                                      std::span<const std::uint8_t> enabled) {
    read(state, {});
    enable(enabled);
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        const contact::Pair<S>& pair = pairs_[index];
        if (!pair.enabled || !contact::overlaps(world(), pair)) {
            continue;
        }
        const model::Contact& entry = model.contacts[owners_[index]];
        const std::string obstacle =
            pair.other == contact::ground ? "the obstacle" : model.states[entry.other].name;
        const bool one_sided = pair.surface.shape == contact::Shape::plane;
        return fmt::format("{} starts inside {} of {}, by {:.6g}: move its start{}",
                           model.states[slots_[pair.body].state].name, obstacle, entry.name,
                           -world().nearest_frame(pair).distance,
                           one_sided ? ", or check that the normal points to the free side" : "");
    }
    return std::nullopt;
}

template <class S>
bool Contacts<S>::react(const ContactInstant& instant, std::span<S> state,
                        std::span<const std::uint8_t> enabled, const Accelerate& accelerate) {
    bool changed = false;
    read(state, {});
    enable(enabled);
    const contact::Instant now{instant.cause, instant.t,          instant.step,
                               instant.fixed, flight_of(instant), spatial_};
    contact::react(world(), now, history_, [&] {
        changed |= write(state);
        summarise();
        accelerate(state, accelerations_);
        read(state, accelerations_);
    });
    changed |= write(state);
    summarise();
    impacts_.clear();
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        const contact::Pair<S>& pair = pairs_[index];
        changed |= contact::forces_changed(pair);
        if (pair.impact_speed > 0) {
            impacts_.push_back(owners_[index]);
        }
        if (instant.cause == ContactCause::step_end) {
            deepest_ = std::max(deepest_, contact::penetration(world(), pair));
        }
    }
    return changed;
}

template <class S>
void Contacts<S>::constrain(std::span<const S> state, std::span<S> accelerations) {
    if (!holding_) {
        return;
    }
    read(state, accelerations);
    contact::apply_forces(world());
    for (std::size_t index = 1; index < bodies_.size(); ++index) {
        write_triple(bodies_[index].result, accelerations, slots_[index].first, slots_[index].width);
    }
}

template <class S>
void Contacts<S>::guards(std::span<const S> state, std::span<const S> accelerations, std::span<S> values,
                         std::span<S> noise) {
    read(state, holding_ ? accelerations : std::span<const S>{});
    const S residual = holding_ ? contact::apply_forces(world()) : 0;
    std::size_t next = 0;
    for (const contact::Pair<S>& pair : pairs_) {
        const contact::Guards<S> all = contact::guards_of(world(), pair, residual);
        for (const contact::Guard<S>& guard : {all.gap, all.press, all.grip, all.edge}) {
            values[next] = guard.value;
            noise[next++] = guard.noise;
        }
    }
}

template class Contacts<float>;
template class Contacts<double>;

} // namespace stepwell::engine
