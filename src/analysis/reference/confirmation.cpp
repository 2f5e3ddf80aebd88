#include "analysis/reference/confirmation.hpp"

#include "analysis/reference/agreement.hpp"
#include "analysis/words.hpp"
#include "platform/threads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace stepwell::analysis {
namespace {

using engine::RunStatus;

bool is_running(const engine::Simulation& run) {
    return run.status() == RunStatus::running;
}

/// The run at the end of a step, for the check to be compared with when it gets there.
struct Sighting {
    double t = 0;
    std::vector<double> row;
    std::vector<double> floors;
    std::uint64_t firings = 0;
    std::vector<engine::Firing> fired; ///< since the last
};

/// The run leads by a leg, so the two can go on at the same time.
class RunAndCheck {
public:
    RunAndCheck(const Problem& problem, const engine::Settings& settings, const ConfirmOptions& options)
        : model_(*problem.model), settings_(settings), options_(options), main_(problem.start(settings)),
          check_(options.check_model, confirming_settings(settings, nullptr, options.check_rtol, 64),
                 problem.overrides),
          agreement_(model_, settings.start), first_row_(main_.row().begin(), main_.row().end()),
          fired_(model_.events.size() + model_.contacts.size()), check_fired_(fired_.size()),
          barely_tighter_(settings.rtol < 99 * options.check_rtol) {
        result_.firings.resize(fired_.size());
    }

    Confirmation run(const Pulse& pulse) {
        using Clock = std::chrono::steady_clock;
        using namespace std::chrono_literals;
        const auto begun = Clock::now();
        const std::size_t longest_leg =
            std::max<std::size_t>(1, (std::size_t{1} << 16U) / (first_row_.size() + 1));
        std::vector<Sighting> ahead;
        ahead.push_back(sight());
        for (std::size_t leg = 1; !ahead.empty() || is_leading();) {
            const auto before = Clock::now();
            const std::vector<Sighting> behind = std::exchange(ahead, {});
            const bool leading = is_leading();
            const auto lead = [&] {
                while (leading && ahead.size() < leg && is_running(main_)) {
                    main_.step(main_.steps() < 4096 ? 1 : 4);
                    ahead.push_back(sight());
                }
            };
            const auto catch_up = [&, cost = main_.evaluations()] {
                for (const Sighting& sighting : behind)
                    compare(sighting, cost, pulse);
            };
            if (before - begun < 10ms) {
                catch_up();
                lead();
            } else {
                platform::side_by_side(catch_up, lead);
            }
            leg = std::clamp<std::size_t>(Clock::now() - before < 5ms ? 2 * leg : leg / 2, 1, longest_leg);
            pulse((main_.time() - settings_.start) / settings_.duration);
        }
        return conclude(pulse);
    }

private:
    [[nodiscard]] bool is_leading() const {
        return is_running(main_) && main_.evaluations() < options_.most_evaluations && !gave_up();
    }
    [[nodiscard]] bool gave_up() const {
        return options_.give_up_when_parted && agreement_.parted_state() != nullptr;
    }

    Sighting sight() {
        const Row row = main_.row();
        return {main_.time(),
                {row.begin(), row.end()},
                main_.floors(),
                main_.total_firings(),
                main_.take_firings()};
    }

    /// False if the check ends first, or needs out of all proportion to the run's evaluations.
    bool move_check(double t, std::uint64_t main_cost, const Pulse& pulse) {
        while (!check_.advance_to(t, 256)) {
            take_check_firings();
            if (!is_running(check_) || (t - check_.time()) * settings_.duration < 0)
                return false;
            // An `atol` spares the run the depths that the check follows.
            if (check_.evaluations() > (settings_.atol.empty() ? 2'000'000 : 30'000'000) + (30 * main_cost)) {
                result_.check_gave_out = agreement_.parted_state() == nullptr;
                following_ = false;
                return false;
            }
            pulse((check_.time() - settings_.start) / settings_.duration);
        }
        take_check_firings();
        return true;
    }

    void keep_first(std::vector<engine::Firing> firings, std::vector<std::vector<engine::Firing>>& kept) {
        for (engine::Firing& firing : firings) {
            if (kept[firing.source].size() < confirmed_firings) {
                to_pair_.push_back(firing.source);
                kept[firing.source].push_back(std::move(firing));
            }
        }
    }

    void take_check_firings() { keep_first(check_.take_firings(), check_fired_); }

    void compare(const Sighting& sighting, std::uint64_t main_cost, const Pulse& pulse) {
        keep_first(sighting.fired, fired_);
        if (!following_ || gave_up() || !move_check(sighting.t, main_cost, pulse))
            return;
        agreement_.note_floors(sighting.floors);
        agreement_.note_floors(check_.floors());
        // Just after a firing the two may be on either side of a jump; but not of the same one twice running.
        const std::uint64_t fewer = std::min<std::uint64_t>(sighting.firings, check_.total_firings());
        const std::uint64_t more = std::max<std::uint64_t>(sighting.firings, check_.total_firings());
        const bool still_behind = fewer < std::exchange(leading_firings_, more);
        if (fewer == more || still_behind) {
            const std::uint64_t steps = check_.steps() - std::exchange(noted_steps_, check_.steps());
            agreement_.note(sighting.t, sighting.row, check_.row(), static_cast<double>(steps));
        }
        pair_firings();
        following_ = !every_state_has_parted();
    }

    [[nodiscard]] bool every_state_has_parted() const {
        for (std::size_t g = 0; g < model_.groups.size(); ++g)
            if (is_integrated(model_.groups[g]) && !agreement_.has_parted(g))
                return false;
        return agreement_.parted_state() != nullptr;
    }

    void pair_firings() {
        for (const std::size_t source : std::exchange(to_pair_, {})) {
            std::vector<BoundedRow>& paired = result_.firings[source];
            for (std::size_t n = paired.size();
                 n < std::min(fired_[source].size(), check_fired_[source].size()); ++n) {
                const engine::Firing& main = fired_[source][n];
                const engine::Firing& check = check_fired_[source][n];
                paired.push_back(bound_row(main.t, main.row, check.t, check.row));
            }
        }
    }

    /// The difference alone could be small by chance, so the largest recent one is added. Where the check
    /// is hardly the better of the two, their difference is only one draw of what either's error is.
    [[nodiscard]] double error_from(double difference, double recent, double size) const {
        const bool doubtful = barely_tighter_ || agreement_.parted_state() != nullptr;
        const double own = size * (options_.check_rtol + check_.time_rounding());
        return doubtful ? (10 * std::max(difference, recent)) + own : (2 * difference) + recent + own;
    }

    [[nodiscard]] BoundedRow bound_row(double t, Row main, double check_t, Row check) const {
        const bool states_agree = agreement_.parted_state() == nullptr;
        const bool at_end = t == settings_.start + settings_.duration;
        const double end_rounding = at_end ? std::abs((t - settings_.start) - settings_.duration) : 0;
        const bool healed = agreement_.has_healed_by_chance(options_.check_rtol, settings_.rtol);
        BoundedRow row{.t = {.value = t}};
        for (std::size_t i = 0; i < main.size(); ++i) {
            const std::size_t group = model_.columns[i].group;
            Bounded& bounded = row.columns.emplace_back(Bounded{.value = main[i]});
            if (!std::isfinite(main[i] - check[i]) || (!states_agree && agreement_.has_parted(group)))
                continue;
            const double size = agreement_.size(i, check[i]);
            const double recent = healed ? agreement_.difference()[i] : agreement_.recent_difference(i, size);
            // What rounding does to the two runs can all but cancel in their difference.
            bounded.error = error_from(std::abs(main[i] - check[i]), recent, size) +
                            std::min(agreement_.floor(i), 10 * recent) +
                            (2 * end_rounding * agreement_.speed(i));
            bounded.negligible = agreement_.is_negligible(i, std::abs(main[i]) + bounded.error);
            if (!bounded.negligible && bounded.error > 0.5 * size)
                bounded.error = unknown;
        }
        if (t == check_t) {
            row.t.error = 4 * epsilon * std::abs(t);
        } else if (states_agree) {
            row.t.error = error_from(std::abs(t - check_t), 0, std::abs(t - settings_.start)) +
                          (4 * epsilon * std::abs(t));
        }
        return row;
    }

    /// Whether the check comes to the same end: the same stop, a little earlier or later, or the same time.
    bool check_ends_alike(const Pulse& pulse) {
        if (!following_ || is_running(main_) || main_.status() == RunStatus::refused)
            return false;
        const double beyond = main_.time() + (0.01 * (main_.time() - settings_.start));
        if (main_.status() == RunStatus::failed) {
            const bool got_there = check_.status() != RunStatus::failed && check_.time() == main_.time();
            check_row_.assign(check_.row().begin(), check_.row().end());
            move_check(beyond, main_.evaluations(), pulse);
            result_.check_got_past = following_ && check_.status() != RunStatus::failed &&
                                     (check_.time() - main_.time()) * settings_.duration > 0;
            return got_there;
        }
        move_check(beyond, main_.evaluations(), pulse);
        check_row_.assign(check_.row().begin(), check_.row().end());
        pair_firings();
        for (std::size_t source = 0; source < fired_.size(); ++source) {
            if (model_.reaction(source).stop &&
                main_.firing_counts()[source] != check_.firing_counts()[source]) {
                return false;
            }
        }
        return check_.status() == main_.status();
    }

    /// What is conserved has lost at least what it has drifted by, unless the model itself doesn't keep it.
    void heed_conserved() {
        for (std::size_t i = 0; i < first_row_.size(); ++i) {
            const model::Column& column = model_.columns[i];
            Bounded& end = result_.end.columns[i];
            const double drift = std::abs(end.value - first_row_[i]);
            if (!model_.groups[column.group].conserved || !end.is_bounded() || !(drift > end.error))
                continue;
            if (drift < 100 * end.error) {
                barely_tighter_ = true;
                result_.end = bound_row(main_.time(), main_.row(), check_time(), check_row_);
                raise_to(result_.end.columns[i].error, 2 * drift);
            } else if (!has_jumps(model_)) {
                result_.warnings.push_back(fmt::format(
                    "{} is marked as conserved, but it changes by {} in this run and in a tighter one: the "
                    "equations don't conserve it",
                    column.name(), in_unit(drift, column.unit)));
            }
        }
    }

    [[nodiscard]] double check_time() const {
        return main_.status() == RunStatus::stopped ? check_.time() : main_.time();
    }

    [[nodiscard]] double shortfall() const {
        const Bounded& t = result_.end.t;
        double worst = t.error > 0 ? t.error / (5e-7 * std::abs(t.value)) : 0;
        for (std::size_t i = 0; i < first_row_.size(); ++i) {
            const Bounded& end = result_.end.columns[i];
            const bool at_rest = end.value == 0 && check_row_[i] == 0;
            if (!std::isfinite(end.value) || at_rest ||
                agreement_.is_noise(i, std::abs(end.value) + end.error)) {
                continue;
            }
            if (!end.is_bounded())
                return unbounded;
            const double size = agreement_.size(i, end.value);
            // Of many elements one is always on the edge between two roundings, and only their range is
            // shown.
            constexpr std::size_t most_shown_singly = 18;
            const bool on_an_edge = model_.groups[model_.columns[i].group].width <= most_shown_singly &&
                                    size == std::abs(end.value) &&
                                    right_digits(end.shown_in(model_.columns[i].unit), 10) < 6;
            worst = std::max({worst, end.error / (5e-7 * size), on_an_edge ? 1.5 : 0});
        }
        return worst;
    }

    static BoundedRow unknown_row(double t, Row row) {
        BoundedRow unbounded_row{.t = {.value = t}};
        for (const double value : row)
            unbounded_row.columns.push_back({.value = value});
        return unbounded_row;
    }

    Confirmation conclude(const Pulse& pulse) {
        result_.status = main_.status();
        result_.evaluations = main_.evaluations();
        result_.out_of_steps =
            main_.ran_out_of_steps() || main_.failed_as_stiff() || (is_running(main_) && !gave_up());
        if (check_ends_alike(pulse)) {
            result_.end = bound_row(main_.time(), main_.row(), check_time(), check_row_);
            heed_conserved();
            result_.shortfall = shortfall();
        } else {
            result_.check_gave_out = result_.check_gave_out || (check_.status() == RunStatus::failed &&
                                                                main_.status() != RunStatus::failed &&
                                                                agreement_.parted_state() == nullptr);
            result_.end = unknown_row(main_.time(), main_.row());
            result_.end.t.error = main_.status() == RunStatus::ok ? 0 : unknown;
        }
        for (std::size_t i = 0; i < first_row_.size(); ++i) {
            if (model_.groups[model_.columns[i].group].kind != model::Group::Kind::output &&
                !result_.end.columns[i].is_bounded()) {
                result_.trusted_until = agreement_.agreed_until();
            }
        }
        for (std::size_t source = 0; source < fired_.size(); ++source) {
            for (std::size_t n = result_.firings[source].size(); n < fired_[source].size(); ++n)
                result_.firings[source].push_back(unknown_row(fired_[source][n].t, fired_[source][n].row));
            const std::uint64_t count = main_.firing_counts()[source];
            const bool alike = count == check_.firing_counts()[source] && !result_.trusted_until;
            result_.counts.push_back({.value = static_cast<double>(count), .error = alike ? 0 : unknown});
        }
        return std::move(result_);
    }

    const model::Model& model_;
    const engine::Settings& settings_;
    ConfirmOptions options_;
    engine::Simulation main_;
    engine::Simulation check_;
    Agreement agreement_;
    std::vector<double> first_row_;
    std::vector<double> check_row_; ///< at the run's end
    std::vector<std::vector<engine::Firing>> fired_;
    std::vector<std::vector<engine::Firing>> check_fired_;
    std::vector<std::size_t> to_pair_; ///< the sources that have fired since the last pairing
    bool barely_tighter_;
    bool following_ = true;
    std::uint64_t leading_firings_ = 0; ///< of whichever had more at the last sighting
    std::uint64_t noted_steps_ = 0;     ///< of the check
    Confirmation result_;
};

} // namespace

Confirmation confirm_once(const Problem& problem, const engine::Settings& settings,
                          const ConfirmOptions& options, const Pulse& pulse) {
    return RunAndCheck(problem, settings, options).run(pulse);
}

} // namespace stepwell::analysis
