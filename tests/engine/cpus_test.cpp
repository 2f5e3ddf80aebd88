// Whole programs give the same bits on every instruction set and on older CPUs.
#include "each_set.hpp"
#include "same_bits.hpp"
#include "support/command.hpp"

#include <stepwell/catalogue.hpp>

#include <gmock/gmock.h>

namespace stepwell::engine {
namespace {

using testing::HasSubstr;

constexpr int native_steps = 300;
constexpr int emulated_steps = 100;

class Programs {
public:
    Programs() {
        sandbox_.write("model.toml",
                       std::string(driven_pendulum) + "[[event]]\nname = 'zero'\ncrosses = 'x'\n");
    }

    /// Every example with every method. `prefix` chooses the CPU.
    [[nodiscard]] test::Result digest(std::string_view prefix, int steps, std::string_view how = "") const {
        return succeed(fmt::format("{} '{}' {} {}", prefix, STEPWELL_DIGEST_PATH, steps, how));
    }

    [[nodiscard]] test::Result command(std::string_view prefix, std::string_view name,
                                       std::string_view options) const {
        return succeed(
            fmt::format("{} '{}' {} model.toml --duration 3 --vary 'p=normal(0.8,0.2)' --members 70 {}",
                        prefix, test::command_path().string(), name, options));
    }

    void expect_the_usual_bits(std::string_view prefix, std::string_view set, int steps) const {
        const test::Result here = digest(prefix, steps);
        // QEMU warns of what it lacks before this line, and again for each thread.
        EXPECT_THAT("\n" + here.err, testing::HasSubstr("\n" + std::string(set)));
        EXPECT_EQ(here.out, digest("", steps, "alone").out);
        for (const std::string options :
             {"--method dop853 -o -", "--method verlet --step 0.1 --precision float -o -"}) {
            EXPECT_EQ(command(prefix, "sweep", options + " --threads 2").out,
                      command("", "sweep", options + " --threads 1").out);
        }
    }

private:
    [[nodiscard]] test::Result succeed(const std::string& line) const {
        test::Result result = sandbox_.shell(line);
        EXPECT_EQ(result.status, 0) << line << '\n' << result.err;
        return result;
    }

    test::Sandbox sandbox_;
};

using Forced = OnEachSet;
INSTANTIATE_TEST_SUITE_P(Sets, Forced, all_sets(), set_name);

TEST_P(Forced, GivesTheUsualBits) {
    Programs().expect_the_usual_bits(fmt::format("STEPWELL_SIMD={}", GetParam()), GetParam(), native_steps);
}

class OlderCpu : public testing::Test {
protected:
    void SetUp() override {
        if (find_instruction_set("sse2") == nullptr ||
            test::Sandbox().shell("command -v qemu-x86_64").status != 0) {
            GTEST_SKIP() << "needs x86-64 and qemu-x86_64";
        }
    }
    static std::string qemu(std::string_view cpu) {
        return fmt::format("STEPWELL_SIMD= qemu-x86_64 -cpu {}", cpu);
    }
};

TEST_F(OlderCpu, NehalemGivesTheUsualBits) {
    Programs().expect_the_usual_bits(qemu("Nehalem"), "sse2", emulated_steps);
}

TEST_F(OlderCpu, HaswellGivesTheUsualBits) {
    Programs().expect_the_usual_bits(qemu("Haswell"), "avx2", emulated_steps);
}

// Eigen would cut so large a matrix into blocks that suit each CPU's caches.
TEST_F(OlderCpu, ALargeImplicitStepGivesTheSameBits) {
    constexpr int states = 1024;
    std::string scenario = "define.all = '0";
    std::string sections;
    for (int i = 0; i < states; ++i) {
        scenario += fmt::format(" + x{} / {}", i, i + 3);
        sections += fmt::format("state.x{0} = {{ start = 'sin({0})', rate = 'all * cos({0}) - x{0}' }}\n", i);
    }
    const test::Sandbox sandbox;
    sandbox.write("large.toml", scenario + "'\n" + sections);
    const auto rows_on = [&](std::string_view cpu) {
        return sandbox.shell(
            fmt::format("{} '{}' run large.toml --method rodas5p --fixed --step 1 --duration 1 -o -",
                        qemu(cpu), test::command_path().string()));
    };
    const test::Result nehalem = rows_on("Nehalem");
    EXPECT_EQ(nehalem.status, 0) << nehalem.err;
    EXPECT_TRUE(nehalem.out == rows_on("Opteron_G3").out);
}

TEST_F(OlderCpu, RefusesASetThatItLacks) {
    const test::Result result = test::Sandbox().shell(fmt::format(
        "STEPWELL_SIMD=avx2 qemu-x86_64 -cpu Nehalem '{}' run spring", test::command_path().string()));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("on this CPU are sse2, portable"));
}

TEST(SameBits, TheDigestReallyRunsEveryMethod) {
    const std::string digest = Programs().digest("", native_steps).out;
    EXPECT_THAT(digest, HasSubstr("projectile dopri5 ok fired"));
    for (const MethodInfo& method : catalogue) {
        EXPECT_THAT(digest, HasSubstr(fmt::format("orbit {} ok", method.name)));
        EXPECT_THAT(digest, HasSubstr(fmt::format("bouncing-ball {} ok fired", method.name)));
    }
}

TEST(SameBits, RunRepeatsOneMemberOfASweep) {
    const Programs programs;
    for (const std::string options : {"--method tsit5", "--method rk4 --step 0.1 --precision float"}) {
        const test::CsvFile sweep = programs.command("", "sweep", options + " -o -").csv();
        const test::CsvFile run = programs.command("", "run", options + " --member 66 -o -").csv();
        for (const char* column : {"t", "x", "x'", "energy"})
            EXPECT_EQ(bits(sweep.number(66, column)), bits(run.last(column))) << options << ' ' << column;
    }
}

TEST(SameBits, TheVersionNamesTheSetAndAnUnknownOneIsRefused) {
    const test::Sandbox sandbox;
    EXPECT_THAT(sandbox.shell("STEPWELL_SIMD=Portable stepwell --version").out, HasSubstr("portable"));
    EXPECT_THAT(sandbox.shell("STEPWELL_SIMD=sse2 stepwell --version").out, HasSubstr("run as: interpreter"));
    const test::Result result = sandbox.shell("STEPWELL_SIMD=mmx stepwell run spring");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("STEPWELL_SIMD is 'mmx'"));
}

} // namespace
} // namespace stepwell::engine
