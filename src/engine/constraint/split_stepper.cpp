#include "engine/constraint/split_stepper.hpp"

#include "model/method/xpbd.hpp"

namespace stepwell::engine {
namespace {

struct Kicked {
    using Vector = SplitStepper::Vector;

    const SplitStepper::System& system;
    bool reads_velocity;

    void linearise(double t, const Vector& y, Constraints::Gradients& out) const {
        system.constraints.linearise(t, y, out);
    }
    void linearise_row(std::size_t row, double t, const Vector& y, Constraints::Gradients& out) const {
        system.constraints.linearise_row(row, t, y, out);
    }
    void kicks(double t, const Vector& y, Vector& out) const { system.kicks(t, y, out); }
    [[nodiscard]] bool kicks_read_velocity() const { return reads_velocity; }
};

} // namespace

bool SplitStepper::suits(const model::Model& model, const MethodInfo& method) {
    return model.on_manifold() && detail::constraint::splitting_of(*method.detail_table) != nullptr;
}

bool SplitStepper::kicks_read_velocity(const model::Model& model) {
    return model.forces_read_velocity || model.first_order_count() != 7 * model.rotors;
}

SplitStepper::SplitStepper(const model::Model& model, const MethodInfo& method, double step)
    : table_(detail::constraint::splitting_of(*method.detail_table)),
      iterations_(model::xpbd_iterations(method)), whole_step_(step),
      reads_velocity_(kicks_read_velocity(model)) {}

bool SplitStepper::step(const System& system, double t, double dt, double end, Vector& y) {
    Constraints& constraints = system.constraints;
    Kicked kicked{system, reads_velocity_ || system.holding};
    if (iterations_ == 0) {
        constraints.begin_step(t, y);
        if (has_first_)
            forces_.rates = first_;
        detail::constraint::Motion motion(kicked, constraints.manifold(), forces_, y);
        if (!motion.step(*table_, t, dt, end, has_first_))
            return constraints.blame_row();
    } else {
        // Its velocities are corrections over the step, so a part of a step is a part of a whole one.
        const double whole = std::copysign(whole_step_, dt);
        if (whole_.empty()) {
            whole_ = y;
            detail::constraint::Motion(kicked, constraints.manifold(), forces_, whole_)
                .step_xpbd(iterations_, t, whole);
        }
        for (std::size_t i = 0; i < y.size(); ++i)
            y[i] = std::lerp(y[i], whole_[i], dt / whole);
        constraints.manifold().normalise(y);
    }
    return constraints.solve_algebraic(system.equations, end, y);
}

Status SplitStepper::attempt(const System& system, double t, double dt, double end, Vector& y) {
    forces_.evaluations = 0;
    whole_.clear();
    has_first_ = iterations_ == 0 && table_->kick[0] != 0;
    if (reusable_) {
        first_.swap(last_);
    } else if (has_first_) {
        system.kicks(t, y, first_);
        ++evaluations_;
    }
    const bool stepped = step(system, t, dt, end, y);
    evaluations_ += forces_.evaluations;
    reusable_ = table_->last_is_first && !reads_velocity_ && !system.holding;
    if (reusable_)
        last_ = forces_.rates;
    if (culprit() != detail::no_index || (stepped && !detail::all_finite(y)))
        return Status::non_finite;
    if (stepped)
        iterations_ == 0 ? system.constraints.note_violation() : system.constraints.note_violation(end, y);
    return stepped ? Status::ok : Status::constraint_failed;
}

Status SplitStepper::interpolate(const System& system, double t, double end, Vector& y) {
    if (step(system, t, end - t, end, y))
        return Status::ok;
    std::ranges::fill(y, NAN);
    return Status::constraint_failed;
}

} // namespace stepwell::engine
