// Every kind of state, on one method of each explicit family.
#include "library/allocations.hpp"

#include <stepwell/step.hpp>

#include <Eigen/Core>
#include <SFML/System/Vector2.hpp>
#include <SFML/System/Vector3.hpp>
#include <glm/mat2x2.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

struct Ship {
    glm::vec2 place{};
    float fuel = 0;
    static auto fields(auto& s) { return std::tie(s.place, s.fuel); }
};

/// Stands for a type that its user can't edit.
struct Foreign {
    double angle = 0;
    double rate = 0;
};
auto fields(Foreign& f) {
    return std::tie(f.angle, f.rate);
}

struct Fleet {
    std::vector<Ship> ships;
    std::array<Eigen::Vector2d, 2> beacons;
    Foreign radar;
    static auto fields(auto& f) { return std::tie(f.ships, f.beacons, f.radar); }
};

// A kind makes a state, and lists its scalars without the library's help.
template <class Real>
struct NumberKind {
    static Real make() { return 0; }
    static void scalars(Real& s, auto visit) { visit(s); }
};
template <class S, int Count>
struct IndexedKind {
    static S make() { return S{}; }
    static void scalars(S& s, auto visit) {
        for (int i = 0; i < Count; ++i)
            visit(s[i]);
    }
};
template <class S>
struct SizedKind : IndexedKind<S, 5> {
    static S make() { return S(5); }
};
struct EigenMatrixKind {
    static Eigen::Matrix2d make() { return Eigen::Matrix2d::Zero(); }
    static void scalars(Eigen::Matrix2d& s, auto visit) { visit(s(0, 0), s(0, 1), s(1, 0), s(1, 1)); }
};
struct GlmMatrixKind {
    static glm::mat2 make() { return {0, 0, 0, 0}; }
    static void scalars(glm::mat2& s, auto visit) { visit(s[0].x, s[0].y, s[1].x, s[1].y); }
};
struct Sfml2Kind {
    static sf::Vector2f make() { return {}; }
    static void scalars(sf::Vector2f& s, auto visit) { visit(s.x, s.y); }
};
struct Sfml3Kind {
    static sf::Vector3f make() { return {}; }
    static void scalars(sf::Vector3f& s, auto visit) { visit(s.x, s.y, s.z); }
};
struct ShipKind {
    static Ship make() { return {}; }
    static void scalars(Ship& s, auto visit) { visit(s.place.x, s.place.y, s.fuel); }
};
struct FleetKind {
    static Fleet make() { return {.ships = std::vector<Ship>(2), .beacons = {{{0, 0}, {0, 0}}}}; }
    static void scalars(Fleet& s, auto visit) {
        for (Ship& ship : s.ships)
            ShipKind::scalars(ship, visit);
        visit(s.beacons[0].x(), s.beacons[0].y(), s.beacons[1].x(), s.beacons[1].y(), s.radar.angle,
              s.radar.rate);
    }
};

template <class Kind>
class EveryState : public testing::Test {
protected:
    using S = decltype(Kind::make());

    /// Calls `visit(scalar, n)` for n = 1, 2, ...
    static void numbered(S& state, auto visit) {
        int n = 0;
        Kind::scalars(state, [&](auto&... scalar) { (visit(scalar, ++n), ...); });
    }

    /// Scalar n swings at its own frequency, n / 4, so that no two can be mistaken for each other.
    static void springs(double /*t*/, const S& x, S& a) {
        a = x;
        numbered(a, []<class Real>(Real& scalar, int n) { scalar *= -static_cast<Real>(n * n) / 16; });
    }

    static void swing_for_a_second(auto method) {
        constexpr int steps = 32;
        S x = Kind::make();
        S v = Kind::make();
        numbered(x, [](auto& scalar, int /*n*/) { scalar = 1; });
        numbered(v, [](auto& scalar, int /*n*/) { scalar = 0; });
        stepwell::Workspace<S, S> workspace;
        const auto step = [&](int i) {
            stepwell::step(method, stepwell::in_place(springs), x, v, {i / double{steps}, 1.0 / steps},
                           workspace);
        };

        step(0);
        const std::size_t before = allocations();
        for (int i = 1; i < steps; ++i)
            step(i);
        EXPECT_EQ(allocations(), before);

        numbered(
            x, [](auto scalar, int n) { EXPECT_NEAR(static_cast<double>(scalar), std::cos(n / 4.0), 1e-5); });
        numbered(v, [](auto scalar, int n) {
            EXPECT_NEAR(static_cast<double>(scalar), -n / 4.0 * std::sin(n / 4.0), 1e-5);
        });
    }
};

using Kinds =
    testing::Types<NumberKind<float>, NumberKind<long double>, IndexedKind<std::array<double, 3>, 3>,
                   IndexedKind<glm::vec3, 3>, IndexedKind<glm::dvec4, 4>, GlmMatrixKind,
                   IndexedKind<Eigen::Vector3d, 3>, EigenMatrixKind, Sfml2Kind, Sfml3Kind, ShipKind,
                   SizedKind<std::vector<double>>, SizedKind<Eigen::VectorXf>, FleetKind>;
TYPED_TEST_SUITE(EveryState, Kinds, );

TYPED_TEST(EveryState, SwingsWithoutAllocating) {
    TestFixture::swing_for_a_second(stepwell::rk4);
    TestFixture::swing_for_a_second(stepwell::pefrl);
    TestFixture::swing_for_a_second(stepwell::rkn6);
}

} // namespace
