#include "analysis/stability/sparse_matrix.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::analysis {

namespace {

/// The variables, in the order in which a depth-first search leaves them.
std::vector<std::uint32_t> finishing_order(const detail::SparsePattern& links) {
    std::vector<std::uint32_t> finished;
    std::vector<std::uint32_t> next(links.starts); // the link of each to follow next
    const auto is_new = [&](std::uint32_t i) { return next[i] == links.starts[i]; };
    std::vector<std::uint32_t> path;
    for (std::uint32_t first = 0; first < links.size(); ++first) {
        if (is_new(first))
            path.push_back(first);
        while (!path.empty()) {
            const std::uint32_t i = path.back();
            if (next[i] == links.starts[i + 1]) {
                finished.push_back(i);
                path.pop_back();
            } else if (const std::uint32_t j = links.columns[next[i]++]; is_new(j)) {
                path.push_back(j);
            }
        }
    }
    return finished;
}

std::size_t size_with_border(std::size_t size, std::span<const engine::JacobianEntry> entries) {
    for (const engine::JacobianEntry& entry : entries)
        size = std::max<std::size_t>(size, std::max(entry.row, entry.column) + 1);
    return size;
}

} // namespace

SparseMatrix::SparseMatrix(std::size_t size, std::span<const engine::JacobianEntry> entries)
    : pattern(size_with_border(size, entries),
              [&](const auto& use) {
                  for (const engine::JacobianEntry& entry : entries)
                      use(entry.row, entry.column);
              }),
      values(pattern.columns.size()), size_(size) {
    for (const engine::JacobianEntry& entry : entries)
        values[pattern.find(entry.row, entry.column)] += entry.value;
}

double SparseMatrix::at(std::size_t row, std::size_t column) const {
    const std::size_t place = pattern.find(row, column);
    return place < values.size() ? values[place] : 0;
}

void SparseMatrix::multiply(std::span<const double> x, std::span<double> product) const {
    const auto row_times = [&](std::size_t i, const double* factors) {
        double sum = 0;
        each_in_whole_row(i, [&](std::uint32_t j, double value) { sum += value * factors[j]; });
        return sum;
    };
    if (pattern.size() > size_) {
        factors_.assign(x.begin(), x.end());
        factors_.resize(pattern.size());
        for (std::size_t i = size_; i < pattern.size(); ++i)
            factors_[i] = row_times(i, factors_.data());
        x = factors_;
    }
    for (std::size_t i = 0; i < size_; ++i)
        product[i] = row_times(i, x.data());
}

SparseMatrix SparseMatrix::among(std::span<const std::size_t> variables) const {
    std::vector<engine::JacobianEntry> entries;
    for (std::uint32_t i = 0; i < variables.size(); ++i) {
        each_in_whole_row(variables[i], [&](std::size_t column, double value) {
            const auto found = std::ranges::lower_bound(variables, column);
            if (found != variables.end() && *found == column)
                entries.push_back({i, static_cast<std::uint32_t>(found - variables.begin()), value});
        });
    }
    return {static_cast<std::size_t>(std::ranges::lower_bound(variables, size_) - variables.begin()),
            entries};
}

// Kosaraju's algorithm.
std::vector<std::vector<std::size_t>> coupled_sets(const detail::SparsePattern& reads) {
    std::vector<std::vector<std::size_t>> sets;
    std::vector<bool> placed(reads.size());
    std::vector<std::uint32_t> firsts = finishing_order(reads.transposed());
    std::ranges::reverse(firsts);
    for (const std::uint32_t first : firsts) {
        if (placed[first])
            continue;
        placed[first] = true;
        std::vector<std::size_t>& set = sets.emplace_back(1, first);
        for (std::size_t k = 0; k < set.size(); ++k) {
            for (const std::uint32_t j : reads.row(set[k])) {
                if (!placed[j])
                    set.push_back(j);
                placed[j] = true;
            }
        }
        std::ranges::sort(set);
    }
    std::ranges::sort(sets);
    return sets;
}

} // namespace stepwell::analysis
