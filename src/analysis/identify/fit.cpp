// An extended Kalman filter on the guessed method's own step. The process noise is the program's rounding,
// and the measurement noise its printing. Where rounding stays small this is a free run, so a tiny difference
// between methods adds up until it shows. Where chaos magnifies rounding, the rows pull the run back. What
// the file leaves out, such as velocities, follows from what it has.
//
// That costs n^3 a row. A large model is only run freely, with one twin that shows how its errors grow.
#include "analysis/identify/fit.hpp"

#include "analysis/rows.hpp"
#include "analysis/stability/eigenvalues.hpp"

#include <stepwell/state/dice.hpp>

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

namespace stepwell::analysis {
namespace {

using Values = std::vector<double>;

constexpr std::size_t most_filtered = 100;

Values after(GuessedRun& run, const Values& from, std::uint64_t count) {
    run.set_memory(from);
    return run.advance(count) ? run.memory() : Values();
}

/// Where the program's run is thought to be.
struct Track {
    const Guess& guess;
    std::uint64_t most_steps;
    double rounding; ///< of one step, as a share
    Values estimate{};

    [[nodiscard]] double start_doubt(std::size_t i) const {
        return (i < guess.start_doubts.size() ? guess.start_doubts[i] : 0) +
               (rounding * std::abs(estimate[i]));
    }

    /// Roundings mostly add up as a random walk, but those of a constant increment all lean one way.
    [[nodiscard]] double rounding_over(std::uint64_t count) const {
        const auto steps = static_cast<double>(count);
        return rounding * ((2 * std::sqrt(steps)) + (steps / 4));
    }
};

/// How far off a track may be.
class Doubts {
public:
    Doubts() = default;
    Doubts(const Doubts&) = delete;
    Doubts& operator=(const Doubts&) = delete;
    virtual ~Doubts() = default;

    /// Through the steps that the track has just made. False if a run fails.
    virtual bool carry(const Values& from, std::uint64_t count) = 0;
    /// The size of what those steps added up to give value i.
    [[nodiscard]] virtual double terms_of(std::size_t i, const Values& from) const = 0;
    virtual void add(const Values& noise) = 0;
    [[nodiscard]] virtual double variance_of(std::size_t i) const = 0;
    /// Takes in that value i was printed `miss` from the track, to within `half`.
    virtual void pull(std::size_t i, double miss, double half) = 0;
};

class Covariance final : public Doubts {
public:
    explicit Covariance(Track& track) : track_(track), covariance_(track.estimate.size()) {
        for (std::size_t i = 0; i < covariance_.size; ++i)
            covariance_(i, i) = track.start_doubt(i) * track.start_doubt(i);
    }

    /// By a twin of the run for each value, which has its own events.
    bool carry(const Values& from, std::uint64_t count) override {
        slopes_.assign(track_.estimate.size(), Values(from.size()));
        while (twins_.size() < track_.estimate.size())
            twins_.emplace_back(track_.guess, track_.most_steps);
        for (std::size_t j = 0; j < twins_.size(); ++j) {
            if (j >= from.size()) { // there is no such kept value yet, but its twin must keep up
                after(twins_[j], from, count);
                continue;
            }
            const double size =
                std::max(std::abs(from[j]), j < track_.estimate.size() ? std::abs(track_.estimate[j]) : 0);
            const double nudge = std::max({1e-8 * size, std::sqrt(std::abs(covariance_(j, j))), 1e-150});
            Values nudged = from;
            nudged[j] += nudge;
            nudged = after(twins_[j], nudged, count);
            if (nudged.empty())
                return false;
            for (std::size_t i = 0; i < std::min(nudged.size(), track_.estimate.size()); ++i)
                slopes_[i][j] = (nudged[i] - track_.estimate[i]) / nudge;
        }
        return true;
    }

    [[nodiscard]] double terms_of(std::size_t i, const Values& from) const override {
        double terms = std::abs(track_.estimate[i]);
        for (std::size_t j = 0; j < from.size(); ++j)
            terms += std::abs(slopes_[i][j] * from[j]);
        return terms;
    }

    /// P = F P F' + Q
    void add(const Values& noise) override {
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

    [[nodiscard]] double variance_of(std::size_t i) const override {
        return std::max(covariance_(i, i), 0.0);
    }

    void pull(std::size_t i, double miss, double half) override {
        const double total = variance_of(i) + (half * half);
        const Values shared(&covariance_(i, 0), &covariance_(i, 0) + track_.estimate.size());
        for (std::size_t j = 0; j < shared.size() && total > 0; ++j) {
            track_.estimate[j] += shared[j] / total * miss;
            for (std::size_t k = 0; k < shared.size(); ++k)
                covariance_(j, k) -= shared[j] / total * shared[k];
        }
    }

private:
    Track& track_;
    SquareMatrix covariance_;
    std::vector<GuessedRun> twins_;
    std::vector<Values> slopes_; ///< of each value after the steps, by each before them
};

/// One error that the roundings of a free run might have made.
class SampleError final : public Doubts {
public:
    explicit SampleError(const Track& track) : track_(track), twin_(track.guess, track.most_steps) {
        for (std::size_t i = 0; i < track.estimate.size(); ++i)
            error_.push_back(track.start_doubt(i));
        sigmas_ = largest_by_state(error_);
    }

    /// Stirs every mode of `error_` with the roundings to come, and moves it on, magnified until the twin's
    /// own rounding is nothing beside it.
    bool carry(const Values& from, std::uint64_t count) override {
        const Values sizes = largest_by_state(from);
        error_.resize(from.size());
        double share = 0;
        for (std::size_t i = 0; i < from.size(); ++i) {
            error_[i] += (dice_.roll(1) != 0 ? 1 : -1) * track_.rounding_over(count) * from[i];
            raise_to(share, sizes[i] == 0 ? 0 : std::abs(error_[i] / sizes[i]));
        }
        const double gain = share > 0 ? std::max(1.0, 1e-8 / share) : 1;
        Values nudged = from;
        for (std::size_t i = 0; i < from.size(); ++i)
            nudged[i] += gain * error_[i];
        error_ = after(twin_, nudged, count);
        for (std::size_t i = 0; i < std::min(error_.size(), track_.estimate.size()); ++i)
            error_[i] = (error_[i] - track_.estimate[i]) / gain;
        return error_.size() == track_.estimate.size();
    }

    [[nodiscard]] double terms_of(std::size_t i, const Values& /*from*/) const override {
        return std::abs(track_.estimate[i]);
    }

    /// All one way, as a wrong step or time would.
    void add(const Values& noise) override {
        drift_.resize(noise.size());
        std::ranges::transform(drift_, largest_by_state(noise), drift_.begin(), std::plus{});
        sigmas_ = largest_by_state(error_);
        std::ranges::transform(sigmas_, drift_, sigmas_.begin(), std::plus{});
    }

    [[nodiscard]] double variance_of(std::size_t i) const override { return sigmas_[i] * sigmas_[i]; }
    void pull(std::size_t /*i*/, double /*miss*/, double /*half*/) override {}

private:
    /// For each scalar, the largest magnitude among those of its state or velocity.
    [[nodiscard]] Values largest_by_state(Values values) const {
        for (const model::ScalarStrip& strip : track_.guess.problem.model->integrated.strips())
            if (strip.first + strip.size() <= values.size())
                std::fill_n(&values[strip.first], strip.size(),
                            length(values, {strip.first, strip.size(), 1}));
        return values;
    }

    const Track& track_;
    GuessedRun twin_;
    Values error_;
    Values drift_;
    Values sigmas_;
    detail::Dice dice_;
};

class Filter {
public:
    Filter(const Guess& guess, const Evidence& evidence, engine::Precision precision)
        : printout_(evidence.printout),
          track_{guess, evidence.timeline.steps(guess.grid, evidence.timeline.intervals.size() - 1),
                 precision == engine::Precision::float32 ? 0x1p-24 : 0x1p-51},
          run_(guess, track_.most_steps) {
        track_.estimate = run_.memory();
        if (guess.problem.model->integrated.size() > most_filtered)
            doubts_ = std::make_unique<SampleError>(track_);
        else
            doubts_ = std::make_unique<Covariance>(track_);
    }

    /// Moves on to a row that is `steps` after the start. False if the run fails.
    bool predict(std::uint64_t steps, std::size_t row) {
        const std::uint64_t count = steps - std::exchange(steps_, steps);
        if (count == 0 || track_.estimate.empty())
            return !track_.estimate.empty();
        const Values from = track_.estimate;
        track_.estimate = after(run_, from, count);
        if (track_.estimate.empty())
            return false;
        Values noise(track_.estimate.size());
        if (!doubts_->carry(from, count) || !add_time_noise(from, count, row, noise))
            return false;
        add_rounding_noise(from, count, noise);
        doubts_->add(noise);
        return true;
    }

    /// Takes in one number, unless it is too far from the prediction.
    bool observe(const PrintedScalar& column, std::size_t row) {
        const auto [value, half] = column.rows[row];
        const std::size_t i = column.scalar;
        const double sigma = std::sqrt(doubts_->variance_of(i));
        // Printing errors aren't independent, so once the rows pull, they can pull the run off by their own
        // size.
        const double allowed = half + std::min(half, 1000 * sigma) + std::min(5 * sigma, column.peak / 100);
        const double miss = value - track_.estimate[i];
        if (std::isnan(value) || !(std::abs(miss) <= allowed + (epsilon * std::abs(value))))
            return std::isnan(value);
        rounding_shows_ = rounding_shows_ || sigma > 2 * half;
        misfit_ += miss == 0 ? 0 : std::pow(miss / (column.peak + half), 2);
        doubts_->pull(i, miss, half);
        return true;
    }

    [[nodiscard]] bool rounding_shows() const { return rounding_shows_; }
    [[nodiscard]] double misfit() const { return misfit_; }

private:
    /// A program that adds up its steps has a drifting time, and its forces read that.
    bool add_time_noise(const Values& from, std::uint64_t count, std::size_t row, Values& noise) {
        const double delay = 1e-4 * track_.guess.grid.step;
        if (!late_twin_)
            late_twin_.emplace(track_.guess, track_.most_steps, delay);
        const Values late = after(*late_twin_, from, count);
        const double span = track_.guess.grid.step * static_cast<double>(steps_);
        const double reach = std::abs(track_.guess.start_time) + span;
        double drift = track_.rounding * reach * static_cast<double>(steps_) / 2;
        if (!printout_.times.empty()) {
            const auto [time, half] = printout_.times[row];
            drift = std::min(
                drift, std::abs(time - track_.guess.start_time - (track_.guess.direction * span)) + half);
        }
        drift += (track_.rounding * reach) + (track_.guess.grid.doubt * span);
        time_slopes_.resize(noise.size());
        for (std::size_t i = 0; i < std::min(late.size(), noise.size()); ++i) {
            // Where the slope passes through zero, the one before stands in for the curvature.
            time_slopes_[i] = std::max(std::abs(late[i] - track_.estimate[i]) / delay, time_slopes_[i] / 2);
            noise[i] += 2 * drift * time_slopes_[i];
        }
        return !late.empty();
    }

    void add_rounding_noise(const Values& from, std::uint64_t count, Values& noise) const {
        const double share = track_.rounding_over(count);
        for (std::size_t i = 0; i < noise.size(); ++i) {
            noise[i] += share * doubts_->terms_of(i, from) / 2;
            noise[i] +=
                i < from.size() ? 2 * track_.guess.grid.doubt * std::abs(track_.estimate[i] - from[i]) : 0;
        }
        // A program with no velocities may have none but the difference of two positions (Störmer's form).
        const std::size_t positions = track_.guess.problem.model->positions;
        const bool from_positions =
            track_.guess.method->symplectic && printout_.scalars.back().scalar < positions;
        for (std::size_t i = 0; i < positions && from_positions; ++i)
            noise[positions + i] += share * std::abs(from[i]) / track_.guess.grid.step;
    }

    const Printout& printout_;
    Track track_;
    GuessedRun run_;
    std::unique_ptr<Doubts> doubts_;
    std::optional<GuessedRun> late_twin_;
    std::uint64_t steps_ = 0;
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
