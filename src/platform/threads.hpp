// Threads. With no_threads.cpp for threads.cpp, all work is done by the caller, with the same results.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

namespace stepwell::platform {

/// Those that this process may use.
unsigned cores();
unsigned cores_of_machine();
/// `wanted`, or fewer if the system's limits leave no room for them: oneTBB would abort.
unsigned threads_within_limits(unsigned wanted);
void sleep_for(std::chrono::microseconds time);

/// Calls `work` with each index below `count`, on at most `threads`, of which the caller is one.
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);
/// The same on the threads of the `parallel_for` or the pool that it is called from, or else on all cores.
void share_out(std::size_t count, const std::function<void(std::size_t)>& work);
/// On two of the threads of the `parallel_for` that it is called from, if two are free.
void side_by_side(const std::function<void()>& one, const std::function<void()>& other);

/// While the result lives, all that work shares at most so many threads.
std::shared_ptr<void> limit_threads(unsigned threads);

/// Starts a task, which must not throw. It may be finished by the time that this returns.
using Launcher = std::function<void(std::function<void()> task)>;
/// Runs tasks on this many threads beside the caller's. Let them finish before it goes.
Launcher thread_pool(unsigned threads);

} // namespace stepwell::platform
