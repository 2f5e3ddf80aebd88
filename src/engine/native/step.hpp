// A whole step of an explicit method as machine code, for one member or a block: the force, the sums and the
// error's norm. It has the bits of the library's kernels, because it is made by running them (recorder.hpp).
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "engine/interpreter/simd.hpp"
#include "model/method/own_method.hpp"

#include <stepwell/methods/kernels.hpp>

#include <array>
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
};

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
    template <class WriteTime>
    struct Given {
        const Weights& weights;
        bool reads_velocity;
        const T* registers; ///< the force's, prepared
        const T* h;
        WriteTime write_time; ///< (fraction, row); a null fraction is the start
    };

    explicit Steps(const StepShape& shape);

    /// `slots` are the stages' evaluations, or an update's slots. Afterwards only those that a later part of
    /// the stepper reads have their values.
    template <class WriteTime, class From, class To>
    bool step(const Given<WriteTime>& given, const From& from, To& to, auto& slots,
              const T* factors = nullptr) {
        constexpr bool shorter = std::is_reference_v<decltype(to.y)>;
        const Routine* routine = find(shorter ? StepPart::shorter : StepPart::whole, given.weights,
                                      given.reads_velocity, detail::Carries<To>);
        if (routine == nullptr)
            return false;
        if (shape_.force->reads_time) {
            times_.resize((1 + routine->fractions.size()) * shape_.lanes);
            T* row = times_.data();
            given.write_time(nullptr, row);
            for (const double& fraction : routine->fractions)
                given.write_time(&fraction, row += shape_.lanes);
        }
        const void** const arrays = point_to(given.weights, given.h, from.y, to.y, slots);
        arrays[force_registers] = given.registers;
        arrays[stage_times] = times_.data();
        arrays[finiteness] = finiteness_.data();
        arrays[update_factors] = factors;
        if constexpr (detail::Carries<To>) {
            arrays[from_carry] = from.carry.data();
            arrays[to_carry] = to.carry.data();
        }
        routine->run(arrays);
        return true;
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
        const void** const arrays = point_to(weights, h, from, to, slots);
        arrays[absolute_tolerance] = norm.atol;
        arrays[relative_tolerance] = norm.rtol;
        arrays[error_estimate] = error.data();
        arrays[error_squares] = norm.squares;
        arrays[low_error_squares] = norm.low_squares;
        routine->run(arrays);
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

    const void** point_to(const Weights& weights, const T* h, const auto& from, const auto& to, auto& slots) {
        const void** const arrays = arrays_.data();
        arrays[step_length] = h;
        arrays[from_state] = from.data();
        arrays[to_state] = to.data();
        const std::size_t count = shape_.update != nullptr ? slots.size() : weights.last + 1;
        for (std::size_t i = 0; i < count; ++i)
            arrays[first_slot + i] = slots[i].data();
        return arrays;
    }

    StepShape shape_;
    std::array<Recent, 3> recent_{};
    std::vector<const void*> arrays_;
    std::vector<T> times_;
    std::vector<T> finiteness_;
};

extern template class Steps<float>;
extern template class Steps<double>;

} // namespace stepwell::engine::native
