// A system (<stepwell/state/system.hpp>) whose numbers are lines of a listing, so that the kernels that step
// it write their own arithmetic down. Its sums round as those of engine/run/sums.hpp do.
#pragma once

#include "engine/native/listing.hpp"
#include "engine/native/step.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace stepwell::engine::native {

class Recorder {
public:
    using State = std::vector<Value>;
    using Values = std::span<Value>;
    using ConstValues = std::span<const Value>;

    /// What the kernels take for a detail::Stride.
    struct Tick {
        Recorder* recorder;
        Value h;
        [[nodiscard]] Value at(double fraction) const { return recorder->time_at(fraction); }
    };

    bool reads_velocity; // NOLINT(*-non-private-member-*): part of what a system is

    Recorder(Listing& listing, const StepShape& shape, bool with_velocity)
        : reads_velocity(with_velocity), listing_(&listing), shape_(shape),
          force_(listing, *shape.force, force_registers, shape.lanes), checked_(listing.constant(0)) {}

    [[nodiscard]] Place place(std::uint32_t array, std::size_t row = 0) const {
        return {.array = array, .offset = static_cast<std::ptrdiff_t>(row * shape_.lanes)};
    }
    Value load(std::uint32_t array, std::size_t row = 0) { return listing_->load(place(array, row)); }
    Tick tick() { return {this, load(step_length)}; }
    [[nodiscard]] const std::vector<double>& fractions() const { return fractions_; }

    auto position(auto& y) const { return std::span(y).first(shape_.positions); }
    auto velocity(auto& y) const { return std::span(y).subspan(shape_.positions, shape_.positions); }
    auto kicked(auto& y) const { return std::span(y).subspan(shape_.positions); }

    void force(Value t, const State& y, State& out) {
        force_.evaluate(t, y, kicked(out));
        if (shape_.checks_forces)
            check(kicked(out));
    }
    void rates(Value t, const State& y, State& out) {
        force(t, y, out);
        std::ranges::copy(velocity(y), out.begin());
    }

    void sum(Values out, Value h, const auto& row, const auto& term) {
        each_increment(out.size(), h, row, term, [&](std::size_t i, Value increment) { out[i] = increment; });
    }
    void add(Values out, ConstValues base, Value h, const auto& row, const auto& term) {
        each_increment(out.size(), h, row, term,
                       [&](std::size_t i, Value increment) { out[i] = listing_->add(base[i], increment); });
    }
    void add_compensated(Values out, Values carry_out, ConstValues base, ConstValues carry, Value h,
                         const auto& row, const auto& term) {
        each_increment(out.size(), h, row, term, [&](std::size_t i, Value increment) {
            const Value due = listing_->add(increment, carry[i]);
            const Value total = listing_->add(base[i], due);
            carry_out[i] = listing_->subtract(due, listing_->subtract(total, base[i]));
            out[i] = total;
        });
    }

    /// Gives NaN if any of the values that it has ever been given isn't finite, else 0.
    Value check(ConstValues values) {
        for (const Value value : values)
            checked_ = listing_->multiply(checked_, value);
        return checked_;
    }

private:
    Value time_at(double fraction) {
        const auto index =
            static_cast<std::size_t>(std::ranges::find(fractions_, fraction) - fractions_.begin());
        if (index == fractions_.size())
            fractions_.push_back(fraction);
        return load(stage_times, 1 + index);
    }

    void each_increment(std::size_t size, Value h, const auto& row, const auto& term, const auto& use) {
        std::vector<Value> weights;
        weights.reserve(row.count);
        for (std::size_t n = 0; n < row.count; ++n)
            weights.push_back(listing_->constant(row.weight[n]));
        const Value factor = row.count == 1 ? listing_->multiply(h, weights[0]) : h;
        for (std::size_t i = 0; i < size; ++i) {
            const auto weighted = [&](std::size_t n) {
                const Value value = term(row.index[n])[i];
                return row.count == 1 ? value : listing_->multiply(weights[n], value);
            };
            Value total = row.count == 0 ? listing_->constant(0) : weighted(0);
            for (std::size_t n = 1; n < row.count; ++n)
                total = listing_->add(total, weighted(n));
            use(i, row.count == 0 ? total : listing_->multiply(factor, total));
        }
    }

    Listing* listing_;
    StepShape shape_;
    InlinedProgram force_;
    Value checked_;
    std::vector<double> fractions_;
};

} // namespace stepwell::engine::native
