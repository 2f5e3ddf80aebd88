// The symplectic methods and XPBD, for a model with constraints or orientations.
#pragma once

#include "engine/constraint/constraints.hpp"

#include <stepwell/catalogue.hpp>
#include <stepwell/constraint/motion.hpp>
#include <stepwell/control/scalars.hpp>
#include <stepwell/outcome.hpp>

namespace stepwell::engine {

class SplitStepper {
public:
    using Vector = std::vector<double>;

    struct System {
        Constraints& constraints;
        FreeEquations equations;
        std::function<void(double t, const Vector& y, Vector& out)> kicks;
        bool holding; ///< a contact lasts, whose force reads the velocity by way of the constraints'
    };

    /// Whether this steps the model by that method.
    static bool suits(const model::Model& model, const MethodInfo& method);
    /// Whether what it kicks with reads something that it kicks.
    static bool kicks_read_velocity(const model::Model& model);

    SplitStepper(const model::Model& model, const MethodInfo& method, double step);

    [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }
    void forget() { reusable_ = false; }
    /// Steps `y` by `dt`, to the time `end`.
    Status attempt(const System& system, double t, double dt, double end, Vector& y);
    /// The same from the start of the last attempt, to a time within it.
    Status interpolate(const System& system, double t, double end, Vector& y);
    /// The scalar whose force wasn't finite, if one wasn't.
    [[nodiscard]] std::size_t culprit() const { return detail::first_non_finite(forces_.rates); }

private:
    bool step(const System& system, double t, double dt, double end, Vector& y);

    const detail::Table* table_;
    int iterations_; ///< of XPBD; 0 for any other method
    double whole_step_;
    bool reads_velocity_;
    bool reusable_ = false;
    bool has_first_ = false;
    Vector first_; ///< the force at the step's start
    Vector last_;  ///< and at its end
    Vector whole_; ///< the state after a whole step of XPBD
    detail::constraint::Forces forces_;
    std::uint64_t evaluations_ = 0;
};

} // namespace stepwell::engine
