// `stepwell export` as it is typed, and the text that it writes.
#include "export/names.hpp"
#include "export/text.hpp"
#include "support/command.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace stepwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ExportCommand, KeepsTheUsersNamesAndUnits) {
    const Result result = run_stepwell("export spring --method rk4 --step 60Hz --set m=2kg");
    ASSERT_EQ(result.status, 0) << result.err;
    for (const char* part : {"namespace scenario::spring {", "Real k = 40.0; // N/m", "Real m = 2.0; // kg",
                             "Real x_velocity{}; // px/s", "return -p.k / p.m * s.x;",
                             "stepwell::step(stepwell::rk4", "time_step = 0.016666666666666666; // s"}) {
        EXPECT_THAT(result.out, HasSubstr(part));
    }
    EXPECT_THAT(result.out, Not(HasSubstr("detail")));
}

TEST(ExportCommand, WritesTheSameToAFileButNeverOverTheScenario) {
    const Sandbox sandbox;
    sandbox.run("new slope");
    const std::string scenario = sandbox.read("slope.toml");
    ASSERT_EQ(sandbox.run("export slope.toml -o slope.hpp").status, 0);
    EXPECT_EQ(sandbox.read("slope.hpp"), sandbox.run("export slope.toml").out);
    EXPECT_EQ(sandbox.run("export slope.toml -o slope.toml").status, 2);
    EXPECT_EQ(sandbox.read("slope.toml"), scenario);
}

TEST(ExportCommand, RefusesWhatWouldNotRunAndWritesNothing) {
    const Sandbox sandbox;
    for (const auto& [arguments, cause] : {std::pair{"damped --method yoshida4", "velocity"},
                                           {"bouncing-ball --method yoshida4", "verlet"},
                                           {"rope --method rk4", "verlet"},
                                           {"spinning-top", "floor can't be exported"},
                                           {"diode", "algebraic"},
                                           {"bouncing-ball --set e=2", "restitution"}}) {
        const Result result = sandbox.run(fmt::format("export {} -o out.hpp", arguments));
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_TRUE(sandbox.files().empty());
}

TEST(ExportCommand, ChoosesAnImplicitMethodForAStiffModel) {
    const Result result =
        run_stepwell("export", "state.y = { start = 0, rate = \"-1e6 * (y - cos(t))\" }", "--duration 100");
    EXPECT_THAT(result.out, HasSubstr("stepwell::rodas5p"));
    EXPECT_THAT(result.err, HasSubstr("no method is named"));
}

TEST(ExportCommand, LocatesAnyNumberOfSwitches) {
    std::string rate = "0";
    for (int pulse = 0; pulse < 40; ++pulse)
        rate += fmt::format(" + if(t > {}, 1, 0)", pulse);
    const Result result =
        run_stepwell("export", fmt::format("state.y = {{ start = 0, rate = \"{}\" }}", rate),
                     "--duration 50 --method dopri5");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out, HasSubstr("std::array<double, 40>"));
}

TEST(ExportText, NothingInACommentReachesTheCode) {
    EXPECT_EQ(exporter::comment_text("one\nint x;\r\ttwo\\ "), "one int x; two\\.");
    EXPECT_EQ(exporter::comment_text("a\u2028b ?\?/"), "a b ?\?/.");
    const std::string word(107, 'a');
    EXPECT_EQ(exporter::wrapped("// " + word + "\\ b c"), "// " + word + "\\ b\n// c\n");
}

TEST(ExportText, LiteralsReadBack) {
    EXPECT_EQ(exporter::string_literal("a\"\\\n θ"), R"("a\042\134\012 θ")");
    EXPECT_EQ(exporter::number_literal(3, false), "3.0");
    EXPECT_EQ(exporter::number_literal(0.1, true), "0.1F");
    EXPECT_EQ(exporter::number_literal(1e-60, true), "Real(1e-60)");
}

TEST(ExportText, AnyFileNameGivesANamespace) {
    EXPECT_EQ(exporter::namespace_for("3 body--problem"), "n3_body_problem");
    EXPECT_EQ(exporter::namespace_for("switch"), "switch_");
    EXPECT_EQ(exporter::namespace_for("std"), "std_");
    EXPECT_EQ(exporter::namespace_for(""), "n");
}

} // namespace
} // namespace stepwell::test
