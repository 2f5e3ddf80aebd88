#include "engine/run/contacts.hpp"

#include "engine/compiled_model.hpp"
#include "engine/constraint/programs.hpp"
#include "engine/run/contact_values.hpp"
#include "engine/run/flight.hpp"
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
Triple<S> triple_of(const std::vector<double>& parts) {
    return contact::converted<S>(read_triple<double>(parts, 0, parts.size()));
}

template <class S>
contact::Surface<S> surface_of(const model::Contact& entry, const ContactValues& values) {
    const bool on_a_line = entry.first.nodes.size() == 1;
    const Triple<S> first = triple_of<S>(values.of(entry.first));
    const Triple<S> second = triple_of<S>(values.of(entry.second));
    if (entry.obstacle == ObstacleKind::plane)
        return contact::plane_surface(first, second, entry.two_sided);
    return entry.obstacle == ObstacleKind::wall ? contact::wall_surface(first, second)
                                                : contact::sphere_surface(first, second.x, on_a_line);
}

/// Guards that cross together are located one by one, at a cost that grows as the square of their number. So
/// past `most_paired` of these a fixed step has no guards, and error control takes no more than this.
constexpr std::size_t most_controlled_elements = 1000;

} // namespace

bool has_crowd(const model::Model& model) {
    return model.elements_in_contacts() > model::Contact::most_paired ||
           std::ranges::any_of(model.contacts, [](const model::Contact& entry) {
               return entry.among && entry.body_count() > most_guarded_bodies;
           });
}

template <class S>
Contacts<S>::Contacts(const CompiledModel& compiled, std::span<const double> parameters, bool fixed)
    : positions_(compiled.model->positions), slots_(1), bodies_(1), accelerations_(positions_),
      touching_(2 * compiled.model->contacts.size()) {
    const model::Model& model = *compiled.model;
    ContactValues values(model, parameters);
    const std::vector<Members> members = add_bodies(compiled, values);
    has_bystanders_ = finds_bystanders(model);
    S skin = 0;
    for (const model::Contact& entry : model.contacts)
        if (entry.obstacle == ObstacleKind::wall)
            skin = std::max(skin, contact::skin_for(surface_of<S>(entry, values)));
    std::vector<std::size_t> among_owners;
    for (std::size_t index = 0; index < model.contacts.size(); ++index) {
        const model::Contact& entry = model.contacts[index];
        sections_.push_back(entry.section);
        const std::vector<std::uint32_t>& own = members[index].front();
        const std::size_t among = entry.among ? own.size() : 0;
        // Only a pair can remember which side of each other two points on a line are.
        const auto is_ball = [&](std::uint32_t body) { return bodies_[body].radius > 0; };
        if (fixed && entry.swept && among > most_guarded_bodies && std::ranges::all_of(own, is_ball)) {
            amongs_.push_back(
                contact::among_of(own, slots_.size(), values.restitution(entry), values.friction(entry)));
            among_owners.push_back(index);
        } else if (among > model::Contact::most_paired) {
            too_crowded_ = index;
        } else {
            add_pairs(entry, values, members[index], skin);
            owners_.resize(pairs_.size(), index);
        }
    }
    too_many_elements_ = !fixed && model.elements_in_contacts() > most_controlled_elements;
    if (fixed && amongs_.empty() && model.elements_in_contacts() > model::Contact::most_paired) {
        amongs_.push_back(
            contact::among_of({}, 1, 0, 0)); // any, even of no balls, makes every step a crowded one
        among_owners.push_back(0);
    }
    owners_.insert(owners_.end(), among_owners.begin(), among_owners.end());
    rows_.resize(pairs_.size());
    if (compiled.paths) {
        paths_ = Interpreter<double>(compiled.paths);
        paths_.set_parameters(parameters);
        path_values_.resize(paths_.output_count());
        paths_.evaluate(0, nullptr, path_values_.data());
        path_at_zero_ = path_values_;
    }
}

template <class S>
auto Contacts<S>::add_bodies(const CompiledModel& compiled, ContactValues& values) -> std::vector<Members> {
    const model::Model& model = *compiled.model;
    std::vector<std::uint32_t> body_at(positions_, contact::ground);
    const auto add = [&](const std::vector<ContactValues::Body>& list) {
        std::vector<std::uint32_t> added;
        for (const ContactValues::Body& body : list) {
            const model::State& state = model.states[body.state];
            const std::size_t first = state.first + (body.element * state.width);
            if (body_at[first] == contact::ground) {
                body_at[first] = static_cast<std::uint32_t>(bodies_.size());
                slots_.push_back({{body.state, body.element}, first, state.width});
                bodies_.push_back(
                    {.weight = static_cast<S>(1 / body.mass), .radius = static_cast<S>(body.radius)});
                spatial_ = spatial_ || state.width == 3;
            }
            added.push_back(body_at[first]);
        }
        return added;
    };
    std::vector<Members> members;
    members.reserve(model.contacts.size());
    for (const model::Contact& entry : model.contacts)
        members.push_back({add(values.of(entry.bodies)), add(values.others(entry))});
    if (compiled.constraints && !add(values.of(compiled.constraints->bodies)).empty())
        for (const Slot& slot : slots_)
            ties_.velocities.emplace_back(positions_ + slot.first, slot.width);
    return members;
}

template <class S>
bool Contacts<S>::finds_bystanders(const model::Model& model) const {
    std::vector<std::size_t> counts(model.states.size());
    for (const Slot& slot : std::span(slots_).subspan(1))
        ++counts[slot.name.state];
    std::vector<bool> has_bodies(positions_); // by position: its state has
    std::vector<model::NodeId> rates;
    for (std::size_t index = 0; index < counts.size(); ++index) {
        const model::State& state = model.states[index];
        const std::size_t elements = state.domain.count();
        for (std::size_t i = 0; counts[index] != 0 && i < elements * state.width; ++i)
            has_bodies[state.first + i] = true;
        if (counts[index] == elements || state.kind == model::State::Kind::held)
            continue;
        const std::size_t first =
            state.first + (state.kind == model::State::Kind::second_order ? positions_ : 0);
        for (std::size_t i = 0; i < state.width; ++i)
            rates.push_back(model.integrated[first + i].rate);
    }
    return std::ranges::any_of(model::reachable(model.graph, rates), [&](model::NodeId id) {
        const model::Node& node = model.graph[id];
        return node.op == model::Op::state && node.index < 2 * positions_ &&
               has_bodies[node.index % positions_];
    });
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
void Contacts<S>::add_pairs(const model::Contact& entry, const ContactValues& values, const Members& members,
                            S skin) {
    const auto& [own, others] = members;
    const std::size_t first = pairs_.size();
    if (entry.obstacle == ObstacleKind::body) {
        for (std::size_t i = 0; i < own.size(); ++i)
            for (const std::uint32_t other : entry.among ? std::span(own).subspan(i + 1) : std::span(others))
                pairs_.push_back(pair_of(own[i], other));
    } else {
        std::uint32_t carrier = contact::ground;
        if (!entry.path.empty()) {
            carrier = static_cast<std::uint32_t>(bodies_.size());
            carriers_.push_back({carrier, entry.first.nodes.size()});
            bodies_.emplace_back();
        }
        const contact::Surface<S> surface = surface_of<S>(entry, values);
        for (const std::uint32_t body : own) {
            pairs_.push_back(pair_of(body, carrier));
            pairs_.back().surface = grown(surface, bodies_[body].radius, skin);
        }
    }
    const auto restitution = static_cast<S>(values.restitution(entry));
    const auto friction = static_cast<S>(values.friction(entry));
    for (contact::Pair<S>& pair : std::span(pairs_).subspan(first)) {
        pair.restitution = restitution;
        pair.friction = friction;
        pair.swept = entry.swept;
    }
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
    const auto note_touching = [&](std::size_t contact) {
        touching_[sections_[contact]] = touching_[sections_.back() + 1 + contact] = 1;
    };
    reading_velocity_.reset();
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
        if (pairs_[index].hold.touching())
            note_touching(owners_[index]);
        if (!reading_velocity_ && !crowded() && contact::reads_velocity(pairs_[index]))
            reading_velocity_ = owners_[index];
    }
    for (std::size_t index = 0; index < amongs_.size(); ++index)
        if (amongs_[index].touching)
            note_touching(owners_[pairs_.size() + index]);
}

template <class S>
std::optional<std::string> Contacts<S>::overlap_refusal(const model::Model& model,
                                                        const contact::Pair<S>& pair, std::size_t owner) {
    if (!pair.enabled || !contact::overlaps(world(), pair))
        return std::nullopt;
    const auto name_of = [&](std::uint32_t body) {
        return model.states[slots_[body].name.state].name_of(slots_[body].name.element);
    };
    const bool one_sided = pair.surface.shape == contact::Shape::plane;
    return fmt::format("{} starts inside {} of {}, by {:.6g}: move its start{}", name_of(pair.body),
                       pair.shares.other == 0 ? "the obstacle" : name_of(pair.other),
                       model.contacts[owner].name, -world().nearest_frame(pair).distance,
                       one_sided ? ", or check that the normal points to the free side" : "");
}

template <class S>
std::optional<std::string> Contacts<S>::crowd_refusal(const model::Model& model, std::size_t among) {
    const std::vector<std::uint8_t>& members = amongs_[among].members;
    const auto box_of = [&](std::uint32_t body) {
        return contact::Box::around(contact::converted<double>(bodies_[body].position), bodies_[body].radius);
    };
    std::vector<std::uint32_t> balls;
    for (std::uint32_t body = 1; body < members.size(); ++body)
        if (members[body] != 0)
            balls.push_back(body);
    contact::BoxTree tree;
    tree.fit(balls.size(), [&](std::uint32_t ball) { return box_of(balls[ball]); });
    std::optional<std::string> refusal;
    for (std::size_t next = 0; next < balls.size() && !refusal; ++next) {
        tree.find(box_of(balls[next]), [&](std::uint32_t ball) {
            if (ball < next && !refusal)
                refusal =
                    overlap_refusal(model, pair_of(balls[next], balls[ball]), owners_[pairs_.size() + among]);
        });
    }
    return refusal;
}

template <class S>
std::optional<std::string> Contacts<S>::start_refusal(const model::Model& model, double t,
                                                      std::span<const S> state,
                                                      std::span<const std::uint8_t> enabled) {
    if (too_crowded_) {
        return model::worded(
            "{} is among more than {} bodies, which takes a fixed step (such as <method verlet> "
            "<step 60Hz>), swept detection and a radius for each",
            model.contacts[*too_crowded_].name, model::Contact::most_paired);
    }
    if (too_many_elements_) {
        return model::worded(
            "contacts of more than {} elements take a fixed step (such as <method verlet> <step 60Hz>)",
            most_controlled_elements);
    }
    read(t, state, {});
    enable(enabled);
    std::optional<std::string> refusal;
    for (std::size_t index = 0; index < pairs_.size() && !refusal; ++index)
        refusal = overlap_refusal(model, pairs_[index], owners_[index]);
    for (std::size_t index = 0; index < amongs_.size() && !refusal; ++index)
        if (amongs_[index].enabled)
            refusal = crowd_refusal(model, index);
    return refusal;
}

template <class S>
void Contacts<S>::measure_penetration() {
    for (const contact::Pair<S>& pair : pairs_)
        deepest_ = std::max(deepest_, contact::penetration(world(), pair));
    for (const contact::Link& link : referee_.links()) {
        if (link.source >= pairs_.size()) {
            const contact::Body<S>& body = bodies_[link.body];
            const contact::Body<S>& other = bodies_[link.other];
            deepest_ =
                std::max(deepest_, (other.radius + body.radius) - length(body.position - other.position));
        }
    }
}

template <class S>
Status Contacts<S>::handle_stop(const ContactInstant& instant, std::span<S> state, const Host& host) {
    auto react_to = [&, now = instant](ContactCause cause) mutable {
        now.cause = cause;
        host.reacted(react(now, state, host));
    };
    const auto act = [&](std::uint32_t source, const contact::Hit& hit) {
        const auto act_on = [&](const auto& two) {
            const bool is_ball = bodies_[two.other].weight > 0;
            return host.act(
                owners_[source],
                {slots_[two.body].name, is_ball ? std::optional(slots_[two.other].name) : std::nullopt});
        };
        return source < pairs_.size() ? act_on(pairs_[source]) : act_on(referee_.links()[hit.link]);
    };
    return referee_.handle_stop(world(), instant.cause, react_to, act);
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
                                   .order = table.order,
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

template <class S>
bool Contacts<S>::describe_flight(Flight<S>& flight) {
    const auto is_apart = [](const contact::Pair<S>& pair) {
        return pair.hold.mode == contact::Mode::apart && pair.noise.sweep == 0 && pair.strikes == 0 &&
               !pair.hidden;
    };
    if (crowded() || !std::ranges::all_of(pairs_, is_apart))
        return false;
    const auto place = [&](std::uint32_t body) {
        return
            typename Gap<S>::Place{slots_[body].first, positions_ + slots_[body].first, slots_[body].width};
    };
    flight.gaps.clear();
    for (const contact::Pair<S>& pair : pairs_)
        flight.gaps.emplace_back(pair, place(pair.body), place(pair.other));
    // A quiet step earns more than it spends. A search here reads the guards more often than one in a lane.
    flight.readings_left = *referee_.work() / (4 * (contact::cost_of_a_reading + std::ssize(pairs_)));
    return true;
}

template class Contacts<float>;
template class Contacts<double>;

} // namespace stepwell::engine
