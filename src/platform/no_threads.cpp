#include "platform/threads.hpp"

namespace stepwell::platform {

unsigned cores() {
    return 1;
}

unsigned cores_of_machine() {
    return 1;
}

unsigned threads_within_limits(unsigned /*wanted*/) {
    return 1;
}

void sleep_for(std::chrono::microseconds /*time*/) {}

void parallel_for(std::size_t count, unsigned /*threads*/, const std::function<void(std::size_t)>& work) {
    for (std::size_t i = 0; i < count; ++i)
        work(i);
}

void share_out(std::size_t count, const std::function<void(std::size_t)>& work) {
    parallel_for(count, 1, work);
}

void side_by_side(const std::function<void()>& one, const std::function<void()>& other) {
    one();
    other();
}

std::shared_ptr<void> limit_threads(unsigned /*threads*/) {
    return nullptr;
}

Launcher thread_pool(unsigned /*threads*/) {
    return [](const std::function<void()>& task) { task(); };
}

} // namespace stepwell::platform
