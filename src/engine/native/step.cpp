#include "engine/native/step.hpp"

#include "engine/native/assemble.hpp"
#include "engine/native/interpret.hpp"
#include "engine/native/recorder.hpp"
#include "model/method/update_kernel.hpp"

#include <bit>
#include <limits>

namespace stepwell::engine::native {
namespace {

/// In operations. A longer step spends its time in the force, which has its own routine.
constexpr std::size_t longest_step = 12'000;
/// A longer step, or a block's, loses little between its end and the next one's start.
constexpr std::size_t longest_repeated = 300;

/// Lists one part of a step, from the arrays that it finds to those that it leaves.
template <std::floating_point T>
class StepLister {
public:
    using State = Recorder::State;

    StepLister(const StepShape& shape, const detail::RunTimeWeights<T>& weights, bool reads_velocity)
        : shape_(shape), weights_(weights), system_(listing_, shape, reads_velocity), tick_(system_.tick()),
          from_{loaded(from_state), loaded(from_carry)}, to_{loaded(to_state), loaded(to_carry)} {
        work_.stage.assign(shape.size, listing_.constant(0));
        const std::size_t slots = shape.update != nullptr ? shape.update->slots : weights.last + 1;
        for (std::uint32_t i = 0; i < slots; ++i)
            found_.push_back(loaded(first_slot + i));
        work_.k = found_;
    }

    Routine assembled(StepPart part, bool carries) {
        if (part == StepPart::error) {
            list_error();
        } else {
            list_step(part, carries);
            store(to_state, to_.y);
            listing_.store(system_.place(finiteness), system_.check(to_.y));
        }
        if (reads_what_it_writes())
            return {};
        const Loop loop = over_lanes(std::move(listing_), shape_.lanes, kernels_of<T>(*shape_.set).width);
        Routine routine =
            obstacle(*shape_.set).empty() ? assemble(loop, sizeof(T)) : interpret<T>(loop.listing);
        routine.fractions = system_.fractions();
        return routine;
    }

private:
    State loaded(std::uint32_t array) {
        State values(shape_.size);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = system_.load(array, i);
        return values;
    }

    void store(std::uint32_t array, const State& values) {
        for (std::size_t i = 0; i < values.size(); ++i)
            listing_.store(system_.place(array, i), values[i]);
    }

    void keep_slot(std::size_t slot) {
        for (std::size_t i = 0; i < shape_.size; ++i)
            if (work_.k[slot][i] != found_[slot][i])
                listing_.store(system_.place(first_slot + static_cast<std::uint32_t>(slot), i),
                               work_.k[slot][i]);
    }

    void list_step(StepPart part, bool carries) {
        for (std::size_t n = 0; n < (part == StepPart::several ? several_steps : 1); ++n) {
            if (n != 0) {
                system_.check(to_.y);
                from_ = to_;
                work_.k[0] = work_.k[weights_.last];
            }
            detail::PlainPoint<State&> to{to_.y};
            carries ? run_kernel(part, from_, to_)
                    : run_kernel(part, detail::PlainPoint<State&>{from_.y}, to);
        }
        if (carries)
            store(to_carry, to_.carry);
        if (part == StepPart::several) { // nothing looks within these steps
            work_.k[0] = found_[0];
            if (weights_.last_is_first)
                keep_slot(weights_.last);
        }
        for (std::size_t slot = 0; part == StepPart::whole && slot < found_.size(); ++slot)
            if (is_read_later(slot))
                keep_slot(slot);
    }

    template <class Point>
    void run_kernel(StepPart part, const Point& from, Point& to) {
        if (shape_.update != nullptr) {
            const auto factor = [&](std::size_t i) { return system_.load(update_factors, i); };
            model::run_lines<T>(lines().step, system_, tick_, factor, from, to, work_.k);
        } else if (part == StepPart::shorter) {
            detail::explicit_step(weights_, system_, tick_, from, to, work_);
        } else {
            if (evaluates_start(weights_))
                detail::evaluate_start(weights_, system_, system_.load(stage_times), from.y, work_.k[0]);
            detail::chained_step(weights_, system_, tick_, from, to, work_);
        }
    }

    [[nodiscard]] const model::UpdateProgram& lines() const {
        return shape_.update->program(system_.reads_velocity);
    }

    [[nodiscard]] bool is_read_later(std::size_t slot) const {
        if (shape_.update != nullptr) {
            return std::ranges::any_of(lines().kept,
                                       [&](const auto& kept) { return model::slot_of(kept.next) == slot; });
        }
        return slot == 0 || (slot == weights_.last && weights_.last_is_first) ||
               weights_.source().error_power != 0 || weights_.dense_rows != 0;
    }

    void list_error() {
        using model::Op;
        State error(shape_.size, listing_.constant(0));
        detail::estimate_error(weights_, system_, tick_, work_, error);
        store(error_estimate, error);
        const auto larger = [&](Value a, Value b) {
            return listing_.apply(Op::select, listing_.apply(Op::less, a, b), b, a);
        };
        const Value rtol = listing_.load({.array = relative_tolerance, .spacing = 0, .moves = false});
        std::array<Value, 2> squares{};
        for (std::size_t i = 0; i < shape_.size; ++i) {
            const Value atol = listing_.load({.array = absolute_tolerance,
                                              .offset = static_cast<std::ptrdiff_t>(i),
                                              .spacing = 0,
                                              .moves = false});
            const Value before = listing_.apply(Op::abs, from_.y[i]);
            const Value size = larger(before, listing_.apply(Op::abs, to_.y[i]));
            const Value floor = larger(atol, listing_.constant(std::numeric_limits<T>::min()));
            const Value scale = listing_.add(floor, listing_.multiply(rtol, size));
            for (std::size_t n = 0; n < squares.size(); ++n) {
                const Value scaled = listing_.apply(Op::divide, n == 0 ? error[i] : work_.stage[i], scale);
                const Value square = listing_.multiply(scaled, scaled);
                squares[n] = i == 0 ? square : listing_.add(squares[n], square);
            }
        }
        listing_.store(system_.place(error_squares), squares[0]);
        if (weights_.has_low_estimate)
            listing_.store(system_.place(low_error_squares), squares[1]);
    }

    /// A listing stores early and loads late, and most slots it doesn't store at all.
    [[nodiscard]] bool reads_what_it_writes() const {
        const std::vector<bool> needed = listing_.needed();
        for (std::size_t slot = 0; slot < found_.size(); ++slot)
            for (std::size_t i = 0; i < shape_.size; ++i)
                if (needed[found_[slot][i]] && work_.k[slot][i] != found_[slot][i])
                    return true;
        return false;
    }

    StepShape shape_;
    const detail::RunTimeWeights<T>& weights_;
    Listing listing_;
    Recorder system_;
    Recorder::Tick tick_;
    detail::CarriedPoint<State> from_;
    detail::CarriedPoint<State> to_;
    struct {
        State stage;
        std::vector<State> k;
    } work_;
    std::vector<State> found_; ///< in the slots
};

} // namespace

template <std::floating_point T>
Steps<T>::Steps(const StepShape& shape)
    : shape_(shape),
      arrays_(2 * (first_slot + (shape.update != nullptr ? shape.update->slots : detail::most_stages))),
      finiteness_(shape.lanes) {}

template <std::floating_point T>
const Routine* Steps<T>::look_for(StepPart part, const Weights& weights, bool reads_velocity, bool carries) {
    Recent& recent = recent_[static_cast<std::size_t>(part)];
    if (recent.table != &weights.source() || recent.reads_velocity != reads_velocity) {
        // Each method has its own rows, which copies of its weights share.
        const Routines::Key key{sizeof(T), shape_.lanes, std::bit_cast<std::uintptr_t>(shape_.set),
                                std::bit_cast<std::uintptr_t>(&weights.template row<detail::Role::a>()),
                                (4 * static_cast<std::uintptr_t>(part)) + (reads_velocity ? 2 : 0) +
                                    (shape_.checks_forces ? 1 : 0)};
        recent = {.table = &weights.source(),
                  .reads_velocity = reads_velocity,
                  .lazy = &shape_.force->routines.find(key, std::make_shared<const Weights>(weights))};
    }
    recent.routine = recent.lazy->get([&] {
        const std::size_t stages =
            shape_.update != nullptr ? shape_.update->program(reads_velocity).step.size() : weights.last + 1;
        const std::size_t work = stages * (shape_.force->body.size() + (shape_.size * (stages + 4)));
        if (shape_.force->loops || work > longest_step || shape_.size == 0)
            return Routine{};
        if (part == StepPart::several && (shape_.lanes != 1 || work > longest_repeated ||
                                          shape_.force->reads_time || shape_.update != nullptr))
            return Routine{};
        if (shape_.lanes != 1 && !obstacle(*shape_.set).empty()) // a block's interpreter wastes little
            return Routine{};
        return StepLister<T>(shape_, weights, reads_velocity).assembled(part, carries);
    });
    if (recent.routine != nullptr)
        times_.resize(std::max(times_.size(), (1 + recent.routine->fractions.size()) * shape_.lanes));
    return recent.routine;
}

template class Steps<float>;
template class Steps<double>;

} // namespace stepwell::engine::native
