#include "engine/run/onlookers.hpp"

#include <stepwell/control/root.hpp>

#include <algorithm>

namespace stepwell::engine {

template <std::floating_point T>
void Onlookers<T>::locate(const CompiledModel& compiled, std::span<detail::Watch<double>> watches,
                          double from, double stop, const Path& path, const Trigger& trigger) {
    crossings_.clear();
    scalars_.clear();
    for (std::size_t i = 0; i < watches.size(); ++i) {
        if (!watches[i].onlooker || !watches[i].due)
            continue;
        Crossing crossing{.watch = i, .event = compiled.watched_events[i], .first = scalars_.size()};
        compiled.reactions[crossing.event].each_program([&](ProgramId id) {
            for (const Program::Input input : compiled.programs[id]->state)
                scalars_.push_back(input.index);
        });
        crossing.end = scalars_.size();
        crossings_.push_back(crossing);
    }
    if (crossings_.empty())
        return;
    sample(path, from, stop);
    const double blur =
        (64 * detail::epsilon<double> * std::abs(stop)) + (16 * detail::epsilon<T> * way_to(stop));
    for (Crossing& crossing : crossings_) {
        detail::Watch<double>& watch = watches[crossing.watch];
        const auto at = [&](double t) { return trigger(crossing.event, t, state_for(crossing, t)); };
        detail::RootBracket<double> bracket({watch.appointment, at(watch.appointment)},
                                            {stop, watch.samples[0]}, from, detail::epsilon<T>);
        while (!bracket.done()) {
            const double value = at(bracket.probe());
            bracket.update(value, !(value * watch.fired_from > 0));
        }
        crossing.t = bracket.after().t;
        watch.due = std::abs(stop - crossing.t) <= blur;
        watch.fired_from = 0;
    }
    std::erase_if(crossings_, [&](const Crossing& crossing) { return watches[crossing.watch].due; });
    // Roots within rounding of each other are one instant, where the file's order holds.
    const auto sort = [&] {
        std::ranges::sort(crossings_, std::greater(), [&](const Crossing& crossing) {
            return std::pair(way_to(crossing.t), crossing.event);
        });
    };
    sort();
    for (std::size_t k = 1; k < crossings_.size(); ++k)
        if (std::abs(crossings_[k].t - crossings_[k - 1].t) <= blur)
            crossings_[k].t = crossings_[k - 1].t;
    sort();
}

template <std::floating_point T>
void Onlookers<T>::pass(double t, const Fire& fire) {
    for (; !crossings_.empty() && way_to(crossings_.back().t) <= way_to(t); crossings_.pop_back())
        fire(crossings_.back().event, crossings_.back().t, state_for(crossings_.back(), crossings_.back().t));
}

template <std::floating_point T>
void Onlookers<T>::sample(const Path& path, double from, double to) {
    // (1 - cos(pi k / 16)) / 2
    constexpr std::array<double, 9> shares{0,
                                           0.009607359798384785,
                                           0.03806023374435663,
                                           0.08426519384872738,
                                           0.14644660940672624,
                                           0.22221488349019886,
                                           0.3086582838174551,
                                           0.40245483899193585,
                                           0.5};
    samples_.resize(scalars_.size());
    for (std::size_t n = 0; n < nodes; ++n) {
        times_[n] =
            n < shares.size() ? from + (shares[n] * (to - from)) : to - (shares[nodes - 1 - n] * (to - from));
        const State& y = path(times_[n]);
        state_.resize(y.size());
        for (std::size_t k = 0; k < scalars_.size(); ++k)
            samples_[k][n] = y[scalars_[k]];
    }
}

// The barycentric formula (Berrut and Trefethen 2004), on the changes from the nearest sample.
template <std::floating_point T>
auto Onlookers<T>::state_for(const Crossing& crossing, double t) -> State& {
    std::array<double, nodes> weights{};
    double total = 0;
    std::size_t nearest = 0;
    for (std::size_t n = 0; n < nodes; ++n) {
        weights[n] = (n % 2 == 0 ? 1 : -1) * (n % (nodes - 1) == 0 ? 0.5 : 1) / (t - times_[n]);
        total += weights[n];
        nearest = std::abs(t - times_[n]) < std::abs(t - times_[nearest]) ? n : nearest;
    }
    for (std::size_t k = crossing.first; k < crossing.end; ++k) {
        double change = 0;
        for (std::size_t n = 0; n < nodes && std::isnormal(total); ++n)
            change += weights[n] / total * (samples_[k][n] - samples_[k][nearest]);
        state_[scalars_[k]] = samples_[k][nearest] + static_cast<T>(change);
    }
    return state_;
}

template class Onlookers<float>;
template class Onlookers<double>;

} // namespace stepwell::engine
