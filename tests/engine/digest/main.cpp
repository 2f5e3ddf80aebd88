// Prints a digest of a few short runs of every example with every method, for comparing across CPUs.
// With the argument "alone", each member is run by itself, and so by a Simulation.
#include "engine/members.hpp"
#include "engine/simd.hpp"
#include "model/load.hpp"
#include "same_bits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace {

using namespace stepwell;

constexpr std::size_t members = 3;
constexpr int steps = 12;

std::uint64_t digest_of(std::span<const engine::MemberResult> results) {
    std::uint64_t digest = 0;
    for (const engine::MemberResult& result : results) {
        for (const char letter : engine::spelled(result)) {
            digest = (digest * 31) + static_cast<unsigned char>(letter);
        }
    }
    return digest;
}

void print_example(std::string_view name, bool alone) {
    const auto model = model::load_example(name);
    const auto compiled = engine::compile(model);
    std::vector<std::size_t> varied;
    std::vector<double> values;
    if (!model->parameter_scalars.empty()) {
        varied = {0};
        const double usual = model->parameter_scalars.front().value;
        values = {usual, (1.01 * usual) + 0.01, 0.9 * usual};
    }
    const double step = model->run.steps.empty() ? 1e-3 : model->run.steps.front();
    for (const MethodInfo& method : catalogue) {
        const engine::Settings settings{.method = &method,
                                        .start = model->run.start,
                                        .duration = steps * step,
                                        .step = step,
                                        .rtol = 1e-5,
                                        .max_steps = 40};
        engine::MemberRunner runner(compiled, settings, varied);
        std::vector<engine::MemberResult> results(members);
        const std::size_t at_once = alone ? 1 : members;
        bool done = true;
        for (std::size_t first = 0; first < members; first += at_once) {
            done &= runner.run(std::span(values).subspan(first * varied.size()),
                               std::span(results).subspan(first, at_once));
        }
        const bool ran = done && results.front().status == engine::RunStatus::ok;
        fmt::print("{} {} {} {:x}\n", name, method.name, ran ? "ok" : "ended early", digest_of(results));
    }
}

} // namespace

int main(int count, char** /*arguments*/) {
    fmt::print(stderr, "{}", engine::instruction_set());
    for (const model::Example& example : model::examples()) {
        print_example(example.name, count > 1);
    }
}
