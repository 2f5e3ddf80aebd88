#include "engine/run/any_stepper.hpp"

#include <stepwell/control/implicit_stepper.hpp>

namespace stepwell::engine {

template <std::floating_point T>
struct WalledStepper<T>::Inner {
    detail::ImplicitStepper<detail::Loaded<T>, State> stepper;
};

template <std::floating_point T>
WalledStepper<T>::WalledStepper() = default;
template <std::floating_point T>
WalledStepper<T>::WalledStepper(const detail::Loaded<T>& weights)
    : inner_(std::make_unique<Inner>(Inner{decltype(Inner::stepper)(weights)})) {}
template <std::floating_point T>
WalledStepper<T>::WalledStepper(const WalledStepper& other)
    : inner_(other.inner_ ? std::make_unique<Inner>(*other.inner_) : nullptr) {}
template <std::floating_point T>
WalledStepper<T>::WalledStepper(WalledStepper&& other) noexcept = default;
template <std::floating_point T>
WalledStepper<T>& WalledStepper<T>::operator=(WalledStepper&& other) noexcept = default;
template <std::floating_point T>
WalledStepper<T>::~WalledStepper() = default;

template <std::floating_point T>
const detail::Table& WalledStepper<T>::table() const {
    return inner_->stepper.table();
}
template <std::floating_point T>
std::uint64_t WalledStepper<T>::evaluations() const {
    return inner_->stepper.evaluations();
}
template <std::floating_point T>
auto WalledStepper<T>::error() -> State& {
    return inner_->stepper.error();
}
template <std::floating_point T>
void WalledStepper<T>::adopt(const State& y) {
    inner_->stepper.adopt(y);
}
template <std::floating_point T>
void WalledStepper<T>::begin(Equations<T>& system, double t, const State& y) {
    inner_->stepper.begin(system, t, y);
}
template <std::floating_point T>
Status WalledStepper<T>::attempt(Equations<T>& system, const Tick& tick, const PointOf<T>& from,
                                 PointOf<T>& to) {
    return inner_->stepper.attempt(system, tick, from, to);
}
template <std::floating_point T>
double WalledStepper<T>::squared_error(Equations<T>& system, const Tick& tick, const State& from,
                                       const State& to, const detail::Tolerance<State>& tolerance) {
    return inner_->stepper.squared_error(system, tick, from, to, tolerance);
}
template <std::floating_point T>
bool WalledStepper<T>::respond(State& change) {
    return inner_->stepper.respond(change);
}
template <std::floating_point T>
void WalledStepper<T>::interpolate(Equations<T>& system, const Tick& tick, const State& from, double t,
                                   State& out) {
    inner_->stepper.interpolate(system, tick, from, t, out);
}
template <std::floating_point T>
std::size_t WalledStepper<T>::culprit(const State& to) const {
    return inner_->stepper.culprit(to);
}

template class WalledStepper<float>;
template class WalledStepper<double>;

} // namespace stepwell::engine
