#include "analysis/reference/agreement.hpp"

#include <algorithm>

namespace stepwell::analysis {
namespace {

/// Two runs are apart where they differ by this share of a variable's largest magnitude, and have parted once
/// they have been so for this share of the time.
constexpr double visible_difference = 1e-3;
constexpr double lasting_share = 0.02;
/// What errors of the size of a floor may add up to.
constexpr double floors_in_a_run = 1e6;
constexpr std::size_t rows_a_batch = 16;

} // namespace

engine::Settings confirming_settings(const engine::Settings& span, const MethodInfo* method, double rtol,
                                     double fewest_steps) {
    engine::Settings settings = controlled_settings(span, method, rtol);
    const double longest =
        std::max(std::abs(span.duration) / fewest_steps, 1e3 * epsilon * std::abs(span.start));
    settings.largest_step = span.largest_step > 0 ? std::min(span.largest_step, longest) : longest;
    settings.atol.clear();
    settings.max_steps = std::max<std::uint64_t>(span.max_steps, 20'000'000);
    settings.jogged = true;
    return settings;
}

Agreement::Agreement(const model::Model& model, double start)
    : model_(&model), start_(start), time_(start), magnitude_(model.columns.size()),
      difference_(magnitude_.size()), sizes_since_(magnitude_.size()),
      floor_(magnitude_.size(), std::numeric_limits<double>::min()), last_(magnitude_.size(), unknown),
      last_change_(magnitude_.size()), recent_(magnitude_.size()),
      groups_(model.groups.size(), {.agreed_until = start}), group_magnitude_(groups_.size()) {}

void Agreement::note_floors(std::span<const double> floors) {
    for (std::size_t i = 0; i < floors.size(); ++i)
        raise_to(floor_[model_->integrated[i].column], floors[i]);
}

void Agreement::note(double t, Row main, Row check, double steps) {
    const std::size_t batch = (rows_ / rows_a_batch) % 2;
    const bool begins_batch = rows_++ % rows_a_batch == 0;
    for (std::size_t i = 0; i < main.size(); ++i) {
        Recent& recent = recent_[i][batch] = begins_batch ? Recent{} : recent_[i][batch];
        if (!std::isfinite(main[i]) || !std::isfinite(check[i]))
            continue;
        // Once a contact holds a body still, how the runs differed in its last bounces is of no account.
        if (main[i] == 0 && check[i] == 0 && last_[i] == 0 && !model_->contacts.empty())
            recent_[i] = {};
        raise_to(magnitude_[i], std::abs(main[i]));
        last_change_[i] = std::abs(check[i] - std::exchange(last_[i], check[i]));
        lower_to(recent.low, check[i]);
        raise_to(recent.high, check[i]);
        const double difference = std::abs(main[i] - check[i]);
        sizes_since_[i] = difference > difference_[i] ? 0 : sizes_since_[i] + (steps * std::abs(check[i]));
        raise_to(difference_[i], difference);
        raise_to(recent.difference, difference);
        raise_to(recent.share, difference == 0 ? 0 : difference / std::max(size(i, check[i]), difference));
    }
    for (std::size_t g = 0; g < groups_.size(); ++g) {
        const model::Group& group = model_->groups[g];
        const double magnitude = group_magnitude_[g] = length(magnitude_, group);
        const double allowed =
            std::max(visible_difference * magnitude, floors_in_a_run * length(floor_, group));
        // What symmetry holds at exactly zero has no size for a difference to be visible beside.
        note_whether_apart(g, t, magnitude > 0 && distance(main, check, group) > allowed);
    }
    last_interval_ = std::abs(t - std::exchange(time_, t));
}

void Agreement::note_whether_apart(std::size_t group, double t, bool apart) {
    History& history = groups_[group];
    if (history.parted)
        return;
    const double elapsed = std::abs(t - start_);
    if (std::exchange(history.apart, apart) && apart) {
        history.time_apart += std::abs(t - time_);
        ++history.rows_apart;
    } else if (!apart && history.time_apart <= 0.05 * lasting_share * elapsed) {
        history = {.agreed_until = t};
    }
    history.parted = history.rows_apart >= 2 && history.time_apart > lasting_share * elapsed;
    if (history.parted && parted_state_ == nullptr &&
        model_->groups[group].kind != model::Group::Kind::output) {
        parted_state_ = &model_->groups[group];
    }
}

double Agreement::size(std::size_t column, double value) const {
    const auto& [one, other] = recent_[column];
    const double low = std::min({one.low, other.low, value});
    const double high = std::max({one.high, other.high, value});
    const bool passes_zero = (low < 0 && high > 0) || std::abs(value) <= 1e-4 * last_change_[column];
    return passes_zero ? std::max(-low, high) : std::abs(value);
}

double Agreement::recent_difference(std::size_t column, double size) const {
    const auto& [one, other] = recent_[column];
    return std::min(std::max(one.share, other.share) * size, std::max(one.difference, other.difference));
}

bool Agreement::has_healed_by_chance(double check_rtol, double main_rtol) const {
    for (std::size_t i = 0; i < difference_.size(); ++i) {
        if (is_integrated(model_->groups[model_->columns[i].group]) &&
            difference_[i] > 30 * main_rtol * magnitude_[i] &&
            check_rtol * sizes_since_[i] > 0.1 * difference_[i]) {
            return true;
        }
    }
    return false;
}

double Agreement::speed(std::size_t column) const {
    return last_interval_ > 0 && last_change_[column] > 0 ? last_change_[column] / last_interval_ : 0;
}

bool Agreement::is_noise(std::size_t column, double size) const {
    return size <= floors_in_a_run * floor_[column] ||
           (parted_state_ == nullptr && has_parted(model_->columns[column].group));
}

bool Agreement::is_negligible(std::size_t column, double size) const {
    const double largest = group_magnitude_[model_->columns[column].group];
    return is_noise(column, size) || largest == 0 || size <= 1e-3 * largest;
}

double Agreement::agreed_until() const {
    double until = time_;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
        const History& history = groups_[g];
        if (model_->groups[g].kind != model::Group::Kind::output && (history.parted || history.apart) &&
            std::abs(history.agreed_until - start_) < std::abs(until - start_)) {
            until = history.agreed_until;
        }
    }
    return until;
}

} // namespace stepwell::analysis
