#include "engine/run/any_stepper.hpp"

#include <stepwell/control/implicit_stepper.hpp>

namespace stepwell::engine {

template <std::floating_point T>
struct OpaqueImplicitStepper<T>::Inner {
    detail::ImplicitStepper<detail::RunTimeWeights<T>, State> stepper;
};

template <std::floating_point T>
OpaqueImplicitStepper<T>::OpaqueImplicitStepper() = default;
template <std::floating_point T>
OpaqueImplicitStepper<T>::OpaqueImplicitStepper(const detail::RunTimeWeights<T>& weights)
    : inner_(std::make_unique<Inner>(Inner{decltype(Inner::stepper)(weights)})) {}
template <std::floating_point T>
OpaqueImplicitStepper<T>::OpaqueImplicitStepper(const OpaqueImplicitStepper& other)
    : inner_(other.inner_ ? std::make_unique<Inner>(*other.inner_) : nullptr) {}
template <std::floating_point T>
OpaqueImplicitStepper<T>::OpaqueImplicitStepper(OpaqueImplicitStepper&& other) noexcept = default;
template <std::floating_point T>
OpaqueImplicitStepper<T>&
OpaqueImplicitStepper<T>::operator=(OpaqueImplicitStepper&& other) noexcept = default;
template <std::floating_point T>
OpaqueImplicitStepper<T>::~OpaqueImplicitStepper() = default;

template <std::floating_point T>
const detail::Table& OpaqueImplicitStepper<T>::table() const {
    return inner_->stepper.table();
}
template <std::floating_point T>
std::uint64_t OpaqueImplicitStepper<T>::evaluations() const {
    return inner_->stepper.evaluations();
}
template <std::floating_point T>
auto OpaqueImplicitStepper<T>::error() -> State& {
    return inner_->stepper.error();
}
template <std::floating_point T>
void OpaqueImplicitStepper<T>::adopt(const State& y) {
    inner_->stepper.adopt(y);
}
template <std::floating_point T>
void OpaqueImplicitStepper<T>::begin(Equations<T>& system, double t, const State& y) {
    inner_->stepper.begin(system, t, y);
}
template <std::floating_point T>
Status OpaqueImplicitStepper<T>::attempt(Equations<T>& system, const Tick& tick, const PointOf<T>& from,
                                         PointOf<T>& to) {
    return inner_->stepper.attempt(system, tick, from, to);
}
template <std::floating_point T>
double OpaqueImplicitStepper<T>::squared_error(Equations<T>& system, const Tick& tick, const State& from,
                                               const State& to, const detail::Tolerance<State>& tolerance) {
    return inner_->stepper.squared_error(system, tick, from, to, tolerance);
}
template <std::floating_point T>
bool OpaqueImplicitStepper<T>::respond(State& change) {
    return inner_->stepper.respond(change);
}
template <std::floating_point T>
void OpaqueImplicitStepper<T>::interpolate(Equations<T>& system, const Tick& tick, const State& from,
                                           double t, State& out) {
    inner_->stepper.interpolate(system, tick, from, t, out);
}
template <std::floating_point T>
std::size_t OpaqueImplicitStepper<T>::culprit(const State& to) const {
    return inner_->stepper.culprit(to);
}

template class OpaqueImplicitStepper<float>;
template class OpaqueImplicitStepper<double>;

} // namespace stepwell::engine
