// An extended Kalman filter on the guessed method's own step. The process noise is the program's rounding,
// and the measurement noise its printing. Where rounding stays small this is a free run, so a tiny difference
// between methods adds up until it shows. Where chaos magnifies rounding, the rows pull the run back. What
// the file leaves out, such as velocities, follows from what it has.
//
// That costs n^3 a row. A large model is only run freely, with one twin that shows how its errors grow.
#include "analysis/identify/fit.hpp"

#include "analysis/rows.hpp"
#include "analysis/stability/eigenvalues.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace stepwell::analysis {
namespace {

using Values = std::vector<double>;

constexpr std::size_t most_filtered = 100;

class Filter {
public:
    Filter(const Guess& guess, const Evidence& evidence, engine::Precision precision)
        : guess_(guess), printout_(evidence.printout),
          most_steps_(evidence.timeline.steps(guess.grid, evidence.timeline.intervals.size() - 1)),
          rounding_(precision == engine::Precision::float32 ? 0x1p-24 : 0x1p-51), run_(guess, most_steps_),
          estimate_(run_.memory()), free_(guess.problem.model->integrated.size() > most_filtered),
          covariance_(free_ ? 0 : estimate_.size()), error_(estimate_.size()) {
        for (std::size_t i = 0; i < estimate_.size(); ++i) {
            const double doubt = (i < guess.start_doubts.size() ? guess.start_doubts[i] : 0) +
                                 (rounding_ * std::abs(estimate_[i]));
            if (free_)
                error_[i] = doubt;
            else
                covariance_(i, i) = doubt * doubt;
        }
        sigmas_ = largest_by_state(error_);
    }

    /// Moves on to a row that is `steps` after the start. False if the run fails.
    bool predict(std::uint64_t steps, std::size_t row) {
        const std::uint64_t count = steps - std::exchange(steps_, steps);
        if (count == 0 || estimate_.empty())
            return !estimate_.empty();
        const Values from = estimate_;
        estimate_ = after(run_, from, count);
        if (estimate_.empty())
            return false;
        Values noise(estimate_.size());
        if (!(free_ ? carry_error(from, count) : find_slopes(from, count)) ||
            !add_time_noise(from, count, row, noise))
            return false;
        add_rounding_noise(from, count, noise);
        free_ ? add_to_error(noise) : spread(noise);
        return true;
    }

    /// Takes in one number, unless it is too far from the prediction.
    bool observe(const PrintedScalar& column, std::size_t row) {
        const auto [value, half] = column.rows[row];
        const std::size_t i = column.scalar;
        const double variance = free_ ? sigmas_[i] * sigmas_[i] : std::max(covariance_(i, i), 0.0);
        const double sigma = std::sqrt(variance);
        // Printing errors aren't independent, so once the rows pull, they can pull the run off by their own
        // size.
        const double allowed = half + std::min(half, 1000 * sigma) + std::min(5 * sigma, column.peak / 100);
        const double miss = value - estimate_[i];
        if (std::isnan(value) || !(std::abs(miss) <= allowed + (epsilon * std::abs(value))))
            return std::isnan(value);
        rounding_shows_ = rounding_shows_ || sigma > 2 * half;
        misfit_ += miss == 0 ? 0 : std::pow(miss / (column.peak + half), 2);
        if (free_)
            return true;
        const double total = variance + (half * half);
        const Values shared(&covariance_(i, 0), &covariance_(i, 0) + estimate_.size());
        for (std::size_t j = 0; j < shared.size() && total > 0; ++j) {
            estimate_[j] += shared[j] / total * miss;
            for (std::size_t k = 0; k < shared.size(); ++k)
                covariance_(j, k) -= shared[j] / total * shared[k];
        }
        return true;
    }

    [[nodiscard]] bool rounding_shows() const { return rounding_shows_; }
    [[nodiscard]] double misfit() const { return misfit_; }

private:
    static Values after(GuessedRun& run, const Values& from, std::uint64_t count) {
        run.set_memory(from);
        return run.advance(count) ? run.memory() : Values();
    }

    /// For each scalar, the largest magnitude among those of its state or velocity.
    [[nodiscard]] Values largest_by_state(Values values) const {
        for (const model::ScalarStrip& strip : guess_.problem.model->integrated.strips())
            if (strip.first + strip.size() <= values.size())
                std::fill_n(&values[strip.first], strip.size(),
                            length(values, {strip.first, strip.size(), 1}));
        return values;
    }

    /// Stirs every mode of `error_` with the roundings to come, and moves it on, magnified until the twin's
    /// own rounding is nothing beside it.
    bool carry_error(const Values& from, std::uint64_t count) {
        if (twins_.empty())
            twins_.emplace_back(guess_, most_steps_);
        const Values sizes = largest_by_state(from);
        error_.resize(from.size());
        double share = 0;
        for (std::size_t i = 0; i < from.size(); ++i) {
            seed_ = (seed_ * 1664525U) + 1013904223U;
            error_[i] += (seed_ >> 31U != 0 ? 1 : -1) * rounding_over(count) * from[i];
            raise_to(share, sizes[i] == 0 ? 0 : std::abs(error_[i] / sizes[i]));
        }
        const double gain = share > 0 ? std::max(1.0, 1e-8 / share) : 1;
        Values nudged = from;
        for (std::size_t i = 0; i < from.size(); ++i)
            nudged[i] += gain * error_[i];
        error_ = after(twins_[0], nudged, count);
        for (std::size_t i = 0; i < std::min(error_.size(), estimate_.size()); ++i)
            error_[i] = (error_[i] - estimate_[i]) / gain;
        return error_.size() == estimate_.size();
    }

    /// All one way, as a wrong step or time would.
    void add_to_error(const Values& noise) {
        drift_.resize(noise.size());
        std::ranges::transform(drift_, largest_by_state(noise), drift_.begin(), std::plus{});
        sigmas_ = largest_by_state(error_);
        std::ranges::transform(sigmas_, drift_, sigmas_.begin(), std::plus{});
    }

    /// By a twin of the run for each value, which has its own events.
    bool find_slopes(const Values& from, std::uint64_t count) {
        slopes_.assign(estimate_.size(), Values(from.size()));
        while (twins_.size() < estimate_.size())
            twins_.emplace_back(guess_, most_steps_);
        for (std::size_t j = 0; j < twins_.size(); ++j) {
            if (j >= from.size()) { // there is no such kept value yet, but its twin must keep up
                after(twins_[j], from, count);
                continue;
            }
            const double size =
                std::max(std::abs(from[j]), j < estimate_.size() ? std::abs(estimate_[j]) : 0);
            const double nudge = std::max({1e-8 * size, std::sqrt(std::abs(covariance_(j, j))), 1e-150});
            Values nudged = from;
            nudged[j] += nudge;
            nudged = after(twins_[j], nudged, count);
            if (nudged.empty())
                return false;
            for (std::size_t i = 0; i < std::min(nudged.size(), estimate_.size()); ++i)
                slopes_[i][j] = (nudged[i] - estimate_[i]) / nudge;
        }
        return true;
    }

    /// A program that adds up its steps has a drifting time, and its forces read that.
    bool add_time_noise(const Values& from, std::uint64_t count, std::size_t row, Values& noise) {
        const double delay = 1e-4 * guess_.grid.step;
        if (!late_twin_)
            late_twin_.emplace(guess_, most_steps_, delay);
        const Values late = after(*late_twin_, from, count);
        const double span = guess_.grid.step * static_cast<double>(steps_);
        const double reach = std::abs(guess_.start_time) + span;
        double drift = rounding_ * reach * static_cast<double>(steps_) / 2;
        if (!printout_.times.empty()) {
            const auto [time, half] = printout_.times[row];
            drift = std::min(drift, std::abs(time - guess_.start_time - (guess_.direction * span)) + half);
        }
        drift += (rounding_ * reach) + (guess_.grid.doubt * span);
        time_slopes_.resize(noise.size());
        for (std::size_t i = 0; i < std::min(late.size(), noise.size()); ++i) {
            // Where the slope passes through zero, the one before stands in for the curvature.
            time_slopes_[i] = std::max(std::abs(late[i] - estimate_[i]) / delay, time_slopes_[i] / 2);
            noise[i] += 2 * drift * time_slopes_[i];
        }
        return !late.empty();
    }

    /// Roundings mostly add up as a random walk, but those of a constant increment all lean one way.
    [[nodiscard]] double rounding_over(std::uint64_t count) const {
        const auto steps = static_cast<double>(count);
        return rounding_ * ((2 * std::sqrt(steps)) + (steps / 4));
    }

    void add_rounding_noise(const Values& from, std::uint64_t count, Values& noise) const {
        const double share = rounding_over(count);
        for (std::size_t i = 0; i < noise.size(); ++i) {
            double terms = std::abs(estimate_[i]);
            for (std::size_t j = 0; j < from.size() && !free_; ++j)
                terms += std::abs(slopes_[i][j] * from[j]);
            noise[i] += share * terms / 2;
            noise[i] += i < from.size() ? 2 * guess_.grid.doubt * std::abs(estimate_[i] - from[i]) : 0;
        }
        // A program with no velocities may have none but the difference of two positions (Störmer's form).
        const std::size_t positions = guess_.problem.model->positions;
        const bool from_positions = guess_.method->symplectic && printout_.scalars.back().scalar < positions;
        for (std::size_t i = 0; i < positions && from_positions; ++i)
            noise[positions + i] += share * std::abs(from[i]) / guess_.grid.step;
    }

    /// P = F P F' + Q
    void spread(const Values& noise) {
        SquareMatrix next(noise.size());
        Values product(covariance_.size);
        for (std::size_t i = 0; i < next.size; ++i) {
            for (std::size_t j = 0; j < product.size(); ++j) {
                product[j] =
                    std::inner_product(slopes_[i].begin(), slopes_[i].end(), &covariance_(j, 0), 0.0);
            }
            for (std::size_t j = 0; j <= i; ++j) {
                next(i, j) = next(j, i) =
                    std::inner_product(product.begin(), product.end(), slopes_[j].begin(), 0.0);
            }
            next(i, i) += noise[i] * noise[i];
        }
        covariance_ = std::move(next);
    }

    const Guess& guess_;
    const Printout& printout_;
    std::uint64_t most_steps_;
    double rounding_; ///< of one step, as a share
    GuessedRun run_;
    std::vector<GuessedRun> twins_;
    std::optional<GuessedRun> late_twin_;
    std::uint64_t steps_ = 0;
    Values estimate_;
    bool free_;
    SquareMatrix covariance_;
    Values error_; ///< of a free run: one that its roundings might have made
    Values drift_;
    Values sigmas_;
    std::uint32_t seed_ = 0;
    std::vector<Values> slopes_; ///< of each value after the steps, by each before them
    Values time_slopes_;
    bool rounding_shows_ = false;
    double misfit_ = 0;
};

} // namespace

Fit fit_of(const Guess& guess, const Evidence& evidence, engine::Precision precision, const Pulse& pulse) {
    const std::vector<PrintedScalar>& columns = evidence.printout.scalars;
    Filter filter(guess, evidence, precision);
    std::size_t row = 0;
    for (; row < evidence.timeline.intervals.size(); ++row) {
        const auto exploded = [&](const PrintedScalar& column) {
            return std::abs(column.rows[row].value) > 1e100;
        };
        if (row > 2 && std::ranges::any_of(columns, exploded)) // its variance would soon overflow
            break;
        if (!filter.predict(evidence.timeline.steps(guess.grid, row), row) ||
            !std::ranges::all_of(columns,
                                 [&](const PrintedScalar& column) { return filter.observe(column, row); })) {
            return {.rows = row};
        }
        if (row % 64 == 1)
            pulse(-1);
    }
    return {row, true, filter.rounding_shows(), filter.misfit()};
}

} // namespace stepwell::analysis
