// A stepper for any method, so that the driver is compiled once for each precision.
#pragma once

#include "engine/equations.hpp"

#include <stepwell/control/stepper.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace stepwell::engine {

/// Float runs have no compensated sums, so that they round as a game would.
template <std::floating_point T>
inline constexpr bool compensated = std::is_same_v<T, double>;

template <std::floating_point T>
using PointOf = std::conditional_t<compensated<T>, detail::CarriedPoint<std::vector<T>>,
                                   detail::PlainPoint<std::vector<T>>>;

/// The library's implicit stepper, behind a pointer that keeps Eigen in one source file.
template <std::floating_point T>
class OpaqueImplicitStepper {
public:
    using State = std::vector<T>;
    using Tick = detail::Stride<double, T>;

    OpaqueImplicitStepper();
    explicit OpaqueImplicitStepper(const detail::RunTimeWeights<T>& weights);
    OpaqueImplicitStepper(const OpaqueImplicitStepper& other);
    OpaqueImplicitStepper(OpaqueImplicitStepper&& other) noexcept;
    OpaqueImplicitStepper& operator=(const OpaqueImplicitStepper& other) = delete;
    OpaqueImplicitStepper& operator=(OpaqueImplicitStepper&& other) noexcept;
    ~OpaqueImplicitStepper();

    explicit operator bool() const { return inner_ != nullptr; }

    [[nodiscard]] const detail::Table& table() const;
    [[nodiscard]] std::uint64_t evaluations() const;
    State& error();
    void adopt(const State& y);
    void begin(Equations<T>& system, double t, const State& y);
    Status attempt(Equations<T>& system, const Tick& tick, const PointOf<T>& from, PointOf<T>& to);
    double squared_error(Equations<T>& system, const Tick& tick, const State& from, const State& to,
                         const detail::Tolerance<State>& tolerance);
    bool respond(State& change);
    void interpolate(Equations<T>& system, const Tick& tick, const State& from, double t, State& out);
    [[nodiscard]] std::size_t culprit(const State& to) const;

private:
    struct Inner;
    std::unique_ptr<Inner> inner_;
};

extern template class OpaqueImplicitStepper<float>;
extern template class OpaqueImplicitStepper<double>;

template <std::floating_point T>
class AnyStepper {
public:
    using State = std::vector<T>;
    using Tick = detail::Stride<double, T>;

    explicit AnyStepper(const detail::RunTimeWeights<T>& weights) : explicit_(weights) {
        if (weights.family == detail::Family::one_leg || weights.family == detail::Family::rosenbrock) {
            go_implicit(weights);
        }
    }

    void go_implicit(const detail::RunTimeWeights<T>& weights) {
        implicit_ = OpaqueImplicitStepper<T>(weights);
    }
    void go_explicit() { earlier_evaluations_ += std::exchange(implicit_, {}).evaluations(); }
    [[nodiscard]] bool is_implicit() const { return static_cast<bool>(implicit_); }

    [[nodiscard]] const detail::Table& table() const {
        return implicit_ ? implicit_.table() : explicit_.table();
    }
    [[nodiscard]] std::uint64_t evaluations() const {
        return earlier_evaluations_ + explicit_.evaluations() + (implicit_ ? implicit_.evaluations() : 0);
    }
    State& error() { return implicit_ ? implicit_.error() : explicit_.error(); }
    void adopt(const State& y) { implicit_ ? implicit_.adopt(y) : explicit_.adopt(y); }
    void begin(Equations<T>& system, double t, const State& y) {
        implicit_ ? implicit_.begin(system, t, y) : explicit_.begin(system, t, y);
    }
    Status attempt(Equations<T>& system, const Tick& tick, const PointOf<T>& from, PointOf<T>& to) {
        return implicit_ ? implicit_.attempt(system, tick, from, to)
                         : explicit_.attempt(system, tick, from, to);
    }
    double squared_error(Equations<T>& system, const Tick& tick, const State& from, const State& to,
                         const detail::Tolerance<State>& tolerance) {
        return implicit_ ? implicit_.squared_error(system, tick, from, to, tolerance)
                         : explicit_.squared_error(system, tick, from, to, tolerance);
    }
    bool respond(State& change) { return implicit_ && implicit_.respond(change); }
    void interpolate(Equations<T>& system, const Tick& tick, const State& from, double t, State& out) {
        implicit_ ? implicit_.interpolate(system, tick, from, t, out)
                  : explicit_.interpolate(system, tick, from, t, out);
    }
    void sample(Equations<T>& system, const Tick& tick, const State& from, double t, State& out,
                const detail::Tolerance<State>& tolerance) {
        implicit_ ? implicit_.interpolate(system, tick, from, t, out)
                  : explicit_.sample(system, tick, from, t, out, tolerance);
    }
    [[nodiscard]] std::size_t culprit(const State& to) const {
        return implicit_ ? implicit_.culprit(to) : explicit_.culprit(to);
    }

private:
    detail::ExplicitStepper<detail::RunTimeWeights<T>, State> explicit_;
    OpaqueImplicitStepper<T> implicit_;
    std::uint64_t earlier_evaluations_ = 0; ///< of implicit stretches that are over
};

} // namespace stepwell::engine
