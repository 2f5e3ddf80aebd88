// A run's constraints, as its contacts see them.
#pragma once

#include <stepwell/contact/pair.hpp>

#include <vector>

namespace stepwell::engine {

class Constraints;

template <std::floating_point S>
class BodyTies final : public detail::contact::Ties<S> {
public:
    using Body = detail::contact::Body<S>;

    /// Where each body's velocity is in the state, and its width; the ground's is 0. None if no contact is
    /// tied.
    std::vector<std::pair<std::size_t, std::size_t>> velocities;
    Constraints* constraints = nullptr;

    void note(std::span<Body> bodies, detail::contact::Triple<S> Body::* member, bool spreads) override;

private:
    std::vector<double> noted_;
    std::vector<double> change_;
};

extern template class BodyTies<float>;
extern template class BodyTies<double>;

} // namespace stepwell::engine
