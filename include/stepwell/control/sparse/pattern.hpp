// Where a square matrix may be nonzero.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace stepwell::detail {

/// Row by row, with each row's columns in order. The diagonal is always there.
struct SparsePattern {
    std::vector<std::uint32_t> starts{0}; ///< of each row in `columns`, and the end
    std::vector<std::uint32_t> columns;

    SparsePattern() = default;

    /// `each_entry(use)` must call `use(row, column)` for each entry, in any order and any number of times.
    template <class EachEntry>
    SparsePattern(std::size_t n, const EachEntry& each_entry) : starts(n + 1) {
        std::vector<std::uint32_t> ends(n, 1);
        each_entry([&](std::size_t i, std::size_t /*j*/) { ++ends[i]; });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        columns.resize(n == 0 ? 0 : ends.back());
        std::copy(ends.begin(), ends.end(), starts.begin() + 1);
        const auto put = [&](std::size_t i, std::size_t j) {
            columns[--ends[i]] = static_cast<std::uint32_t>(j);
        };
        each_entry(put);
        std::uint32_t kept = 0;
        for (std::size_t i = 0; i < n; ++i) {
            put(i, i);
            const auto first = columns.begin() + ends[i];
            const auto last = columns.begin() + starts[i + 1];
            std::sort(first, last);
            std::for_each(first, std::unique(first, last), [&](std::uint32_t j) { columns[kept++] = j; });
            starts[i + 1] = kept;
        }
        columns.resize(kept);
    }

    [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
    [[nodiscard]] std::span<const std::uint32_t> row(std::size_t i) const {
        return {columns.data() + starts[i], columns.data() + starts[i + 1]};
    }

    /// The entry's place in `columns`, or `columns.size()` if there is no such entry.
    [[nodiscard]] std::size_t find(std::size_t i, std::size_t j) const {
        if (i >= size())
            return columns.size();
        const std::span<const std::uint32_t> within = row(i);
        const auto found = std::lower_bound(within.begin(), within.end(), j);
        return found != within.end() && *found == j
                   ? starts[i] + static_cast<std::size_t>(found - within.begin())
                   : columns.size();
    }

    template <class Use>
    void each_entry(const Use& use) const {
        for (std::size_t i = 0; i < size(); ++i)
            for (const std::uint32_t j : row(i))
                use(i, std::size_t{j});
    }

    [[nodiscard]] SparsePattern transposed() const {
        return {size(),
                [&](const auto& use) { each_entry([&](std::size_t i, std::size_t j) { use(j, i); }); }};
    }
};

/// Matrices this small are always dense.
inline constexpr std::size_t always_dense = 64;
/// A factorisation that would hold more numbers, or make more multiplications, is refused.
inline constexpr double most_factor_entries = 1e8;
inline constexpr double most_factor_operations = 1e11;

/// How matrices of one pattern are best factored: see planning.hpp.
struct SparsePlan {
    enum class Kind : std::uint8_t { dense, band, sparse, too_large };

    SparsePattern pattern;
    Kind kind = Kind::dense;
    /// So many of the last unknowns are no part of the state, but stand for sums that many rates share. Their
    /// rows have 1 in place of the shift, and 0 on the right.
    std::size_t border = 0;
    std::size_t reach = 0;            ///< the farthest that an entry is from the diagonal
    std::vector<std::uint32_t> order; ///< the rows, in the order of elimination
    double entries = 0;               ///< of the factors
    double operations = 0;            ///< a factorisation's multiplications

    [[nodiscard]] std::size_t scalars() const { return pattern.size() - border; }
};

} // namespace stepwell::detail
