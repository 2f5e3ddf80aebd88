#include "analysis/models.hpp"

#include <stepwell/catalogue.hpp>

#include <cmath>
#include <complex>
#include <numbers>

namespace stepwell::test {
namespace {

Json limits(const std::string& scenario, const std::string& methods, const std::string& duration = "1") {
    return answer("stability", scenario, "--method " + methods + " --duration " + duration)["methods"];
}

void expect_exact_limit(const Json& method, double step, double within) {
    EXPECT_NEAR(method["max_step"].number(), step, within) << method.dump();
    EXPECT_FALSE(method["estimate"].boolean());
    EXPECT_TRUE(method["confirmed"].boolean()) << method.dump();
}

TEST(Stability, Spring) {
    const Json methods =
        answer("stability spring --method semi-implicit-euler,verlet,rk4,backward-euler,euler,midpoint,heun")
            ["methods"];
    expect_exact_limit(methods[0], 2 / std::sqrt(40.0), 1e-9);
    expect_exact_limit(methods[1], 2 / std::sqrt(40.0), 1e-9);
    expect_exact_limit(methods[2], std::sqrt(8 / 40.0), 1e-9);
    EXPECT_EQ(methods[2]["limited_by"].text(), "x");
    EXPECT_TRUE(methods[3]["max_step"].is_null());
    for (std::size_t i = 4; i < 7; ++i)
        expect_exact_limit(methods[i], 0, 0);
    EXPECT_TRUE(says(run_stepwell("stability spring").out, "3.162 Hz"));
}

TEST(Stability, Decay) {
    const Json methods = limits(decay, "euler,rk4,verlet,implicit-midpoint,rodas5p");
    expect_exact_limit(methods[0], 2, 1e-9);
    expect_exact_limit(methods[1], 2.785294, 1e-6);
    EXPECT_EQ(methods[2]["status"].text(), "refused");
    EXPECT_TRUE(methods[3]["max_step"].is_null());
    EXPECT_TRUE(methods[4]["max_step"].is_null());
}

// Jury's test gives k h^2 + 2 c h < 4, which is well below the rule of thumb h < 2 / omega.
TEST(Stability, DampingLowersTheLimitOfSemiImplicitEuler) {
    expect_exact_limit(limits(tight_spring, "semi-implicit-euler")[0], (std::numbers::sqrt2 - 1) / 30, 1e-8);
    const Result run =
        run_stepwell("run", tight_spring, "--method semi-implicit-euler --step 60Hz --duration 1");
    EXPECT_TRUE(says(run.err, "a step of 16.7 ms (60 Hz) is above this method's limit of 13.8 ms, set by x"));
}

// |1 + h k|^2 = 1 - c h + h^2
TEST(Stability, EvenTheSlightestDampingGivesEulerALimit) {
    EXPECT_NEAR(
        limits("[state.x]\nstart = 1\nacceleration = \"-x - 1e-6 * x'\"\n", "euler")[0]["max_step"].number(),
        1e-6, 1e-12);
}

TEST(Stability, EveryMethodStaysBoundedBelowItsLimit) {
    const std::string text = run_stepwell("stability", oscillator, "--duration 1").out;
    EXPECT_FALSE(contains(text, "grows 5% below")) << text;
    for (const MethodInfo& method : catalogue)
        EXPECT_TRUE(says(text, method.name));
}

TEST(Stability, NamesTheFastestVariableWhateverItsUnits) {
    const std::string pair = "[state.slow]\nstart = 1\nacceleration = '-slow + 1e6 * fast'\n"
                             "[state.fast]\nstart = 0\nacceleration = '-100 * fast + 1e-6 * slow'\n";
    const Json method = limits(pair, "verlet")[0];
    EXPECT_EQ(method["limited_by"].text(), "fast");
    expect_exact_limit(method, 2 / std::sqrt((101 + std::sqrt(99.0 * 99 + 4)) / 2), 1e-9);
}

// Verlet treats a force that reads only the velocity as Heun's method would.
TEST(Stability, AMagneticFieldIsNeverStableUnderVerlet) {
    const std::string charge =
        "[state.r]\nstart = [0, 0]\nvelocity = [1, 0]\nacceleration = \"[r'.y, -r'.x]\"\n";
    const Json methods = limits(charge, "semi-implicit-euler,verlet,rk4");
    expect_exact_limit(methods[0], 0, 0);
    expect_exact_limit(methods[1], 0, 0);
    expect_exact_limit(methods[2], std::sqrt(8.0), 1e-9);
}

TEST(Stability, MixedModels) {
    const Json method =
        limits(oscillator + "[state.heat]\nstart = 1\nrate = '-50 * heat + x'\n", "semi-implicit-euler")[0];
    expect_exact_limit(method, 2.0 / 50, 1e-8);
    EXPECT_EQ(method["limited_by"].text(), "heat");
}

TEST(Stability, GrowingModesAreLeftOutButNotTheirNeighbours) {
    EXPECT_TRUE(limits("[state.y]\nstart = 1\nrate = 'y'\n", "euler")[0]["max_step"].is_null());
    EXPECT_NEAR(limits(decay + "[state.z]\nstart = 1\nrate = '5 * z'\n", "euler")[0]["max_step"].number(), 2,
                1e-9);
    const Json saddle =
        limits("[state.x]\nstart = 1\nacceleration = \"x - 100 * x'\"\n", "euler,semi-implicit-euler");
    for (const Json& method : saddle.items())
        EXPECT_NEAR(method["max_step"].number(), 0.02, 1e-5);
}

TEST(Stability, BackwardInTimeGrowthIsDecay) {
    EXPECT_NEAR(limits("[state.y]\nstart = 1\nrate = 'y'\n", "euler", "-1")[0]["max_step"].number(), 2, 1e-9);
}

TEST(Stability, AnEstimateFollowsThePath) {
    const Json method = limits("[state.y]\nstart = 1\nrate = '-(1 + t) * y'\n", "euler", "9")[0];
    EXPECT_TRUE(method["estimate"].boolean());
    EXPECT_NEAR(method["max_step"].number(), 0.2, 1e-6);
}

TEST(Stability, TheSatelliteEscapesFarBelowTheLinearLimit) {
    const Json method = answer("stability orbit --method rk4")["methods"][0];
    EXPECT_TRUE(method["estimate"].boolean());
    EXPECT_NEAR(method["max_step"].number(), 2624, 1);
    EXPECT_NEAR(method["real_runs"][1]["escapes_at"].number(), 371, 45); // steps are tried 12% apart
}

/// 201 states. In `equation`, L, M and R stand for a state's left neighbour, itself and its right neighbour.
std::string row_of(const std::string& key, std::string_view equation, const std::string& outside = "0") {
    std::string text =
        "[state.u]\nfor = 'i in 1..201'\nstart = 'sin(i^2)'\noutside = " + outside + "\n" + key + " = \"";
    for (std::size_t k = 0; k < equation.size(); ++k) {
        const std::size_t which = std::string_view("LMR").find(equation[k]);
        if (which == std::string_view::npos) {
            text += equation[k];
        } else {
            const bool primed = equation.substr(k + 1).starts_with('\'');
            text += (primed ? "u'[i - 1 + " : "u[i - 1 + ") + std::to_string(which) + "]";
            k += primed ? 1 : 0;
        }
    }
    return text + "\"\n";
}

/// The largest eigenvalue of -(L - 2 M + R).
const double sharpest = 4 * std::pow(std::cos(std::numbers::pi / 404), 2);

void expect_just_below(const Json& method, double limit) {
    EXPECT_LE(method["max_step"].number(), limit) << method.dump();
    EXPECT_GT(method["max_step"].number(), 0.9999 * limit) << method.dump();
}

TEST(LargeStability, Heat) {
    const Json methods = limits(row_of("rate", "L - 2*M + R"), "euler,rk4,backward-euler");
    expect_just_below(methods[0], 2 / sharpest);
    expect_just_below(methods[1], 2.785293563 / sharpest);
    EXPECT_TRUE(methods[0]["confirmed"].boolean());
    EXPECT_TRUE(methods[2]["max_step"].is_null());
}

// Light and heavy masses in turn: omega^2 = k (s + sqrt(s^2 - 4 a b sin(q)^2)), s = a + b, with a, b = 1 /
// mass.
TEST(LargeStability, AStringOfUnequalMasses) {
    const Json methods =
        limits(row_of("acceleration", "(L - 2*M + R) / (1 + 3 * mod(i - 1, 2))"), "verlet,euler");
    const double squared = 1.25 + std::sqrt((1.25 * 1.25) - std::pow(std::sin(std::numbers::pi / 202), 2));
    expect_just_below(methods[0], 2 / std::sqrt(squared));
    EXPECT_EQ(methods[1]["max_step"].number(), 0);
}

// A mode has k = 100 s and c = 2 s + 0.1. Semi-implicit Euler needs k h^2 + 2 c h < 4, and Euler k h < c.
TEST(LargeStability, ADampedString) {
    const Json methods =
        limits(row_of("acceleration", "100 * (L - 2*M + R) + 2 * (L' - 2*M' + R') - 0.1 * M'"),
               "semi-implicit-euler,euler");
    const double k = 100 * sharpest;
    const double c = (2 * sharpest) + 0.1;
    expect_just_below(methods[0], (std::sqrt((c * c) + (4 * k)) - c) / k);
    expect_just_below(methods[1], c / k);
}

// Springs to eight neighbours. When alternate rows move against each other, omega^2 = 4 k + 8 k / 2.
TEST(LargeStability, Cloth) {
    const std::string cloth = R"toml([state.r]
for = "i in 1..8, j in 1..8"
start = "[sin(i * j^2), cos(j * i^2)]"
outside = "wrap"
acceleration = """100 * sum(dot(r[i + a, j + b] - r[i, j], [a, b]) * [a, b] / (a^2 + b^2)
    for a in -1..1, b in -1..1 if a != 0 or b != 0) - 3 * r'[i, j]"""
)toml";
    const Json method = limits(cloth, "semi-implicit-euler")[0];
    expect_just_below(method, (std::sqrt(9.0 + (4 * 800)) - 3) / 800);
    EXPECT_TRUE(method["confirmed"].boolean());
}

// The mean dies at the rate 51, and all else at 1; or swings with omega^2 = 100, and all else with 1.
TEST(LargeStability, AMeanField) {
    for (const std::string count : {"100", "10000"}) {
        const std::string state =
            "parameters.N = " + count +
            "\ndefine.m = 'mean(u[j] for j in 1..N)'\n[state.u]\nfor = 'i in 1..N'\nstart = '1 + sin(i^2)'\n";
        expect_just_below(limits(state + "rate = '-u[i] - 50 * m'", "euler")[0], 2.000001 / 51);
        expect_just_below(limits(state + "acceleration = '-u[i] - 99 * m'", "verlet", "-1")[0], 0.2000001);
    }
}

void expect_wave_limit(const Json& method, double limit) {
    EXPECT_LE(method["max_step"].number(), limit) << method.dump();
    EXPECT_GT(method["max_step"].number(), 0.995 * limit) << method.dump();
}

std::string cells(int count, const std::string& rate, const std::string& name = "u") {
    return "[state." + name + "]\nfor = 'i in 1.." + std::to_string(count) +
           "'\nstart = 'sin(i^2)'\noutside = 0\nrate = '" + rate + "'\n";
}

// The shortest wave has the rate -2 (c + 2 D), though with no diffusion each eigenvalue is half of that.
TEST(Flows, HaveCourantsLimitAtAnyLength) {
    for (const int count : {5, 17, 40, 210}) {
        const Json methods = limits(cells(count, "u[i - 1] - u[i]"), "euler,rk4");
        expect_wave_limit(methods[0], 1);
        expect_wave_limit(methods[1], 2.785293563 / 2);
        expect_wave_limit(limits(cells(count, "1.05 * u[i + 1] - 1.1 * u[i] + 0.05 * u[i - 1]"), "euler")[0],
                          1 / 1.1);
    }
}

TEST(Flows, FollowVonNeumann) {
    // Long waves need h < 2 D / c^2.
    const std::string central = "(L - R) / 2 + 0.1 * (L - 2*M + R)";
    for (const char* outside : {"0", "'wrap'"})
        expect_wave_limit(limits(row_of("rate", central, outside), "euler")[0], 0.2);
    // Third-order upwind, whose limit with RK4 is 1.7453.
    expect_wave_limit(limits(cells(30, "-u[i - 2] / 6 + u[i - 1] - u[i] / 2 - u[i + 1] / 3"), "rk4")[0],
                      1.7453);
    const std::string plane = "[state.u]\nfor = 'i in 1..6, j in 1..7'\nstart = 1\noutside = 0\n"
                              "rate = 'u[i - 1, j] + 3 * u[i, j + 1] - 4 * u[i, j]'\n";
    expect_wave_limit(limits(plane, "euler")[0], 0.25);
    // Sound with Rusanov's flux is two upwind flows.
    const std::string sound = cells(12, "(v[i - 1] - v[i + 1] + p[i - 1] - 2 * p[i] + p[i + 1]) / 2", "p") +
                              cells(12, "(p[i - 1] - p[i + 1] + v[i - 1] - 2 * v[i] + v[i + 1]) / 2", "v");
    expect_wave_limit(limits(sound, "euler")[0], 1);
}

TEST(Flows, JudgeCoupledFieldsTogether) {
    // The shortest wave of u + w has the rate -4.6.
    const std::string coupled =
        cells(30, "1.2 * u[i - 1] - 1.3 * u[i] + 0.1 * u[i + 1] + w[i - 1] - w[i]", "u") +
        cells(30, "1.2 * w[i - 1] - 1.3 * w[i] + 0.1 * w[i + 1] + u[i - 1] - u[i]", "w");
    expect_wave_limit(limits(coupled, "euler")[0], 2 / 4.6);
    // By itself u is undamped, and Euler's method never stable.
    const std::string damped =
        cells(30, "(u[i - 1] - u[i + 1]) / 2 + w[i]", "u") + cells(30, "-u[i] - 2 * w[i]", "w");
    EXPECT_GT(limits(damped, "euler")[0]["max_step"].number(), 0.35);
}

// The waves of u + w and u - w have the rates -1 +- (exp(-ik) + 0.05 exp(ik)). Less the true growth of the
// longest, 0.05, the fastest is -2.1.
TEST(Flows, MayPassOnlyBetweenFields) {
    for (const int count : {30, 400}) {
        const std::string both = cells(count, "(w[i - 1] + 0.05 * w[i + 1]) / 8 - u[i]", "u") +
                                 cells(count, "8 * (u[i - 1] + 0.05 * u[i + 1]) - w[i]", "w");
        expect_wave_limit(limits(both, "euler")[0], 2 / 2.1);
    }
}

// At 5% above the limit the shortest wave grows by 1.1^150, a million, and then has left.
TEST(Flows, AreConfirmedByAPeakThatPasses) {
    EXPECT_TRUE(limits(cells(150, "u[i - 1] - u[i]"), "euler")[0]["confirmed"].boolean());
}

// Shallow water with heights between velocities, upwinded in a stream of 1, with waves at 0.5. The rates are
// exp(-ik) - 1 +- i sin(k / 2), and Euler's method needs h < -2 Re / |rate|^2, which is least as k -> 0.
TEST(Flows, MayBeOnAStaggeredGrid) {
    const std::string water =
        cells(40, "d[i - 1] - d[i] + (u[i - 1] - u[i]) / 4", "d") +
        "[state.u]\nfor = 'i in 0..40'\nstart = 0\noutside = 0\nrate = 'u[i - 1] - u[i] + d[i] - d[i + 1]'\n";
    expect_wave_limit(limits(water, "euler")[0], 1 / (1.5 * 1.5));
}

/// Where no grid shows the waves, the limit comes from trials, which are less sharp.
void expect_near_wave_limit(const Json& method, double limit) {
    EXPECT_LT(method["max_step"].number(), 1.005 * limit) << method.dump();
    EXPECT_GT(method["max_step"].number(), 0.94 * limit) << method.dump();
}

TEST(Flows, AreFoundWithoutAGrid) {
    // A pipe whose cells are numbered 0, 37, 74, 10 ... so that 64 is the last.
    const std::string pipe = R"toml([state.u]
for = "i in 0..100"
start = "sin(i^2)"
rate = "if(i == 0, 0, 1.05 * u[mod(i - 37, 101)]) - 1.1 * u[i] + if(i == 64, 0, 0.05 * u[mod(i + 37, 101)])"
)toml";
    const Json methods = limits(pipe, "euler,rk4");
    expect_near_wave_limit(methods[0], 1 / 1.1);
    expect_near_wave_limit(methods[1], 2.785293563 / 2.2);
    // Two fields that take turns in one state: the even cells flow at 1 and feed the odd ones, which flow
    // at 2.
    expect_near_wave_limit(
        limits(cells(200, "(1 + mod(i, 2)) * (u[i - 2] - u[i]) + mod(i, 2) * u[i - 1] / 100"), "euler")[0],
        0.5);
}

// Each car heeds the one ahead. For the shortest wave x'' = -2 k x - 2 c v, so semi-implicit Euler needs
// 2 k h^2 + 4 c h < 4, where each car alone would allow twice that.
TEST(Flows, MayBeOfAccelerations) {
    const std::string cars = R"toml([state.x]
for = "i in 1..100"
start = "sin(i^2)"
outside = 0
acceleration = "0.01 * (x[i - 1] - x[i]) + x'[i - 1] - x'[i] - 0.2 * x'[i]"
[method.mine]
update = ["v += h * a(t, x, v)", "x += h * v"]
)toml";
    const Json methods = limits(cars, "semi-implicit-euler,mine");
    for (const Json& method : methods.items())
        expect_near_wave_limit(method, (std::sqrt((2.2 * 2.2) + 0.08) - 2.2) / 0.02);
}

// A wave's rate is -d - i sin k, with d = drag + 0.2 (1 - cos k). Euler's method needs h < 2 d / |rate|^2.
TEST(Flows, OfAccelerationsMayBeLimitedByLongWaves) {
    for (const double drag : {0.0, 1e-3}) {
        double limit = 2;
        for (int n = 1; n <= 500; ++n) {
            const double k = std::numbers::pi * n / 500;
            const double damping = drag + (0.2 * (1 - std::cos(k)));
            limit = std::min(limit, 2 * damping / std::norm(std::complex(damping, std::sin(k))));
        }
        const std::string ring = "[state.x]\nfor = 'i in 1..1000'\nstart = 0\noutside = 'wrap'\n"
                                 "acceleration = \"0.6 * x'[i - 1] - 0.4 * x'[i + 1] - x'[i] * " +
                                 std::to_string(0.2 + drag) + "\"\n";
        EXPECT_NEAR(limits(ring, "euler")[0]["max_step"].number(), limit, 0.01 * limit) << drag;
    }
}

TEST(Flows, AreFoundBesideALargerField) {
    for (const char* rod :
         {"0.3 * (T[i - 1] - 2 * T[i] + T[i + 1])", "0.3 * (T[i - 1] - 2 * T[i] + T[i + 1]) + 1e-3 * x[1]"}) {
        const std::string both = cells(6000, rod, "T") +
                                 "[state.x]\nfor = 'i in 1..300'\nstart = 0\noutside = 0\n"
                                 "acceleration = \"x'[i - 1] - x'[i] + 1e-3 * T[1]\"\n";
        expect_near_wave_limit(limits(both, "euler")[0], 1);
    }
}

// The faster field allows 2 / 2.1 and has no part in the limit, which is 2 d / a^2 = 0.2 on an endless grid.
TEST(Flows, HaveTheSameLimitBesideAFasterOne) {
    const std::string slow = "[state.x]\nfor = 'i in 1..300'\nstart = 0\noutside = 0\n"
                             "acceleration = \"0.6 * x'[i - 1] - 0.2 * x'[i] - 0.4 * x'[i + 1]\"\n";
    const double alone = limits(slow, "euler")[0]["max_step"].number();
    const std::string fast = cells(6000, "0.55 * T[i - 1] - 1.25 * T[i] + 0.3 * T[i + 1]", "T");
    EXPECT_NEAR(limits(fast + slow, "euler")[0]["max_step"].number(), alone, 0.03 * alone);
}

TEST(Flows, AreNotChangedByAFaintPullFromOneCell) {
    for (const char* cell : {"u[1]", "u[300]"})
        expect_near_wave_limit(
            limits(cells(300, std::string("u[i - 1] - u[i] - 1e-3 * ") + cell), "euler")[0], 1);
}

// Masses of 1 and 100 in turn: the fastest mode has omega^2 = 2 (1 + 1 / 100). A faint one-way pull changes
// nothing, but calls for the trials.
TEST(Flows, AreNotSeenInSpringsBetweenUnequalMasses) {
    for (const char* pull : {"", " + 1e-6 * x[i - 2]"}) {
        const std::string beam =
            std::string("[state.x]\nfor = 'i in 1..300'\nstart = 'sin(i^2)'\noutside = 0\nacceleration = "
                        "'(x[i - 1] - 2 * x[i] + x[i + 1]) / (1 + 99 * mod(i, 2))") +
            pull + "'\n";
        const Json methods = limits(beam, "semi-implicit-euler,leapfrog");
        for (const Json& method : methods.items())
            expect_near_wave_limit(method, 2 / std::sqrt(2.02));
    }
}

TEST(Flows, AreFoundWithoutIndicesButNotInAChainOfUnlikeRates) {
    const auto chain = [](int growth) {
        std::string text = "[state.y0]\nstart = 1\nrate = '-y0'\n";
        for (int i = 1, rate = 1; i < 6; ++i, rate *= growth) {
            text += "[state.y" + std::to_string(i) + "]\nstart = 0\nrate = '" + std::to_string(rate) +
                    " * (y" + std::to_string(i - 1) + " - " + std::to_string(growth) + " * y" +
                    std::to_string(i) + ")'\n";
        }
        return text;
    };
    expect_wave_limit(limits(chain(1), "euler")[0], 1);
    expect_exact_limit(limits(chain(4), "euler")[0], 2.0 / 1024, 1e-9);
}

} // namespace
} // namespace stepwell::test
