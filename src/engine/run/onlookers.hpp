// Events, among many, that can't alter the run: they only count, log, or set held states that no rate or
// trigger reads. The driver doesn't stop at their roots, as each stop costs a pass over all the triggers.
// Each is located here from the few scalars that it reads, which are interpolated from samples of the path.
#pragma once

#include "engine/compiled_model.hpp"

#include <stepwell/control/watch.hpp>

#include <functional>
#include <span>
#include <vector>

namespace stepwell::engine {

template <std::floating_point T>
class Onlookers {
public:
    using State = std::vector<T>;
    using Path = std::function<const State&(double t)>;
    using Trigger = std::function<double(std::size_t event, double t, const State& y)>;
    /// `y` holds only what the event's own programs read.
    using Fire = std::function<void(std::size_t event, double t, State& y)>;

    /// Takes over those that are due at `stop`, but for any whose root is there.
    void locate(const CompiledModel& compiled, std::span<detail::Watch<double>> watches, double from,
                double stop, const Path& path, const Trigger& trigger);
    /// Fires those whose roots are no later than `t`, in order.
    void pass(double t, const Fire& fire);

private:
    /// Chebyshev-Lobatto points. Their polynomial has a higher degree than any method's order.
    static constexpr std::size_t nodes = 17;

    struct Crossing {
        std::size_t watch = 0;
        std::size_t event = 0;
        std::size_t first = 0; ///< of its inputs, in `scalars_`
        std::size_t end = 0;
        double t = 0;
    };

    void sample(const Path& path, double from, double to);
    State& state_for(const Crossing& crossing, double t);
    [[nodiscard]] double way_to(double t) const { return std::abs(t - times_.front()); }

    std::vector<Crossing> crossings_; ///< the next is the last
    std::vector<std::uint32_t> scalars_;
    std::array<double, nodes> times_{};
    std::vector<std::array<T, nodes>> samples_; ///< for each of `scalars_`
    State state_;
};

extern template class Onlookers<float>;
extern template class Onlookers<double>;

} // namespace stepwell::engine
