// `advance` works in double even for a caller who keeps floats. It remembers the digits that those leave out,
// so a body far from the origin creeps, slides and comes to rest as it would near it.
#pragma once

#include <stepwell/contact/obstacle.hpp>
#include <stepwell/state/system.hpp>

#include <array>
#include <type_traits>

namespace stepwell::detail::contact {

template <Vector V>
using Precise = std::array<Wide<V>, width_of<V>>;

/// The caller's vector, with the remembered digits of each component that the caller has left as it was.
template <Vector V>
Triple<Wide<V>> refined(const V& given, Triple<double> remembered) {
    const auto refine = [](ScalarOf<V> part, double known) {
        return static_cast<ScalarOf<V>>(known) == part ? Wide<V>{known} : Wide<V>{part};
    };
    const Triple<ScalarOf<V>> parts = to_triple(given);
    return {refine(parts.x, remembered.x), refine(parts.y, remembered.y), refine(parts.z, remembered.z)};
}

template <Vector V, class S>
V as_vector(Triple<S> triple) {
    V vector{};
    const Triple<ScalarOf<V>> rounded = converted<ScalarOf<V>>(triple);
    const std::array parts{rounded.x, rounded.y, rounded.z};
    std::size_t axis = 0;
    detail::each([&](ScalarOf<V>& part) { part = parts[axis++]; }, vector);
    return vector;
}

/// The acceleration that the caller's function of vectors `V` gives.
template <Vector V, class F, class S>
Triple<S> acceleration_at(F& function, TimeOf<V> t, Triple<S> position, Triple<S> velocity) {
    const TwoParts<V, V> y{as_vector<V>(position), as_vector<V>(velocity)};
    TwoParts<V, V> out = y;
    SystemOf<F&, V, V>{{}, function}.force(t, y, out);
    return converted<S>(to_triple(out.second));
}

/// The caller's function as one of vectors `W`.
template <Vector V, Vector W, class F>
auto force_in(F& function) {
    if constexpr (SystemOf<F&, V, V>::reads_velocity) {
        return [&function](TimeOf<V> t, const W& x, const W& v) {
            return as_vector<W>(acceleration_at<V>(function, t, to_triple(x), to_triple(v)));
        };
    } else {
        return [&function](TimeOf<V> t, const W& x) {
            return as_vector<W>(acceleration_at<V>(function, t, to_triple(x), {}));
        };
    }
}

} // namespace stepwell::detail::contact
