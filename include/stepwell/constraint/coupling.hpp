// Sparse solves with G W H^T: the rows of G and H are the constraints' gradients, and W is 1 / mass.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace stepwell::detail::constraint {

using Indices = std::vector<std::uint32_t>;

/// Row i reads the velocities at `places[starts[i], starts[i + 1])` of the state: its *entries*.
struct Pattern {
    Indices starts{0};
    Indices places;

    [[nodiscard]] std::size_t rows() const { return starts.size() - 1; }
    void end_row() { starts.push_back(static_cast<std::uint32_t>(places.size())); }
};

/// The order in which rows are eliminated (least degree first), and where the factors aren't zero. The values
/// are stored as [diagonal | lower | upper], the last two by `later`.
struct Elimination {
    /// The most multiplications that one factorisation may take.
    static constexpr std::uint64_t most_work = 400'000'000;

    /// G[left] * (W H)[right] is a term of the value at `target`.
    struct Product {
        std::uint32_t target, left, right;
    };

    Indices rows;      ///< by turn
    Indices starts{0}; ///< the turns coupled to turn k are `later[starts[k], starts[k + 1])`, ascending
    Indices later;
    std::vector<Product> products;

    /// False if the rows are coupled too densely.
    bool plan(const Pattern& pattern) {
        std::vector<Read> reads;
        for (std::uint32_t row = 0; row < pattern.rows(); ++row)
            for (std::uint32_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
                reads.push_back({pattern.places[entry], row, entry});
        std::sort(reads.begin(), reads.end(),
                  [](Read a, Read b) { return std::pair(a.slot, a.entry) < std::pair(b.slot, b.entry); });
        std::vector<Indices> coupled(pattern.rows());
        if (!each_pair(reads, [&](Read a, Read b) { coupled[a.row].push_back(b.row); }) || !order(coupled))
            return false;
        Indices turns(rows.size());
        for (std::uint32_t turn = 0; turn < rows.size(); ++turn)
            turns[rows[turn]] = turn;
        for (const std::uint32_t row : rows) {
            for (const std::uint32_t other : coupled[row])
                later.push_back(turns[other]);
            std::sort(later.begin() + starts.back(), later.end());
            starts.push_back(static_cast<std::uint32_t>(later.size()));
        }
        return each_pair(reads, [&](Read a, Read b) {
            products.push_back({target(turns[a.row], turns[b.row]), a.entry, b.entry});
        });
    }

private:
    struct Read {
        std::uint32_t slot, row, entry;
    };

    /// Visits every two reads of one slot, unless that is too much work.
    template <class Visit>
    static bool each_pair(std::span<const Read> reads, const Visit& visit) {
        std::uint64_t pairs = 0;
        for (std::size_t first = 0, end = 0; first < reads.size(); first = end) {
            while (end < reads.size() && reads[end].slot == reads[first].slot)
                ++end;
            pairs += std::uint64_t{end - first} * (end - first);
            if (pairs > most_work / 8)
                return false;
            for (std::size_t a = first; a < end; ++a)
                for (std::size_t b = first; b < end; ++b)
                    visit(reads[a], reads[b]);
        }
        return true;
    }

    /// Leaves in `coupled` the rows that each is still coupled to at its turn.
    bool order(std::vector<Indices>& coupled) {
        std::set<std::pair<std::size_t, std::uint32_t>> waiting;
        for (std::uint32_t row = 0; row < coupled.size(); ++row) {
            Indices& others = coupled[row];
            std::sort(others.begin(), others.end());
            others.erase(std::unique(others.begin(), others.end()), others.end());
            std::erase(others, row);
            waiting.emplace(others.size(), row);
        }
        Indices joined;
        for (std::uint64_t work = 0; !waiting.empty();) {
            const auto [degree, row] = waiting.extract(waiting.begin()).value();
            work += std::uint64_t{degree} * degree;
            if (work > most_work)
                return false;
            rows.push_back(row);
            for (const std::uint32_t other : coupled[row]) {
                waiting.erase({coupled[other].size(), other});
                joined.clear();
                std::set_union(coupled[other].begin(), coupled[other].end(), coupled[row].begin(),
                               coupled[row].end(), std::back_inserter(joined));
                std::erase(joined, row);
                std::erase(joined, other);
                coupled[other] = joined;
                waiting.emplace(joined.size(), other);
            }
        }
        return true;
    }

    [[nodiscard]] std::uint32_t target(std::uint32_t i, std::uint32_t j) const {
        if (i == j)
            return i;
        const auto [first, second] = std::minmax(i, j);
        const auto place =
            std::lower_bound(later.begin() + starts[first], later.begin() + starts[first + 1], second);
        const auto offset = static_cast<std::size_t>(place - later.begin());
        return static_cast<std::uint32_t>(rows.size() + (i < j ? later.size() : 0) + offset);
    }
};

/// Whether a factorisation finds out which rows repeat others, or goes by the last one that did. Only on the
/// constraints is that clear: just beside them, rows that repeat are merely almost dependent.
enum class Rank : bool { keep, find };

/// L D U, with no pivoting, as the matrix is close to positive semidefinite. A redundant row is left out.
class Coupling {
public:
    Coupling() = default;
    explicit Coupling(const Elimination& plan)
        : values_(plan.rows.size() + (2 * plan.later.size())), work_(plan.rows.size()),
          redundant_(plan.rows.size()) {}

    [[nodiscard]] bool is_redundant(std::size_t row) const { return redundant_[row] != 0; }

    /// `left` has the entries of G, and `right` those of W H.
    void factor(const Elimination& plan, std::span<const double> left, std::span<const double> right,
                Rank rank) {
        std::fill(values_.begin(), values_.end(), 0.0);
        for (const Elimination::Product& product : plan.products)
            values_[product.target] += left[product.left] * right[product.right];
        double* const diagonal = values_.data();
        double* const lower = diagonal + work_.size();
        double* const upper = lower + plan.later.size();
        std::copy_n(diagonal, work_.size(), work_.begin());
        for (std::size_t k = 0; k < work_.size(); ++k) {
            std::uint8_t& redundant = redundant_[plan.rows[k]];
            if (rank == Rank::find)
                redundant = diagonal[k] > 1e-10 * work_[k] ? 0 : 1;
            const double inverse = redundant != 0 ? 0 : 1 / diagonal[k];
            diagonal[k] = inverse;
            for (std::size_t a = plan.starts[k + 1]; a-- > plan.starts[k];) {
                lower[a] *= inverse;
                diagonal[plan.later[a]] -= lower[a] * upper[a];
                std::size_t place = plan.starts[plan.later[a]];
                for (std::size_t b = a + 1; b < plan.starts[k + 1]; ++b) {
                    while (plan.later[place] != plan.later[b])
                        ++place;
                    upper[place] -= lower[a] * upper[b];
                    lower[place] -= lower[b] * upper[a];
                }
            }
        }
    }

    /// In place, by row. A redundant row gets 0.
    void solve(const Elimination& plan, std::span<double> values) {
        const double* const lower = values_.data() + work_.size();
        const double* const upper = lower + plan.later.size();
        for (std::size_t k = 0; k < work_.size(); ++k)
            work_[k] = values[plan.rows[k]];
        for (std::size_t k = 0; k < work_.size(); ++k)
            for (std::size_t a = plan.starts[k]; a < plan.starts[k + 1]; ++a)
                work_[plan.later[a]] -= lower[a] * work_[k];
        for (std::size_t k = work_.size(); k-- > 0;) {
            double rest = work_[k];
            for (std::size_t a = plan.starts[k]; a < plan.starts[k + 1]; ++a)
                rest -= upper[a] * work_[plan.later[a]];
            values[plan.rows[k]] = work_[k] = rest * values_[k];
        }
    }

private:
    std::vector<double> values_; ///< the diagonal is stored inverted
    std::vector<double> work_;
    std::vector<std::uint8_t> redundant_;
};

} // namespace stepwell::detail::constraint
