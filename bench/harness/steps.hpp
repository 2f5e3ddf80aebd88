// Races in which only the steps count, not the start-up.
#pragma once

#include "harness/harness.hpp"

#include <sched.h>

namespace stepwell::bench {

struct Stepping {
    std::string name;
    std::function<double(int steps)> run; ///< gives a result, on which all must agree
};

/// Each one's time for a step: that of 1 + `steps`, less that of 1.
inline std::vector<Timing> race_steps(const std::vector<Stepping>& all, int steps) {
    std::vector<double> results(all.size());
    std::vector<Contender> contenders;
    for (std::size_t i = 0; i < all.size(); ++i) {
        contenders.push_back({all[i].name, [&, i] { all[i].run(1); }});
        contenders.push_back({all[i].name, [&, i] { results[i] = all[i].run(1 + steps); }});
    }
    const std::vector<Timing> times = race(contenders, steps);
    require_agreement(all[0].name, results, std::vector(all.size(), results[0]), 1e-9 * results[0]);
    std::vector<Timing> differences;
    differences.reserve(all.size());
    for (std::size_t i = 0; i < all.size(); ++i)
        differences.push_back({all[i].name, times[(2 * i) + 1].seconds - times[2 * i].seconds});
    return differences;
}

/// While one lives, this thread and the processes that it starts have only so many cores.
class Cores {
public:
    explicit Cores(int count) {
        sched_getaffinity(0, sizeof before_, &before_);
        cpu_set_t fewer = before_;
        for (int cpu = CPU_SETSIZE; cpu-- > 0 && CPU_COUNT(&fewer) > count;)
            CPU_CLR(cpu, &fewer);
        sched_setaffinity(0, sizeof fewer, &fewer);
    }
    Cores(const Cores&) = delete;
    Cores& operator=(const Cores&) = delete;
    ~Cores() { sched_setaffinity(0, sizeof before_, &before_); }

private:
    cpu_set_t before_{};
};

} // namespace stepwell::bench
