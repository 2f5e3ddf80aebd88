// List scheduling on a rough model of a processor: one divider, and everything else at a steady rate.
#include "engine/native/schedule.hpp"

#include <algorithm>
#include <limits>

namespace stepwell::engine::native {
namespace {

/// In cycles, for one vector on Zen 3.
struct Cost {
    double divider = 0;
    double latency = 0; ///< beyond what the other copies hide
};

Cost cost_of(Code code) {
    if (code == Code::sqrt)
        return {.divider = 9, .latency = 20};
    return code == Code::divide ? Cost{.divider = 4.5, .latency = 13} : Cost{};
}

} // namespace

std::vector<Value> schedule(const Listing& listing, std::size_t copies) {
    const std::ptrdiff_t reach = copies > 1 ? 32 : 1; // further would only fill the registers
    const double cycles_a_line = static_cast<double>(copies) / 3;
    constexpr double never = std::numeric_limits<double>::infinity();
    const std::vector<Line>& lines = listing.lines();
    const std::vector<bool> needed = listing.needed();
    std::vector<Value> order;
    std::vector<Value> waiting;
    std::vector<double> known_at(lines.size());
    for (Value i = 0; i < lines.size(); ++i) {
        const bool computed = operand_count(lines[i].code) != 0;
        if (needed[i])
            (computed ? waiting : order).push_back(i);
        known_at[i] = computed ? never : 0;
    }
    double now = 0;
    double divider_free = 0;
    const auto start_of = [&](Value i) {
        double start = std::max(now, cost_of(lines[i].code).divider > 0 ? divider_free : 0);
        for (std::size_t k = 0; k < operand_count(lines[i].code); ++k)
            start = std::max(start, known_at[lines[i].operands[k]]);
        return start;
    };
    for (auto first = waiting.begin(); first != waiting.end(); ++first) {
        auto soonest = first;
        double start = start_of(*first);
        for (auto next = first + 1; start > now && next != waiting.end() && next - first < reach; ++next) {
            if (const double other = start_of(*next); other < start) {
                soonest = next;
                start = other;
            }
        }
        std::rotate(first, soonest, soonest + 1);
        const Cost cost = cost_of(lines[*first].code);
        const double busy = cost.divider * static_cast<double>(copies);
        divider_free = busy > 0 ? start + busy : divider_free;
        known_at[*first] = start + (0.4 * busy) + cost.latency;
        now = start + cycles_a_line;
        order.push_back(*first);
    }
    return order;
}

} // namespace stepwell::engine::native
