#include "cli/thread_limit.hpp"

#include "cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include <malloc.h>
#include <sys/resource.h>

namespace stepwell::cli {

unsigned threads_within_limits(unsigned wanted) {
#ifdef M_ARENA_MAX
    // glibc reserves 64 MiB of addresses for each thread's heap, which would leave none for later stacks.
    if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        ::mallopt(M_ARENA_MAX, 1);
#endif
    std::mutex gate;
    std::vector<std::jthread> trials;
    trials.reserve(wanted);
    const std::lock_guard closed(gate);
    try {
        while (trials.size() < wanted)
            trials.emplace_back([&gate] { const std::lock_guard passed(gate); });
        return wanted;
    } catch (const std::system_error& error) {
        const unsigned fewer =
            std::max(static_cast<unsigned>(trials.size() / 2), 1U); // the work needs room too
        if (trials.empty())
            throw std::runtime_error("can't start a thread: " + error.code().message());
        warn(fmt::format("the limits on memory or processes leave no room for {} threads: using {}", wanted,
                         fewer));
        return fewer;
    }
}

} // namespace stepwell::cli
