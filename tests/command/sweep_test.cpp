#include "command/scenarios.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stepwell::test {
namespace {

/// y ends as a + b, after one step.
constexpr std::string_view sum_of_two = R"([parameters]
a = 0
b = 0
[state.y]
start = "a + b"
rate = 0
[run]
method = "euler"
step = 1
duration = 1
)";

Result sweep_sum(std::string_view options) {
    return run_stepwell("sweep", sum_of_two, options);
}

TEST(Sweep, GridsAndListsMultiplyWithTheLastRunningFastest) {
    EXPECT_EQ(sweep_sum("--vary a=10,20 --vary b=0..1:3 -o -").out, "member,status,a,b,t,y\n"
                                                                    "0,ok,10,0,1,10\n"
                                                                    "1,ok,10,0.5,1,10.5\n"
                                                                    "2,ok,10,1,1,11\n"
                                                                    "3,ok,20,0,1,20\n"
                                                                    "4,ok,20,0.5,1,20.5\n"
                                                                    "5,ok,20,1,1,21\n");
}

TEST(Sweep, AGridsPointsAreTheRoundNumbersThatOneWouldType) {
    EXPECT_THAT(sweep_sum("--vary a=0..1:11 -o -").csv().column("a"),
                ElementsAre(0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1));
    const CsvFile rows = run_stepwell("sweep projectile --vary angle=30deg..60deg:31 -o -").csv();
    for (std::size_t i = 0; i <= 30; ++i)
        EXPECT_EQ(rows.cell(i, "angle"), std::to_string(30 + i));
    EXPECT_EQ(rows.number(13, "r.x"),
              final_value(run_stepwell("run projectile --set angle=43deg --json").json(), "r.x"));
}

TEST(Sweep, StatisticsKeepASmallSpreadAroundALargeMean) {
    const Json sweep = sweep_sum("--set b=1e9 --vary a=1..5:5 --json").json();
    const Json& y = sweep["final"]["y"];
    EXPECT_EQ(sweep["members"].number(), 5);
    EXPECT_EQ(sweep["seed"].number(), 0);
    EXPECT_EQ(y["min"].number(), 1e9 + 1);
    EXPECT_EQ(y["max"].number(), 1e9 + 5);
    EXPECT_EQ(y["mean"].number(), 1e9 + 3);
    EXPECT_NEAR(y["sd"].number(), std::sqrt(2.5), 1e-12);
    EXPECT_EQ(y["max_at"]["member"].number(), 4);
    EXPECT_EQ(y["min_at"]["a"].number(), 1);
}

TEST(Sweep, PercentilesInterpolateBetweenMembers) {
    const Json y = sweep_sum("--vary a=40,10,20,30,0 --json").json()["final"]["y"];
    EXPECT_DOUBLE_EQ(y["p05"].number(), 2);
    EXPECT_EQ(y["p50"].number(), 20);
    EXPECT_DOUBLE_EQ(y["p95"].number(), 38);
    EXPECT_EQ(y["binning_error"]["p95"].number(), 0);
    EXPECT_THAT(sweep_sum("--vary a=40,10,20,30,0").out,
                testing::ContainsRegex("p05 +p50 +p95\n.* 2 +20 +38\n"));
}

TEST(Sweep, BoundedAndLogNormalDrawsHaveTheirPercentilesOnAnyThreads) {
    const std::string options = "--vary 'a=lognormal(3, 2)' --members 2e4 --json --threads ";
    const Result skewed = sweep_sum(options + "1");
    EXPECT_EQ(skewed.out, sweep_sum(options + "3").out);
    constexpr double z95 = 1.6448536269514722;
    for (const auto& [name, z] : {std::pair{"p05", -z95}, {"p50", 0.0}, {"p95", z95}})
        EXPECT_NEAR(std::log2(skewed.json()["final"]["y"][name].number() / 3), z, 0.06); // four sd

    const Json half = sweep_sum("--vary 'a=normal(5, 2, 5, +inf)' --members 2e4 --json").json()["final"]["y"];
    EXPECT_GT(half["min"].number(), 5);
    EXPECT_NEAR(half["p50"].number(), 5 + (2 * 0.6744897501960817), 0.05);
    EXPECT_EQ(sweep_sum("--vary 'a=normal(5,0,4,6)' --members 3 --json").json()["final"]["y"]["max"].number(),
              5);
}

TEST(Sweep, TheLargestMembersErrorLeavesTheSmallPercentilesTheirDigits) {
    const Json g = run_stepwell("sweep", R"toml(
parameters.a = 1
state.x = { start = "a", rate = "-x" }
outputs.g = "exp(20*x)"
run.duration = 1
)toml",
                                "--vary a=0..5:101 --json")
                       .json()["final"]["g"];
    for (const auto& [name, a] : {std::pair{"p05", 0.25}, {"p50", 2.5}, {"p95", 4.75}}) {
        const double truth = std::exp(20 * a * std::exp(-1));
        EXPECT_NEAR(g[name].number(), truth, g["error"][name].number()) << name;
        EXPECT_LT(g["error"][name].number(), 0.01 * truth) << name;
    }
}

TEST(Sweep, DistributionsThatMakeNoSenseAreRefused) {
    for (const auto& [text, cause] : {std::pair{"normal(1,2,3)", "or four"},
                                      {"normal(1,2,3,3)", "less than HIGH"},
                                      {"normal(1,0.01,3,4)", "40 SD"},
                                      {"lognormal(0,2)", "MEDIAN must be positive"},
                                      {"lognormal(1,0.2)", "FACTOR must be 1 or more"},
                                      {"lognormal(1)", "two values"}}) {
        expect_refused(sweep_sum(fmt::format("--vary 'a={}' --members 5", text)), cause);
    }
}

TEST(Sweep, SamplesHaveTheirDistributionsAndAreIndependent) {
    constexpr double members = 40000;
    const CsvFile rows =
        sweep_sum("--vary 'a=uniform(2,4)' --vary 'b=normal(-1, 3)' --members 4e4 -o -").csv();
    const std::vector<double> a = rows.column("a");
    const std::vector<double> b = rows.column("b");
    const auto share_below = [&](const std::vector<double>& values, double limit) {
        return static_cast<double>(std::ranges::count_if(values, [limit](double v) { return v < limit; })) /
               members;
    };
    constexpr double four_sd = 0.01; // of a share, whose sd is at most 0.5 / sqrt(members)
    EXPECT_EQ(share_below(a, 2), 0);
    EXPECT_EQ(share_below(a, 4), 1);
    for (const double share : {0.1, 0.5, 0.8})
        EXPECT_NEAR(share_below(a, 2 + (2 * share)), share, four_sd);
    for (const double z : {-2.0, -0.5, 0.0, 1.0})
        EXPECT_NEAR(share_below(b, -1 + (3 * z)), std::erfc(-z / std::sqrt(2.0)) / 2, four_sd);
    const double covariance = std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                                 [](double u, double n) { return (u - 3) * (n + 1); }) /
                              members;
    EXPECT_NEAR(covariance / (3 / std::sqrt(3.0)), 0, 4 / std::sqrt(members));
}

TEST(Sweep, ASampleDependsOnlyOnSeedMemberAndName) {
    const auto first_five = [](const std::string& options, const char* name) {
        std::vector<double> values = sweep_sum(options + " -o -").csv().column(name);
        values.resize(5);
        return values;
    };
    const std::vector<double> alone = first_five("--vary 'a=uniform(0,1)' --members 5", "a");
    EXPECT_EQ(first_five("--vary 'b=normal(0,1)' --vary 'a=uniform(0,1)' --members 300", "a"), alone);
    EXPECT_NE(first_five("--vary 'a=uniform(0,1)' --members 5 --seed 1", "a"), alone);
    EXPECT_NE(first_five("--vary 'b=uniform(0,1)' --members 5", "b"), alone);
    EXPECT_THAT(sweep_sum("--vary 'a=uniform(0,1)' --members 5 --seed 18446744073709551615 --json").out,
                HasSubstr("\"seed\": 18446744073709551615"));
}

TEST(Sweep, EachPointOfAGridGetsItsOwnSamples) {
    const CsvFile rows = sweep_sum("--vary 'a=uniform(0,1)' --vary b=1,2 --members 2 -o -").csv();
    EXPECT_THAT(rows.column("b"), ElementsAre(1, 1, 2, 2));
    EXPECT_NE(rows.number(0, "a"), rows.number(2, "a"));
}

TEST(Sweep, ThreadsAndRunGiveTheSameBits) {
    const std::string scenario =
        "[parameters]\np = 1\n" + second_order("-p * sin(x) - exp(-t) * x' + (2 + cos(x))^p", 1, 0);
    for (const std::string method :
         {"--method rk4 --step 0.1", "--method dopri5", "--method rodas5p --rtol 1e-4"}) {
        const std::string options = method + " --duration 1 --vary 'p=normal(1,0.2)' --members 700 --seed 7";
        const Result one = run_stepwell("sweep", scenario, options + " --threads 1 -o -");
        EXPECT_TRUE(run_stepwell("sweep", scenario, options + " --threads 3 -o -").out == one.out) << method;
        EXPECT_EQ(run_stepwell("sweep", scenario, options + " --threads 1 --json").out,
                  run_stepwell("sweep", scenario, options + " --threads 5 --json").out);
        EXPECT_EQ(final_value(run_ok(scenario, options + " --threads 3 --member 699"), "x"),
                  one.csv().last("x"));
    }
}

TEST(Sweep, TheAngleOfGreatestRangeIsOneCommand) {
    const std::string command = "sweep projectile --method verlet --vary angle=30deg..60deg:31";
    const Json sweep = run_stepwell(command + " --json").json();
    const Json& landing = sweep["events"]["landing"];
    EXPECT_EQ(sweep["stopped"].number(), 31);
    EXPECT_EQ(landing["members"].number(), 31);
    EXPECT_NEAR(landing["r.x"]["max"].number(), 25 * 25 / 9.81, 1e-9);
    EXPECT_EQ(landing["r.x"]["max_at"]["angle"].number(), 45);
    EXPECT_NEAR(landing["t"]["min"].number(), 25 / 9.81, 1e-9);
    EXPECT_EQ(sweep["units"]["angle"].text(), "deg");
    EXPECT_THAT(run_stepwell(command).out, testing::ContainsRegex("landing.r.x .* 63.7105 +45 deg"));
}

TEST(Sweep, AnEventThatOnlySomeReachIsLeftEmptyWithAWarning) {
    const Result result = run_stepwell(
        "sweep projectile --method verlet --duration 3 --vary angle=30deg,80deg --columns r -o -");
    const CsvFile rows = result.csv();
    EXPECT_THAT(rows.header, ElementsAre("member", "status", "angle", "t", "r.x", "r.y", "landing.count",
                                         "landing.t", "landing.r.x", "landing.r.y"));
    EXPECT_EQ(rows.cell(0, "status"), "stopped");
    EXPECT_THAT(rows.column("landing.count"), ElementsAre(1, 0));
    EXPECT_EQ(rows.cell(1, "landing.t") + rows.cell(1, "landing.r.y"), "");
    EXPECT_THAT(result.err, HasSubstr("only 1 of 2 members stopped"));
}

TEST(Sweep, AnEventThatEndsOnlyTheFirstThousandsKeepsItsOwnStatistics) {
    const std::string clock = "[parameters]\na = 1\n[state.y]\nstart = 0\nrate = 1\n"
                              "[[event]]\nname = 'met'\nrises = 'y - a'\nstop = true\n"
                              "[run]\nmethod = 'dopri5'\nduration = 3000.5\n";
    const Json all = run_stepwell("sweep", clock, "--vary a=1..4000:4000 --confirm=false --json").json();
    EXPECT_NEAR(all["events"]["met"]["y"]["mean"].number(), 1500.5, 1e-9);
    EXPECT_NEAR(all["events"]["met"]["y"]["p50"].number(), 1500.5, 1e-9);
    EXPECT_NEAR(all["final"]["y"]["mean"].number(), (0.75 * 1500.5) + (0.25 * 3000.5), 1e-9);
    EXPECT_NEAR(all["final"]["y"]["p50"].number(), 2000.5, 1e-9);
}

TEST(Sweep, WarnsAsRunDoesOfALaunchIntoTheGround) {
    EXPECT_THAT(run_stepwell("sweep projectile --vary angle=-10deg..10deg:3").err,
                testing::ContainsRegex("member 0 \\(angle = -10 deg\\).*landing"));
}

TEST(Sweep, AStateCalledCountKeepsItsOwnColumn) {
    const std::string scenario =
        std::string(sum_of_two) + "[state.count]\nstart = 7\nheld = true\n" + event("at = 0.5");
    const CsvFile rows = run_stepwell("sweep", scenario, "--vary a=1 -o -").csv();
    EXPECT_EQ(rows.last("hit.count"), 1);
    EXPECT_EQ(rows.last("hit.state.count"), 7);
}

TEST(Sweep, FailedMembersAreLeftOutAndOnlyAllFailingIsStatusOne) {
    const std::string scenario = "[parameters]\np = 1\n" + first_order("0", "sqrt(p)");
    const Result some = run_stepwell("sweep", scenario, "--duration 1 --vary p=-1,4,16 --json");
    EXPECT_EQ(some.status, 0);
    EXPECT_EQ(some.json()["failed"].number(), 1);
    EXPECT_EQ(some.json()["final"]["y"]["mean"].number(), 3);
    EXPECT_THAT(some.err, HasSubstr("1 of 3 members failed"));
    const Result all = run_stepwell("sweep", scenario, "--duration 1 --vary p=-1,-2 --json");
    EXPECT_EQ(all.status, 1);
    EXPECT_TRUE(all.json()["final"]["y"]["mean"].is_null());
}

TEST(Sweep, AnOutputThatIsNanSpoilsItsStatisticsOpenly) {
    const Json sweep = run_stepwell("sweep", std::string(sum_of_two) + "[outputs]\nroot = 'sqrt(y)'\n",
                                    "--vary a=4,-1,9 --json")
                           .json();
    for (const char* statistic : {"min", "max", "mean", "sd"})
        EXPECT_TRUE(sweep["final"]["root"][statistic].is_null()) << statistic;
}

TEST(Sweep, ADurationFollowsTheParameterThatItReads) {
    const std::string scenario = "[parameters]\np = 1\n" + first_order("1", "0") +
                                 "[run]\nmethod = 'rk4'\nstep = 0.5\nduration = '2 * p'\n";
    EXPECT_THAT(run_stepwell("sweep", scenario, "--vary p=1,2,5 -o -").csv().column("y"),
                are_near({2, 4, 10}, 1e-14));
    EXPECT_EQ(run_ok(scenario, "--vary p=1,2,5 --member 2")["t"].number(), 10);
    EXPECT_EQ(run_ok(scenario, "--set p=3")["t"].number(), 6);
}

TEST(Sweep, BadPlansAreRefused) {
    const std::vector<std::pair<std::string, std::string>> plans{
        {"", "something to vary"},
        {"--vary a", "NAME=LO..HI:N"},
        {"--vary c=1,2", "'c'"},
        {"--vary a=1..2", "number of points"},
        {"--vary a=1..2:0", "number of points"},
        {"--vary a=1..2:2.5", "number of points"},
        {"--vary a=1..2:1", "both its ends"},
        {"--vary a=1...2:3", "two dots"},
        {"--vary a=1:2:3", "LO..HI:N"},
        {"--vary a=0..1:1e10 --vary b=0..1:1e10", "2^53"},
        {"--vary 'a=uniform(0,1)'", "--members"},
        {"--vary 'a=uniform(1,0)' --members 2", "the lower first"},
        {"--vary 'a=normal(0,-1)' --members 2", "negative"},
        {"--vary 'a=normal(0,1)' --members 0", "1 or more"},
        {"--vary a=1,2 --members 2", "its own count"},
        {"--vary a=1,2 --vary a=3", "more than once"},
        {"--vary a=1,2 --set a=3", "more than once"},
        {"--vary a=1,2 --threads 0", "1 or more"},
        {"--vary a=1,2 --method rkn6", "rkn6"},
        {"--vary a=1,2 --columns y.error", "no reference"},
        {"--vary a=1,2 --resume", "-o FILE"},
    };
    for (const auto& [options, cause] : plans)
        expect_refused(sweep_sum(options), cause);
    expect_refused(run_stepwell("sweep projectile --vary angle=30..60:4"), "deg");
    expect_refused(run_stepwell("run", sum_of_two, "--vary a=1,2 --member 2"), "from 0 to 1");
    expect_refused(run_stepwell("run", sum_of_two, "--vary a=1,2"), "--member");
    expect_refused(run_stepwell("run", sum_of_two, "--member 0"), "--vary");
}

} // namespace
} // namespace stepwell::test
