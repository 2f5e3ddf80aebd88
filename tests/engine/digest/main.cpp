// Prints a digest of three members of every example with every method, for comparing across CPUs.
// Usage: engine_digest STEPS [alone]. With "alone", each member is run by itself, and so by a Simulation.
#include "engine/interpreter/simd.hpp"
#include "engine/lanes/members.hpp"
#include "example_runs.hpp"
#include "same_bits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace {

using namespace stepwell;

constexpr std::size_t members = 3;

std::uint64_t digest_of(std::span<const engine::MemberResult> results) {
    std::uint64_t digest = 0;
    for (engine::MemberResult result : results) {
        result.message.clear(); // wording may change
        for (const char letter : engine::spelled(result))
            digest = (digest * 31) + static_cast<unsigned char>(letter);
    }
    return digest;
}

void print_run(const engine::ExampleRun& run, bool alone) {
    const std::vector<std::size_t> varied(run.values.empty() ? 0 : 1, 0);
    engine::MemberRunner runner(run.compiled, run.settings, varied);
    std::vector<engine::MemberResult> results(members);
    const std::size_t at_once = alone ? 1 : members;
    bool done = true;
    for (std::size_t first = 0; first < members; first += at_once) {
        done &= runner.run(std::span(run.values).subspan(first * varied.size()),
                           std::span(results).subspan(first, at_once));
    }
    const engine::MemberResult& first = results.front();
    const bool ran = done && first.status <= engine::RunStatus::stopped;
    const bool fired = std::ranges::any_of(first.firings, &engine::FirstFiring::count);
    fmt::print("{} {} {}{} {:x}\n", run.model->name, run.settings.method->name, ran ? "ok" : "ended early",
               fired ? " fired" : "", digest_of(results));
}

} // namespace

int main(int count, char** arguments) {
    fmt::print(stderr, "{}", engine::instruction_set());
    for (const engine::ExampleRun& run : engine::example_runs(count > 1 ? std::stoi(arguments[1]) : 1))
        print_run(run, count > 2);
}
