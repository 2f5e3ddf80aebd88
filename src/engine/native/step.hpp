// A whole step of an explicit method as machine code, for one member or a block: the force, the sums and the
// error's norm. It has the bits of the library's kernels, because it is made by running them (recorder.hpp).
// Where there is no machine code, one member's step is interpreted as a whole (interpret.hpp).
#pragma once

#include "engine/interpreter/block.hpp"
#include "engine/interpreter/simd.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/control/grid.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace stepwell::engine::native {

/// The arrays of a step's routine. Those from `first_slot` on are the stages' evaluations or an update's
/// slots.
enum StepArray : std::uint32_t {
    force_registers,
    step_length,
    stage_times, ///< the step's start, then one for each of the routine's fractions
    finiteness,
    from_state,
    from_carry,
    to_state,
    to_carry,
    update_factors,
    absolute_tolerance, ///< one for each scalar, whatever the lanes
    relative_tolerance,
    error_estimate,
    error_squares,
    low_error_squares,
    first_slot,
};

enum class StepPart : std::uint8_t {
    whole,   ///< `chained_step`, after `evaluate_start` if the method doesn't pass that on
    shorter, ///< `explicit_step` with no carry, which writes nothing but its end
    error,   ///< `estimate_error`, and its squares
    several, ///< whole steps in a row: no value waits on memory between them, and each overlaps the next
};

inline constexpr std::size_t several_steps = 8;

/// All that a step's code depends on but the method.
struct StepShape {
    const Program* force = nullptr; ///< must outlive the steps
    std::size_t size = 0;
    std::size_t positions = 0;
    std::size_t lanes = 1;
    bool checks_forces = false; ///< `finiteness` tells of every evaluation, not only of the step's end
    const InstructionSet* set = nullptr;
    const model::Update* update = nullptr;
};

/// Whether `StepPart::whole` makes the evaluation at the start.
template <class Weights>
bool evaluates_start(const Weights& weights) {
    return weights.starts_at_start && !weights.last_is_first;
}

/// Each call gives false, and does nothing, if there is no code for it, or none yet.
template <std::floating_point T>
class Steps {
public:
    using Weights = detail::RunTimeWeights<T>;

    /// What a step reads of its system and its stride.
    struct Given {
        const Weights& weights;
        bool reads_velocity;
        const T* registers; ///< the force's, prepared
        const T* h;
        const T* factors; ///< of update lines
    };

    explicit Steps(const StepShape& shape);

    /// `strides` is a detail::Stride, or has its members for each lane. `slots` are the stages' evaluations,
    /// or an update's slots; afterwards only those that the stepper goes on to read have their values.
    template <class From, class To>
    bool step(const Given& given, const auto& strides, const From& from, To& to, auto& slots) {
        constexpr bool shorter = std::is_reference_v<decltype(to.y)>;
        const Routine* routine = find(shorter ? StepPart::shorter : StepPart::whole, given.weights,
                                      given.reads_velocity, detail::Carries<To>);
        if (routine == nullptr)
            return false;
        if (shape_.force->reads_time)
            write_times(*routine, strides);
        routine->run(point_to(arrays_.data(), given, from, to, slots), shape_.lanes);
        return true;
    }

    /// Up to `count` steps of the grid from number `first`, each from the end of the last, until one isn't
    /// finite in a `watched` lane. Gives their number. Two calls of `pass_on`, which readies the slots for a
    /// step, must undo each other. So little lies between the steps that the processor overlaps them.
    template <class Point>
    std::uint64_t march(const Given& given, const detail::Grid<double>& grid, std::uint64_t first,
                        std::uint64_t count, Point& now, Point& next, auto& slots, const auto& pass_on,
                        LaneMask watched = 1) {
        const auto routine_for = [&](StepPart part) {
            return find(part, given.weights, given.reads_velocity, detail::Carries<Point>);
        };
        const Routine* const whole = routine_for(StepPart::whole);
        if (whole == nullptr)
            return 0;
        const auto non_finite = kernels_of<T>(*shape_.set).non_finite;
        const std::size_t lanes = shape_.lanes;
        std::uint64_t made = 0;
        // A long run comes to be made several steps at a time, until such a group fails.
        for (bool singly = false; made < count;) {
            const std::uint64_t wanted = std::min<std::uint64_t>(count - made, 4096);
            const Routine* const several = singly || wanted < 256 ? nullptr : routine_for(StepPart::several);
            const Routine& routine = several != nullptr ? *several : *whole;
            const std::uint64_t each = several != nullptr ? several_steps : 1;
            pass_on();
            const void** there = point_to(arrays_.data(), given, now, next, slots);
            pass_on();
            const void** back = point_to(arrays_.data() + (arrays_.size() / 2), given, next, now, slots);
            const std::uint64_t calls = wanted / each;
            std::uint64_t good = 0;
            for (; good < calls; ++good, std::swap(there, back)) {
                if (shape_.force->reads_time)
                    write_times(routine, grid.stride<T>(first + made + good));
                routine.run(there, lanes);
                if (lanes == 1 ? *checked() != 0 : (non_finite(checked(), lanes, lanes) & watched) != 0)
                    break;
            }
            if (good % 2 != 0) {
                pass_on();
                std::swap(now, next);
            }
            made += good * each;
            if (good < calls && std::exchange(singly, true))
                break;
        }
        return made;
    }

    /// For each lane of the last step: NaN if it isn't finite, else 0.
    [[nodiscard]] const T* checked() const { return finiteness_.data(); }

    /// As `detail::Tolerance::squares`, for each lane.
    struct Norm {
        const T* atol;
        const T* rtol;
        T* squares;
        T* low_squares;
    };
    template <class State>
    bool measure_error(const Weights& weights, const T* h, const State& from, const State& to, auto& slots,
                       State& error, const Norm& norm) {
        const Routine* routine = find(StepPart::error, weights, false, false);
        if (routine == nullptr)
            return false;
        const void** const arrays =
            point_to(arrays_.data(), {weights, false, nullptr, h, nullptr},
                     detail::PlainPoint<const State&>{from}, detail::PlainPoint<const State&>{to}, slots);
        arrays[absolute_tolerance] = norm.atol;
        arrays[relative_tolerance] = norm.rtol;
        arrays[error_estimate] = error.data();
        arrays[error_squares] = norm.squares;
        arrays[low_error_squares] = norm.low_squares;
        routine->run(arrays, shape_.lanes);
        return true;
    }

private:
    /// The last routine of each part that was asked for.
    struct Recent {
        const detail::Table* table = nullptr;
        bool reads_velocity = false;
        LazyRoutine* lazy = nullptr;
        const Routine* routine = nullptr;
    };

    const Routine* find(StepPart part, const Weights& weights, bool reads_velocity, bool carries) {
        const Recent& recent = recent_[static_cast<std::size_t>(part)];
        if (recent.routine != nullptr && recent.table == &weights.source() &&
            recent.reads_velocity == reads_velocity) [[likely]] {
            return recent.routine;
        }
        return look_for(part, weights, reads_velocity, carries);
    }
    const Routine* look_for(StepPart part, const Weights& weights, bool reads_velocity, bool carries);

    template <class From, class To>
    const void** point_to(const void** arrays, const Given& given, const From& from, const To& to,
                          auto& slots) {
        arrays[force_registers] = given.registers;
        arrays[step_length] = given.h;
        arrays[stage_times] = times_.data();
        arrays[finiteness] = finiteness_.data();
        arrays[update_factors] = given.factors;
        arrays[from_state] = from.y.data();
        arrays[to_state] = to.y.data();
        if constexpr (detail::Carries<To>) {
            arrays[from_carry] = from.carry.data();
            arrays[to_carry] = to.carry.data();
        }
        const std::size_t count = shape_.update != nullptr ? slots.size() : given.weights.last + 1;
        for (std::size_t i = 0; i < count; ++i)
            arrays[first_slot + i] = slots[i].data();
        return arrays;
    }

    template <class Strides>
    void write_times(const Routine& routine, const Strides& all) {
        const auto stride = [&](std::size_t lane) {
            if constexpr (std::is_array_v<decltype(all.t)>)
                return detail::Stride<double, T>{all.t[lane], all.dt[lane], all.end[lane], 0};
            else
                return all;
        };
        const std::size_t lanes = shape_.lanes;
        T* row = times_.data();
        for (std::size_t lane = 0; lane < lanes; ++lane)
            row[lane] = static_cast<T>(stride(lane).t);
        for (const double fraction : routine.fractions) {
            row += lanes;
            for (std::size_t lane = 0; lane < lanes; ++lane)
                row[lane] = static_cast<T>(stride(lane).at(fraction));
        }
    }

    StepShape shape_;
    std::array<Recent, 4> recent_{};
    std::vector<const void*> arrays_; ///< two tables
    std::vector<T> times_;
    std::vector<T> finiteness_;
};

extern template class Steps<float>;
extern template class Steps<double>;

} // namespace stepwell::engine::native
