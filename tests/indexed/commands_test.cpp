// Known solutions of indexed scenarios, through each command.
#include "examples/standard_problems.hpp"
#include "support/command.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace stepwell::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view rod = R"*([parameters]
N = 20
a = 1
[state.u]
for = "i in 1..N"
start = "a * sin(pi*i/(N + 1))"
outside = 0
rate = "(u[i-1] - 2*u[i] + u[i+1]) * (N + 1)^2"
exact = "a * sin(pi*i/(N + 1)) * exp(-4 * (N + 1)^2 * sin(pi/(2*N + 2))^2 * t)"
[outputs]
total = "sum(u[i] for i in 1..N)"
[run]
duration = 0.1
)*";

double rod_at(int i, int n, double t = 0.1) {
    const double angle = std::numbers::pi / (n + 1);
    return std::sin(angle * i) * std::exp(-4 * (n + 1) * (n + 1) * std::pow(std::sin(angle / 2), 2) * t);
}

Result on_rod(std::string_view command, std::string_view options) {
    return run_stepwell(command, rod, options);
}

TEST(Heat, DecaysAsItsLowestModeDoesWithinTheErrorThatIsClaimed) {
    for (const auto& [n, options] :
         {std::pair(1, ""), {20, "--method dopri5"}, {400, ""}, {400, "--method rodas5p"}}) {
        const Json run = on_rod("run", "--json --set N=" + std::to_string(n) + " " + options).json();
        for (int i = 1; i <= n; ++i) {
            const std::string name = "u[" + std::to_string(i) + "]";
            ASSERT_NEAR(run["final"][name].number(), rod_at(i, n), run["error"][name].number() + 1e-15)
                << n << options << name;
            ASSERT_LT(run["error"][name].number(), 1e-6);
        }
    }
}

void expect_reference(const std::string& example, const std::vector<std::string>& bodies,
                      std::string_view scenario) {
    const std::vector<StandardProblem> all = standard_problems();
    const StandardProblem problem = *std::ranges::find(all, example, &StandardProblem::example);
    const Json run =
        run_stepwell("run", scenario, "--json --confirm=false --method dop853 --rtol 1e-12").json();
    for (const auto& [column, expected] : problem.end) {
        const std::string body = column.substr(0, column.find_first_of("'."));
        const std::string name = (column[body.size()] == '\'' ? "r'[" : "r[") +
                                 std::to_string(std::ranges::find(bodies, body) - bodies.begin() + 1) + "]." +
                                 column.back();
        EXPECT_NEAR(run["final"][name].number(), expected, problem.bound) << name;
    }
}

TEST(Sums, GiveThePleiadesTheirPublishedEnd) {
    expect_reference("pleiades", {"r1", "r2", "r3", "r4", "r5", "r6", "r7"}, R"*(
data.star = { x = [3, 3, -1, -3, 2, -2, 2], y = [3, -3, 2, 0, 0, -4, 4], u = [0, 0, 0, 0, 0, 1.75, -1.5], v = [0, 0, 0, -1.25, 1, 0, 0] }
run.duration = 3
[state.r]
for = "i in star"
start = "[star.x[i], star.y[i]]"
velocity = "[star.u[i], star.v[i]]"
acceleration = "sum(j * (r[j] - r[i]) / norm(r[j] - r[i])^3 for j in star if j != i)"
)*");
}

TEST(Sums, GiveTheOuterSolarSystemItsReferenceEnd) {
    expect_reference("outer-solar-system", {"sun", "jupiter", "saturn", "uranus", "neptune", "pluto"}, R"*(
run.duration = 200000
[data.b]
m = [1.00000597682, 0.000954786104043, 0.000285583733151, 4.37273164546e-05, 5.17759138449e-05, 7.692307692307693e-09]
x = [0, -3.5023653, 9.0755314, 8.310142, 11.4707666, -15.5387357]
y = [0, -3.8169847, -3.0458353, -16.2901086, -25.7294829, -25.2225594]
z = [0, -1.5507963, -1.6483708, -7.2521278, -10.8169456, -3.1902382]
u = [0, 0.00565429, 0.00168318, 0.00354178, 0.0028893, 0.00276725]
v = [0, -0.0041249, 0.00483525, 0.00137102, 0.00114527, -0.00170702]
w = [0, -0.00190589, 0.00192462, 0.00055029, 0.00039677, -0.00136504]
[state.r]
for = "i in b"
start = "[b.x[i], b.y[i], b.z[i]]"
velocity = "[b.u[i], b.v[i], b.w[i]]"
acceleration = "2.95912208286e-4 * sum(b.m[j] * (r[j] - r[i]) / norm(r[j] - r[i])^3 for j in b if j != i)"
)*");
}

TEST(Commands, TakeAStateForItsWorstElement) {
    // Euler multiplies the mode by 1 - h lambda in each step, and the middle cells are worst.
    const double lambda = -std::log(rod_at(10, 20) / rod_at(10, 20, 0)) / 0.1;
    const double error = rod_at(10, 20) - (rod_at(10, 20, 0) * std::pow(1 - (0.001 * lambda), 100));
    const Json compared = on_rod("compare", "--method euler --step 0.001 --json").json();
    EXPECT_EQ(compared["reference"].text(), "exact");
    EXPECT_NEAR(compared["runs"][0]["max_error"]["u"].number(), error, 1e-12);
    const CsvFile rows =
        on_rod("run", "--method euler --step 0.001 --columns 'u.error,u[3].reference,total.error' -o -")
            .csv();
    EXPECT_NEAR(rows.last("u.error"), error, 1e-12);
    EXPECT_NEAR(rows.last("u[3].reference"), rod_at(3, 20), 1e-14);
    EXPECT_GT(rows.last("total.error"), 10 * error);
}

TEST(Commands, NameElementsAndGiveALargeStateOneLine) {
    EXPECT_THAT(on_rod("run", "--set N=3 --columns t,u -o -").csv().header,
                testing::ElementsAre("t", "u[1]", "u[2]", "u[3]"));
    EXPECT_THAT(on_rod("run", "--set N=99").out, testing::ContainsRegex("u\\[1..99\\] +0.0314108 to 1 "));
    EXPECT_THAT(on_rod("run", "--columns 'u[21]' -o -").err, HasSubstr("there is u[1..20]"));
    EXPECT_THAT(on_rod("run", "--columns 'u,u[2]' -o -").err, HasSubstr("u[2] is named twice"));
    EXPECT_EQ(on_rod("run", "--atol 'u=1e-9,u[2]=1e-12'").status, 0);
}

TEST(Commands, HideNoNanInARange) {
    const Result result = run_stepwell("run",
                                       "state.u = { for = 'i in 1..30', start = 'i', rate = 0 }\n"
                                       "outputs.o = { for = 'i in 1..30', value = 'sqrt(u[i] - 5)' }",
                                       "--method rk4 --step 1 --duration 1");
    EXPECT_THAT(result.out, testing::ContainsRegex(R"(o\[1..30\] +nan +nan)"));
}

TEST(Commands, KeepWholeNumbersExactInFloat) {
    const Json run =
        run_stepwell("run", "state.u = { start = 0, rate = 'sum(mod(i * i, 2) for i in 1..5000)' }",
                     "--method euler --step 1 --duration 1 --precision float --json")
            .json();
    EXPECT_EQ(run["final"]["u"].number(), 2500);
}

TEST(Commands, SweepTheElementsOfAnEventAsOne) {
    const CsvFile rows = run_stepwell("sweep", R"(parameters.a = 1
        state.v = { for = "i in 1..4", start = "i / 5", rate = "a" }
        event = [{ name = "spike", for = "i in 1..4", rises = "v[i] - 1" }])",
                                      "--duration 0.35 --vary a=1,2 -o -")
                             .csv();
    EXPECT_THAT(rows.column("spike.count"), testing::ElementsAre(1, 3));
    EXPECT_NEAR(rows.last("spike.t"), 0.1, 1e-12);
}

TEST(Commands, IdentifyAProgramWithManyCells) {
    const Sandbox sandbox;
    sandbox.write(
        "u.toml",
        R"toml(state.u = { for = "i in 1..150", start = "sin(i)", outside = 0, acceleration = "u[i-1] - 2*u[i] + u[i+1]" })toml");
    const auto verdict = [&](auto zero, bool moves_first) {
        std::vector u(152, zero);
        std::vector v = u;
        std::string text = "t";
        for (std::size_t i = 1; i <= 150; ++i) {
            u[i] = static_cast<decltype(zero)>(std::sin(i));
            text += ",u" + std::to_string(i);
        }
        for (int n = 0; n < 30; ++n) {
            text += fmt::format("\n{},{}", n / 8.0, fmt::join(std::span(u).subspan(1, 150), ","));
            const std::vector old = v;
            for (std::size_t i = 1; i <= 150; ++i)
                v[i] += (u[i - 1] - (2 * u[i]) + u[i + 1]) / 8;
            for (std::size_t i = 1; i <= 150; ++i)
                u[i] += (moves_first ? old : v)[i] / 8;
        }
        sandbox.write("rows.csv", text);
        return sandbox.run("identify u.toml rows.csv --expect semi-implicit-euler");
    };
    EXPECT_EQ(verdict(0.0, false).status, 0);
    EXPECT_EQ(verdict(0.0F, false).status, 0);
    EXPECT_THAT(verdict(0.0, true).out, HasSubstr("but this is euler"));
}

TEST(Commands, AdviseFindsAStepBetweenItsLeaps) {
    // Heun's method is stable up to about dx^2 / (2 diffusivity) = 0.446 s.
    EXPECT_THAT(run_stepwell("advise heat --within T=0.01K").out, testing::ContainsRegex("\nheun +0\\.44"));
}

TEST(Commands, IdentifyElementsOnlyByTheScenariosNumbers) {
    const Sandbox sandbox;
    sandbox.write("u.toml", "state.u = { for = 'i in 1..2, j in 1..1', start = 'i', rate = '-u[i, j]' }");
    const std::string rows = "0,1,2\n0.5,0.5,1\n1,0.25,0.5\n1.5,0.125,0.25\n2,0.0625,0.125\n";
    sandbox.write("ones.csv", "t,u[1,1],u[2,1]\n" + rows);
    sandbox.write("zeros.csv", "t,u[0,0],u[1,0]\n" + rows);
    EXPECT_THAT(sandbox.run("identify u.toml ones.csv").out, HasSubstr("euler"));
    const Result shifted = sandbox.run("identify u.toml zeros.csv");
    EXPECT_THAT(shifted.out + shifted.err, HasSubstr("number them alike"));
}

TEST(Commands, SetASizeButDoNotVaryIt) {
    const CsvFile members = on_rod("sweep", "--set 'N=N+10' --vary a=1,2 -o -").csv();
    EXPECT_NEAR(members.last("u[30]"), 2 * rod_at(30, 30), 1e-7);
    EXPECT_THAT(on_rod("sweep", "--vary N=10,20").err, HasSubstr("a size or an index depends on N"));
    EXPECT_THAT(on_rod("run", "--set N=2.5").err, HasSubstr("expected a whole number"));
    EXPECT_THAT(on_rod("run", "--set N=1e9").err, HasSubstr("the limit is 10,000,000"));
}

TEST(Commands, FindOrdersStepsAndMethods) {
    const Sandbox sandbox;
    sandbox.write("rod.toml",
                  std::string(rod) + "[method.mine]\nupdate = 'y += h * f(t + h/2, y + h/2 * f(t, y))'");
    EXPECT_THAT(sandbox.run("converge rod.toml --method mine --step 0.001").out,
                testing::ContainsRegex("2\\.0"));
    EXPECT_EQ(sandbox.run("advise rod.toml --within u=1e-3 --within 'u[3]=1e-4' --method heun").status, 0);
    sandbox.write("rows.csv", sandbox.run("run rod.toml --method euler --step 0.001 --columns t,u -o -").out);
    EXPECT_EQ(sandbox.run("identify rod.toml rows.csv --expect euler").status, 0);
    EXPECT_EQ(sandbox.run("identify rod.toml rows.csv --columns t,u --expect heun").status, 1);
}

TEST(Commands, RefuseWhatWouldFollowTooManySwitches) {
    constexpr std::string_view many = "run.duration = 1\n[state.u]\nfor = 'i in 1..2'\nstart = 1\nrate = "
                                      "'-sum(abs(u[i] - j) for j in 1..3e6)'";
    for (const char* command : {"run", "stability"}) {
        const Result result = run_stepwell(command, many, "");
        EXPECT_EQ(result.status, 2) << command;
        EXPECT_THAT(result.err, HasSubstr("6000000 switches"));
    }
}

TEST(Commands, SetShrinksASizeThatIsOverALimit) {
    const std::string huge = "parameters.N = 1e9\nstate.u = { for = 'i in 1..N', start = 'i', rate = 0 }\n"
                             "outputs.total = 'sum(u[i] for i in 1..N)'\nrun.duration = 1";
    EXPECT_THAT(run_stepwell("run", huge, "").err, HasSubstr("10,000,000"));
    EXPECT_THAT(run_stepwell("run", huge, "--set N=2e7").err, HasSubstr("20000000 values"));
    for (const char* size : {"10", "N/1e8"})
        EXPECT_EQ(run_stepwell("run", huge, fmt::format("--set N={} --json", size))
                      .json()["final"]["total"]
                      .number(),
                  55);
}

TEST(Commands, TakeTheAutomaticMethodByName) {
    const std::string decay = "state.y = { start = 1, rate = '-y' }\n[run]\nduration = 1\n";
    EXPECT_EQ(run_stepwell("run", decay + "method = 'automatic'", "-o -").out,
              run_stepwell("run", decay, "-o -").out);
    for (const char* list : {"method = 'rk4, automatic'", "method = ['automatic', 'rk4']"})
        EXPECT_THAT(run_stepwell("run", decay + list, "").err, HasSubstr("listed with others"));
}

// Ball k lands at sqrt(k), and counts its time on the ground.
TEST(Commands, AskWhetherOneElementOfAContactHolds) {
    const std::string balls = R"toml(state.y = { for = "k in 1..40", start = "k", acceleration = -2 }
        state.down = { for = "k in 1..40", start = 0, rate = "if(touching(pad[k]), 1, 0)" }
        outputs.second = "if(touching(pad[2]), 1, 0) + if(touching(pad[7]), 2, 0)"
        contact = [{ for = "k in 1..2", body = "y", plane = { point = "50 + k", normal = -1 }, restitution = 0 },
                   { name = "pad", for = "k in 1..40", body = "y[k]", plane = { point = 0, normal = 1 }, restitution = 0 }]
        run.duration = 2.5)toml";
    const Json last = run_stepwell("run", balls, "--json").json()["final"];
    for (int k = 1; k <= 40; ++k)
        EXPECT_NEAR(last[fmt::format("down[{}]", k)].number(), std::max(2.5 - std::sqrt(k), 0.0), 1e-6) << k;
    EXPECT_EQ(last["second"].number(), 1);
    EXPECT_THAT(run_stepwell("run", balls + "\noutputs.lost = 'if(touching(pad[41]), 1, 0)'", "").err,
                HasSubstr("only pad[1..40]"));
}

// y[3] is the first to reach e, at t = 1/3. Euler's method is late by about 3 h t / 2.
TEST(Commands, BoundTheTimeAtWhichAnyElementStopsTheRun) {
    const std::string race = R"toml(state.y = { for = "i in 1..3", start = 1, rate = "i * y[i]" }
        event = [{ name = "e", for = "i in 1..3", rises = "y[i] - exp(1)", stop = true }]
        run.duration = 2)toml";
    EXPECT_EQ(run_stepwell("advise", race, "--within e.t=0.001 --method euler --step 0.0018").status, 0);
    EXPECT_EQ(run_stepwell("advise", race, "--within e.t=0.001 --method euler --step 0.0022").status, 1);
}

TEST(Commands, ConfirmCellsThatFireInStepAfterStep) {
    const Json run =
        run_stepwell(
            "run",
            "[state.v]\nfor = 'i in 1..500'\nstart = 'mod(i * 0.6180339887, 1)'\nrate = '1.5 - v[i]'\n"
            "[[event]]\nfor = 'i in 1..500'\nrises = 'v[i] - 1'\nset = 'v[i] = 0'",
            "--duration 1 --json")
            .json();
    // It fires once, at log(2 (1.5 - start)).
    EXPECT_NEAR(run["final"]["v[1]"].number(), 1.5 * (1 - (2 * (1.5 - 0.6180339887) / std::numbers::e)),
                1e-6);
    EXPECT_LT(run["error"]["v[1]"].number(), 1e-6);
}

TEST(Commands, BlameNoToleranceForARateThatFailsAtTheStart) {
    const Result result = run_stepwell("run", "[state.x]\nstart = 2\nrate = 'log(-x)'", "--duration 1");
    EXPECT_THAT(result.err, HasSubstr("x is not finite"));
    EXPECT_THAT(result.err, testing::Not(HasSubstr("a tighter run passes")));
}

TEST(Heat, KeepsItsExactSolutionOnAFineGrid) {
    const Result result = on_rod("check", "--set N=30000");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, testing::Not(HasSubstr("`exact` isn't used")));
}

TEST(Commands, ShowAnEndOfARangeThatIsLostInItsErrorAsZero) {
    const Result result =
        run_stepwell("run", "[state.u]\nfor = 'i in 0..20'\nstart = 'i'\nrate = '-u[i]'", "--duration 1");
    EXPECT_THAT(result.out, HasSubstr(" to 7.35759")); // 20 / e
    EXPECT_THAT(result.out, testing::Not(HasSubstr("unknown")));
}

TEST(Loops, GiveTheSameBitsInAnyLanesOnAnyCores) {
    for (const std::string run : {"star-cluster --set N=333 --duration 0.04",
                                  "gray-scott --set N=201 --duration 2 --precision float"}) {
        const Sandbox sandbox;
        const std::string line = "stepwell run " + run + " -o -";
        const Result usual = sandbox.shell(line);
        ASSERT_EQ(usual.status, 0) << usual.err;
        EXPECT_TRUE(sandbox.shell("STEPWELL_SIMD=portable " + line).out == usual.out) << run;
        EXPECT_TRUE(sandbox.shell("taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') " + line).out ==
                    usual.out)
            << run;
    }
}

} // namespace
} // namespace stepwell::test
