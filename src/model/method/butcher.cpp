// The order conditions are one for each rooted tree: Hairer, Norsett & Wanner, Solving Ordinary Differential
// Equations I, II.2.
#include "model/method/butcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace stepwell::model {
namespace {

using Stages = std::vector<double>;

/// More than any table of `most_butcher_stages` has.
constexpr int order_ceiling = 11;

double row_sum(const Stages& row) {
    const auto sum = static_cast<double>(std::accumulate(row.begin(), row.end(), 0.0L));
    return std::abs(sum - 1) < 1e-14 ? 1 : sum; // the step's end, to the bit
}

Stages row_sums(const Butcher& butcher) {
    Stages sums(butcher.a.size());
    std::ranges::transform(butcher.a, sums.begin(), row_sum);
    return sums;
}

Stages times_of(const Butcher& butcher) {
    return butcher.c.empty() ? row_sums(butcher) : butcher.c;
}

Stages times_a(const Butcher& butcher, const Stages& values) {
    Stages result;
    for (const Stages& row : butcher.a)
        result.push_back(std::inner_product(row.begin(), row.end(), values.begin(), 0.0));
    return result;
}

bool agree(double a, double b) {
    return std::abs(a - b) <= 1e-11 + (1e-9 * std::abs(b));
}

class OrderConditions {
public:
    OrderConditions(const Butcher& butcher, const Stages& weights) : butcher_(butcher), weights_(weights) {}

    ButcherOrder first_failure() {
        // Where c isn't the row sums, a leaf for the time differs from one for the state.
        time_apart_ = !std::ranges::equal(times_of(butcher_), row_sums(butcher_), agree);
        for (int order = 1; order <= order_ceiling; ++order) {
            std::vector<Tree> trees;
            grow({.order = order, .density = 1.0 * order, .values = Stages(weights_.size(), 1)}, order - 1, 0,
                 trees);
            for (Tree& tree : trees) {
                const double sum =
                    std::inner_product(weights_.begin(), weights_.end(), tree.values.begin(), 0.0);
                if (!agree(sum * tree.density, 1)) {
                    char last = 'i';
                    return {order - 1, fmt::format("sum b_i{} is {:.12g}, not {}{}", factors(tree, 'i', last),
                                                   sum, order == 1 ? "" : "1/", tree.density)};
                }
                tree.values = times_a(butcher_, tree.values);
            }
            if (order == 1 && time_apart_)
                branches_.push_back({.values = butcher_.c, .is_time = true});
            branches_.insert(branches_.end(), trees.begin(), trees.end());
        }
        return {order_ceiling, ""};
    }

private:
    struct Tree {
        int order = 1;
        double density = 1;
        Stages values; ///< its elementary weight at each stage; as a branch, `a` times that
        std::vector<std::size_t> branches{};
        bool is_time = false;
    };

    /// Every way to add branches of `left` nodes in all, from number `first` on.
    void grow(const Tree& tree, int left, std::size_t first, std::vector<Tree>& found) const {
        if (left == 0)
            found.push_back(tree);
        for (std::size_t i = first; i < branches_.size() && branches_[i].order <= left; ++i) {
            Tree larger = tree;
            larger.density *= branches_[i].density;
            larger.branches.push_back(i);
            std::ranges::transform(tree.values, branches_[i].values, larger.values.begin(),
                                   std::multiplies{});
            grow(larger, left - branches_[i].order, i, found);
        }
    }

    /// " c_i a_ij c_j^2". `last` is the latest letter in use.
    std::string factors(const Tree& tree, char index, char& last) const {
        std::string text;
        for (auto at = tree.branches.begin(); at != tree.branches.end();) {
            const Tree& branch = branches_[*at];
            if (branch.is_time || (branch.order == 1 && !time_apart_)) {
                const auto count = std::count(at, tree.branches.end(), *at);
                text += fmt::format(" c_{}{}", index, count > 1 ? fmt::format("^{}", count) : "");
                at += count;
            } else {
                const char inner = ++last;
                text += fmt::format(" a_{}{}{}", index, inner, factors(branch, inner, last));
                ++at;
            }
        }
        return text;
    }

    const Butcher& butcher_;
    const Stages& weights_;
    std::vector<Tree> branches_; ///< by order
    bool time_apart_ = false;
};

/// How far along the negative axis |R(z)| stays within 1, where R(z) = 1 + sum z^(n+1) b a^n 1.
double real_stability_limit(const Butcher& butcher) {
    Stages series;
    for (Stages values(butcher.b.size(), 1); series.size() < values.size(); values = times_a(butcher, values))
        series.push_back(std::inner_product(values.begin(), values.end(), butcher.b.begin(), 0.0));
    constexpr double spacing = 0.01;
    const auto stable = [&](double z) {
        const auto horner = [&](double sum, double term) { return (sum + term) * z; };
        return std::abs(1 + std::accumulate(series.rbegin(), series.rend(), 0.0, horner)) <= 1;
    };
    int steps = 1;
    while (steps < 100'000 && stable(-spacing * (steps + 1)))
        ++steps;
    return spacing * steps;
}

} // namespace

ButcherOrder order_of(const Butcher& butcher, const std::vector<double>& weights) {
    return OrderConditions(butcher, weights).first_failure();
}

detail::Table table_of(const Butcher& butcher, int order, int embedded_order) {
    detail::Table table{.order = order, .stages = butcher.b.size()};
    std::ranges::copy(times_of(butcher), table.c.begin());
    std::ranges::copy(butcher.b, table.b.begin());
    for (std::size_t i = 0; i < table.stages; ++i)
        std::ranges::copy(butcher.a[i], table.a[i].begin());
    if (butcher.b_embedded.empty())
        return table;
    std::ranges::transform(butcher.b, butcher.b_embedded, table.e.begin(), std::minus{});
    table.error_power = std::min(order, embedded_order) + 1;
    table.stability_limit = real_stability_limit(butcher);
    const Stages& last = butcher.a.back();
    table.last_is_first = butcher.b.back() == 0 && table.c[last.size()] == 1 &&
                          std::equal(last.begin(), last.end(), butcher.b.begin());
    table.stages -= table.last_is_first ? 1 : 0;
    return table;
}

} // namespace stepwell::model
