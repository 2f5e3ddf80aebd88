#include "peer.hpp"
#include "peers/vector.hpp"

#include <stepwell/methods/nystrom_pairs.hpp>

namespace stepwell::bench {
namespace {

constexpr const detail::Table& table = detail::rkn12_table;
constexpr std::size_t copies = 4; ///< in flight, to hide the wait for the square root

/// x^(-1/22) within a few percent, from the bits.
Vector growth_for(Vector x) {
    constexpr std::int64_t one = 0x3FF0000000000000;
    const Whole logarithm = Whole(x) - one;
    return Vector(one - ((logarithm >> 5) + (logarithm >> 6)));
}

struct Orbits {
    std::array<Vector, 2> x{};
    std::array<Vector, 2> v{};
    std::array<std::array<Vector, 2>, table.stages> k{};
    Vector left{}; ///< of the time
    Vector h{};

    template <detail::Role Role, std::size_t Stage = 0>
    [[nodiscard]] Vector sum(std::size_t axis) const {
        constexpr auto terms = detail::terms_of<double>(table, Role, Stage);
        Vector total = terms.weight[0] * k[terms.index[0]][axis];
        detail::repeat(detail::Index<1>{}, detail::Index<terms.count>{},
                       [&](auto j) { total += terms.weight[j] * k[terms.index[j]][axis]; });
        return total;
    }

    template <std::size_t Stage>
    void stage() {
        constexpr auto fraction = static_cast<double>(table.c[Stage]);
        std::array<Vector, 2> at = x;
        if constexpr (Stage != 0)
            for (std::size_t axis = 0; axis < 2; ++axis)
                at[axis] += h * ((fraction * v[axis]) + (h * sum<detail::Role::a, Stage>(axis)));
        const Vector square = (at[0] * at[0]) + (at[1] * at[1]);
        const Vector factor = -1 / (square * root(square));
        k[Stage] = {at[0] * factor, at[1] * factor};
    }

    /// Gives the lanes that have reached the end.
    Whole judge(double tolerance) {
        using detail::Role;
        Vector squares = Vector{} + 1e-10;
        const auto add = [&](Vector error, Vector value) {
            const Vector scaled = error / (tolerance + (tolerance * (value < 0 ? -value : value)));
            squares += 0.25 * scaled * scaled;
        };
        for (std::size_t axis = 0; axis < 2; ++axis) {
            add(h * h * sum<Role::e>(axis), x[axis]);
            add(h * sum<Role::e_velocity>(axis), v[axis]);
        }
        const Vector taken = squares <= 1 ? h : 0;
        for (std::size_t axis = 0; axis < 2; ++axis) {
            x[axis] += taken * (v[axis] + (taken * sum<Role::b>(axis)));
            v[axis] += taken * sum<Role::b_velocity>(axis);
        }
        left -= taken;
        h *= 0.8 * growth_for(squares);
        h = h < left ? h : left;
        return left == 0;
    }
};

} // namespace

[[gnu::flatten]] std::vector<double> orbits_by_hand(std::vector<Orbit> orbits, double to, double tolerance) {
    for (std::size_t first = 0; first < orbits.size(); first += copies * width) {
        std::array<Orbits, copies> block;
        for (std::size_t i = 0; i < copies * width; ++i) {
            Orbits& some = block[i / width];
            for (std::size_t axis = 0; axis < 2; ++axis) {
                some.x[axis][i % width] = orbits[first + i][axis];
                some.v[axis][i % width] = orbits[first + i][2 + axis];
            }
            some.left[i % width] = to;
            some.h[i % width] = 0.05;
        }
        for (Whole ended{}; !all_of(ended);) {
            detail::repeat(detail::Index<0>{}, detail::Index<table.stages>{},
                           [&]<std::size_t I>(detail::Index<I>) {
                               for (Orbits& some : block)
                                   some.stage<I>();
                           });
            ended = ~Whole{};
            for (Orbits& some : block)
                ended &= some.judge(tolerance);
        }
        for (std::size_t i = 0; i < copies * width; ++i) {
            const Orbits& some = block[i / width];
            const std::size_t lane = i % width;
            orbits[first + i] = {some.x[0][lane], some.x[1][lane], some.v[0][lane], some.v[1][lane]};
        }
    }
    return flat(orbits);
}

} // namespace stepwell::bench
