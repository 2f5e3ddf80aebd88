#include "model/suggestions.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

/// Insertions, deletions, changes and swaps of neighbours (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const std::size_t width = b.size() + 1;
    std::vector<std::size_t> cost((a.size() + 1) * width);
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            const std::size_t here = (i * width) + j;
            if (i == 0 || j == 0) {
                cost[here] = i + j;
                continue;
            }
            const std::size_t change =
                cost[here - width - 1] + static_cast<std::size_t>(a[i - 1] != b[j - 1]);
            cost[here] = std::min({cost[here - width] + 1, cost[here - 1] + 1, change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[here] = std::min(cost[here], cost[here - (2 * width) - 2] + 1);
        }
    }
    return cost.back();
}

} // namespace

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
    if (word.size() > 64)
        return {};
    const std::string typed = lower_case(word);
    std::string_view best;
    std::size_t best_distance = (word.size() < 3 ? 0 : 1 + (word.size() / 5)) + 1;
    for (const std::string_view candidate : candidates) {
        if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >=
            best_distance) {
            continue;
        }
        if (const std::size_t distance = edit_distance(typed, lower_case(candidate));
            distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    if (best.empty() && word.size() >= 3) { // an abbreviation: "accel"
        const auto longer =
            std::ranges::find_if(candidates, [&](auto name) { return name.starts_with(typed); });
        return longer == candidates.end() ? best : *longer;
    }
    return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
    const std::string_view guess = nearest(word, candidates);
    return guess.empty() ? "" : fmt::format("; did you mean {}?", in_quotes(guess));
}

} // namespace stepwell::model
