// Finding one's way: help, the small commands, and mistakes on the command line.
#include "command/scenarios.hpp"

#include "cli/command.hpp"
#include "platform/files.hpp"
#include "report/text.hpp"

#include <stepwell/catalogue.hpp>

#include <cstdlib>

namespace stepwell::test {
namespace {

TEST(Usage, AloneItSuggestsWhatToTry) {
    const Result result = run_stepwell("");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("stepwell compare spring"));
}

TEST(Usage, TheVersionNamesTheInstructionSet) {
    EXPECT_THAT(run_stepwell("--version").out,
                testing::ContainsRegex("^stepwell " STEPWELL_VERSION
                                       "\ninstruction set: (sse2|avx2|avx512|portable)\n"));
    expect_refused(Sandbox().shell("STEPWELL_SIMD=mmx stepwell run spring"), "STEPWELL_SIMD");
}

TEST(Usage, HelpListsEveryCommandAndOption) {
    const std::string overview = run_stepwell("--help").out;
    for (const cli::Command& command : cli::all_commands()) {
        EXPECT_THAT(overview, HasSubstr("\n  " + command.name + " "));
        const std::string help = run_stepwell(command.name + " --help").out;
        EXPECT_EQ(run_stepwell("help " + command.name).out, help);
        for (const cli::Option& option : command.options)
            EXPECT_THAT(help, HasSubstr("--" + option.name + " "));
    }
}

TEST(Usage, EveryExampleInTheHelpWorks) {
    for (const cli::Command& command : cli::all_commands()) {
        EXPECT_FALSE(command.examples.empty()) << command.name;
        for (const cli::Example& example : command.examples) {
            if (command.name == "view" && !contains(example.line, "--snapshot"))
                continue;
            const Result result = Sandbox().shell(example.line);
            const bool needs_qt = !STEPWELL_QT && contains(result.err, "Qt");
            EXPECT_TRUE(result.status == 0 || needs_qt) << example.line << '\n' << result.err;
        }
    }
}

TEST(Usage, MistakesAreRefusedWithTheirCause) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"rnu spring", "'run'"},
        {"spring", "the command comes first"},
        {"run", "needs SCENARIO"},
        {"run sprng", "spring"},
        {"run spring extra", "unexpected 'extra'"},
        {"run spring --metod rk4", "'--method'"},
        {"run spring --method", "--method"},
        {"run spring --method --json", "needs a value"},
        {"run spring --method verlett", "'verlet'"},
        {"run spring --method rk4,euler", "stepwell compare"},
        {"run spring --step 0,1", "decimals with a point"},
        {"run spring --step 1 --step 2", "more than once"},
        {"run spring --step 1m", "--step"},
        {"run spring --step -1", "--step"},
        {"run spring --set k=1 --set k=2", "more than once"},
        {"run projectile --set angle=45", "45deg"},
        {"run spring --precision half", "float or double"},
        {"run spring --max-steps 1.5", "whole number"},
        {"run spring --columns x,x -o -", "twice"},
        {"run spring --columns enrgy -o -", "'energy'"},
        {"run spring --which error", "--plot"},
        {"sweep spring --vary k=1 --every 1", "an option of: run"},
        {"methods --step 1", "has no use for --step"},
    };
    for (const auto& [line, cause] : mistakes)
        expect_refused(run_stepwell(line), cause);
    expect_refused(run_stepwell("run", oscillator(), ""), "--duration");
    expect_refused(run_stepwell("run", oscillator(), "--duration 1 --method rk4"), "step");
    expect_refused(run_stepwell("run", oscillator(), "--duration 1 --fixed --step 1"), "need a method");
}

TEST(Usage, AnOptionThatTheMethodIgnoresGetsAWarning) {
    EXPECT_THAT(run_stepwell("run spring --rtol 1e-3").err, HasSubstr("--rtol has no effect"));
    EXPECT_THAT(run_stepwell("run spring --method dopri5 --step 1").err, HasSubstr("--fixed"));
    EXPECT_THAT(run_stepwell("run spring --method rk4 --step 1 --duration 0.1").err,
                HasSubstr("longer than the run"));
    EXPECT_EQ(run_stepwell("run spring --method dopri5").err, "");
}

TEST(Usage, SettingsAreCheckedWithTheMethodThatWillRun) {
    const Result controlled = run_stepwell("converge spring --method dopri5 --step 1e-12 --json");
    EXPECT_EQ(controlled.json()["methods"][0]["finding"].text(), "converges");
    expect_refused(run_stepwell("converge spring --method rk4 --step 1e-9 --duration 2"),
                   "raise --max-steps");
}

TEST(Usage, FixedCanBeSetAndUndone) {
    EXPECT_EQ(run_ok(oscillator(), "--method dopri5 --fixed --step 0.1 --duration 1")["steps"].number(), 10);
    EXPECT_TRUE(run_ok(oscillator() + "[run]\nfixed = true\nstep = 0.1\n",
                       "--method dopri5 --duration 1 --fixed=false")["step"]
                    .is_null());
}

TEST(Usage, OrdinarySpellingsGiveTheCleanResult) {
    const std::string clean =
        run_stepwell("run spring --method semi-implicit-euler --step 0.02 --set x0=-8 -o -").out;
    ASSERT_NE(clean, "");
    for (const char* line : {"run spring --method SYMPLECTIC_EULER --step 20ms --set 'x0 = -8 px' -o -",
                             "run --step='50 Hz' --set=x0=-8 --precision Double --output - spring",
                             "run spring –step '1/50 s' —set x0=−8 –o -"})
        EXPECT_TRUE(run_stepwell(line).out == clean) << line;
}

TEST(Usage, TheSummarySaysWhichScenarioItRead) {
    const Sandbox sandbox;
    EXPECT_THAT(sandbox.run("run spring").out, HasSubstr("(built-in example spring)"));
    sandbox.write("spring.toml", oscillator());
    EXPECT_THAT(sandbox.run("run spring --duration 1").out, HasSubstr("(spring.toml)"));
    EXPECT_THAT(sandbox.run("run - --duration 1 < spring.toml").out, HasSubstr("(standard input)"));
}

TEST(Usage, NewCopiesAnExampleAndNeverOverwrites) {
    const Sandbox sandbox;
    EXPECT_EQ(sandbox.run("new spring -o mine.toml").status, 0);
    EXPECT_EQ(sandbox.run("run mine -o -").out, sandbox.run("run spring -o -").out);
    sandbox.write("orbit.toml", "precious");
    expect_refused(sandbox.run("new orbit"), "already exists");
    EXPECT_EQ(sandbox.read("orbit.toml"), "precious");
    expect_refused(sandbox.run("new mine.toml"), "-o mine.toml");
}

TEST(Usage, CheckFindsFaultsWithoutRunning) {
    const Result broken = run_stepwell("check", first_order("-z", "1"), "");
    EXPECT_EQ(broken.status, 2);
    EXPECT_THAT(broken.err, StartsWith("model.toml:3:"));
    EXPECT_EQ(run_stepwell("check", oscillator(), "").err, "");
    EXPECT_THAT(run_stepwell("check", oscillator() + "exact = 'cos(2*t)'\n", "").err, HasSubstr("exact"));
    EXPECT_THAT(run_stepwell("check", second_order("-x'", 0, 1) + "[run]\nmethod = 'yoshida4'\n", "").err,
                HasSubstr("yoshida4"));
}

TEST(Usage, EveryListedExampleChecksCleanly) {
    const Json listing = run_stepwell("examples --json").json();
    const std::string text = run_stepwell("examples").out;
    EXPECT_GE(listing["examples"].size(), 10U);
    for (const Json& example : listing["examples"].items()) {
        EXPECT_THAT(text, HasSubstr(example["title"].text()));
        const Result result = run_stepwell("check " + example["name"].text());
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(result.err, "") << example["name"].text();
    }
}

TEST(Usage, MethodsListsTheCatalogue) {
    const Json listing = run_stepwell("methods --json").json();
    EXPECT_EQ(listing["methods"].size(), catalogue.size());
    EXPECT_THAT(run_stepwell("methods").out, testing::ContainsRegex("\nverlet +2 +1 +symplectic"));
}

/// With STEPWELL_UPDATE_DOCS=1 it rewrites the tables first.
TEST(Usage, TheManualsMethodsAreCurrent) {
    const std::string path = STEPWELL_SOURCE_DIR "/docs/methods.md";
    const Sandbox sandbox;
    std::string current = sandbox.read(path);
    std::size_t end = 0;
    for (const report::TextTable& table : {report::methods_table(), report::method_claims_table()}) {
        const std::size_t start = current.find("| method |", end);
        ASSERT_NE(start, std::string::npos);
        current.replace(start, current.find("\n\n", start) + 1 - start, table.markdown());
        end = start + table.markdown().size();
    }
    if (std::getenv("STEPWELL_UPDATE_DOCS") != nullptr)
        platform::write_file(path, current);
    EXPECT_EQ(sandbox.read(path), current) << "Run this test with STEPWELL_UPDATE_DOCS=1";
}

} // namespace
} // namespace stepwell::test
