// A step of a symplectic method, or of XPBD, on a manifold.
#pragma once

#include <stepwell/constraint/manifold.hpp>
#include <stepwell/constraint/splitting.hpp>

namespace stepwell::detail::constraint {

/// `kicks` gives the rates of all but the positions, with no constraint forces. For an orientation they are 0
/// and torque / inertia, as the rest is in its drift.
template <class S>
concept Kicks = Linearises<S> && requires(S& system, const State& y, State& out) {
    system.kicks(0.0, y, out);
    { system.kicks_read_velocity() } -> std::same_as<bool>;
};

struct Forces {
    State rates;
    State stage;
    std::uint64_t evaluations = 0;
};

template <Kicks System>
class Motion {
public:
    Motion(System& system, Manifold& manifold, Forces& forces, State& y)
        : system_(system), manifold_(manifold), forces_(forces), y_(y) {
        forces.rates.resize(y.size());
    }

    /// RATTLE for Verlet's table. The manifold has looked at (t, y).
    bool step(const Table& table, double t, double dt, double end, bool has_force) {
        if (!constraint::split_step(table, *this, t, dt, end, has_force))
            return false;
        manifold_.align_velocities(y_);
        return true;
    }

    /// Semi-implicit Euler, and then so many passes over the constraints.
    void step_xpbd(int iterations, double t, double dt) {
        evaluate_at(t, y_);
        kick(dt);
        manifold_.coast(dt, y_);
        for (int pass = 0; pass < iterations; ++pass)
            manifold_.relax(system_, t + dt, dt, y_);
    }

    [[nodiscard]] bool reads_velocity() const { return system_.kicks_read_velocity(); }
    void evaluate(double t) {
        if (reads_velocity())
            manifold_.align_velocities(y_);
        evaluate_at(t, y_);
    }
    void evaluate_ahead(double t, double h) {
        forces_.stage = y_;
        kick(h, forces_.stage);
        manifold_.align_velocities(forces_.stage);
        evaluate_at(t, forces_.stage);
    }
    void kick(double h) { kick(h, y_); }
    bool drift(double h, double end) { return manifold_.drift(system_, h, end, y_); }

private:
    void evaluate_at(double t, const State& y) {
        system_.kicks(t, y, forces_.rates);
        ++forces_.evaluations;
    }
    void kick(double h, State& y) const {
        for (std::size_t i = manifold_.mechanism().positions; i < y.size(); ++i)
            y[i] += h * forces_.rates[i];
    }

    System& system_;
    Manifold& manifold_;
    Forces& forces_;
    State& y_;
};

} // namespace stepwell::detail::constraint
