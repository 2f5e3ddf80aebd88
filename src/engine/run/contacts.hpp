// A model's [[contact]]s, on the flat state [positions | velocities | first-order].
#pragma once

#include "engine/constraint/ties.hpp"
#include "engine/interpreter/bytecode.hpp"
#include "engine/run/impact.hpp"

#include <stepwell/catalogue.hpp>
#include <stepwell/contact/referee.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::model {
struct Contact;
struct Model;
} // namespace stepwell::model

namespace stepwell::engine {

struct CompiledModel;
class ContactValues;
template <std::floating_point T>
struct Flight;

using ContactCause = detail::contact::Cause;
using ContactEffect = detail::contact::Effect;

/// When `Contacts::handle_stop` is called, and how the run steps.
struct ContactInstant {
    ContactCause cause = ContactCause::edited;
    double t = 0;
    double step = 0;   ///< the fixed step, or the length of the error-controlled one that `t` is in or ends
    bool fixed = true; ///< false under error control
    const MethodInfo* method = nullptr;
};

/// Why the contacts' values are unusable (a restitution of 2, a normal of no length ...), if they are.
std::optional<std::string> contact_refusal(const model::Model& model, std::span<const double> parameters);

/// Whether there are so many bodies that, at a fixed step, impacts are never located by guards.
bool has_crowd(const model::Model& model);

/// A copy is a snapshot. Time runs forward only. Flags are one for each of the model's contacts.
template <class S>
class Contacts {
public:
    /// Writes the accelerations without contact forces, one for each position, at the given time and state.
    using Accelerate = std::function<void(double t, std::span<const S> state, std::span<S> accelerations)>;

    /// What the run does for its contacts at a stop.
    struct Host {
        std::function<std::span<const std::uint8_t>()> enabled; ///< gives the flags as they are now
        Accelerate accelerate;
        std::function<void(bool changed)> reacted; ///< told whether the state or the rates changed
        std::function<ContactEffect(std::size_t contact, const Impact& impact)> act; ///< follows an impact
    };

    Contacts() = default;
    /// `contact_refusal` must have passed. `fixed` is false under error control.
    Contacts(const CompiledModel& compiled, std::span<const double> parameters, bool fixed);

    /// Before each use of a copy.
    void tie_to(Constraints& constraints) {
        if (ties_.velocities.empty() || std::exchange(ties_.constraints, &constraints) == &constraints)
            return;
        for (detail::contact::Pair<S>& pair : pairs_)
            pair.ties = &ties_;
    }

    /// The refusal for a body that starts inside an obstacle whose contact is enabled, or for a crowd that is
    /// too large for error control.
    [[nodiscard]] std::optional<std::string> start_refusal(const model::Model& model, double t,
                                                           std::span<const S> state,
                                                           std::span<const std::uint8_t> enabled);

    /// Call it at the start and after anything else sets the state or a held value (`edited`), wherever the
    /// driver stops inside a step (`guard`), and at each step's end, before that instant's events.
    /// Gives `running`, or why the contacts can't go on.
    Status handle_stop(const ContactInstant& instant, std::span<S> state, const Host& host);
    /// What `touching(NAME)` reads: see `model::Contact::section`. It is up to date whenever `accelerate` is
    /// called.
    [[nodiscard]] std::span<const std::uint8_t> touching() const { return touching_; }
    [[nodiscard]] double deepest_penetration() const { return static_cast<double>(deepest_); }

    /// Whether some contact lasts. Until one does, `constrain` changes nothing, the model's own Jacobian is
    /// right, and `guards` reads no accelerations.
    [[nodiscard]] bool holding() const { return referee_.holding(); }
    /// Whether some obstacle moves, so that contact forces may read the time.
    [[nodiscard]] bool moving() const { return !carriers_.empty(); }
    /// A contact whose force now reads velocity (on a curved surface, or sliding with friction in space).
    [[nodiscard]] std::optional<std::size_t> reading_velocity() const { return reading_velocity_; }
    /// Adds normal and friction forces to the accelerations. It leaves no trace on later results.
    void constrain(double t, std::span<const S> state, std::span<S> accelerations);

    /// Raises each body's tolerances to what the rounding of its contact forces does in a step.
    void allow_for_noise(S step, std::span<S> atol) const;

    /// Whether steps are now made without the contacts, and put right afterwards by these two.
    [[nodiscard]] bool crowded() const { return referee_.crowded(); }
    void amend_step(double t, const std::vector<S>& start, double end, std::vector<S>& state,
                    const Accelerate& accelerate);
    void amend_sample(double t, std::span<S> state);
    /// Whether the rate of a scalar that is no body's may read a body.
    [[nodiscard]] bool has_bystanders() const { return has_bystanders_; }
    /// Sets just the bodies' scalars. True if any changed.
    bool write(std::span<S> state) const;
    /// Where the next such step must end; NaN if anywhere will do.
    double next_corner();
    [[nodiscard]] std::uint64_t crowded_steps() const { return referee_.crowded_steps(); }

    /// Constant through a run.
    [[nodiscard]] std::size_t guard_count() const {
        return amongs_.empty() ? guards_per_pair * pairs_.size() : 0;
    }
    /// The contact of a guard. The watches that follow those are put down to the last.
    [[nodiscard]] std::size_t contact_of(std::size_t guard) const {
        return owners_[std::min(guard / guards_per_pair, owners_.size() - 1)];
    }
    /// Reads values that must stay >= 0. `accelerations` are without contact forces.
    void guards(double t, std::span<const S> state, std::span<const S> accelerations,
                std::span<detail::Watch<double>> watches);
    /// If every pair is apart, and its guard is just its gap: fills in the contacts' part of the flight.
    bool describe_flight(Flight<S>& flight);

private:
    static constexpr std::size_t guards_per_pair = detail::contact::watches_per_pair;

    /// The body that carries a moving obstacle.
    struct Carrier {
        std::uint32_t body = 0;
        std::size_t width = 0;
    };

    /// Where a body's position is in the state.
    struct Slot {
        Impact::Body name;
        std::size_t first = 0;
        std::size_t width = 0;
    };

    /// A contact's bodies, and those of its `with`.
    using Members = std::array<std::vector<std::uint32_t>, 2>;

    std::vector<Members> add_bodies(const CompiledModel& compiled, ContactValues& values);
    void add_pairs(const model::Contact& entry, const ContactValues& values, const Members& members, S skin);
    [[nodiscard]] bool finds_bystanders(const model::Model& model) const;
    std::optional<std::string> crowd_refusal(const model::Model& model, std::size_t among);
    [[nodiscard]] detail::contact::World<S> world() {
        return {bodies_, pairs_, rows_, referee_.work(), amongs_};
    }
    [[nodiscard]] detail::contact::Pair<S> pair_of(std::uint32_t body, std::uint32_t other) const;
    std::optional<std::string> overlap_refusal(const model::Model& model,
                                               const detail::contact::Pair<S>& pair, std::size_t owner);
    bool react(const ContactInstant& instant, std::span<S> state, const Host& host);
    void move_obstacles(double t);
    void read_accelerations(std::span<const S> accelerations);
    void read(double t, std::span<const S> state, std::span<const S> accelerations);
    void enable(std::span<const std::uint8_t> enabled);
    void summarise();
    void measure_penetration();

    std::size_t positions_ = 0;
    BodyTies<S> ties_;
    bool spatial_ = false;
    bool has_bystanders_ = false;
    bool too_many_elements_ = false;         ///< for error control
    std::optional<std::size_t> too_crowded_; ///< a contact that error control can't take
    std::vector<Slot> slots_; ///< one for the ground and each state's body; the carriers follow those
    std::vector<detail::contact::Body<S>> bodies_;
    std::vector<detail::contact::Pair<S>> pairs_;
    std::vector<detail::contact::Among> amongs_;
    std::vector<std::size_t> owners_;   ///< the contact of each pair, and then of each among
    std::vector<std::size_t> sections_; ///< of each contact
    std::vector<std::uint32_t> rows_;
    std::vector<S> accelerations_;
    std::vector<S> between_; ///< a state within a crowded step
    detail::contact::Referee<S, detail::contact::unbounded> referee_;

    std::vector<Carrier> carriers_;
    Interpreter<double> paths_; ///< gives each carrier's `model::Contact::path`
    std::vector<double> path_values_;
    std::vector<double> path_at_zero_;

    std::vector<std::uint8_t> touching_;
    std::optional<std::size_t> reading_velocity_;
    S deepest_ = 0;
};

extern template class Contacts<float>;
extern template class Contacts<double>;

} // namespace stepwell::engine
