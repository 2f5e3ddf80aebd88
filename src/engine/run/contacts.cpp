#include "engine/run/contacts.hpp"

#include "engine/run/launch.hpp"
#include "model/model.hpp"
#include "model/wording.hpp"

#include <stepwell/contact/watches.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stepwell::engine {
namespace {

namespace contact = detail::contact;
using contact::most_guarded_bodies;
using contact::Triple;
using ObstacleKind = model::Contact::Obstacle;

/// The most bodies of one `among` whose pairs each get guards under error control.
constexpr std::size_t most_controlled_bodies = 200;

template <class S>
Triple<S> read_triple(std::span<const S> values, std::size_t first, std::size_t width) {
    return {values[first], width > 1 ? values[first + 1] : 0, width > 2 ? values[first + 2] : 0};
}

/// True if that changed anything.
template <class S>
bool write_triple(Triple<S> triple, std::span<S> values, std::size_t first, std::size_t width) {
    const std::array<S, 3> parts{triple.x, triple.y, triple.z};
    const bool changed = !(read_triple<S>(values, first, width) == triple);
    if (changed)
        std::copy_n(parts.begin(), width, values.subspan(first).begin());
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
    const Triple<S> first = triple_of<S>(entry.first, value);
    const Triple<S> second = triple_of<S>(entry.second, value);
    if (entry.obstacle == ObstacleKind::plane)
        return contact::plane_surface(first, second, entry.two_sided);
    return entry.obstacle == ObstacleKind::wall ? contact::wall_surface(first, second)
                                                : contact::sphere_surface(first, second.x, on_a_line);
}

} // namespace

bool has_crowd(const model::Model& model) {
    return std::ranges::any_of(model.contacts, [](const model::Contact& entry) {
        return entry.among && entry.bodies.size() > most_guarded_bodies;
    });
}

template <class S>
Contacts<S>::Contacts(const model::Model& model, std::span<const double> parameters, bool fixed)
    : positions_(model.positions), slots_(1), bodies_(1), accelerations_(model.positions),
      touching_(model.contacts.size()) {
    const NodeValue value = parameter_reader(model, parameters);
    const std::vector<std::uint32_t> body_of = add_bodies(model, value);
    S skin = 0;
    for (const model::Contact& entry : model.contacts)
        if (entry.obstacle == ObstacleKind::wall)
            skin = std::max(skin, contact::skin_for(surface_of<S>(model, entry, value)));
    std::vector<model::NodeId> paths;
    std::vector<std::size_t> among_owners;
    for (std::size_t index = 0; index < model.contacts.size(); ++index) {
        const model::Contact& entry = model.contacts[index];
        const std::size_t among = entry.among ? entry.bodies.size() : 0;
        // Only a pair can remember which side of each other two points on a line are.
        const auto is_ball = [&](std::size_t state) { return bodies_[body_of[state]].radius > 0; };
        if (fixed && entry.swept && among > most_guarded_bodies &&
            std::ranges::all_of(entry.bodies, is_ball)) {
            std::vector<std::uint32_t> members(among);
            std::ranges::transform(entry.bodies, members.begin(),
                                   [&](std::size_t state) { return body_of[state]; });
            amongs_.push_back(contact::among_of(members, slots_.size(), value(entry.restitution.node()),
                                                value_or(entry.friction, value, 0)));
            among_owners.push_back(index);
        } else if (among > most_controlled_bodies) {
            too_crowded_ = index;
        } else {
            add_pairs(model, index, value, body_of, skin);
            paths.insert(paths.end(), entry.path.begin(), entry.path.end());
        }
    }
    owners_.insert(owners_.end(), among_owners.begin(), among_owners.end());
    rows_.resize(pairs_.size());
    if (!paths.empty()) {
        paths_ = Interpreter<double>(compile_program(model.graph, paths));
        paths_.set_parameters(parameters);
        path_values_.resize(paths.size());
        paths_.evaluate(0, nullptr, path_values_.data());
        path_at_zero_ = path_values_;
    }
}

/// Gives the body of each state; the ground for one in no contact.
template <class S>
std::vector<std::uint32_t> Contacts<S>::add_bodies(const model::Model& model, const NodeValue& value) {
    std::vector<std::uint32_t> body_of(model.states.size(), contact::ground);
    const auto add = [&](std::size_t index) {
        if (const model::State& state = model.states[index]; body_of[index] == contact::ground) {
            body_of[index] = static_cast<std::uint32_t>(bodies_.size());
            slots_.push_back({index, state.first, state.width});
            bodies_.push_back({.weight = static_cast<S>(1 / value_or(state.mass, value, 1)),
                               .radius = static_cast<S>(value_or(state.radius, value, 0))});
            spatial_ = spatial_ || state.width == 3;
        }
    };
    for (const model::Contact& entry : model.contacts) {
        std::ranges::for_each(entry.bodies, add);
        if (entry.obstacle == ObstacleKind::body && !entry.among)
            add(entry.other);
    }
    return body_of;
}

template <class S>
contact::Pair<S> Contacts<S>::pair_of(std::uint32_t body, std::uint32_t other) const {
    const S clearance = bodies_[other].radius + bodies_[body].radius;
    return {.body = body,
            .other = other,
            .shares = contact::shares_of<S>(bodies_[body].weight, bodies_[other].weight),
            .surface = contact::sphere_surface<S>({}, clearance, slots_[body].width == 1)};
}

template <class S>
void Contacts<S>::add_pairs(const model::Model& model, std::size_t index, const NodeValue& value,
                            std::span<const std::uint32_t> body_of, S skin) {
    const model::Contact& entry = model.contacts[index];
    const std::size_t first = pairs_.size();
    if (entry.obstacle == ObstacleKind::body) {
        for (const auto& [state, other] : entry.pairs())
            pairs_.push_back(pair_of(body_of[state], body_of[other]));
    } else {
        std::uint32_t carrier = contact::ground;
        if (!entry.path.empty()) {
            carrier = static_cast<std::uint32_t>(bodies_.size());
            carriers_.push_back({carrier, entry.first.nodes.size()});
            bodies_.emplace_back();
        }
        const contact::Surface<S> surface = surface_of<S>(model, entry, value);
        for (const std::size_t state : entry.bodies) {
            pairs_.push_back(pair_of(body_of[state], carrier));
            pairs_.back().surface = grown(surface, bodies_[body_of[state]].radius, skin);
        }
    }
    const auto restitution = static_cast<S>(value(entry.restitution.node()));
    const auto friction = static_cast<S>(value_or(entry.friction, value, 0));
    for (contact::Pair<S>& pair : std::span(pairs_).subspan(first)) {
        pair.restitution = restitution;
        pair.friction = friction;
        pair.swept = entry.swept;
    }
    owners_.resize(pairs_.size(), index);
}

template <class S>
void Contacts<S>::read(double t, std::span<const S> state, std::span<const S> accelerations) {
    for (std::size_t index = 1; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        contact::Body<S>& body = bodies_[index];
        body.position = read_triple(state, slot.first, slot.width);
        body.velocity = read_triple(state, positions_ + slot.first, slot.width);
    }
    read_accelerations(accelerations);
    move_obstacles(t);
}

template <class S>
void Contacts<S>::read_accelerations(std::span<const S> accelerations) {
    for (std::size_t index = 1; index < slots_.size(); ++index) {
        bodies_[index].acceleration =
            accelerations.empty() ? Triple<S>{}
                                  : read_triple(accelerations, slots_[index].first, slots_[index].width);
    }
}

template <class S>
void Contacts<S>::move_obstacles(double t) {
    if (moving())
        paths_.evaluate(t, nullptr, path_values_.data());
    std::size_t first = 0;
    for (const auto& [index, width] : carriers_) {
        contact::Body<S>& body = bodies_[index];
        body.position = contact::converted<S>(read_triple<double>(path_values_, first, width) -
                                              read_triple<double>(path_at_zero_, first, width));
        body.velocity = contact::converted<S>(read_triple<double>(path_values_, first + width, width));
        body.acceleration =
            contact::converted<S>(read_triple<double>(path_values_, first + (2 * width), width));
        first += 3 * width;
    }
}

template <class S>
bool Contacts<S>::write(std::span<S> state) const {
    bool changed = false;
    for (std::size_t index = 1; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        changed |= write_triple(bodies_[index].position, state, slot.first, slot.width);
        changed |= write_triple(bodies_[index].velocity, state, positions_ + slot.first, slot.width);
    }
    return changed;
}

template <class S>
void Contacts<S>::enable(std::span<const std::uint8_t> enabled) {
    for (std::size_t index = 0; index < pairs_.size(); ++index)
        pairs_[index].enabled = enabled[owners_[index]] != 0;
    for (std::size_t index = 0; index < amongs_.size(); ++index)
        amongs_[index].enabled = enabled[owners_[pairs_.size() + index]] != 0;
}

template <class S>
void Contacts<S>::summarise() {
    std::ranges::fill(touching_, 0);
    reading_velocity_.reset();
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        if (pairs_[index].hold.touching())
            touching_[owners_[index]] = 1;
        if (!reading_velocity_ && !crowded() && contact::reads_velocity(pairs_[index]))
            reading_velocity_ = owners_[index];
    }
    for (std::size_t index = 0; index < amongs_.size(); ++index)
        touching_[owners_[pairs_.size() + index]] = amongs_[index].touching ? 1 : 0;
}

template <class S>
std::optional<std::string> Contacts<S>::overlap_refusal(const model::Model& model,
                                                        const contact::Pair<S>& pair, std::size_t owner) {
    if (!pair.enabled || !contact::overlaps(world(), pair))
        return std::nullopt;
    const bool one_sided = pair.surface.shape == contact::Shape::plane;
    return fmt::format("{} starts inside {} of {}, by {:.6g}: move its start{}",
                       model.states[slots_[pair.body].state].name,
                       pair.shares.other == 0 ? "the obstacle" : model.states[slots_[pair.other].state].name,
                       model.contacts[owner].name, -world().nearest_frame(pair).distance,
                       one_sided ? ", or check that the normal points to the free side" : "");
}

template <class S>
std::optional<std::string> Contacts<S>::start_refusal(const model::Model& model, double t,
                                                      std::span<const S> state,
                                                      std::span<const std::uint8_t> enabled) {
    if (too_crowded_) {
        return model::worded(
            "{} is among more than {} bodies, which takes a fixed step (such as <method verlet> "
            "<step 60Hz>), swept detection and a radius for each",
            model.contacts[*too_crowded_].name, most_controlled_bodies);
    }
    read(t, state, {});
    enable(enabled);
    std::optional<std::string> refusal;
    for (std::size_t index = 0; index < pairs_.size() && !refusal; ++index)
        refusal = overlap_refusal(model, pairs_[index], owners_[index]);
    for (std::size_t index = 0; index < amongs_.size(); ++index) {
        const contact::Among& crowd = amongs_[index];
        for (std::uint32_t body = 1; body < slots_.size() && crowd.enabled; ++body) {
            for (std::uint32_t other = 1; other < body && crowd.members[body] != 0 && !refusal; ++other)
                if (crowd.members[other] != 0)
                    refusal = overlap_refusal(model, pair_of(body, other), owners_[pairs_.size() + index]);
        }
    }
    return refusal;
}

template <class S>
void Contacts<S>::measure_penetration() {
    for (const contact::Pair<S>& pair : pairs_)
        deepest_ = std::max(deepest_, contact::penetration(world(), pair));
    for (const contact::Link& link : referee_.links())
        if (link.source >= pairs_.size())
            deepest_ = std::max(deepest_, contact::penetration(world(), pair_of(link.body, link.other)));
}

template <class S>
Status Contacts<S>::handle_stop(const ContactInstant& instant, std::span<S> state, const Host& host) {
    auto react_to = [&, now = instant](ContactCause cause) mutable {
        now.cause = cause;
        host.reacted(react(now, state, host));
    };
    return referee_.handle_stop(world(), instant.cause, react_to,
                                [&](std::uint32_t source) { return host.act(owners_[source]); });
}

/// True if the state or the rates changed. The guards may have changed even if not.
template <class S>
bool Contacts<S>::react(const ContactInstant& instant, std::span<S> state, const Host& host) {
    const std::span<const std::uint8_t> enabled = host.enabled();
    bool changed = false;
    for (std::size_t index = 0; index < amongs_.size(); ++index)
        changed |= amongs_[index].enabled != (enabled[owners_[pairs_.size() + index]] != 0);
    read(instant.t, state, {});
    enable(enabled);
    const detail::Table& table = *instant.method->detail_table;
    const contact::StopContext now{.cause = instant.cause,
                                   .t = instant.t,
                                   .step = instant.step,
                                   .fixed = instant.fixed,
                                   .flight = contact::flight_of(table),
                                   .shadow = contact::shadow_of(table),
                                   .spatial = spatial_};
    const bool afresh = referee_.react(world(), now, [&] {
        changed |= write(state);
        summarise();
        host.accelerate(instant.t, state, accelerations_);
        read(instant.t, state, accelerations_);
    });
    changed |= write(state);
    summarise();
    if (instant.cause == ContactCause::step_end)
        measure_penetration();
    return changed || afresh;
}

template <class S>
void Contacts<S>::constrain(double t, std::span<const S> state, std::span<S> accelerations) {
    if (!holding())
        return;
    read(t, state, accelerations);
    referee_.apply_to_rates(world());
    for (std::size_t index = 1; index < slots_.size(); ++index)
        write_triple(bodies_[index].result, accelerations, slots_[index].first, slots_[index].width);
}

template <class S>
void Contacts<S>::allow_for_noise(S step, std::span<S> atol) const {
    for (std::size_t index = 1; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        for (const auto& [first, span] :
             {std::pair(slot.first, step * step), std::pair(positions_ + slot.first, step)}) {
            const Triple<S> given = read_triple<S>(atol, first, slot.width);
            write_triple(contact::with_force_noise(given, bodies_[index], span), atol, first, slot.width);
        }
    }
}

template <class S>
double Contacts<S>::next_corner() {
    return referee_.next_corner(world(), [&](double t) { move_obstacles(t); });
}

template <class S>
void Contacts<S>::amend_step(double t, const std::vector<S>& start, double end, std::vector<S>& state,
                             const Accelerate& accelerate) {
    read(t, start, {});
    referee_.begin_step(world(), t);
    read(end, state, {});
    const auto accelerate_at = [&](double part) {
        write(state);
        between_ = state;
        contact::move_back(between_, start, part);
        accelerate(end + ((1 - part) * (t - end)), between_, accelerations_);
        read_accelerations(accelerations_);
    };
    referee_.finish_step(world(), end, [&](double at) { move_obstacles(at); }, accelerate_at);
    write(state);
}

template <class S>
void Contacts<S>::amend_sample(double t, std::span<S> state) {
    read(t, state, {});
    referee_.blend(world(), t);
    write(state);
}

template <class S>
void Contacts<S>::guards(double t, std::span<const S> state, std::span<const S> accelerations,
                         std::span<detail::Watch<double>> watches) {
    read(t, state, holding() ? accelerations : std::span<const S>{});
    referee_.read(world(), watches);
}

template class Contacts<float>;
template class Contacts<double>;

} // namespace stepwell::engine
