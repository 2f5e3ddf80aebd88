// A sweep that is interrupted, killed or spread over ranks ends with the bits of a plain one.
#include "command/scenarios.hpp"

namespace stepwell::test {
namespace {

/// Members differ in work, some fail, and most stop at an event.
constexpr std::string_view uneven_members = R"toml([parameters]
p = 1
[state.x]
start = 0
velocity = "sqrt(p)"
acceleration = "-x - 0.1 * sin(x')"
[[event]]
name = "hit"
falls = "x"
when = "t > 10 * p"
stop = true
[run]
method = "dopri5"
duration = 30
)toml";

class Resume : public testing::Test {
protected:
    static constexpr std::string_view sweep =
        "stepwell sweep model.toml --vary 'p=normal(1,0.5)' --members 12000 --json --threads 1";

    Resume() { sandbox_.write("model.toml", uneven_members); }

    /// A file size limit cuts the sweep short at the same byte every time, in the middle of a row.
    void cut_short() const {
        const Result cut = sandbox_.shell(fmt::format("ulimit -f 300; {} -o rows.csv", sweep));
        ASSERT_EQ(cut.status, 1);
        ASSERT_THAT(cut.err, HasSubstr("--resume"));
    }

    /// Starts `line`, and once it has written some rows sends `signal` to `victim`.
    [[nodiscard]] Result signal_midway(const std::string& line, const char* signal,
                                       const char* victim = "$!") const {
        return sandbox_.shell(fmt::format("set -m\n{} -o rows.csv &\n{}kill -{} {}\nwait $!", line,
                                          wait_until("[ -n \"$(find . -name rows.csv.partial -size +8)\" ]"),
                                          signal, victim));
    }

    [[nodiscard]] Result resume(std::string_view options = "") const {
        return sandbox_.shell(fmt::format("{} -o rows.csv --resume {}", sweep, options));
    }

    void expect_as_if_uninterrupted(const Result& result) const {
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(sandbox_.files(), ElementsAre("model.toml", "rows.csv"));
        EXPECT_EQ(result.out, sandbox_.shell(fmt::format("{} -o whole.csv", sweep)).out);
        EXPECT_TRUE(sandbox_.read("rows.csv") == sandbox_.read("whole.csv"));
    }

    void edit_notes(const std::string& script) const {
        sandbox_.shell("sed -i '" + script + "' rows.csv.resume");
    }

    Sandbox sandbox_;
};

TEST_F(Resume, AfterKill) {
    sandbox_.write("rows.csv", "earlier");
    ASSERT_EQ(signal_midway(std::string(sweep), "KILL").status, 137);
    EXPECT_EQ(sandbox_.read("rows.csv"), "earlier");
    const Result resumed = resume();
    EXPECT_THAT(resumed.err, HasSubstr("resuming after"));
    expect_as_if_uninterrupted(resumed);
}

TEST_F(Resume, AfterCtrlCWhichLeavesWholeRows) {
    ASSERT_EQ(signal_midway(std::string(sweep), "INT").status, 130);
    EXPECT_THAT(CsvFile(sandbox_.read("rows.csv")).rows.size(),
                testing::AllOf(testing::Gt(0U), testing::Lt(12000U)));
    expect_as_if_uninterrupted(resume());
}

TEST_F(Resume, AfterCtrlCBesideAnEarlierResult) {
    sandbox_.write("rows.csv", "earlier");
    ASSERT_EQ(signal_midway(std::string(sweep), "INT").status, 130);
    EXPECT_EQ(sandbox_.read("rows.csv"), "earlier");
    expect_as_if_uninterrupted(resume());
}

TEST_F(Resume, RanksThatCannotReachEachOtherAreRefused) {
    for (const char* launcher : {"PMI_RANK=1 PMI_SIZE=4", "PMI_RANK=0 PMI_SIZE=4", "PMIX_RANK=1"})
        expect_refused(sandbox_.shell(fmt::format("{} {}", launcher, sweep)), "every rank would repeat");
}

TEST_F(Resume, AfterAFailedWriteInTheMiddleOfARow) {
    sandbox_.write("rows.csv", "earlier");
    cut_short();
    EXPECT_EQ(sandbox_.read("rows.csv"), "earlier");
    expect_as_if_uninterrupted(resume());
}

TEST_F(Resume, RefusesOtherInputsAndTouchesNothing) {
    cut_short();
    const std::string rows = sandbox_.read("rows.csv.partial");
    for (const char* change :
         {"--seed 1", "--rtol 1e-7", "--method tsit5", "--columns x", "--precision float --rtol 1e-4"})
        expect_refused(resume(change), "other inputs");
    sandbox_.shell("sed -i s/0.1/0.2/ model.toml");
    expect_refused(resume(), "other inputs");
    EXPECT_TRUE(sandbox_.read("rows.csv.partial") == rows);
}

TEST_F(Resume, NeverAdoptsAFileThatItDidNotWrite) {
    sandbox_.write("rows.csv", "earlier");
    expect_refused(resume(), "no rows.csv.resume");
    cut_short();
    std::filesystem::remove(sandbox_.path() / "rows.csv.partial");
    expect_refused(resume(), "changed or removed");
    edit_notes("s/resume 1/resume 2/");
    expect_refused(resume(), "format 2");
    edit_notes("d");
    expect_refused(resume(), "damaged");
    EXPECT_EQ(sandbox_.read("rows.csv"), "earlier");
}

TEST_F(Resume, AnotherBuildKeepsTheRowsAndSaysSo) {
    cut_short();
    edit_notes("s/^build .*/build 0.0.1-0/");
    sandbox_.shell("sed -i '2s/^0,[a-z]*,[^,]*,/0,ok,12345,/' rows.csv.partial");
    const Result resumed = resume();
    EXPECT_EQ(resumed.status, 0);
    EXPECT_THAT(resumed.err, HasSubstr("last bits may differ"));
    const CsvFile rows(sandbox_.read("rows.csv"));
    EXPECT_EQ(rows.rows.size(), 12000U);
    EXPECT_EQ(rows.number(0, "p"), 12345);
}

TEST_F(Resume, WithNothingThereItStarts) {
    expect_as_if_uninterrupted(resume());
}

TEST_F(Resume, TwoSweepsNeverShareAFile) {
    expect_refused(sandbox_.shell(fmt::format("flock rows.csv.partial {} -o rows.csv", sweep)),
                   "another sweep");
}

#if STEPWELL_MPI

TEST_F(Resume, RanksGiveTheSameFileAndStatistics) {
    const Result result = sandbox_.shell(fmt::format("{}{} -o rows.csv", mpirun(3), sweep));
    EXPECT_THAT(result.err, HasSubstr("The first is member"));
    expect_as_if_uninterrupted(result);
    EXPECT_THAT(sandbox_.shell(mpirun(3) + "stepwell sweep model.toml --vary p=1 --threads 2").out,
                HasSubstr("6 threads in 3 ranks"));
}

TEST_F(Resume, AfterARankIsKilled) {
    // Each rank notes its process ID.
    sandbox_.write("../rank", fmt::format("echo $$ > ../pid$OMPI_COMM_WORLD_RANK; exec {} \"$@\"", sweep));
    EXPECT_NE(signal_midway(mpirun(2) + "bash ../rank", "KILL", "$(cat ../pid1)").status, 0);
    ASSERT_TRUE(sandbox_.exists("rows.csv.resume"));
    expect_as_if_uninterrupted(sandbox_.shell(fmt::format("{}{} -o rows.csv --resume", mpirun(3), sweep)));
}

TEST_F(Resume, BadInputEndsEveryRankWithOneMessage) {
    for (const std::string options : {"--vary q=1", "--vary p=1 -o missing/rows.csv"}) {
        const Result result = sandbox_.shell(mpirun(3) + "stepwell sweep model.toml " + options);
        expect_refused(result, "error: ");
        EXPECT_EQ(result.err.find("error: "), result.err.rfind("error: "));
    }
    expect_refused(
        sandbox_.shell(mpirun(1) +
                       "stepwell sweep model.toml --vary p=1 : -n 1 stepwell sweep model.toml --vary p=2"),
        "rank 1 has other inputs");
}

TEST_F(Resume, WithoutALauncherMpiIsNeverStarted) {
    // Open MPI can't start with a messaging layer that doesn't exist.
    EXPECT_EQ(sandbox_.shell("OMPI_MCA_pml=none_such stepwell sweep model.toml --vary p=1").status, 0);
}

#else

TEST_F(Resume, WithoutMpiSeveralRanksAreRefused) {
    expect_refused(sandbox_.shell(fmt::format("OMPI_COMM_WORLD_SIZE=2 {}", sweep)), "STEPWELL_MPI");
}

#endif

} // namespace
} // namespace stepwell::test
