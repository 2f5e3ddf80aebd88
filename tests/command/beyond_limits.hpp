// An input beyond each limit. A test checks the refusals, and a benchmark times them.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace stepwell::test {

/// Shell that caps the memory of what follows at 1 GiB.
inline constexpr const char* memory_cap = "ulimit -v 1048576";

struct BeyondLimit {
    std::string cause;     ///< in the message
    std::string scenario;  ///< the text of big.toml
    std::string arguments; ///< as the shell reads them
    std::string prepare = "true";
};

inline std::vector<BeyondLimit> beyond_limits() {
    const auto repeated = [](const char* line, int count) {
        std::string text;
        for (int i = 1; i <= count; ++i)
            text += fmt::format(fmt::runtime(line), i, i - 1);
        return text;
    };
    const auto one = [](const std::string& rate) {
        return "run.duration = 1\n[state.x]\nstart = 1\nrate = \"" + rate + "\"\n";
    };
    const auto many = [&](int count) {
        return "run.duration = 1\n" + repeated("[state.x{0}]\nstart = 1\nrate = \"-x{0}\"\n", count);
    };
    const std::string table = "[table.f]\nx = { file = \"big.csv\", column = \"t\" }\ny.values = [0, 1]\n";
    const std::string cube =
        "run.duration = 1\n[state.u]\nfor = 'i in 1..40, j in 1..40, k in 1..40'\nstart = 1\n"
        "outside = 'wrap'\nrate = 'u[i+1, j, k] + u[i, j+1, k] + u[i, j, k+1]'\n";
    const std::string all_linked = "run.duration = 1\n[state.u]\nfor = 'i in 1..10000'\nstart = 1\n"
                                   "rate = 'mean(sin(u[j] - u[i]) for j in 1..10000)'\n";
    return {
        {"4 MiB", "", "run big.toml", "truncate -s 3G big.toml"},
        {"4 MiB", "", "run - < /dev/zero"},
        {"64 MiB", one("f(t)") + table, "run big.toml", "truncate -s 3G big.csv"},
        {"more than 200", one(std::string(1'000'000, '(') + "x" + std::string(1'000'000, ')')),
         "run big.toml"},
        {"more than 200", "a = " + std::string(4'000'000, '['), "run big.toml"},
        {"a million operations",
         one("f60(x)") + "[define]\n\"f0(a)\" = \"a\"\n" +
             repeated("\"f{0}(a)\" = \"f{1}(a + 1) * f{1}(2*a)\"\n", 60),
         "run big.toml"},
        {"20,000", many(90'000), "run big.toml"},
        {"2,000",
         many(2001) + "[state.y]\nstart = 1\nacceleration = -1\n[[contact]]\nbody = 'y'\nplane = { point = "
                      "0, normal = 1 }\nrestitution = 1\n",
         "run big.toml --method rodas5p"},
        {"100 million numbers", cube, "run big.toml --method backward-euler --step 1"},
        {"50 million", all_linked, "run big.toml --method rodas5p"},
        {"50 million", all_linked, "stability big.toml"},
        {"64 million", one("-x") + "[[plot]]\nname = \"p\"\nsize = [100000, 100000]\n", "check big.toml"},
        {"--max-steps", one("-x"), "run big.toml --method rk4 --step 1e-12"},
    };
}

} // namespace stepwell::test
