#include "engine/constraint/ties.hpp"

#include "engine/constraint/constraints.hpp"

namespace stepwell::engine {

template <std::floating_point S>
void BodyTies<S>::note(std::span<Body> bodies, detail::contact::Triple<S> Body::* member, bool spreads) {
    const auto each_scalar = [&](const auto& visit) {
        for (std::size_t i = 0; i < velocities.size(); ++i) {
            auto& [x, y, z] = bodies[i].*member;
            const std::array parts{&x, &y, &z};
            for (std::size_t axis = 0; axis < velocities[i].second; ++axis)
                visit(*parts.at(axis), velocities[i].first + axis);
        }
    };
    noted_.resize(2 * constraints->manifold().mechanism().positions);
    change_.resize(noted_.size());
    if (spreads) {
        each_scalar([&](S value, std::size_t slot) { change_[slot] = value - noted_[slot]; });
        constraints->spread(change_);
        each_scalar(
            [&](S& value, std::size_t slot) { value = static_cast<S>(noted_[slot] + change_[slot]); });
    }
    each_scalar([&](S value, std::size_t slot) { noted_[slot] = value; });
}

template class BodyTies<float>;
template class BodyTies<double>;

} // namespace stepwell::engine
