// What is written is right, nothing is lost, and text stays text.
#include "command/scenarios.hpp"

namespace stepwell::test {
namespace {

namespace fs = std::filesystem;

TEST(Output, TheCsvHasStatesAndVelocitiesInFileOrderThenOutputs) {
    const std::string scenario = "[outputs]\nz = '2 * y'\n" + first_order("1", "0") +
                                 "[state.r]\nstart = [1, 2]\nvelocity = [3, 4]\nacceleration = [0, 0]\n";
    const std::string options = "--method euler --step 0.5 --duration 0.5 -o -";
    EXPECT_EQ(run_stepwell("run", scenario, options).out, "step,t,y,r.x,r.y,r'.x,r'.y,z\n"
                                                          "0,0,0,1,2,3,4,0\n"
                                                          "1,0.5,0.5,2.5,4,3,4,1\n");
    EXPECT_THAT(
        run_stepwell("run", scenario, options + " --columns \"z,r',t,r.reference,r.error,r.x.error\"")
            .csv()
            .header,
        ElementsAre("z", "r'.x", "r'.y", "t", "r.x.reference", "r.y.reference", "r.error", "r.x.error"));
}

TEST(Output, NumbersReadBackToTheSameBitsInTheirOwnUnits) {
    EXPECT_EQ(rows_of(first_order("0", "0.1 + 0.2"), "--duration 0").last("y"), 0.1 + 0.2);
    EXPECT_EQ(rows_of(first_order("0", "5e-324"), "--duration 0").cell(0, "y"), "5e-324");
    const Json run = run_ok(
        "[state.x]\nstart = '1500 m'\nunit = 'km'\nvelocity = '250 m/s'\nacceleration = 0\n", "--duration 2");
    EXPECT_NEAR(final_value(run, "x"), 2, 1e-14);
    EXPECT_EQ(final_value(run, "x'"), 0.25);
    EXPECT_EQ(run["units"]["x'"].text(), "km/s");
}

TEST(Output, FloatRoundsAsAGameWould) {
    float sum = 0;
    for (int i = 0; i < 1000; ++i)
        sum += 0.1F;
    EXPECT_EQ(
        final_value(
            run_ok(first_order("1", "0"), "--method euler --step 0.1 --duration 100 --precision float"), "y"),
        sum);
}

TEST(Output, AnErrorIsLeftEmptyOnceTheTruthIsUnknown) {
    const Result result =
        run_stepwell("run lorenz --method rk4 --step 0.01 --duration 100 --every 1 --columns t,x.error -o -");
    const CsvFile rows = result.csv();
    EXPECT_GT(rows.number(1, "x.error"), 0);
    EXPECT_EQ(rows.cell(100, "x.error"), "");
    EXPECT_THAT(result.err, HasSubstr("warning"));
    EXPECT_THAT(run_stepwell("run lorenz --duration 1 --columns y.error -o -").err,
                HasSubstr("its own error in y"));
}

TEST(Output, MemoryDoesNotGrowWithStepsOrMembers) {
    // Kept in memory, the rows or members would take more than twice the limit. Thread stacks count towards
    // it.
    const std::string limited = "ulimit -d 40000; stepwell ";
    const Sandbox sandbox;
    EXPECT_EQ(sandbox.shell(limited + "run spring --step 5e-6 -o /dev/null").status, 0);
    EXPECT_EQ(sandbox.shell(limited + "sweep orbit --vary eccentricity=0..0.5:2e6 --duration 10 --threads 1")
                  .status,
              0);
}

TEST(Output, AnyLocaleGivesTheSameBytes) {
    const Sandbox sandbox;
    if (sandbox.shell("localedef -i de_DE -f ISO-8859-1 ./de_DE").status != 0)
        GTEST_SKIP() << "localedef can't make a German locale: install the package `locales`";
    const std::string german = "LOCPATH=$PWD LC_ALL=de_DE ";
    ASSERT_EQ(sandbox.shell(german + "env printf %.1f 1").out, "1,0");
    const std::string plot = " --plot p.svg && cat p.svg";
    for (const std::string& line :
         {"stepwell run spring --step 0.25 -o -" + plot, "stepwell run projectile" + plot,
          "stepwell sweep spring --vary k=1.5..2.5:3 --json" + plot})
        EXPECT_TRUE(sandbox.shell(german + line).out == sandbox.shell("LC_ALL=C " + line).out) << line;
}

TEST(Output, UsersTextStaysText) {
    const std::string scenario =
        "title = \"\\u001b[2J\\\"red\\\"\\u009b\\nnext\"\n[state.\"θ\"]\nstart = 1\nrate = 0\n";
    const std::string summary = run_stepwell("run", scenario, "--duration 1").out;
    EXPECT_THAT(summary, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\xc2\x9b"), HasSubstr("\nnext"))));
    EXPECT_THAT(summary, HasSubstr("\"red\""));
    EXPECT_EQ(run_stepwell("check", scenario, "--json").json()["title"].text(), "\x1b[2J\"red\"\u009b\nnext");
    EXPECT_EQ(final_value(run_ok(scenario, "--duration 1"), "θ"), 1);
    EXPECT_EQ(rows_of(scenario, "--duration 1").last("θ"), 1);
    EXPECT_THAT(run_stepwell("run $'no\\e[2Jfile.toml'").err, Not(HasSubstr("\x1b")));
}

TEST(Output, PathsMayHaveSpacesAndAccents) {
    const Sandbox sandbox;
    sandbox.write("mes modèles/été 1.toml", oscillator());
    EXPECT_EQ(sandbox.run("run 'mes modèles/été 1.toml' --duration 0 -o 'mes modèles/ré sultat.csv'").status,
              0);
    EXPECT_EQ(sandbox.read("mes modèles/ré sultat.csv"), "step,t,x,x'\n0,0,1,0\n");
}

TEST(Output, BadInputTouchesNoFile) {
    const Sandbox sandbox;
    sandbox.write("rows.csv", "earlier");
    for (const std::string line :
         {"run spring --step 0", "run spring --columns nope", "run spring --plot p.jpg",
          "run spring --plot p.png --which nope", "run spring --plot missing/p.png",
          "run spring --every 1e-30", "run damped --method yoshida4", "sweep spring --vary k=1m",
          "sweep spring --vary k=1 --plot p.png --which nope"}) {
        EXPECT_EQ(sandbox.run(line + " -o rows.csv").status, 2) << line;
        EXPECT_THAT(sandbox.files(), ElementsAre("rows.csv")) << line;
        EXPECT_EQ(sandbox.read("rows.csv"), "earlier");
    }
    expect_refused(sandbox.run("run spring -o ."), "folder");
    expect_refused(sandbox.run("run spring -o - --json"), "standard output");
}

TEST(Output, InputsAreNeverOverwritten) {
    const Sandbox sandbox;
    const std::string scenario = "[parameters]\np = 1\n[table.f]\nx = { file = 'f.csv', column = 'a' }\n"
                                 "y = { file = 'f.csv', column = 'b' }\n" +
                                 first_order("f(t)", "p") + "[run]\nduration = 1\n";
    sandbox.write("model.toml", scenario);
    sandbox.write("f.csv", "a,b\n0,1\n1,2\n");
    fs::create_symlink("model.toml", sandbox.path() / "soft.csv");
    fs::create_hard_link(sandbox.path() / "model.toml", sandbox.path() / "hard.csv");
    for (const std::string output : {"model.toml", "../work/model.toml", "soft.csv", "hard.csv", "f.csv"}) {
        expect_refused(sandbox.run("run model -o " + output), "overwrite");
        expect_refused(sandbox.run("sweep model --vary p=1 -o " + output), "overwrite");
    }
    expect_refused(sandbox.run("run - -o model.toml < model.toml"), "overwrite");
    EXPECT_EQ(sandbox.read("model.toml"), scenario);
}

TEST(Output, AFailedWriteIsAnErrorAndTheEarlierResultSurvives) {
    const Sandbox sandbox;
    sandbox.write("rows.csv", "earlier");
    const Result limited = sandbox.shell("ulimit -f 1; stepwell run spring -o rows.csv");
    EXPECT_EQ(limited.status, 1);
    EXPECT_THAT(limited.err, HasSubstr("can't write rows.csv"));
    EXPECT_EQ(sandbox.read("rows.csv"), "earlier");
    EXPECT_THAT(sandbox.files(), ElementsAre("rows.csv"));
    for (const std::string line :
         {"run spring -o /dev/full", "run spring > /dev/full", "run spring --json > /dev/full",
          "sweep spring --vary k=1 -o - > /dev/full"}) {
        const Result full = sandbox.run(line);
        EXPECT_EQ(full.status, 1) << line;
        EXPECT_THAT(full.err, HasSubstr("No space left"));
    }
}

TEST(Output, ReplacingAFileKeepsItsLinkAndPermissions) {
    const Sandbox sandbox;
    sandbox.write("private.csv", "earlier");
    fs::permissions(sandbox.path() / "private.csv", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("private.csv", sandbox.path() / "link.csv");
    for (const std::string line : {"run spring", "sweep spring --vary k=1"}) {
        EXPECT_EQ(sandbox.run(line + " -o link.csv").status, 0);
        EXPECT_EQ(sandbox.read("private.csv"), sandbox.run(line + " -o -").out);
        EXPECT_EQ(sandbox.shell("stat -c %a private.csv").out, "600\n");
    }
}

TEST(Output, AClosedPipeEndsTheRunQuietly) {
    for (const std::string line : {"run spring --step 1e-7", "sweep spring --vary k=1..2:1e9"}) {
        const Result result = Sandbox().shell("set -o pipefail; stepwell " + line + " -o - | head -n 2");
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(result.err, "");
        EXPECT_EQ(result.csv().rows.size(), 1U);
    }
}

/// Sends Ctrl-C once the command handles it, which bit 1 of SigCgt shows.
Result interrupt(const Sandbox& sandbox, const std::string& arguments) {
    return sandbox.shell(
        "set -m\nstepwell " + arguments + " &\n" +
        wait_until("grep -qx stepwell /proc/$!/comm && grep -q 'SigCgt.*[2367abef]$' /proc/$!/status") +
        "sleep 0.05; kill -INT $!; wait $!");
}

TEST(Output, CtrlCLeavesWholeRows) {
    for (const std::string rows : {"", " --every 5"}) {
        const Sandbox sandbox;
        const Result result =
            interrupt(sandbox, "run spring --method rk4 --step 1e-8 -o rows.csv --json" + rows);
        EXPECT_EQ(result.status, 130);
        EXPECT_THAT(result.err, HasSubstr("interrupted at t = "));
        EXPECT_EQ(CsvFile(sandbox.read("rows.csv")).last("step"), result.json()["steps"].number());
        EXPECT_THAT(sandbox.files(), ElementsAre("rows.csv"));
    }
    EXPECT_EQ(interrupt(Sandbox(), "sweep spring --step 1e-8 --vary k=1..2:1000").status, 130);
}

TEST(Output, CtrlCLeavesAnEarlierResult) {
    for (const std::string line : {"run spring --step 1e-8", "sweep spring --step 1e-8 --vary k=1..2:1000"}) {
        const Sandbox sandbox;
        sandbox.write("rows.csv", "earlier");
        EXPECT_THAT(interrupt(sandbox, line + " -o rows.csv").err, HasSubstr("rows.csv.partial"));
        EXPECT_EQ(sandbox.read("rows.csv"), "earlier");
        EXPECT_THAT(CsvFile(sandbox.read("rows.csv.partial")).header, testing::Contains("x"));
    }
}

/// Runs `stepwell ARGUMENTS` into a pipe, and then the Python lines, which see it as `child` and `pipe`.
Result from_python(const std::string& arguments, bool blocking, const std::string& lines) {
    const Sandbox sandbox;
    sandbox.write("parent.py", fmt::format(R"(import os, select, signal, subprocess, time
pipe, end = os.pipe()
os.set_blocking(end, {})
child = subprocess.Popen("stepwell {}".split(), stdout=end)
while child.poll() is None and select.select([], [end], [], 0)[1]:
    time.sleep(0.01)
os.close(end)
{})",
                                           blocking ? 1 : 0, arguments, lines));
    return sandbox.shell("python3 parent.py");
}

TEST(Output, CtrlCEndsByTheSignalEvenOnAFullPipe) {
    const Result result = from_python("run spring --step 1e-7 -o -", true,
                                      "child.send_signal(signal.SIGINT)\nprint(child.wait(10))");
    EXPECT_EQ(result.out, "-2\n") << result.err;
}

TEST(Output, ANonBlockingPipeGetsEveryRow) {
    const Result result = from_python("run spring --step 1e-4 --duration 2 -o -", false,
                                      "time.sleep(0.1)\nprint(len(open(pipe).readlines()), child.wait())");
    EXPECT_EQ(result.out, "20002 0\n") << result.err;
}

TEST(Output, AClosedStandardStreamIsNeverAResultsFile) {
    const Sandbox sandbox;
    sandbox.shell(
        "line='stepwell run spring --rtol 1'; $line -o a.csv; $line -o b.csv >&-; $line -o c.csv 2>&- <&-");
    EXPECT_EQ(sandbox.read("b.csv"), sandbox.read("a.csv"));
    EXPECT_EQ(sandbox.read("c.csv"), sandbox.read("a.csv"));
}

TEST(Output, ASweepUsesFewerThreadsWhereMemoryIsLimited) {
    const std::string line = "stepwell sweep spring --vary k=1..2:5000 --duration 1 -o - --threads ";
    const Result limited = Sandbox().shell("ulimit -v 400000; " + line + "64");
    EXPECT_EQ(limited.status, 0) << limited.err;
    EXPECT_TRUE(limited.out == Sandbox().shell(line + "1").out);
}

TEST(Output, ProgressShowsOnlyOnATerminal) {
    const Sandbox sandbox;
    const std::string line = "stepwell sweep spring --step 1e-5 --threads 1 --vary k=1..2:1e9";
    const Result piped = sandbox.shell(
        "set -m\n" + line + " & piped=$!\n" + "script -qfc 'echo $$ > pid; exec " + line +
        "' screen > /dev/null &\n" + wait_until("grep -qs sweeping screen") + "kill $piped $(cat pid); wait");
    EXPECT_THAT(sandbox.read("screen"), HasSubstr("\rsweeping: "));
    EXPECT_THAT(piped.err, Not(HasSubstr("sweeping")));
}

#if STEPWELL_QT

TEST(Output, OnlyPngFilesNeedTheQtPlugin) {
    const Sandbox sandbox;
    ASSERT_EQ(sandbox.shell(std::string("mkdir bin; cp '") + STEPWELL_COMMAND_PATH + "' bin").status, 0);
    EXPECT_THAT(sandbox.shell("ldd bin/stepwell").out,
                testing::AllOf(HasSubstr("libc"), Not(HasSubstr("Qt"))));
    EXPECT_EQ(sandbox.shell("bin/stepwell run spring --plot x.svg").status, 0);
    const Result png = sandbox.shell("bin/stepwell run spring --plot x.png");
    EXPECT_NE(png.status, 0);
    EXPECT_THAT(png.err, HasSubstr("lib/stepwell/qt.so"));
}

TEST(Output, PlotsNeedNoDisplay) {
    const Sandbox sandbox;
    EXPECT_EQ(sandbox.run("run projectile --plot path.PNG").status, 0);
    EXPECT_THAT(sandbox.read("path.PNG"), StartsWith("\x89PNG"));
    EXPECT_EQ(sandbox.run("run spring --method dopri5 --plot error.svg --which error").status, 0);
    EXPECT_THAT(sandbox.read("error.svg"),
                testing::AllOf(HasSubstr("<svg"), HasSubstr("dopri5"), HasSubstr("px")));
    EXPECT_EQ(
        sandbox.run("sweep projectile --vary angle=10deg..80deg:8 --plot t.svg --which landing.t").status, 0);
    EXPECT_THAT(sandbox.read("t.svg"), testing::AllOf(HasSubstr("landing.t"), HasSubstr("deg")));
    expect_refused(sandbox.run("run spring -o same.png --plot ./same.png"), "same file");
}

#else

TEST(Output, WithoutQtAPlotSaysWhatIsMissing) {
    expect_refused(run_stepwell("run spring --plot p.png"), "Qt");
    expect_refused(run_stepwell("sweep spring --vary k=1,2 --plot p.png"), "Qt");
}

#endif

} // namespace
} // namespace stepwell::test
