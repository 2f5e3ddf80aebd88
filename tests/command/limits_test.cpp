// Each limit is refused by name, in bounded memory.
#include "command/beyond_limits.hpp"
#include "command/scenarios.hpp"

namespace stepwell::test {
namespace {

TEST(Limits, AreRefusedUnderAMemoryCap) {
    for (const BeyondLimit& input : beyond_limits()) {
        const Sandbox sandbox;
        sandbox.write("big.toml", input.scenario);
        expect_refused(
            sandbox.shell(fmt::format("{}; {}; stepwell {}", input.prepare, memory_cap, input.arguments)),
            input.cause);
    }
}

} // namespace
} // namespace stepwell::test
