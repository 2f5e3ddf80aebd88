// libFuzzer's way in. STEPWELL_FUZZ_TARGET picks the target.
#include "targets.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using stepwell::fuzz::Target;
    static const Target target = [] {
        const char* name = std::getenv("STEPWELL_FUZZ_TARGET");
        const auto all = stepwell::fuzz::targets();
        const auto found = std::ranges::find(all, name != nullptr ? name : "", &Target::name);
        return found != all.end() ? *found
                                  : throw std::invalid_argument("STEPWELL_FUZZ_TARGET names no target");
    }();
    target.run({reinterpret_cast<const char*>(data), size});
    return 0;
}
