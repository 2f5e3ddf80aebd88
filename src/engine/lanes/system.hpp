// A block of members as the "system" of the library's kernels (<stepwell/state/system.hpp>).
#pragma once

#include "engine/lanes/plan.hpp"
#include "engine/native/function.hpp"
#include "engine/native/step.hpp"
#include "engine/run/sums.hpp"

#include <stepwell/methods/table.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

namespace stepwell::engine {

inline void for_each_lane(LaneMask mask, const auto& visit) {
    for (; mask != 0; mask &= mask - 1)
        visit(static_cast<std::size_t>(std::countr_zero(mask)));
}

constexpr LaneMask lane_bit(std::size_t lane) {
    return LaneMask{1} << lane;
}

/// Those of the lanes for which `holds` is true.
inline LaneMask lanes_where(LaneMask mask, const auto& holds) {
    LaneMask found = 0;
    for_each_lane(mask, [&](std::size_t lane) { found |= holds(lane) ? lane_bit(lane) : 0; });
    return found;
}

/// One value for each lane.
template <class T>
struct alignas(64) LaneRow : std::array<T, most_lanes> {};

/// One lane of a block, indexed by row.
template <class T>
struct LaneColumn {
    const LaneRows<T>* block;
    std::size_t lane;
    T operator[](std::size_t row) const { return (*block)[row][lane]; }
};

template <class From, class To>
void copy_lane(const LaneRows<From>& from, LaneRows<To>& to, std::size_t lane) {
    for (std::size_t row = 0; row < from.rows(); ++row)
        to[row][lane] = static_cast<To>(from[row][lane]);
}

template <class From, class To>
void read_lane(const LaneRows<From>& from, std::size_t lane, std::vector<To>& values) {
    values.resize(from.rows());
    for (std::size_t row = 0; row < from.rows(); ++row)
        values[row] = from[row][lane];
}

template <class T>
void write_lane(const std::vector<T>& values, LaneRows<T>& to, std::size_t lane) {
    for (std::size_t row = 0; row < to.rows(); ++row)
        to[row][lane] = values[row];
}

/// What the kernels take for a detail::Stride.
template <std::floating_point T>
struct LaneTick {
    struct StageTime {
        const LaneStrides<T>* strides;
        double fraction;

        void write(T* times, std::size_t lanes) const {
            for (std::size_t i = 0; i < lanes; ++i) {
                const detail::Stride<double, T> stride{strides->t[i], strides->dt[i], strides->end[i], 0};
                times[i] = static_cast<T>(stride.at(fraction));
            }
        }
    };

    explicit LaneTick(const LaneStrides<T>& lanes) : strides(&lanes), h(lanes.h) {}
    [[nodiscard]] StageTime at(double fraction) const { return {strides, fraction}; }

    const LaneStrides<T>* strides;
    const T* h;
};

/// A block's function that works out each lane's time only if its program reads it.
template <std::floating_point T>
class LaneFunction : public native::BlockFunction<T> {
public:
    LaneFunction(const std::shared_ptr<const Program>& program, std::size_t lanes, const InstructionSet& set)
        : native::BlockFunction<T>(program, lanes, set), timed_lanes_(program->reads_time ? lanes : 0) {}

    template <std::floating_point Time>
    void operator()(const Time* t, const T* state, T* outputs) {
        std::transform(t, t + timed_lanes_, times_.begin(), [](Time time) { return static_cast<T>(time); });
        this->evaluate(times_.data(), state, outputs);
    }

    void operator()(typename LaneTick<T>::StageTime instant, const T* state, T* outputs) {
        instant.write(times_.data(), timed_lanes_);
        this->evaluate(times_.data(), state, outputs);
    }

private:
    LaneRow<T> times_{};
    std::size_t timed_lanes_;
};

/// What changes only between steps.
template <std::floating_point T>
struct LaneInputs {
    LaneRows<T> parameters;
    LaneRows<T> held;
    LaneRows<T> modes;

    void give_to(BlockInterpreter<T>& interpreter) const {
        interpreter.set_parameters(parameters);
        interpreter.set_held(held);
        interpreter.set_modes(modes);
    }
};

template <std::floating_point T>
class LaneSystem {
public:
    using Rows = std::span<T>;
    using ConstRows = std::span<const T>;
    bool reads_velocity;

    LaneSystem(const LanePlan& plan, std::size_t lanes, const InstructionSet& set)
        : reads_velocity(plan.reads_velocity), force_(plan.programs[plan.force], lanes, set),
          steps_(shape_of(plan, plan.force, lanes, set)), kernels_(&kernels_of<T>(set)), lanes_(lanes),
          positions_(plan.positions * lanes) {
        if (const ProgramId id = plan.dynamics->forces; plan.dynamics->locked)
            locked_.emplace(
                Locked{{plan.programs[id], lanes, set}, native::Steps<T>(shape_of(plan, id, lanes, set))});
    }

    void set_inputs(const LaneInputs<T>& inputs) {
        inputs.give_to(force_);
        if (locked_)
            inputs.give_to(locked_->force);
    }

    auto position(auto& y) const { return std::span(y).first(positions_); }
    auto velocity(auto& y) const { return std::span(y).subspan(positions_, positions_); }
    auto kicked(auto& y) const { return std::span(y).subspan(positions_); }

    void force(const auto& t, const LaneRows<T>& y, LaneRows<T>& out) {
        force_(t, y.data(), out.data() + positions_);
    }
    void rates(const auto& t, const LaneRows<T>& y, LaneRows<T>& out) {
        force(t, y, out);
        std::copy_n(y.data() + positions_, positions_, out.data());
    }

    /// The stepper's kernel in machine code. Gives the lanes that aren't finite after it, if there is such
    /// code.
    template <class From, class To>
    std::optional<LaneMask> compiled_step(const detail::RunTimeWeights<T>& weights,
                                          const LaneStrides<T>& strides, const From& from, To& to,
                                          auto& slots, const T* factors = nullptr) {
        if (!steps_.step(given(weights, strides, factors), strides, from, to, slots))
            return std::nullopt;
        return kernels_->non_finite(steps_.checked(), lanes_, lanes_);
    }
    /// The same with the locked force alone. False unless that was always finite in the `active` lanes.
    bool locked_step(const detail::RunTimeWeights<T>& weights, const LaneStrides<T>& strides,
                     const auto& from, auto& to, auto& slots, LaneMask active) {
        return locked_ &&
               locked_->steps.step({weights, reads_velocity, locked_->force.prepared(), strides.h, nullptr},
                                   strides, from, to, slots) &&
               (kernels_->non_finite(locked_->steps.checked(), lanes_, lanes_) & active) == 0;
    }
    native::Steps<T>& compiled() { return steps_; }
    typename native::Steps<T>::Given given(const detail::RunTimeWeights<T>& weights,
                                           const LaneStrides<T>& strides, const T* factors = nullptr) {
        return {weights, reads_velocity, force_.prepared(), strides.h, factors};
    }

    void sum(Rows out, const T* h, const detail::Terms<T>& row, const auto& term) const {
        run({.out = out.data(), .size = out.size(), .h = h}, row, term);
    }
    void add(Rows out, ConstRows base, const T* h, const detail::Terms<T>& row, const auto& term) const {
        run({.out = out.data(), .base = base.data(), .size = out.size(), .h = h}, row, term);
    }
    void add_compensated(Rows out, Rows carry_out, ConstRows base, ConstRows carry, const T* h,
                         const detail::Terms<T>& row, const auto& term) const {
        run({.out = out.data(),
             .base = base.data(),
             .carry_out = carry_out.data(),
             .carry = carry.data(),
             .size = out.size(),
             .h = h},
            row, term);
    }

    /// out = base + factor * term, with a factor for each lane.
    void add_scaled(Rows out, ConstRows base, const T* factor, ConstRows term) const {
        static constexpr detail::Terms<T> one{.count = 1, .weight = {1}};
        add(out, base, factor, one, [&](std::size_t /*j*/) { return term; });
    }

private:
    struct Locked {
        BlockInterpreter<T> force;
        native::Steps<T> steps;
    };

    static native::StepShape shape_of(const LanePlan& plan, ProgramId force, std::size_t lanes,
                                      const InstructionSet& set) {
        return {.force = plan.programs[force].get(),
                .size = plan.atol.size(),
                .positions = plan.positions,
                .lanes = lanes,
                .checks_forces = force != plan.force,
                .set = &set,
                .update = model::update_of(*plan.method)};
    }

    void run(BlockSum<T> job, const detail::Terms<T>& row, const auto& term) const {
        TermList<T> terms;
        set_terms(job, terms, row, term);
        kernels_->sum(job, lanes_);
    }

    LaneFunction<T> force_;
    native::Steps<T> steps_;
    std::optional<Locked> locked_;
    const BlockKernels<T>* kernels_;
    std::size_t lanes_;
    std::size_t positions_; ///< rows times lanes
};

} // namespace stepwell::engine
