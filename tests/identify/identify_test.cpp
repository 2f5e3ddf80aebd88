// `identify` on what the programs of student/main.cpp print.
#include "support/command.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace stepwell::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

Words matches_of(const Json& file) {
    Words names;
    for (const Json& name : file["matches"].items())
        names.push_back(name.text());
    return names;
}

class Identify : public testing::Test {
protected:
    Identify() {
        box_.write("driven.toml",
                   "[state.x]\nstart = 1\nvelocity = 0.5\nacceleration = 'cos(2*t) - 3*sin(x)'\n");
    }

    /// `program` may end in a pipe through other commands.
    void student(const std::string& file, const std::string& program) const {
        ASSERT_EQ(box_.shell(STEPWELL_STUDENT_PATH " " + program + " > " + file).status, 0) << program;
    }

    /// The program's first word names the scenario too.
    [[nodiscard]] Json identified(const std::string& program, const std::string& options = "") const {
        student("out.csv", program);
        return box_.run("identify " + program.substr(0, program.find(' ')) + " out.csv --json " + options)
            .json()["files"][0];
    }

    Sandbox box_;
};

TEST_F(Identify, NamesEachProgramAloneInFloatAndDouble) {
    for (const std::string method : {"euler",
                                     "semi-implicit-euler",
                                     "verlet",
                                     "leapfrog",
                                     "midpoint",
                                     "heun",
                                     "rk4",
                                     "semi-implicit-euler-position-first",
                                     "verlet-no-first-acceleration",
                                     "verlet-old-acceleration-only",
                                     "verlet-new-acceleration-only",
                                     "verlet-no-half",
                                     "verlet-no-acceleration-term",
                                     "verlet-no-velocity-half",
                                     "rk4-equal-weights",
                                     "rk4-frozen-time",
                                     "rk4-position-only",
                                     "rk4-half-last-stage",
                                     "rk4-whole-middle-stages",
                                     "rk4-euler-velocity",
                                     "verlet-velocity-first"}) {
        for (const char* rest : {" double 0.2 60", " float 0.2 60", " float 0.2 60 fixed=0 digits=9",
                                 " double 0.2 60 fixed=0 digits=17"}) {
            EXPECT_THAT(matches_of(identified("driven " + method + rest)), ElementsAre(method)) << rest;
        }
    }
}

TEST_F(Identify, TellsThePrecisionOnlyWhenTheDigitsShowIt) {
    EXPECT_EQ(identified("spring verlet float 0.01 500")["precision"].text(), "float");
    EXPECT_EQ(identified("spring verlet double 0.01 500")["precision"].text(), "double");
    EXPECT_TRUE(identified("spring verlet float 0.1 5 digits=1")["precision"].is_null());
}

TEST_F(Identify, SeesThroughChaos) {
    for (const std::string precision : {"float", "double"}) {
        EXPECT_THAT(matches_of(identified("duffing heun " + precision + " 0.1 5000")), ElementsAre("heun"));
        EXPECT_THAT(matches_of(identified("duffing verlet " + precision + " 0.1 5000 velocities=0")),
                    ElementsAre("verlet-old-velocity"));
    }
}

TEST_F(Identify, NeedsNoVelocitiesAndNotEveryStep) {
    for (const std::string precision : {"float", "double"}) {
        EXPECT_THAT(matches_of(identified("driven stormer " + precision + " 0.02 1000 velocities=0")),
                    Contains("verlet"));
        const Json sparse = identified("driven heun " + precision + " 0.02 1000 every=25 velocities=0");
        EXPECT_THAT(matches_of(sparse), ElementsAre("heun"));
        EXPECT_DOUBLE_EQ(sparse["step"].number(), 0.02);
        EXPECT_THAT(matches_of(identified("driven euler " + precision + " 0.01 370 every=37", "--step 0.01")),
                    ElementsAre("euler"));
    }
}

TEST_F(Identify, SeesAPlainMethodBehindVeryAccurateRows) {
    const Json file = identified("spring rk4 double 0.001 5000 every=100");
    EXPECT_THAT(matches_of(file), Contains("rk4"));
    EXPECT_THAT(file["message"].text(), HasSubstr("how many steps"));
}

TEST_F(Identify, KnowsEachStaleVelocity) {
    for (const std::string method :
         {"verlet-old-velocity-kept", "verlet-half-step-velocity", "verlet-half-step-velocity-kept"}) {
        EXPECT_THAT(matches_of(identified("duffing " + method + " float 0.1 100")), ElementsAre(method));
    }
    EXPECT_THAT(matches_of(identified("duffing leapfrog float 0.1 100")),
                ElementsAre("leapfrog-old-velocity"));
}

TEST_F(Identify, KnowsStepwellsOwnRuns) {
    for (const std::string run :
         {"pendulum --precision float", "spring --duration -3", "orbit", "energy --columns t,x,v"}) {
        const Result result =
            box_.shell("stepwell run " + run + " --method verlet -o - | stepwell identify " +
                       run.substr(0, run.find(' ')) + " - --json");
        EXPECT_THAT(matches_of(result.json()["files"][0]), ElementsAre("verlet")) << run;
    }
}

TEST_F(Identify, FindsAStepThatThePrintedTimesRound) {
    EXPECT_DOUBLE_EQ(identified("spring verlet float 0.016666666666666666 600 digits=2")["step"].number(),
                     1.0 / 60);
    const Json odd = identified("spring verlet double 0.0314159265358979 600");
    EXPECT_THAT(matches_of(odd), ElementsAre("verlet"));
    EXPECT_NEAR(odd["step"].number(), 0.0314159265358979, 1e-8);
}

TEST_F(Identify, SaysWhatWouldBreakATie) {
    const Json linear = identified("spring heun double 0.05 100");
    EXPECT_THAT(matches_of(linear), ElementsAre("midpoint", "heun"));
    EXPECT_THAT(linear["message"].text(), HasSubstr("the example pendulum"));
    const Json tiny = identified("driven verlet double 0.0001 100");
    EXPECT_THAT(matches_of(tiny), testing::IsSupersetOf({"verlet", "rk4"}));
    EXPECT_THAT(tiny["message"].text(), HasSubstr("Running a step of"));
}

TEST_F(Identify, NamesNoMethodThatDoesNotFitAndFindsTheCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"noise=1e-3", "Nor does"},
        {"k=41", "verlet with k = 41 N/m"},
        {"k=40.01", "verlet with k = 40.01 N/m"},
        {"k=90 velocities=0", "verlet with k = 90 N/m"},
        {"v0=5", "start of x' = 5 px/s"},
        {"v0=5 velocities=0", "start of x' = 5 px/s"},
        {"damping=0.99", "by 0.99 after each step"}};
    for (const std::string program : {"spring verlet float 0.05 200 ", "spring verlet double 0.05 200 "}) {
        for (const auto& [change, cause] : cases) {
            const Json file = identified(program + change);
            EXPECT_THAT(matches_of(file), IsEmpty()) << program << change;
            EXPECT_THAT(file["message"].text(), HasSubstr(cause)) << program << change;
        }
    }
    EXPECT_THAT(matches_of(identified("spring verlet float 0.05 200 k=41", "--set k=41")),
                ElementsAre("verlet"));
    EXPECT_THAT(matches_of(identified("spring rk4 double 0.05 200 k=40.0000001 fixed=0 digits=17")),
                IsEmpty());
}

TEST_F(Identify, ChecksEveryRow) {
    const Json file = identified("spring euler double 0.01 200 | sed '150s/,[^,]*$/,0.5/'");
    EXPECT_THAT(matches_of(file), IsEmpty());
    EXPECT_THAT(file["message"].text(), HasSubstr("line 150"));
}

TEST_F(Identify, ReadsFilesAsProgramsPrintThem) {
    const std::vector<std::pair<std::string, std::string>> forms{
        {"tr , '\\t'", ""},
        {"sed 's/,/   /g; 1s/^/# /'", ""},
        {"tr ,. ';,' | sed 's/$/\\r/'", ""},
        {"sed '1i Verlet, h = 0.05, 40 steps' | sed '$a Done in 3 ms'", ""},
        {"sed '1s/.*/Time (s), Position (px), Velocity (px\\/s)/'", ""},
        {"sed -E 's/-([0-9.]+)/(\\1)/g'", ""},
        {"sed 1d", ""},
        {"sed 2d", ""},
        {"sed 9d", ""},
        {"sed '$a 2.05,-nan,inf\\n2.1,nan,-nan(ind)'", ""},
        {"sed '$a 2.05,3'", ""},
        {"sed '$a 2.049,3,4'", ""},
        {"sed -E '1d; s/(.*),(.*),(.*)/t=\\1, x=\\2, v=\\3/'", ""},
        {"sed -E '1d; s/(.*),(.*),(.*)/t=\\1s x=\\2px v=\\3px\\/s/'", ""},
        {"sed -E '1d; 20,$s/,.*/,nan,-nan(ind)/; s/(.*),(.*),(.*)/t=\\1, x=\\2, v=\\3/'", ""},
        {"sed -E '1d; s/(.*),(.*),(.*)/(\\1, np.float64(\\2), np.float64(\\3))/'", ""},
        {R"(sed -E '1d; s/(.*),(.*),(.*)/{"t": \1, "v": \3, "x": \2}/')", ""},
        {"sed 1d | awk '{ print NR - 1 \",\" $0 }'", ""},
        {"sed 1d | cut -d, -f2- | awk '{ print NR - 1 \",\" $0 }'", "--step 0.05"},
        {"sed 1d | cut -d, -f2-", "--step 0.05"},
        {"sed -E '1d; s/(.*),(.*),(.*)/\\3 7 \\2 \\1/'", "--columns \"x',_,x,t\""},
        {"cut -d, -f2-", "--step 0.05"},
        {"sed 2d | cut -d, -f2-", "--step 50ms"},
        {"awk -F, '{ print (NR == 1 ? \"step\" : NR - 2) \",\" $2 \",\" $3 }' | sed -n '1p; 2~4p'",
         "--step 0.05"}};
    for (const auto& [form, options] : forms) {
        const Json file = identified("spring verlet double 0.05 40 | " + form, options);
        EXPECT_THAT(matches_of(file), ElementsAre("verlet")) << form << '\n' << file["message"].text();
    }
}

TEST_F(Identify, TakesRadiansWhereTheScenarioHasDegrees) {
    box_.write("driven.toml", "[state.theta]\nstart = '57.29577951308232 deg'\nvelocity = '0.5 rad/s'\n"
                              "acceleration = '(cos(2[1/s]*t) - 3*sin(theta)) * 1[1/s^2]'\n");
    EXPECT_THAT(matches_of(identified("driven heun double 0.1 50")), ElementsAre("heun"));
}

TEST_F(Identify, TakesDegreesBesideRadiansASecond) {
    const Result result = box_.shell(
        R"(awk 'BEGIN { pi = atan2(0, -1); x = pi / 3; print "t,theta,omega"; for (i = 0; i < 50; ++i) { )"
        R"(printf "%f,%f,%f\n", i / 20, x * 180 / pi, v; v -= 9.81 * sin(x) / 20; x += v / 20 } }')"
        " | stepwell identify pendulum - --json");
    EXPECT_THAT(matches_of(result.json()["files"][0]), ElementsAre("semi-implicit-euler"));
}

TEST_F(Identify, SaysWhenTheFirstRowIsNotTheStart) {
    box_.write("km.csv", "t,x,y\n0,7000,0\n10,7000,75.46\n20,6999.19,150.92\n30,6997.56,226.37\n");
    EXPECT_THAT(box_.run("identify orbit km.csv --json").json()["files"][0]["message"].text(),
                HasSubstr("first row has r.x = 7000 m"));
}

TEST_F(Identify, FindsStatesThatAreUpdatedOneByOne) {
    const auto message = [&](const std::string& x_then, const std::string& z_then) {
        const Result result = box_.shell(
            R"(awk 'BEGIN { x = -8; y = 8; z = 27; print "t,x,y,z"; for (i = 0; i < 300; ++i) { print i / 100, x, y, z; )" +
            x_then + "; y += (x * (28 - z) - y) / 100; " + z_then +
            " } }' | tr ' ' , | stepwell identify lorenz - --json");
        EXPECT_THAT(matches_of(result.json()["files"][0]), IsEmpty());
        return result.json()["files"][0]["message"].text();
    };
    const std::string x = "x += (y - x) / 10";
    const std::string z = "z += (x * y - 8 / 3 * z) / 100";
    EXPECT_THAT(message(x, z), HasSubstr("euler with the states updated one by one from x"));
    EXPECT_THAT(message(z, x), HasSubstr("one by one from z"));
}

TEST_F(Identify, ExplainsABounceThatIsTestedAfterTheStep) {
    box_.shell(
        R"(awk 'BEGIN { y = 5; print "t,y,v"; for (i = 0; i < 200; ++i) { printf "%f,%f,%f\n", i / 60, y, v; )"
        R"(v -= 10 / 60; y += v / 60; if (y < 0) { y = 0; v *= -0.8 } } }' > ball.csv)");
    const Json located = box_.run("identify bouncing-ball ball.csv --json").json()["files"][0];
    EXPECT_THAT(matches_of(located), IsEmpty());
    EXPECT_THAT(located["message"].text(), HasSubstr("semi-implicit-euler until bounce fires, at line 62"));
    box_.write("ball.toml", "[state.y]\nstart = 5\nacceleration = '-10'\n"
                            "[[event]]\neach_step = true\nwhen = 'y < 0'\nset = ['y = 0', \"y' *= -0.8\"]\n");
    EXPECT_EQ(box_.run("identify ball.toml ball.csv --expect semi-implicit-euler").status, 0);
}

TEST_F(Identify, DoesNotPassAFormulaForAMethodAtTheGivenStep) {
    box_.shell(
        R"(awk 'BEGIN { print "t,x"; for (i = 0; i < 100; ++i) printf "%f,%f\n", i / 20, 80 * cos(sqrt(40) * i / 20) }' > formula.csv)");
    const Result result = box_.run("identify spring formula.csv --expect rk4 --step 0.05 --json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.json()["files"][0]["message"].text(), HasSubstr("the true motion"));
}

TEST_F(Identify, ExpectsTheMethodOfAFile) {
    box_.write("own.toml", "[method.ralston]\na = [[], ['2/3']]\nb = ['1/4', '3/4']\n");
    box_.run("run pendulum --method own.toml -o own.csv");
    box_.run("run pendulum --method heun -o heun.csv");
    EXPECT_EQ(box_.run("identify pendulum own.csv --expect own.toml").status, 0);
    EXPECT_EQ(box_.run("identify pendulum heun.csv --expect own.toml:ralston").status, 1);
    EXPECT_THAT(box_.run("identify pendulum own.csv --expect own.toml:other").err,
                HasSubstr("--expect: there is no method"));
}

TEST_F(Identify, OffersNoTieBreakerThatWouldFail) {
    // With no times, the one method's positions are the other's a step later, at any step.
    const Json file = identified("spring semi-implicit-euler double 0.1 50 | sed 1d | cut -d, -f2");
    EXPECT_THAT(matches_of(file), Contains("semi-implicit-euler-position-first"));
    EXPECT_THAT(file["message"].text(), testing::Not(HasSubstr("Running a step of")));
}

TEST_F(Identify, KnowsTheScenariosOwnMethodsAndVectors) {
    box_.write("own.toml", "[state.r]\nstart = [1, 0]\nvelocity = [0, 1.2]\nacceleration = '-r / norm(r)^3'\n"
                           "[method.ralston]\na = [[], ['2/3']]\nb = ['1/4', '3/4']\n");
    const Result result =
        box_.shell("stepwell run own --method ralston --step 0.1 --duration 5 --columns t,r,\"r'\" -o - | "
                   "sed '1s/.*/t,x,y,vx,vy/' | stepwell identify own - --json");
    EXPECT_THAT(matches_of(result.json()["files"][0]), ElementsAre("ralston"));
}

TEST_F(Identify, MeasuresErrorsAndTheOrder) {
    student("a.csv", "spring verlet double 0.02 100");
    student("b.csv", "spring verlet double 0.01 400");
    const Json result = box_.run("identify spring a.csv b.csv --json").json();
    // Verlet's oscillator is a cosine of the frequency 2 asin(w h / 2) / h.
    double error = 0;
    for (int n = 0; n <= 100; ++n) {
        const double angle = std::sqrt(40.0) * 0.02;
        error = std::max(error, 80 * std::abs(std::cos(2 * n * std::asin(angle / 2)) - std::cos(n * angle)));
    }
    EXPECT_NEAR(result["files"][0]["max_error"]["x"].number(), error, 1e-6);
    EXPECT_NEAR(result["observed_order"].number(), 2, 0.02);
    student("b.csv", "spring euler double 0.01 400");
    EXPECT_TRUE(box_.run("identify spring a.csv b.csv --json").json()["observed_order"].is_null());
}

TEST_F(Identify, GradesEveryFileWhateverTheOthersAre) {
    student("right.csv", "spring euler float 0.01 100");
    student("=wrong.csv", "spring semi-implicit-euler float 0.01 100");
    box_.write("empty.csv", "");
    box_.write("typo.csv", "t,x\n0,80\n0.1,=cmd()\n0.2,3\n0.3,4\n");
    EXPECT_EQ(box_.run("identify spring right.csv --expect forward-euler").status, 0);
    EXPECT_EQ(box_.run("identify spring right.csv empty.csv").status, 0);
    EXPECT_EQ(box_.run("identify spring empty.csv").status, 2);
    const Result result =
        box_.run("identify spring empty.csv =wrong.csv absent.csv typo.csv right.csv --expect euler -o -");
    EXPECT_EQ(result.status, 1);
    const CsvFile grades = result.csv();
    const Words statuses{"unreadable", "unexpected", "unreadable", "unreadable", "ok"};
    for (std::size_t row = 0; row < statuses.size(); ++row)
        EXPECT_EQ(grades.cell(row, "status"), statuses[row]);
    EXPECT_EQ(grades.cell(1, "file"), "'=wrong.csv");
    EXPECT_THAT(grades.cell(1, "message"), HasSubstr("You meant euler, but this is semi-implicit-euler"));
    EXPECT_THAT(grades.cell(3, "message"), HasSubstr("line 3"));
}

#if STEPWELL_QT
TEST_F(Identify, OneLongFileDoesNotSqueezeThePlot) {
    student("short.csv", "spring verlet double 0.1 70");
    student("long.csv", "spring verlet double 0.1 3000");
    ASSERT_EQ(box_.run("identify spring short.csv short.csv long.csv --plot all.svg").status, 0);
    EXPECT_THAT(box_.read("all.svg"), HasSubstr(">7</text")); // the last tick of the time
}
#endif

TEST_F(Identify, RefusesBadOptionsAndKeepsItsInputs) {
    student("a.csv", "spring euler double 0.01 10");
    const std::string before = box_.read("a.csv");
    const std::vector<std::pair<std::string, std::string>> mistakes{{"--expect eulr", "'euler'"},
                                                                    {"--columns t,z", "'z'"},
                                                                    {"--step 1,2", "one --step"},
                                                                    {"-o ./a.csv", "overwritten"}};
    for (const auto& [options, cause] : mistakes) {
        const Result result = box_.run("identify spring a.csv " + options);
        EXPECT_EQ(result.status, 2) << options;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_EQ(box_.read("a.csv"), before);
}

} // namespace
} // namespace stepwell::test
