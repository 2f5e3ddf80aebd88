// The library's step of a rigid body.
#include <stepwell/rigid.hpp>

#include <Eigen/Geometry>
#include <glm/gtc/quaternion.hpp>
#include <gtest/gtest.h>

namespace stepwell::test {
namespace {

struct Racket {
    glm::dquat q{1, 0, 0, 0};
    glm::dvec3 omega{0.01, 5, 0};
    glm::dvec3 inertia{1, 2, 3};

    template <class M, class F>
    void run(M method, const F& torque, double duration, int steps) {
        for (int n = 0; n < steps; ++n)
            spin(method, torque, q, omega, inertia, {n * duration / steps, duration / steps});
    }
};

constexpr auto no_torque = [](double, const glm::dquat&) { return glm::dvec3{0}; };

TEST(Rigid, ARacketFlipsAsEulersEquationsSay) {
    const auto end = [](auto method, int steps) {
        Racket racket;
        racket.run(method, no_torque, 10, steps);
        return racket.omega;
    };
    const glm::dvec3 truth{0.0243075126, 4.99995091, 0.0127913404};
    EXPECT_LT(glm::distance(end(kahan_li8, 400), truth), 1e-8);
    EXPECT_LT(glm::distance(end(dop853, 400), truth), 1e-8);
}

TEST(Rigid, VerletKeepsTheMomentumAndTheEnergyDoesNotDrift) {
    Racket racket;
    for (int round = 0; round < 100; ++round) {
        racket.run(verlet, no_torque, 10, 600);
        const glm::dvec3 momentum = racket.inertia * racket.omega;
        ASSERT_LT(glm::distance(racket.q * momentum, {0.01, 10, 0}), 1e-10);
        ASSERT_NEAR(glm::dot(momentum, racket.omega) / 50.0001, 1, 1e-3);
        ASSERT_NEAR(glm::length(racket.q), 1, 1e-15);
    }
}

TEST(Rigid, MethodsKeepTheirOrderUnderATorque) {
    const auto weight = [](double t, const glm::dquat& q) {
        return glm::cross(glm::dvec3{0, 0, 1}, glm::conjugate(q) * glm::dvec3{0, 1 + t, -3});
    };
    const auto damped = [&](double t, const glm::dquat& q, glm::dvec3 omega) { return weight(t, q) - omega; };
    const auto order = [](auto method, const auto& torque, int steps) {
        std::array<Racket, 3> runs;
        for (Racket& racket : runs)
            racket.omega = {1, 2, 1.5};
        runs[0].run(dop853, torque, 1, 100);
        runs[1].run(method, torque, 1, steps);
        runs[2].run(method, torque, 1, 2 * steps);
        return std::log2(glm::length(runs[1].q - runs[0].q) / glm::length(runs[2].q - runs[0].q));
    };
    EXPECT_NEAR(order(semi_implicit_euler, weight, 200), 1, 0.1);
    EXPECT_NEAR(order(verlet, weight, 50), 2, 0.1);
    EXPECT_NEAR(order(verlet, damped, 50), 2, 0.1);
    EXPECT_NEAR(order(leapfrog, damped, 50), 2, 0.1);
    EXPECT_NEAR(order(rk4, damped, 50), 4, 0.1);
    EXPECT_NEAR(order(blanes_moan4, weight, 20), 4, 0.1);
    EXPECT_NEAR(order(blanes_moan6, weight, 4), 6, 0.3);
}

TEST(Rigid, AnEigenQuaternionTurnsUnderAConstantTorque) {
    Eigen::Quaternionf q = Eigen::Quaternionf::Identity();
    Eigen::Vector3f omega{0, 0, 0};
    const auto torque = [](double, const Eigen::Quaternionf&) { return Eigen::Vector3f{0, 0, 3}; };
    for (int n = 0; n < 60; ++n)
        spin(verlet, torque, q, omega, {1, 2, 3}, {n / 60.0, 1 / 60.0});
    EXPECT_NEAR(omega.z(), 1, 1e-5);
    EXPECT_NEAR(q.z(), std::sin(0.25), 1e-5); // half of t^2 / 2
}

} // namespace
} // namespace stepwell::test
