#include "platform/threads.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include <malloc.h>
#include <sys/resource.h>

namespace stepwell::platform {

unsigned cores() {
    return static_cast<unsigned>(tbb::info::default_concurrency());
}

unsigned cores_of_machine() {
    return std::thread::hardware_concurrency();
}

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
        if (trials.empty())
            throw std::runtime_error("can't start a thread: " + error.code().message());
        return std::max(static_cast<unsigned>(trials.size() / 2), 1U); // the work needs room too
    }
}

void sleep_for(std::chrono::microseconds time) {
    std::this_thread::sleep_for(time);
}

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
    tbb::task_arena(static_cast<int>(std::min(threads, cores()))).execute([&] {
        count == 1 ? work(0) : tbb::parallel_for(std::size_t{0}, count, work);
    });
}

void share_out(std::size_t count, const std::function<void(std::size_t)>& work) {
    static const bool has_room = threads_within_limits(cores()) == cores();
    if (has_room) // in isolation, so that waiting for it doesn't start a long task of the caller's caller
        tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
    else
        parallel_for(count, 1, work);
}

void side_by_side(const std::function<void()>& one, const std::function<void()>& other) {
    tbb::parallel_invoke(one, other);
}

std::shared_ptr<void> limit_threads(unsigned threads) {
    return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

Launcher thread_pool(unsigned threads) {
    using Limit = tbb::global_control;
    return [limit = std::make_shared<Limit>(Limit::max_allowed_parallelism, threads + 1),
            arena = std::make_shared<tbb::task_arena>(static_cast<int>(threads), 0)](
               std::function<void()> task) { arena->enqueue(std::move(task)); };
}

} // namespace stepwell::platform
