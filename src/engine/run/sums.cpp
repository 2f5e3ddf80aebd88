#include "engine/run/sums.hpp"

#include "engine/interpreter/block.hpp"
#include "engine/interpreter/simd.hpp"

namespace stepwell::engine {
namespace {

/// Does the whole groups of a long sum as if they were lanes, and gives the scalars in them.
template <std::floating_point T>
[[gnu::noinline]] std::size_t add_up_in_vectors(BlockSum<T> sum, T h) {
    std::array<T, lane_group> steps;
    steps.fill(h);
    sum.h = steps.data();
    sum.size -= sum.size % lane_group;
    kernels_of<T>(chosen_instruction_set()).sum(sum, lane_group);
    return sum.size;
}

} // namespace

template <std::floating_point T>
void add_up(const BlockSum<T>& sum, T h) {
    const T factor = sum.count == 1 ? h * sum.weights[0] : h;
    for (std::size_t i = sum.size >= lane_group ? add_up_in_vectors(sum, h) : 0; i < sum.size; ++i) {
        T increment = 0;
        if (sum.count != 0) {
            T total = sum.count == 1 ? sum.terms[0][i] : sum.weights[0] * sum.terms[0][i];
            for (std::size_t n = 1; n < sum.count; ++n)
                total += sum.weights[n] * sum.terms[n][i];
            increment = factor * total;
        }
        if (sum.carry_out != nullptr) {
            const T due = increment + sum.carry[i];
            const T total = sum.base[i] + due;
            sum.carry_out[i] = due - (total - sum.base[i]);
            sum.out[i] = total;
        } else {
            sum.out[i] = sum.base != nullptr ? sum.base[i] + increment : increment;
        }
    }
}

template void add_up(const BlockSum<float>&, float);
template void add_up(const BlockSum<double>&, double);

} // namespace stepwell::engine
