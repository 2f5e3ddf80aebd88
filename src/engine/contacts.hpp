// A model's [[contact]]s, on the flat state [positions | velocities | first-order].
#pragma once

#include "model/graph.hpp"

#include <stepwell/catalogue.hpp>
#include <stepwell/contact/instant.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::model {
struct Model;
}

namespace stepwell::engine {

using ContactCause = detail::contact::Cause;

/// When `Contacts::react` is called, and how the run steps.
struct ContactInstant {
    ContactCause cause = ContactCause::edited;
    double t = 0;
    double step = 0;   ///< the fixed step, or the length of the error-controlled one that `t` is in or ends
    bool fixed = true; ///< false under error control
    const MethodInfo* method = nullptr;
};

/// The value of a node that reads only parameters.
using NodeValue = std::function<double(model::NodeId)>;

/// Why the contacts' values are unusable (a restitution of 2, a normal of no length ...), if they are.
std::optional<std::string> contact_refusal(const model::Model& model, const NodeValue& value);

/// A copy is a snapshot. Time runs forward only. Flags are one for each of the model's contacts.
template <class S>
class Contacts {
public:
    /// Writes the accelerations without contact forces, one for each position, at the given state.
    using Accelerate = std::function<void(std::span<const S> state, std::span<S> accelerations)>;

    Contacts() = default;
    /// `contact_refusal` must have passed.
    Contacts(const model::Model& model, const NodeValue& value);

    [[nodiscard]] bool empty() const { return pairs_.empty(); }

    /// The refusal for a body that starts inside an obstacle whose contact is enabled.
    [[nodiscard]] std::optional<std::string>
    start_refusal(const model::Model& model, std::span<const S> state, std::span<const std::uint8_t> enabled);

    /// Call it at the start and after anything else sets the state or a held value (`edited`), wherever the
    /// driver stops inside a step (`guard`), and at each step's end, before that instant's events.
    /// True if the state or the rates changed. The guards may have changed even if not.
    bool react(const ContactInstant& instant, std::span<S> state, std::span<const std::uint8_t> enabled,
               const Accelerate& accelerate);
    /// The contacts that had an impact in the last `react`, in file order.
    [[nodiscard]] std::span<const std::size_t> impacts() const { return impacts_; }
    /// What `touching(NAME)` reads. It is up to date whenever `accelerate` is called.
    [[nodiscard]] std::span<const std::uint8_t> touching() const { return touching_; }
    [[nodiscard]] double deepest_penetration() const { return static_cast<double>(deepest_); }

    /// Whether some contact lasts. Until one does, `constrain` changes nothing, the model's own Jacobian is
    /// right, and `guards` reads no accelerations.
    [[nodiscard]] bool holding() const { return holding_; }
    /// A contact whose force now reads velocity (on a curved surface, or sliding with friction in space).
    [[nodiscard]] std::optional<std::size_t> reading_velocity() const { return reading_velocity_; }
    /// Adds normal and friction forces to the accelerations. It leaves no trace on later results.
    void constrain(std::span<const S> state, std::span<S> accelerations);

    /// Constant through a run.
    [[nodiscard]] std::size_t guard_count() const { return guards_per_pair * pairs_.size(); }
    /// Whether the driver stops just before this guard turns negative, rather than just after.
    [[nodiscard]] static bool stops_before(std::size_t guard) { return guard % guards_per_pair == 0; }
    [[nodiscard]] std::size_t contact_of(std::size_t guard) const { return owners_[guard / guards_per_pair]; }
    /// Values that must stay >= 0, and their rounding errors. `accelerations` are without contact forces.
    void guards(std::span<const S> state, std::span<const S> accelerations, std::span<S> values,
                std::span<S> noise);

private:
    static constexpr std::size_t guards_per_pair = 4;

    /// Where a body's position is in the state.
    struct Slot {
        std::size_t state = 0; ///< index into Model::states
        std::size_t first = 0;
        std::size_t width = 0;
    };

    std::uint32_t body_for(const model::Model& model, std::size_t state);
    [[nodiscard]] detail::contact::World<S> world() { return {bodies_, pairs_, rows_}; }
    void read(std::span<const S> state, std::span<const S> accelerations);
    bool write(std::span<S> state) const;
    void enable(std::span<const std::uint8_t> enabled);
    void summarise();

    std::size_t positions_ = 0;
    bool spatial_ = false;
    std::vector<Slot> slots_; ///< one for each body
    std::vector<detail::contact::Body<S>> bodies_;
    std::vector<detail::contact::Pair<S>> pairs_;
    std::vector<std::size_t> owners_; ///< each pair's contact
    std::vector<std::uint32_t> rows_;
    std::vector<S> accelerations_;
    detail::contact::History history_;

    std::vector<std::size_t> impacts_;
    std::vector<std::uint8_t> touching_;
    std::optional<std::size_t> reading_velocity_;
    bool holding_ = false;
    S deepest_ = 0;
};

extern template class Contacts<float>;
extern template class Contacts<double>;

} // namespace stepwell::engine
