// Lets a run pass a kink whose guard hovers within the integration error of zero, as a diode's current does.
//
// That error alone would flip the switch again and again while the time stands still. The guard then gets a
// slack of about the tolerance, until it is left in peace. Where the rates jump there is none: that is
// chatter.
#pragma once

#include "engine/run/simulation.hpp"

#include <stepwell/control/watch.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace stepwell::engine {

class Hysteresis {
public:
    Hysteresis() = default;
    Hysteresis(const Settings& settings, std::size_t guards)
        : guards_(guards), atol_(guards == 0 ? std::vector<double>() : settings.atol), rtol_(settings.rtol),
          span_(std::abs(settings.duration)) {}

    [[nodiscard]] double slack(std::size_t guard) const { return guards_[guard].slack; }
    [[nodiscard]] bool has_slack() const {
        return std::ranges::any_of(guards_, [](const Guard& guard) { return guard.slack != 0; });
    }

    /// Counts the guards that are due. True if one has just become restless.
    bool note_flips(std::span<const detail::Watch<double>> watches, double t) {
        bool any = false;
        for (std::size_t i = 0; i < guards_.size(); ++i) {
            if (Guard& guard = guards_[i]; watches[i].due) {
                const double gap = std::abs(t - std::exchange(guard.last_flip, t));
                guard.quick_flips =
                    gap <= (watches[i].never_left() ? 1e-6 : 1e-9) * span_ ? guard.quick_flips + 1 : 0;
                guard.slack = gap <= 1e-6 * span_ ? guard.slack : 0;
                any = any || guard.restless();
            }
        }
        return any;
    }

    /// `y`, moved by about its tolerance. The weights differ so that differences of scalars move too.
    template <std::floating_point T>
    [[nodiscard]] std::vector<T> nudged(std::vector<T> y) const {
        for (std::size_t i = 0; i < y.size(); ++i) {
            const double weight = 1 + std::fmod(0.6180339887498949 * static_cast<double>(i), 1.0);
            const double atol = atol_.empty() ? 0 : atol_[i];
            y[i] += static_cast<T>(weight * (atol + (rtol_ * std::abs(y[i]))));
        }
        return y;
    }

    /// Gives each restless guard the distance between its values at a state and at the nudged state.
    void loosen(std::span<const detail::Watch<double>> here, std::span<const detail::Watch<double>> beside) {
        for (std::size_t i = 0; i < guards_.size(); ++i) {
            if (const double distance = std::abs(beside[i].value - here[i].value);
                guards_[i].restless() && std::isfinite(distance)) {
                guards_[i].slack = distance;
            }
        }
    }

private:
    struct Guard {
        double last_flip = detail::huge<double>;
        double slack = 0;
        int quick_flips = 0;

        [[nodiscard]] bool restless() const { return quick_flips >= 4 && slack == 0; }
    };

    std::vector<Guard> guards_;
    std::vector<double> atol_;
    double rtol_ = 0;
    double span_ = 0;
};

/// The rates under one set of modes: at a switch, and a tolerance away from it.
template <std::floating_point T>
struct RatesNearSwitch {
    std::vector<T> here;
    std::vector<T> beside;

    /// At a kink two modes agree on the switch and part away from it. At a jump they differ as much in both.
    [[nodiscard]] bool meet(const RatesNearSwitch& other) const {
        for (std::size_t i = 0; i < here.size(); ++i)
            if (!(2 * std::abs(here[i] - other.here[i]) <= std::abs(beside[i] - other.beside[i])))
                return false;
        return true;
    }
};

} // namespace stepwell::engine
