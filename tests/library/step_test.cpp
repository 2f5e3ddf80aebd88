// What `step` promises about the caller's variables and functions.
#include "library/allocations.hpp"

#include <stepwell/step.hpp>

#include <Eigen/Core>
#include <glm/vec2.hpp>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <vector>

namespace {

using stepwell::step;

double unit_spring(double /*t*/, double x) {
    return -x;
}

std::pair<double, double> fall(auto method, double x, double v, double a, double h) {
    step(method, [a](double /*t*/, double /*x*/) { return a; }, x, v, {0, h});
    return {x, v};
}

TEST(Step, OneStepOfAFallIsTheTextbooks) {
    EXPECT_EQ(fall(stepwell::euler, 5, 2, -4, 0.5), std::pair(6.0, 0.0));
    EXPECT_EQ(fall(stepwell::semi_implicit_euler, 5, 2, -4, 0.5), std::pair(5.0, 0.0));
    EXPECT_EQ(fall(stepwell::verlet, 5, 2, -4, 0.5), std::pair(5.5, 0.0));
    EXPECT_EQ(fall(stepwell::leapfrog, 5, 2, -4, 0.5), std::pair(5.5, 0.0));
}

TEST(Step, SemiImplicitEulerReadsTheOldVelocity) {
    double x = 1;
    double v = 0;
    const auto damped = [](double /*t*/, double place, double speed) { return -place - 0.3 * speed; };
    for (int i = 0; i < 400; ++i)
        step(stepwell::semi_implicit_euler, damped, x, v, {i * 0.05, 0.05});
    EXPECT_NEAR(x, 0.031520312281, 1e-12);
}

TEST(Step, RemembersNothingOfAnEditedState) {
    double x = 0;
    double v = 0;
    stepwell::Workspace<double, double> workspace;
    step(stepwell::verlet, unit_spring, x, v, {0, 0.1}, workspace);
    x = 1;
    step(stepwell::verlet, unit_spring, x, v, {0.1, 0.1}, workspace);
    EXPECT_DOUBLE_EQ(x, 0.995);
    EXPECT_DOUBLE_EQ(v, -0.09975);
}

void expect_variables_untouched_until_the_end(auto method) {
    double x = 1;
    double v = 2;
    const auto watchful = [&](double /*t*/, double place) {
        EXPECT_EQ(std::pair(x, v), std::pair(1.0, 2.0));
        return -place;
    };
    step(method, watchful, x, v, {0, 0.1});
    EXPECT_NEAR(x, std::cos(0.1) + 2 * std::sin(0.1), 1e-6);
}

TEST(Step, AForceThatCapturedTheVariablesSeesTheirStart) {
    expect_variables_untouched_until_the_end(stepwell::rk4);
    expect_variables_untouched_until_the_end(stepwell::pefrl);
    expect_variables_untouched_until_the_end(stepwell::rkn6);
}

TEST(Step, AForceMayReturnAReferenceToItsArgument) {
    std::vector<double> y{1, 2};
    step(stepwell::heun, [](double /*t*/, const std::vector<double>& now) -> const auto& { return now; }, y,
         {0, 1});
    EXPECT_EQ(y, (std::vector<double>{2.5, 5}));
}

struct Tank {
    double level = 0;
    double leak = 0;
    int label = 0;
    static auto fields(auto& tank) { return std::tie(tank.level); }
};

TEST(Step, MembersLeftOutOfFieldsKeepTheCallersValuesInEveryStage) {
    const auto drain = [](double /*t*/, const Tank& tank) { return Tank{-tank.leak * tank.level, 99, 99}; };
    Tank tank{.level = 1, .leak = 2, .label = 7};
    step(stepwell::rk4, drain, tank, {0, 0.5});
    EXPECT_DOUBLE_EQ(tank.level, 1 - 1 + 1.0 / 2 - 1.0 / 6 + 1.0 / 24);
    EXPECT_EQ(tank.leak, 2);
    EXPECT_EQ(tank.label, 7);
}

TEST(Step, AMixedSystemBurnsFuelAtFullOrder) {
    // Tsiolkovsky: v = u ln(m0 / m), here with u = 1 and m = 2 - t.
    const auto rocket = [](double /*t*/, glm::dvec2 /*x*/, glm::dvec2 /*v*/, double mass) {
        return std::pair{glm::dvec2(0, 1 / mass), -1.0};
    };
    const auto error = [&](auto method, int steps) {
        glm::dvec2 x{};
        glm::dvec2 v{};
        double mass = 2;
        for (int i = 0; i < steps; ++i)
            step(method, rocket, x, v, mass, {1.0 * i / steps, 1.0 / steps});
        return std::hypot(v.y - std::log(2.0), x.y - (1 - std::log(2.0)), mass - 1);
    };
    const auto order = [&](auto method) { return std::log2(error(method, 32) / error(method, 64)); };
    EXPECT_NEAR(order(stepwell::semi_implicit_euler), 1, 0.05);
    EXPECT_NEAR(order(stepwell::verlet), 2, 0.05);
    EXPECT_NEAR(order(stepwell::leapfrog), 2, 0.05);
    EXPECT_NEAR(order(stepwell::rk4), 4, 0.05);
}

TEST(Step, AFloatStateRoundsTheStepOnceAndMayTakeTimeAsFloat) {
    glm::vec2 x{0.3F, 0};
    glm::vec2 v{0.7F, 0};
    step(stepwell::semi_implicit_euler, [](float t, glm::vec2 place) { return -t * place; }, x, v,
         {3, 1.0 / 60});
    const auto h = static_cast<float>(1.0 / 60);
    const float speed = 0.7F + h * (-3.0F * 0.3F);
    EXPECT_EQ(v.x, speed);
    EXPECT_EQ(x.x, 0.3F + h * speed);
}

TEST(Step, ALongDoubleStateKeepsItsPrecisionInTimeToo) {
    long double y = 0;
    const long double t = 1 + std::numeric_limits<long double>::epsilon();
    step(stepwell::euler, [](long double now, long double /*y*/) { return now; }, y, {t, 1});
    EXPECT_EQ(y, t);
}

TEST(Step, CallsTheCallersOwnFunctorWhichNeedNotBeCopyable) {
    struct Counting {
        std::unique_ptr<int> unused;
        int calls = 0;
        double operator()(double /*t*/, double /*y*/) { return ++calls; }
    } counting;
    double y = 0;
    step(stepwell::rk4, counting, y, {0, 1});
    EXPECT_EQ(counting.calls, 4);
}

TEST(Step, AllocatesNothingForAFixedSizeState) {
    std::array<double, 64> y{};
    const std::size_t before = allocations();
    step(stepwell::rk4, [](double /*t*/, const std::array<double, 64>& now) { return now; }, y, {0, 1});
    EXPECT_EQ(allocations(), before);

    const std::vector<double> counted(y.begin(), y.end());
    EXPECT_EQ(allocations(), before + 1) << counted.size();
}

TEST(Step, AWorkspaceFollowsAStateThatChangesSize) {
    const auto count_up =
        stepwell::in_place([](double /*t*/, const std::vector<double>& y, std::vector<double>& out) {
            ASSERT_EQ(out.size(), y.size());
            for (double& rate : out)
                rate += 1;
        });
    stepwell::Workspace<std::vector<double>> workspace;
    for (const std::size_t size : {2, 5, 0, 3}) {
        std::vector<double> y(size, 1);
        step(stepwell::heun, count_up, y, {0, 1}, workspace);
        EXPECT_EQ(y, std::vector<double>(size, 2));
    }
}

TEST(Step, AWorkspaceFollowsAMatrixThatChangesShape) {
    const auto grow = stepwell::in_place([](double /*t*/, const Eigen::MatrixXd& y, Eigen::MatrixXd& out) {
        EXPECT_EQ(out.rows(), y.rows());
        out.setOnes();
    });
    stepwell::Workspace<Eigen::MatrixXd> workspace;
    for (const int rows : {2, 3}) {
        Eigen::MatrixXd y = Eigen::MatrixXd::Zero(rows, 6 / rows);
        step(stepwell::euler, grow, y, {0, 1}, workspace);
        EXPECT_EQ(y.sum(), 6);
    }
}

TEST(Step, SizesThatDisagreeGiveNanAndNoAccessOutOfBounds) {
    using Vector = std::vector<double>;
    const auto one_rate = [](double /*t*/, const Vector& /*y*/) { return Vector{1}; };
    Vector y{1, 2, 3};
    step(stepwell::euler, one_rate, y, {0, 1});
    EXPECT_TRUE(std::isnan(y[0]) && std::isnan(y[2]));

    Vector x{1};
    Vector v{1, 2};
    step(stepwell::verlet, one_rate, x, v, {0, 1});
    EXPECT_TRUE(std::isnan(x[0]) && std::isnan(v[1]));
}

TEST(Step, RunsAtCompileTime) {
    constexpr double grown = [] {
        double y = 1;
        step(stepwell::heun, [](double /*t*/, double now) { return now; }, y, {0, 1});
        return y;
    }();
    EXPECT_EQ(grown, 2.5);
}

} // namespace
