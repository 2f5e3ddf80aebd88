// detail::ExplicitStepper for a block: a trial step in every lane, its error, and the states within it.
#pragma once

#include "engine/lanes/update.hpp"
#include "engine/run/any_stepper.hpp"

#include <stepwell/control/first_step.hpp>
#include <stepwell/methods/run_time_weights.hpp>

#include <limits>
#include <utility>

namespace stepwell::engine {

template <std::floating_point T>
class LaneStepper {
public:
    using Point = std::conditional_t<compensated<T>, detail::CarriedPoint<LaneRows<T>>,
                                     detail::PlainPoint<LaneRows<T>>>;

    LaneStepper(const LanePlan& plan, std::size_t lanes, const InstructionSet& set)
        : system_(plan, lanes, set), weights_(weights_of<T>(*plan.method, plan.reads_velocity)),
          kernels_(&kernels_of<T>(set)), lanes_(lanes), rtol_(static_cast<T>(plan.options.rtol)) {
        const auto state = [&] { return LaneRows<T>(plan.atol.size(), lanes); };
        for (LaneRows<T>* block : {&now_.y, &next_.y, &work_.stage, &error_, &spare_})
            *block = state();
        if constexpr (compensated<T>) {
            now_.carry = state();
            next_.carry = state();
        }
        std::generate_n(work_.k.begin(), weights_.dense_end, state);
        std::generate_n(dense_.begin(), weights_.dense_rows, state);
        if (const model::Update* update = model::update_of(*plan.method))
            update_.emplace(*update, plan, lanes);
        for (const double atol : plan.atol) {
            least_size_.push_back(static_cast<T>(atol) / rtol_);
            atol_.push_back(std::max(static_cast<T>(atol), std::numeric_limits<T>::min()));
        }
    }

    [[nodiscard]] std::size_t lanes() const { return lanes_; }
    [[nodiscard]] const BlockKernels<T>& kernels() const { return *kernels_; }
    [[nodiscard]] const detail::RunTimeWeights<T>& weights() const { return weights_; }
    [[nodiscard]] const LaneRows<T>& start() const { return now_.y; }
    [[nodiscard]] const Point& start_point() const { return now_; }
    [[nodiscard]] const LaneRows<T>& end() const { return next_.y; }
    [[nodiscard]] const LaneRows<T>& error() const { return error_; }
    LaneStrides<T>& strides() { return strides_; }
    /// Null unless the method is written as update lines.
    LaneUpdate<T>* update() { return update_ ? &*update_ : nullptr; }

    /// These lanes go on from `y`.
    void adopt(LaneMask lanes, const LaneRows<T>& y, const LaneInputs<T>& inputs) {
        system_.set_inputs(inputs);
        if (update_)
            update_->adopt(lanes, inputs);
        for_each_lane(lanes, [&](std::size_t lane) {
            copy_lane(y, now_.y, lane);
            if constexpr (compensated<T>)
                for (std::size_t row = 0; row < y.rows(); ++row)
                    now_.carry[row][lane] = 0;
        });
        reusable_ = false; // The other lanes get the same bits again.
    }

    /// For a lane that has just been adopted.
    void set_carry([[maybe_unused]] std::size_t lane, [[maybe_unused]] const std::vector<T>& carry) {
        if constexpr (compensated<T>)
            write_lane(carry, now_.carry, lane);
    }

    /// Makes each lane's stride, and gives those of the `active` that aren't finite after it.
    LaneMask attempt(LaneMask active) {
        dense_made_ = {};
        if (update_) {
            update_->attempt(system_, strides_, now_, next_);
        } else {
            if (weights_.starts_at_start && weights_.last_is_first && !reusable_)
                detail::evaluate_start(weights_, system_, &strides_.t[0], now_.y, work_.k[0]);
            if (system_.locked_step(weights_, strides_, now_, next_, work_.k, active))
                return 0;
            if (const auto spoiled = system_.compiled_step(weights_, strides_, now_, next_, work_.k))
                return *spoiled & active;
            if (native::evaluates_start(weights_))
                detail::evaluate_start(weights_, system_, &strides_.t[0], now_.y, work_.k[0]);
            detail::chained_step(weights_, system_, LaneTick<T>(strides_), now_, next_, work_);
        }
        return kernels_->non_finite(next_.y.data(), next_.y.size(), lanes_) & active;
    }

    /// After a committed step of the grid in every lane: makes and commits some of the `count` from number
    /// `first`.
    std::uint64_t march(const detail::Grid<double>& grid, std::uint64_t first, std::uint64_t count,
                        LaneMask active) {
        if (update_)
            return update_->march(system_, strides_, grid, first, count, now_, next_, active);
        const auto pass_on = [&] {
            if (reusable_)
                std::swap(work_.k[0], work_.k[weights_.last]);
        };
        pass_on(); // undoes the commit's
        const std::uint64_t made = system_.compiled().march(system_.given(weights_, strides_), grid, first,
                                                            count, now_, next_, work_.k, pass_on, active);
        pass_on();
        return made;
    }

    void measure_error(LaneControl<T>& control) {
        if (system_.compiled().measure_error(weights_, strides_.h, now_.y, next_.y, work_.k, error_,
                                             {atol_.data(), &rtol_, control.squares, control.low_squares})) {
            return;
        }
        detail::estimate_error(weights_, system_, LaneTick<T>(strides_), work_, error_);
        kernels_->squares(control.squares, error_.data(), scaling(next_.y), lanes_);
        if (weights_.has_low_estimate)
            kernels_->squares(control.low_squares, work_.stage.data(), scaling(next_.y), lanes_);
    }

    /// Moves every lane to the end of its stride, but for those that `stay`.
    void commit(LaneMask stay) {
        std::swap(now_, next_);
        if (update_) // at a fixed step, a lane that stays has failed
            update_->commit();
        reusable_ = weights_.last_is_first;
        if (reusable_)
            std::swap(work_.k[0], work_.k[weights_.last]);
        for_each_lane(stay, [&](std::size_t lane) {
            copy_lane(next_.y, now_.y, lane);
            if constexpr (compensated<T>)
                copy_lane(next_.carry, now_.carry, lane);
            if (reusable_)
                copy_lane(work_.k[weights_.last], work_.k[0], lane);
            strides_.end[lane] = strides_.t[lane];
        });
        std::copy_n(strides_.end, lanes_, strides_.t);
    }

    /// detail::first_step_length in these lanes, each from its own time.
    LaneRow<double> first_step_lengths(LaneMask lanes, double to) {
        const double* const from = strides_.t;
        LaneRows<T>& rates = spare_;
        system_.rates(from, now_.y, rates);
        LaneRow<double> t{};
        LaneRow<T> factor{};
        for_each_lane(lanes, [&](std::size_t i) {
            t[i] = detail::first_probe_end<T>(from[i], to);
            factor[i] = static_cast<T>(t[i] - from[i]);
        });
        system_.add_scaled(next_.y, now_.y, factor.data(), rates);
        system_.rates(t.data(), next_.y, error_);
        LaneRow<double> lengths{};
        for_each_lane(lanes, [&](std::size_t i) {
            double quickest = 0;
            for (std::size_t row = 0; row < atol_.size(); ++row) {
                const T size = std::abs(now_.y[row][i]) + least_size_[row];
                quickest =
                    std::max(quickest, detail::bend_rate(size, rates[row][i], error_[row][i] - rates[row][i],
                                                         t[i] - from[i]));
            }
            lengths[i] =
                detail::first_length(quickest, std::abs(to - from[i]), detail::smallest_step<T>(from[i]),
                                     rtol_, weights_.source().error_power);
        });
        return lengths;
    }

    [[nodiscard]] bool has_polynomial() const { return weights_.dense_rows != 0; }

    /// Under error control: those of these lanes whose polynomial `detail::may_be_wild`.
    LaneMask wild_polynomials(LaneMask lanes) {
        if (!detail::can_go_wild(weights_.source()))
            return 0;
        make_polynomial({.first = 0, .count = atol_.size()});
        LaneRow<T> squares;
        kernels_->squares(squares.data(), dense_[weights_.dense_rows - 1].data(), scaling(next_.y), lanes_);
        return lanes_where(
            lanes, [&](std::size_t lane) { return detail::may_be_wild(squares[lane], atol_.size()); });
    }

    /// At least the `wanted` rows of the states after `part` of each stride, which is the fraction `s` of it.
    void interpolate(const LaneStrides<T>& part, const T* s, RowRange wanted, LaneRows<T>& out) {
        if (has_polynomial()) {
            evaluate_polynomial(s, wanted, out);
            return;
        }
        if (update_) {
            update_->shorter_step(system_, part, now_.y, out);
            return;
        }
        detail::PlainPoint<LaneRows<T>&> to{out};
        if (system_.compiled_step(weights_, part, now_, to, work_.k))
            return;
        // The shorter step must not overwrite the evaluation that the next step starts from.
        const auto set_aside = [&] {
            if (weights_.last_is_first)
                std::swap(spare_, work_.k[weights_.last]);
        };
        set_aside();
        detail::explicit_step(weights_, system_, LaneTick<T>(part),
                              detail::PlainPoint<const LaneRows<T>&>{now_.y}, to, work_);
        set_aside();
    }

    void evaluate_polynomial(const T* s, RowRange wanted, LaneRows<T>& out) {
        make_polynomial(wanted);
        std::array<const T*, detail::most_dense_rows> terms{};
        for (std::size_t r = 0; r < weights_.dense_rows; ++r)
            terms[r] = dense_[r][wanted.first];
        kernels_->polynomial({.out = out[wanted.first],
                              .base = now_.y[wanted.first],
                              .size = wanted.count * lanes_,
                              .h = s,
                              .count = weights_.dense_rows,
                              .terms = terms.data()},
                             lanes_);
    }

    /// One lane of `evaluate_polynomial`, into a whole state.
    void evaluate_polynomial(std::size_t lane, T s, RowRange wanted, T* out) {
        make_polynomial(wanted);
        for (std::size_t row = wanted.first; row < wanted.first + wanted.count; ++row) {
            T value = dense_[weights_.dense_rows - 1][row][lane];
            for (std::size_t r = weights_.dense_rows - 1; r-- > 0;)
                value = dense_[r][row][lane] + ((r % 2 == 0 ? 1 - s : s) * value);
            out[row] = now_.y[row][lane] + (s * value);
        }
    }

private:
    /// Within a step, a later range must hold the earlier ones or lie within them.
    void make_polynomial(RowRange wanted) {
        if (wanted.count <= dense_made_.count)
            return;
        const LaneTick<T> tick(strides_);
        if (dense_made_.count == 0) {
            detail::runge_kutta_stages(weights_, system_, tick, now_.y, work_, weights_.dense_begin,
                                       weights_.dense_end);
        }
        const auto rows = [&](LaneRows<T>& block) {
            return std::span(block[wanted.first], wanted.count * lanes_);
        };
        for (std::size_t r = 0; r < weights_.dense_rows; ++r) {
            system_.sum(rows(dense_[r]), tick.h, weights_.template row<detail::Role::dense>(r),
                        [&](std::size_t j) { return rows(work_.k[j]); });
        }
        dense_made_ = wanted;
    }

    [[nodiscard]] BlockScaling<T> scaling(const LaneRows<T>& after) const {
        return {.before = now_.y.data(),
                .after = after.data(),
                .atol = atol_.data(),
                .rtol = rtol_,
                .rows = atol_.size()};
    }

    LaneStrides<T> strides_;
    LaneSystem<T> system_;
    detail::RunTimeWeights<T> weights_;
    std::optional<LaneUpdate<T>> update_;
    const BlockKernels<T>* kernels_;
    std::size_t lanes_;
    std::vector<T> least_size_; ///< atol / rtol
    std::vector<T> atol_;       ///< no less than the least normal number
    T rtol_;
    Point now_;
    Point next_;
    detail::Scratch<LaneRows<T>, detail::most_stages> work_;
    std::array<LaneRows<T>, detail::most_dense_rows> dense_;
    LaneRows<T> error_;
    LaneRows<T> spare_;
    RowRange dense_made_;
    bool reusable_ = false; ///< k[0] holds the evaluation at the start
};

} // namespace stepwell::engine
