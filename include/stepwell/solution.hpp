// A whole solution, kept to evaluate at any time afterwards.
#pragma once

#include <stepwell/integrate.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace stepwell {

namespace detail {
template <class Solution>
struct Keep;
}

/// Lists the types of the run's variables: `Solution<Y>`, `Solution<X, X>` or `Solution<X, X, W>`. It holds a
/// polynomial for each step, of the order of the method's dense output, and no reference to the model.
template <detail::State... Parts>
class Solution {
    using S = detail::Bundle<Parts...>;
    using Time = detail::TimeOf<S>;

public:
    /// The variable, or a tuple of the variables, at `t`; nothing outside the part of the span that was run.
    /// At an event that changed the state, it is the state after the event, unless the run ended there.
    [[nodiscard]] auto at(Time t) const -> std::optional<decltype(detail::unbundle(std::declval<S>()))> {
        if (ends_.size() == 1 && t == ends_.front())
            return detail::unbundle(samples_.front());
        if (ends_.size() < 2 || !(way_ * t >= way_ * ends_.front() && way_ * t <= way_ * ends_.back()))
            return std::nullopt;
        const auto next = std::upper_bound(ends_.begin(), ends_.end() - 1, t,
                                           [this](Time a, Time b) { return way_ * a < way_ * b; });
        const auto piece = static_cast<std::size_t>(next - ends_.begin()) - 1;
        return detail::unbundle(evaluate(piece, (t - ends_[piece]) / (ends_[piece + 1] - ends_[piece])));
    }

private:
    friend struct detail::Keep<Solution>;

    /// Lagrange's form, on the differences from the first sample so that it rounds least.
    [[nodiscard]] S evaluate(std::size_t piece, Time s) const {
        const S* samples = &samples_[piece * nodes_.size()];
        S y = samples[0];
        for (std::size_t j = 1; j < nodes_.size(); ++j) {
            Time weight = 1;
            for (std::size_t m = 0; m < nodes_.size(); ++m)
                weight *= m == j ? 1 : (s - nodes_[m]) / (nodes_[j] - nodes_[m]);
            detail::each([weight]<class L>(L& out, L here,
                                           L first) { out += static_cast<L>(weight) * (here - first); },
                         y, samples[j], samples[0]);
        }
        return y;
    }

    /// Samples the dense output at Chebyshev points. A run that was rolled back records over its old future.
    template <class Driver>
    void record(Driver& driver, Time end) {
        const Time begin = driver.time();
        if (nodes_.empty()) {
            const detail::Table& table = driver.pacer().table();
            const auto degree =
                table.dense_rows != 0 ? table.dense_rows : static_cast<std::size_t>(table.order) + 1;
            for (std::size_t j = 0; j <= degree; ++j)
                nodes_.push_back((1 - std::cos(std::acos(Time(-1)) * Time(j) / Time(degree))) / 2);
            way_ = driver.pacer().tick().dt < 0 ? -1 : 1;
        }
        while (!ends_.empty() && way_ * ends_.back() > way_ * begin + detail::instant_width(begin, begin))
            ends_.pop_back();
        if (ends_.empty())
            ends_.push_back(begin);
        samples_.resize((ends_.size() - 1) * nodes_.size());
        if (end == begin) {
            samples_.push_back(driver.state()); // all there is of a run that ends where it starts
            return;
        }
        for (const Time node : nodes_)
            samples_.push_back(driver.state_at(node == 1 ? end : begin + node * (end - begin)));
        ends_.push_back(end);
    }

    std::vector<Time> nodes_;
    std::vector<Time> ends_;
    std::vector<S> samples_;
    Time way_ = 1;
};

template <class Solution>
struct detail::Keep {
    static constexpr WatchKind kind = WatchKind::none;
    Solution* solution;

    template <class Driver>
    void passing(Driver& driver, typename Driver::Time until) const {
        constexpr bool fits = std::same_as<typename Driver::S, typename Solution::S>;
        static_assert(fits,
                      "stepwell: a Solution lists the types of the variables: <Y>, <X, X> or <X, X, W>");
        if constexpr (fits)
            solution->record(driver, until);
    }
};

/// A handler that empties `solution` and records the run in it.
template <class... Parts>
[[nodiscard]] detail::Keep<Solution<Parts...>> keep(Solution<Parts...>& solution) {
    solution = {};
    return {&solution};
}

} // namespace stepwell
