// The options and the operand that commands share.
#include "cli/command.hpp"

#include "model/load/load.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

std::vector<Option> setting_options() {
    return {
        {"method", "NAME", "one of `stepwell methods`, automatic, or your own FILE.toml; to compare, A,B"},
        {"step", "TIME", "the fixed step, such as 0.01, 16ms or \"60 Hz\"; to compare, H1,H2"},
        {"duration", "TIME", "how long to run; negative runs backward"},
        {"start", "TIME", "the time at the start (default 0)"},
        {"set", "NAME=VALUE", "change a parameter, such as angle=45deg", true},
        {"seed", "N", "the seed of random samples and starts (default 0)"},
        {"precision", "float|double", "float rounds as a game's own arithmetic would (default double)"},
        {"rtol", "NUMBER",
         "relative tolerance of each error-controlled step (default: what gives six digits in run, sweep and "
         "export; else 1e-8, or 1e-5 in float)"},
        {"atol", "VALUE",
         "absolute tolerance in SI units, or by state: r=1m,q=1e-6 (default: each variable is held to its "
         "own size)"},
        {"first-step", "TIME", "the first error-controlled step (default: automatic)"},
        {"largest-step", "TIME", "the longest error-controlled step"},
        {"fixed", "", "make an error-controlled method take fixed steps"},
        {"max-steps", "N", "the most steps to allow (default 1e9 fixed, 1e7 error-controlled)"},
    };
}

std::vector<Option> other_options() {
    return {
        {"every", "TIME", "a row at this interval instead of at each step; the steps stay the same"},
        {"columns", "A,B", "the CSV's columns; a run's may include NAME.reference and NAME.error"},
        {"playback", "NUMBER", "simulated seconds in each real one"},
        {"vary", "NAME=VALUES",
         "LO..HI:N, A,B,C, uniform(LO,HI), normal(MEAN,SD[,LOW,HIGH]) or lognormal(MEDIAN,FACTOR)", true},
        {"members", "N", "how many samples to draw for uniform, normal and lognormal"},
        {"threads", "N", "how many threads to use (default: every core); results don't depend on it"},
        {"confirm", "", "--confirm=false makes one run, with no tighter one to confirm its digits"},
        {"json", "", "print the result as JSON"},
    };
}

} // namespace

std::vector<Option> shared_options(std::initializer_list<std::string_view> names, std::vector<Option> own) {
    const std::vector<Option> settings = setting_options();
    std::vector<Option> known = other_options();
    known.insert(known.end(), settings.begin(), settings.end());

    std::vector<Option> options;
    for (const std::string_view name : names) {
        const auto found = std::ranges::find(known, name, &Option::name);
        if (found != known.end())
            options.push_back(*found);
        else if (name == "settings")
            options.insert(options.end(), settings.begin(), settings.end());
        else
            throw std::logic_error(fmt::format("{} isn't a shared option", name));
    }
    std::ranges::move(own, std::back_inserter(options));
    return options;
}

Operand scenario_operand() {
    return {.name = "SCENARIO",
            .help = "a file, - for standard input, or a NAME: NAME.toml here, else a built-in example"};
}

api::Request Arguments::request() const {
    const api::Choices chosen{entries};
    return {model::load_scenario(operands.at(0), chosen.values("set")), chosen};
}

} // namespace stepwell::cli
