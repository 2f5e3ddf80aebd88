// How far a run and the one that confirms it agree, as they go. The reference and `confirm` both rest on it.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/rows.hpp"

#include <array>
#include <optional>
#include <vector>

namespace stepwell::analysis {

/// The settings of a run that confirms another over the same span. It shares none of that run's steps,
/// absolute tolerances or roundings.
engine::Settings confirming_settings(const engine::Settings& span, const MethodInfo* method, double rtol,
                                     double fewest_steps);

class Agreement {
public:
    Agreement(const model::Model& model, double start);

    /// The two runs' rows at one time, which is no earlier than the last, and the check's steps since that.
    void note(double t, Row main, Row check, double steps = 0);
    /// A run's `Simulation::floors`. A difference that these explain is no disagreement.
    void note_floors(std::span<const double> floors);

    /// Of each column, the largest so far.
    [[nodiscard]] Row magnitude() const { return magnitude_; }
    [[nodiscard]] Row difference() const { return difference_; }

    /// What a column's error is to be judged against: its value, or its recent amplitude if it passes zero.
    [[nodiscard]] double size(std::size_t column, double value) const;
    /// The largest recent difference, scaled down if the column has shrunk to this size since.
    [[nodiscard]] double recent_difference(std::size_t column, double size) const;
    /// How quickly the column was last seen to change.
    [[nodiscard]] double speed(std::size_t column) const;
    /// Whether no run could give a column of this size a digit: it is down at its floor, or is an output that
    /// the runs never agreed on though their states do, as with a sum that cancels.
    [[nodiscard]] bool is_noise(std::size_t column, double size) const;
    /// Whether it is that, or tiny beside what it has been.
    [[nodiscard]] bool is_negligible(std::size_t column, double size) const;

    /// Whether the runs have differed visibly in a group for a good part of the way, as they do with chaos.
    /// They may meet again, but then by chance. A steep front that one passes a moment later doesn't count.
    [[nodiscard]] bool has_parted(std::size_t group) const { return groups_[group].parted; }
    /// The first state or velocity to have parted.
    [[nodiscard]] const model::Group* parted_state() const { return parted_state_; }
    /// The last time before the states began to differ, if they do now or have parted; else the last time
    /// noted.
    [[nodiscard]] double agreed_until() const;

    /// Whether the runs' states have come together again by no more than the check may have erred since. Both
    /// may then have lost a faint vibration, a little in each step.
    [[nodiscard]] bool has_healed_by_chance(double check_rtol, double main_rtol) const;

    /// The largest that the run's floor for this column has been.
    [[nodiscard]] double floor(std::size_t column) const { return floor_[column]; }

private:
    struct Recent {
        double low = unbounded;
        double high = -unbounded;
        double difference = 0;
        double share = 0; ///< of the size at the time
    };
    struct History {
        double agreed_until = 0;
        double time_apart = 0;
        int rows_apart = 0;
        bool apart = false;
        bool parted = false;
    };

    void note_whether_apart(std::size_t group, double t, bool apart);

    const model::Model* model_;
    double start_;
    double time_;
    double last_interval_ = 0;
    std::vector<double> magnitude_;
    std::vector<double> difference_;
    std::vector<double>
        sizes_since_; ///< a column's magnitude, summed over the steps since its largest difference
    std::vector<double> floor_;
    std::vector<double> last_;
    std::vector<double> last_change_;
    std::vector<std::array<Recent, 2>> recent_; ///< two batches of rows; the older is dropped in turn
    std::size_t rows_ = 0;
    std::vector<History> groups_;
    std::vector<double> group_magnitude_;
    const model::Group* parted_state_ = nullptr;
};

} // namespace stepwell::analysis
