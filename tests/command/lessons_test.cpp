// The teaching examples give their known numbers. Each is analytic or was computed independently.
#include "command/scenarios.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::test {
namespace {

CsvFile example_rows(const std::string& arguments) {
    return run_stepwell("run " + arguments + " -o -").csv();
}

Json example_json(const std::string& arguments) {
    return run_stepwell("run " + arguments + " --json").json();
}

std::vector<double> energy_ratios(const CsvFile& rows) {
    std::vector<double> ratios = rows.column("energy");
    for (double& ratio : ratios)
        ratio /= rows.number(0, "energy");
    return ratios;
}

TEST(Lessons, SpringErrors) {
    struct Expected {
        const char* method;
        double step, largest_from_4_to_6, largest, x_at_5;
    };
    for (const Expected& expected : {Expected{"semi-implicit-euler", 0.1, 71.379, 104.109125, 39.680474019},
                                     Expected{"rk4", 0.1, 3.850, 6.370906, 77.191830422},
                                     Expected{"semi-implicit-euler", 0.05, 24.918, 33.221313, 71.143808045},
                                     Expected{"rk4", 0.05, 0.242, 0.406550, 78.282422188}}) {
        const CsvFile rows =
            example_rows(fmt::format("spring --method {} --step {} --columns t,x,x.reference,x.error",
                                     expected.method, expected.step));
        const auto row_at = [&](double t) { return std::lround(t / expected.step); };
        const std::vector<double> errors = rows.column("x.error");
        EXPECT_NEAR(*std::max_element(errors.begin() + row_at(4), errors.begin() + row_at(6) + 1),
                    expected.largest_from_4_to_6, 5e-4);
        EXPECT_NEAR(std::ranges::max(errors), expected.largest, 5e-7);
        EXPECT_NEAR(rows.number(row_at(5), "x"), expected.x_at_5, 1e-9);
        EXPECT_NEAR(rows.last("x.reference"), 80 * std::cos(std::sqrt(40.0) * 10), 1e-11);
    }
}

TEST(Lessons, SpringCostsOneEvaluationAgainstFour) {
    EXPECT_EQ(example_json("spring")["evaluations"].number(), 100);
    const Json rk4 = example_json("spring --method rk4");
    EXPECT_EQ(rk4["evaluations"].number(), 400);
    EXPECT_EQ(rk4["units"]["x'"].text(), "px/s");
}

TEST(Lessons, Energy) {
    struct Expected {
        const char* method;
        double first_x, last_x, least_energy, most_energy;
    };
    for (const Expected& expected :
         {Expected{"euler", 1, 0.697332985728, 1, 2.714892},
          Expected{"semi-implicit-euler", 0.9975, 0.383326688387, 0.975610, 1.025641},
          Expected{"verlet", 0.99875, 0.406178672697, 0.999375, 1}}) {
        const CsvFile rows =
            example_rows(fmt::format("energy --method {} --columns step,x,v,energy", expected.method));
        EXPECT_THAT(rows.header, ElementsAre("step", "x", "v", "energy"));
        ASSERT_EQ(rows.rows.size(), 401U);
        EXPECT_EQ(rows.cell(400, "step"), "400");
        EXPECT_NEAR(rows.number(1, "x"), expected.first_x, 1e-15);
        EXPECT_NEAR(rows.last("x"), expected.last_x, 1e-12);
        EXPECT_NEAR(std::ranges::min(energy_ratios(rows)), expected.least_energy, 1e-6);
        EXPECT_NEAR(std::ranges::max(energy_ratios(rows)), expected.most_energy, 1e-6);
    }
}

TEST(Lessons, EulerGainsEnergyByOnePlusTheStepSquared) {
    for (const double step : {0.01, 0.05, 0.2}) {
        const double gain =
            energy_ratios(example_rows(fmt::format("energy --method euler --step {}", step))).back();
        EXPECT_NEAR(gain / std::pow(1 + (step * step), 20 / step), 1, 1e-11);
    }
}

TEST(Lessons, DampedEnergyNeverRises) {
    const CsvFile rows = example_rows("damped");
    const std::vector<double> ratios = energy_ratios(rows);
    ASSERT_EQ(ratios.size(), 401U);
    EXPECT_TRUE(std::ranges::is_sorted(ratios, std::greater()));
    EXPECT_NEAR(ratios.back(), 0.002722160, 1e-9);
    EXPECT_NEAR(rows.last("x"), 0.031520312281, 1e-12);
}

TEST(Lessons, DampingPerTickDependsOnTheRate) {
    for (const int rate : {30, 60, 120}) {
        const CsvFile rows = example_rows(fmt::format("damping-per-tick --step '{} Hz' --duration 1", rate));
        EXPECT_NEAR(rows.last("x'") / rows.number(0, "x'"), std::pow(0.99, rate), 1e-13);
    }
}

TEST(Lessons, ProjectileHeight) {
    EXPECT_NEAR(final_value(example_json("projectile --method verlet --duration 4"), "r.y"), 8.122540378,
                1e-9);
    EXPECT_NEAR(final_value(example_json("projectile --method euler --duration 4"), "r.y"), 8.514940378,
                1e-9);
}

TEST(Lessons, ProjectileLanding) {
    for (const std::string method : {"verlet", "dopri5"}) {
        const Json run = example_json("projectile --method " + method);
        EXPECT_EQ(run["status"].text(), "stopped");
        EXPECT_EQ(run["events"][0]["name"].text(), "landing");
        EXPECT_THAT(event_times(run), are_near({4.413992884}, 1e-9));
        EXPECT_NEAR(final_value(run, "r.x"), 55.174911046, 1e-9);
    }
    EXPECT_NEAR(final_value(example_json("projectile --method euler"), "r.x"), 55.4247, 5e-5);
    const Json drag = example_json("projectile --method dop853 --rtol 1e-12 --atol 1e-12 --set drag=0.2");
    EXPECT_NEAR(drag["t"].number(), 3.909608888, 1e-9);
    EXPECT_NEAR(final_value(drag, "r.x"), 33.904631070, 1e-9);
}

TEST(Lessons, VerletKeepsItsOrderWithDrag) {
    const auto error = [](double step) {
        return example_rows(fmt::format("projectile --method verlet --set drag=0.2 --duration 3 --step {} "
                                        "--columns r.error",
                                        step))
            .last("r.error");
    };
    EXPECT_NEAR(std::log2(error(0.02) / error(0.01)), 2, 0.02);
}

TEST(Lessons, OneStepOfFalling) {
    const auto expect_step = [](const std::string& options, double v, const std::vector<double>& xs) {
        std::vector<double> found;
        for (const char* method : {"euler", "semi-implicit-euler", "verlet"}) {
            const Json run = example_json(fmt::format("falling --method {} {}", method, options));
            EXPECT_NEAR(final_value(run, "x'"), v, 1e-15);
            found.push_back(final_value(run, "x"));
        }
        EXPECT_THAT(found, are_near(xs, 1e-14));
    };
    expect_step("--set x0=10 --set v0=0 --set a=-10 --step 0.1 --duration 0.1", -1, {10, 9.9, 9.95});
    expect_step("--set x0=5 --set v0=2 --set a=-4 --step 0.5 --duration 0.5", 0, {6, 5, 5.5});
}

TEST(Lessons, OrbitErrors) {
    const auto metres_off = [](const char* method) {
        const Json run = example_json(fmt::format("orbit --method {} --step 10 --duration 6000", method));
        const double metres = run["units"]["r.x"].text() == "km" ? 1000 : 1;
        const double angle = 6000 * std::sqrt(3.98600435507e14 / (7e6 * 7e6 * 7e6));
        return std::hypot((final_value(run, "r.x") * metres) - (7e6 * std::cos(angle)),
                          (final_value(run, "r.y") * metres) - (7e6 * std::sin(angle)));
    };
    EXPECT_NEAR(metres_off("euler"), 4349591.2, 0.05);
    EXPECT_NEAR(metres_off("midpoint"), 2990.306, 5e-4);
    EXPECT_NEAR(metres_off("rk4"), 0.014357, 1e-6);
}

TEST(Lessons, ImplicitMethodsAndEnergy) {
    const auto kept = [](const std::string& method) {
        const Json run = run_ok(oscillator(), "--step 0.1 --duration 10 --method " + method);
        return std::pow(final_value(run, "x"), 2) + std::pow(final_value(run, "x'"), 2);
    };
    EXPECT_NEAR(kept("backward-euler"), std::pow(1.01, -100), 1e-12);
    EXPECT_NEAR(kept("implicit-midpoint"), 1, 1e-13);
}

} // namespace
} // namespace stepwell::test
