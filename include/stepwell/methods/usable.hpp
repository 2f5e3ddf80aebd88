// Whether a method, a function and a state go together. Each misuse gets one message.
#pragma once

#include <stepwell/methods/table.hpp>
#include <stepwell/state/system.hpp>

namespace stepwell::detail {

/// Defined in <stepwell/implicit.hpp>.
template <class Unused>
struct ImplicitSupport;

template <AnyMethod M, class F, class... Parts>
consteval bool usable() {
    if constexpr (!(State<Parts> && ...)) {
        static_assert((State<Parts> && ...),
                      "stepwell: a state is made of float, double or long double: a number, an array or "
                      "vector of states (not a span), or a struct with `static auto fields(auto& s) { return "
                      "std::tie(s.a, s.b); }`");
        return false;
    } else if constexpr (!(std::semiregular<Parts> && ...)) {
        static_assert((std::semiregular<Parts> && ...),
                      "stepwell: a state must be non-const, copyable and default-constructible");
        return false;
    } else if constexpr (!SystemChoice<F, TimeOf<Bundle<Parts...>>, Parts...>::valid) {
        static_assert(sizeof...(Parts) != 1, "stepwell: the rates must be callable as f(t, y); wrap a "
                                             "function that writes to an argument in stepwell::in_place");
        static_assert(sizeof...(Parts) != 2,
                      "stepwell: the acceleration must be callable as a(t, x) or as a(t, x, v), and not as "
                      "both: its arity says whether it reads the velocity");
        static_assert(sizeof...(Parts) != 3, "stepwell: a mixed system must be callable as f(t, x, v, w), "
                                             "and return the pair of the acceleration and the rates of w");
        return false;
    } else if constexpr (!SystemChoice<F, TimeOf<Bundle<Parts...>>, Parts...>::returns) {
        static_assert(sizeof...(Parts) == 0,
                      "stepwell: the function must return its result, or be wrapped in stepwell::in_place");
        return false;
    } else if constexpr (SystemChoice<F, TimeOf<Bundle<Parts...>>, Parts...>::loses_result) {
        static_assert(sizeof...(Parts) == 0, "stepwell: an in_place function must take its result by plain "
                                             "reference, as `Y& rates`: what it writes to a copy is lost");
        return false;
    } else {
        using System = SystemOf<F, Parts...>;
        constexpr bool order_fits = System::second_order || !M::second_order_only;
        constexpr bool velocity_fits = !System::reads_velocity || M::velocity_table.accepts_velocity;
        constexpr bool solver_included = !M::implicit || requires { sizeof(ImplicitSupport<F>); };
        static_assert(order_fits, "stepwell: this method needs a position and a velocity; for y' = f(t, y) "
                                  "use a Runge-Kutta method such as rk4");
        static_assert(velocity_fits, "stepwell: this method loses its order when the force reads the "
                                     "velocity; use verlet, leapfrog or a Runge-Kutta method such as rk4");
        static_assert(solver_included, "stepwell: an implicit method needs #include <stepwell/implicit.hpp>");
        return order_fits && velocity_fits && solver_included;
    }
}

} // namespace stepwell::detail
