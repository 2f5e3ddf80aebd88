#include "engine/interpreter/simd/kernels.hpp"
#include "model/graph/elementary.hpp"

#include <cmath>

namespace stepwell::engine {
namespace {

/// The compiler's own vectors, with functions applied lane by lane.
template <class T>
struct PortableMath {
    using Scalar = T;
    using Vector [[gnu::vector_size(16)]] = T;

    static Vector each_lane(Vector a, auto function) {
        for (std::size_t i = 0; i < sizeof(Vector) / sizeof(T); ++i)
            a[i] = function(i);
        return a;
    }
    static Vector sqrt(Vector a) {
        return each_lane(a, [&](std::size_t i) { return std::sqrt(a[i]); });
    }
    static Vector abs(Vector a) {
        return each_lane(a, [&](std::size_t i) { return std::abs(a[i]); });
    }
    static Vector floor(Vector a) {
        return each_lane(a, [&](std::size_t i) { return std::floor(a[i]); });
    }
    static unsigned nan_lanes(Vector a) {
        unsigned mask = 0;
        for (std::size_t i = 0; i < sizeof(Vector) / sizeof(T); ++i)
            mask |= std::isnan(a[i]) ? 1U << i : 0U;
        return mask;
    }
    template <model::Op Which>
    static Vector elementary(Vector a, Vector b) {
        return each_lane(a, [&](std::size_t i) { return model::elementary(Which, T{a[i]}, T{b[i]}); });
    }
};

} // namespace

constinit const InstructionSet portable_set{"portable", KernelsOver<PortableMath<float>>::kernels,
                                            KernelsOver<PortableMath<double>>::kernels};

} // namespace stepwell::engine
