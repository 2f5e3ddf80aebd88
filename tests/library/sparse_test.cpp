// Implicit methods with a banded or sparse Jacobian.
#include <stepwell/sparse.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace {

namespace detail = stepwell::detail;
using Kind = detail::SparsePlan::Kind;
using Entries = std::vector<std::pair<std::size_t, std::size_t>>;
using Rod = std::vector<double>;
using stepwell::Sparsity;

Entries grid_entries(std::size_t side, std::size_t dimensions) {
    const auto n = static_cast<std::size_t>(std::pow(side, dimensions));
    Entries entries;
    for (std::size_t stride = 1; stride < n; stride *= side)
        for (std::size_t i = 0; i < n; ++i)
            if (i / stride % side != 0)
                entries.insert(entries.end(), {{i, i - stride}, {i - stride, i}});
    return entries;
}

TEST(Sparsity, ChoosesTheSolver) {
    EXPECT_EQ(Sparsity::band(64, 1, 1).detail_plan->kind, Kind::dense);
    EXPECT_EQ(Sparsity::band(100, 90, 90).detail_plan->kind, Kind::dense);
    EXPECT_EQ(Sparsity::band(1000, 2, 1).detail_plan->kind, Kind::band);
    const auto grid = Sparsity(1600, grid_entries(40, 2)).detail_plan;
    EXPECT_EQ(grid->kind, Kind::sparse);
    EXPECT_LT(grid->entries, 1600 * 81 / 2); // half of its band

    // Eliminated last, a scalar that reads and is read by all the others causes no fill.
    Entries arrow;
    for (std::size_t i = 1; i < 1000; ++i)
        arrow.insert(arrow.end(), {{0, i}, {i, 0}});
    EXPECT_EQ(Sparsity(1000, arrow).detail_plan->entries, 1000 + (2 * 999));

    EXPECT_FALSE(Sparsity::band(1'000'000, 1000, 1000));
    EXPECT_FALSE(Sparsity(100, {{0, 100}}));
}

// The shifts are small enough to need pivots off the diagonal, and the same solver goes through them all.
TEST(SparseSolver, AgreesWithTheDenseOneWhateverCameBefore) {
    using Solver = detail::PlannedSolver<Rod>;
    constexpr Eigen::Index n = 81;
    std::mt19937 dice(1);
    const auto draw = [&] { return (static_cast<double>(dice() % 2001) / 1000) - 1; };
    for (const Sparsity& sparsity :
         {Sparsity::band(n, 1, 1), Sparsity::band(n, 3, 2), Sparsity(n, grid_entries(9, 2))}) {
        Solver used;
        used.resize(n);
        ASSERT_TRUE(used.follow(sparsity.detail_plan) && used.is_sparse());
        const Solver unused = used;
        for (const double shift : {9.0, 0.5, -0.5, 1.0, 0.0, 0.01, -9.0, 1.0}) {
            Eigen::MatrixXd matrix = shift * Eigen::MatrixXd::Identity(n, n);
            used.sparse.setZero();
            sparsity.detail_plan->pattern.each_entry([&](std::size_t i, std::size_t j) {
                const double value = used.sparse(i, j) = i == j && shift == 1 && i % 7 == 0 ? 1 : draw();
                matrix(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)) -= value;
            });
            Solver fresh = unused;
            fresh.sparse.values = used.sparse.values;
            const Eigen::VectorXd right = Eigen::VectorXd::NullaryExpr(n, draw);
            Eigen::VectorXd solved(n);
            Eigen::VectorXd afresh(n);
            used.factor(shift);
            used.solve(right, solved);
            fresh.factor(shift);
            fresh.solve(right, afresh);
            EXPECT_TRUE(solved == afresh) << shift;
            EXPECT_LT((matrix.lazyProduct(solved) - right).norm(), 1e-11 * solved.norm()) << shift;
            if (shift != 0)
                EXPECT_EQ(used.before_first_pole(shift), Eigen::MatrixXd(matrix / shift).determinant() > 0)
                    << shift;
        }
    }
}

constexpr std::size_t cells = 100;
constexpr double conduction = (cells + 1.0) * (cells + 1.0);

void heat(double /*t*/, const Rod& u, Rod& rates) {
    for (std::size_t i = 0; i < cells; ++i)
        rates[i] = conduction * ((i > 0 ? u[i - 1] : 0) - (2 * u[i]) + (i + 1 < cells ? u[i + 1] : 0));
}

Rod sine(double height) {
    Rod u(cells);
    for (std::size_t i = 0; i < cells; ++i)
        u[i] = height * std::sin(std::numbers::pi * static_cast<double>(i + 1) / (cells + 1));
    return u;
}

const double slowest_rate = 4 * conduction * std::pow(std::sin(std::numbers::pi / (2 * (cells + 1))), 2);

void expect_sine(const Rod& u, double height, double within) {
    const Rod expected = sine(height);
    for (std::size_t i = 0; i < cells; ++i)
        ASSERT_NEAR(u[i], expected[i], within) << i;
}

TEST(SparseJacobian, APatternAloneCostsTwoEvaluationsAColour) {
    const auto system = stepwell::with_jacobian(stepwell::in_place(heat), Sparsity::band(cells, 1, 1));
    Rod u = sine(1);
    const auto outcome = stepwell::integrate(stepwell::rodas5p, system, u, {.to = 0.1});
    ASSERT_TRUE(outcome);
    expect_sine(u, std::exp(-0.1 * slowest_rate), 1e-8);
    EXPECT_LE(outcome.evaluations, 2 + ((8 + 6 + 1) * (outcome.steps + outcome.rejected)));
}

TEST(SparseJacobian, GivenValuesServeAStepAndMustKeepToThePattern) {
    const auto jacobian = [](double /*t*/, const Rod& /*u*/, auto& matrix) {
        for (std::size_t i = 0; i < cells; ++i) {
            matrix(i, i) = -2 * conduction;
            if (i > 0)
                matrix(i, i - 1) = matrix(i - 1, i) = conduction;
        }
    };
    stepwell::ImplicitWorkspace<Rod> workspace;
    Rod u = sine(1);
    const auto step_with = [&](const Sparsity& sparsity) {
        return stepwell::step(stepwell::backward_euler,
                              stepwell::with_jacobian(stepwell::in_place(heat), sparsity, jacobian), u,
                              {0, 0.1}, workspace)
            .status;
    };
    EXPECT_EQ(step_with(Sparsity::band(cells, 1, 0)), stepwell::Status::bad_options);
    EXPECT_EQ(step_with(Sparsity::band(cells + 1, 1, 1)), stepwell::Status::bad_options);
    EXPECT_EQ(step_with(Sparsity(cells, {{cells, 0}})), stepwell::Status::bad_options);
    EXPECT_EQ(step_with(Sparsity::band(cells, 1, 1)), stepwell::Status::ok);
    EXPECT_EQ(step_with(Sparsity::band(cells, 90, 90)), stepwell::Status::ok); // dense
    expect_sine(u, std::pow(1 + (0.1 * slowest_rate), -2), 1e-11);
}

TEST(SparseJacobian, DifferencesNoticeABandThatIsTooNarrow) {
    const auto system = stepwell::with_jacobian(stepwell::in_place(heat), Sparsity::band(cells, 1, 0));
    Rod u = sine(1);
    EXPECT_EQ(stepwell::integrate(stepwell::rodas5p, system, u, {.to = 0.1}).status,
              stepwell::Status::bad_options);
    EXPECT_EQ(u, sine(1));
}

} // namespace
