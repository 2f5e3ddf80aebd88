// Holds a group that is solved all at once to its energy. What it ends with is at most its kinetic energy at
// the start plus the work of the forces, and is just that if every contact is elastic and smooth.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <cmath>

namespace stepwell::detail::contact {

template <std::size_t Capacity>
class EnergyAudit {
public:
    /// The group has yet to move. It `can_be_driven` if it is linked to an obstacle that may move.
    EnergyAudit(Records<Capacity>& records, bool can_be_driven)
        : all_(records), first_(kinetic(everyone, {})), can_be_driven_(can_be_driven) {}

    /// Notes which touches have pushed. Call it after each solve.
    void note_pushes() {
        for (const std::uint32_t index : all_.rows) {
            const Touch& touch = all_.touches[index];
            if (anchored_ && !lossless_ && (driven_ || !can_be_driven_))
                return;
            if (touch.row.push.normal > 0 || touch.blow.impulse > 0) {
                pushed_ = true;
                anchored_ = anchored_ || touch.shares.other == 0;
                driven_ = driven_ || (touch.shares.other == 0 && all_.movers[touch.other].reach > 0);
                lossless_ = lossless_ && touch.restitution == 1 && touch.friction == 0;
            }
        }
    }

    /// Scales each body's new velocity, and its displacement, which is in `saved`. Displacements that are
    /// `forced` are exempt, and so is a group that a moving obstacle works on. One that no obstacle pushed
    /// keeps its momentum.
    void enforce(bool forced) {
        const double work = work_on(everyone);
        excess_ = kinetic(everyone, {}) - first_ - (forced ? larger(work, 0.0) : work);
        const double lost = driven_ || lossless_ ? never : larger(-excess_, 0.0);
        for (const std::uint32_t index : all_.members)
            all_.movers[index].spare = lost / static_cast<double>(all_.members.size());
        if (driven_ || !pushed_ || (excess_ <= 0 && (forced || !lossless_)))
            return;
        if (anchored_ && !lossless_ && !forced) {
            // A solve that falls short makes a pile quiver, which a ball that rolls over it is not to pay
            // for.
            const auto quivers = [&](const Body<double>& body) {
                const double slight =
                    smaller(length(body.acceleration) * all_.step * all_.step, body.radius / 64);
                return length(body.saved) <= slight && length(body.velocity) * all_.step <= slight;
            };
            lower(quivers);
            slow(quivers, {});
        }
        slow(everyone, anchored_ ? Point{} : mean_velocity());
        if (anchored_ && !forced)
            lower(everyone);
    }

private:
    static bool everyone(const Body<double>& /*body*/) { return true; }

    template <class Chosen, class Visit>
    void for_each(Chosen chosen, Visit visit) const {
        for (const std::uint32_t index : all_.members)
            if (chosen(all_.bodies[index]))
                visit(all_.bodies[index]);
    }

    template <class Chosen>
    [[nodiscard]] double kinetic(Chosen chosen, Point drift) const {
        double twice = 0;
        for_each(chosen, [&](const Body<double>& body) {
            twice += dot(body.velocity - drift, body.velocity - drift) / body.weight;
        });
        return twice / 2;
    }

    template <class Chosen>
    [[nodiscard]] double work_on(Chosen chosen) const {
        double work = 0;
        for_each(chosen,
                 [&](const Body<double>& body) { work += dot(body.acceleration, body.saved) / body.weight; });
        return work;
    }

    [[nodiscard]] Point mean_velocity() const {
        Point momentum;
        double mass = 0;
        for_each(everyone, [&](const Body<double>& body) {
            momentum = momentum + (body.velocity / body.weight);
            mass += 1 / body.weight;
        });
        return momentum / mass;
    }

    /// Takes what it can of the excess from these bodies' climb against the forces.
    template <class Chosen>
    void lower(Chosen chosen) {
        if (const double climb = -work_on(chosen); climb > 0 && excess_ > 0) {
            const double taken = smaller(excess_, climb);
            for_each(chosen, [&](Body<double>& body) { body.saved = (1 - (taken / climb)) * body.saved; });
            excess_ -= taken;
            ease_forces(taken);
        }
    }

    /// A pile that climbs with no energy to do so is still pushed as hard as in some past impact, which a few
    /// sweeps a step would take seconds to unlearn. Its weight alone would move it by a h^2 / 2.
    void ease_forces(double climb) {
        double fall = 0;
        for_each(everyone, [&](const Body<double>& body) {
            fall += dot(body.acceleration, body.acceleration) * all_.step * all_.step / (2 * body.weight);
        });
        const auto scale = static_cast<float>(fall / (fall + (climb / 2)));
        for (const std::uint32_t index : all_.members)
            for (Recollection& entry : std::span(all_.memories[index]).first(all_.movers[index].memories))
                entry.forces[0] = scale * entry.forces[0];
    }

    /// The same from their velocities about `drift`. A shortfall is given to them.
    template <class Chosen>
    void slow(Chosen chosen, Point drift) {
        if (const double energy = kinetic(chosen, drift); energy > 0 && excess_ != 0) {
            const double taken = smaller(excess_, energy);
            const double scale = std::sqrt(1 - (taken / energy));
            for_each(chosen,
                     [&](Body<double>& body) { body.velocity = drift + (scale * (body.velocity - drift)); });
            excess_ -= taken;
        }
    }

    Records<Capacity>& all_;
    double first_;
    bool can_be_driven_;
    double excess_ = 0;
    bool pushed_ = false;
    bool anchored_ = false; ///< an obstacle pushed the group
    bool driven_ = false;   ///< one that moves did
    bool lossless_ = true;
};

} // namespace stepwell::detail::contact
