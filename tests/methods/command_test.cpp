// A [method.NAME] through the command.
#include "methods/samples.hpp"
#include "support/command.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace stepwell::test {
namespace {

using testing::HasSubstr;

class MethodFile : public testing::Test {
protected:
    MethodFile() {
        sandbox_.write("all.toml", sample_methods);
        sandbox_.run("methods verlet > mine.toml");
    }

    void expect_refusal(std::string_view arguments, const std::string& message) const {
        const Result result = sandbox_.run(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(message));
    }

    Sandbox sandbox_;
};

TEST_F(MethodFile, GivesTheBuiltInsRowsAndLimit) {
    for (const std::string_view line : {"run spring -o -", "sweep spring --vary k=10..50:9 -o -"}) {
        const Result own = sandbox_.run(fmt::format("{} --method mine.toml", line));
        EXPECT_EQ(own.status, 0) << own.err;
        EXPECT_EQ(own.out, sandbox_.run(fmt::format("{} --method verlet", line)).out);
    }
    const Json limits = sandbox_.run("stability spring --method mine.toml,verlet --json").json()["methods"];
    EXPECT_EQ(limits[0]["max_step"].number(), limits[1]["max_step"].number());
}

TEST_F(MethodFile, ConvergesAtItsOrder) {
    const Json found =
        sandbox_.run("converge spring --step 0.01 --method all.toml:adams3,all.toml:damped --json").json();
    EXPECT_NEAR(found["methods"][0]["observed_order"].number(), 3, 0.1);
    EXPECT_THAT(found["methods"][1]["message"].text(), HasSubstr("doesn't converge"));
}

TEST_F(MethodFile, ConvergesInWholeStepsIfItKeepsValues) {
    const Json found =
        sandbox_.run("converge spring --duration 1.03 --method all.toml:stormer --json").json()["methods"][0];
    EXPECT_DOUBLE_EQ(found["levels"][0]["step"].number(), 1.03 / 11);
    EXPECT_NEAR(found["observed_order"].number(), 2, 0.1);
}

TEST_F(MethodFile, IsAdvisedWithAStepThatItCanRun) {
    const Result advice = sandbox_.run("advise spring --within x=1% --method all.toml:stormer");
    ASSERT_THAT(advice.out, HasSubstr("stepwell export spring"));
    EXPECT_FALSE(contains(advice.out, "stepwell::stormer"));
    const std::size_t options = advice.out.find("spring", advice.out.find("stepwell export"));
    const std::string line = advice.out.substr(options, advice.out.find('\n', options) - options);
    EXPECT_EQ(sandbox_.run("run " + line.substr(0, line.find(" -o"))).status, 0) << line;
}

TEST_F(MethodFile, IsCheckedAloneOrWithAScenario) {
    const Json alone = sandbox_.run("check mine.toml --json").json();
    EXPECT_EQ(alone["warnings"].size(), 0U);
    EXPECT_NEAR(alone["methods"][0]["observed_order"].number(), 2, 0.01);
    EXPECT_TRUE(alone["methods"][0]["symplectic"].boolean());
    sandbox_.shell("sed -i 's/v + h.old/v/' mine.toml");
    EXPECT_EQ(sandbox_.run("check spring --method mine.toml").err, "");
    EXPECT_THAT(sandbox_.run("check projectile --method mine.toml").err,
                HasSubstr("claims order 2, but has order 1 where a force reads the velocity"));
}

TEST_F(MethodFile, WrongUsesAreRefused) {
    expect_refusal("run spring --method all.toml", "--method all.toml:kept-verlet");
    expect_refusal("run spring --method all.toml:adam2", "did you mean 'adams2'");
    expect_refusal("run spring --method all.toml:adams2 --step 0.3", "whole number of steps");
    expect_refusal("run spring --method none.toml", "none.toml");
    expect_refusal("run mine.toml", "--method mine.toml");
    expect_refusal("methods dopri5", "only an explicit fixed-step method");
}

TEST_F(MethodFile, ASweepIsNotResumedWithAChangedMethod) {
    const std::string sweep =
        "stepwell sweep spring --method mine.toml --vary k=1..9:20000 --threads 1 -o rows.csv";
    ASSERT_EQ(sandbox_.shell("ulimit -f 300; " + sweep).status, 1);
    sandbox_.shell("sed -i 's/old + new/new + new/' mine.toml");
    EXPECT_EQ(sandbox_.shell(sweep + " --resume").status, 2);
    sandbox_.run("methods verlet > mine.toml");
    EXPECT_THAT(sandbox_.shell(sweep + " --resume").err, HasSubstr("resuming after"));
}

} // namespace
} // namespace stepwell::test
