// A stepper for any method, so that the driver is compiled once for each precision.
#pragma once

#include "engine/equations.hpp"
#include "model/method/update_kernel.hpp"

#include <stepwell/control/update_stepper.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace stepwell::engine {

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
    [[gnu::always_inline]] static auto in_use(auto& self, const auto& use) {
        if (self.update_)
            return use(*self.update_);
        return self.implicit_ ? use(self.implicit_) : use(self.explicit_);
    }

public:
    using State = std::vector<T>;
    using Tick = detail::Stride<double, T>;

    AnyStepper(const model::Model& model, const MethodInfo& method, double step,
               std::span<const double> parameters)
        : explicit_(weights_of<T>(method, needs_velocity(model))) {
        if (method.implicit)
            go_implicit(weights_of<T>(method, needs_velocity(model)));
        else if (SplitStepper::suits(model, method))
            split_.emplace(model, method, step);
        else if (const model::Update* update = model::update_of(method))
            update_.emplace(model::RunTimeUpdate<T>(*update, *method.detail_table, parameters));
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
        return earlier_evaluations_ + explicit_.evaluations() + (implicit_ ? implicit_.evaluations() : 0) +
               (update_ ? update_->evaluations() : 0) + (split_ ? split_->evaluations() : 0);
    }
    State& error() { return implicit_ ? implicit_.error() : explicit_.error(); }
    void adopt(const State& y) {
        if (split_)
            split_->forget();
        if (!std::exchange(keeps_through_adopt_, false))
            in_use(*this, [&](auto& stepper) { stepper.adopt(y); });
    }
    /// The next new state leaves what the method keeps as it is.
    void keep_through_adopt() { keeps_through_adopt_ = true; }
    void each_kept(std::size_t positions, std::invocable<T&> auto visit) {
        if (update_) {
            update_->if_kept(
                [&](const auto& update, auto& slots) { update.each_kept(slots, positions, visit); });
        }
    }
    void begin(Equations<T>& system, double t, const State& y) {
        if (system.constraints()) [[unlikely]] {
            if (split_)
                return;
            system.begin_on_constraints(t, y);
        }
        in_use(*this, [&](auto& stepper) { stepper.begin(system, t, y); });
    }
    Status attempt(Equations<T>& system, const Tick& tick, const PointOf<T>& from, PointOf<T>& to) {
        if (split_) [[unlikely]]
            return split(from.y, to.y, [&](auto& y) {
                return split_->attempt(system.split_system(), tick.t, tick.dt, tick.end, y);
            });
        const Status status =
            in_use(*this, [&](auto& stepper) { return stepper.attempt(system, tick, from, to); });
        if (system.constraints() && status == Status::ok && !system.end_on_constraints(tick.end, to.y))
            [[unlikely]]
            return Status::constraint_failed;
        return status;
    }
    std::uint64_t compiled_steps(Equations<T>& system, const detail::Grid<double>& grid, std::uint64_t first,
                                 std::uint64_t count, PointOf<T>& now, PointOf<T>& next) {
        if (update_)
            return update_->compiled_steps(system, grid, first, count, now, next);
        return implicit_ ? 0 : explicit_.compiled_steps(system, grid, first, count, now, next);
    }
    double squared_error(Equations<T>& system, const Tick& tick, const State& from, const State& to,
                         const detail::Tolerance<State>& tolerance) {
        return implicit_ ? implicit_.squared_error(system, tick, from, to, tolerance)
                         : explicit_.squared_error(system, tick, from, to, tolerance);
    }
    bool respond(State& change) { return implicit_ && implicit_.respond(change); }
    void vet_polynomial(Equations<T>& system, const Tick& tick, const State& from, const State& to,
                        State& spare, const auto& tolerance) {
        if (!implicit_)
            explicit_.vet_polynomial(system, tick, from, to, spare, tolerance);
    }
    void interpolate(Equations<T>& system, const Tick& tick, const State& from, double t, State& out) {
        if (split_) {
            split(from, out,
                  [&](auto& y) { return split_->interpolate(system.split_system(), tick.t, t, y); });
            return;
        }
        in_use(*this, [&](auto& stepper) { stepper.interpolate(system, tick, from, t, out); });
        if (system.constraints())
            system.project(t, out);
    }
    void sample(Equations<T>& system, const Tick& tick, const State& from, double t, State& out,
                const detail::Tolerance<State>& tolerance) {
        implicit_ ? implicit_.interpolate(system, tick, from, t, out)
                  : explicit_.sample(system, tick, from, t, out, tolerance);
        if (system.constraints())
            system.project(t, out);
    }
    [[nodiscard]] std::size_t culprit(const State& to) const {
        if (split_ && split_->culprit() != detail::no_index)
            return split_->culprit();
        return in_use(*this, [&](const auto& stepper) { return stepper.culprit(to); });
    }

private:
    /// That stepper works in double.
    static Status split(const State& from, State& to, const auto& step) {
        SplitStepper::Vector y(from.begin(), from.end());
        const Status status = step(y);
        std::ranges::transform(y, to.begin(), [](double value) { return static_cast<T>(value); });
        return status;
    }

    std::optional<SplitStepper> split_;
    detail::ExplicitStepper<detail::RunTimeWeights<T>, State> explicit_;
    OpaqueImplicitStepper<T> implicit_;
    std::optional<detail::UpdateStepper<model::RunTimeUpdate<T>, State>> update_; ///< only at a fixed step
    std::uint64_t earlier_evaluations_ = 0; ///< of implicit stretches that are over
    bool keeps_through_adopt_ = false;
};

} // namespace stepwell::engine
