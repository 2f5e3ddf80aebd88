// Groups of columns that share no row, so that one difference gives them all (Curtis, Powell and Reid 1974).
#pragma once

#include <stepwell/control/sparse/pattern.hpp>

namespace stepwell::detail {

struct Colours {
    SparsePattern readers; ///< for each column, the rows that have it
    std::vector<std::vector<std::uint32_t>> groups;

    Colours() = default;

    /// Each column joins the first group that it can.
    explicit Colours(const SparsePattern& pattern) : readers(pattern.transposed()) {
        std::vector<std::uint32_t> group_of(pattern.size());
        std::vector<std::uint32_t> barred_to; // for each group, the last column that couldn't join it
        for (std::uint32_t j = 0; j < pattern.size(); ++j) {
            for (const std::uint32_t i : readers.row(j))
                for (const std::uint32_t* other = pattern.row(i).data(); *other < j; ++other)
                    barred_to[group_of[*other]] = j;
            while (group_of[j] < groups.size() && barred_to[group_of[j]] == j)
                ++group_of[j];
            if (group_of[j] == groups.size()) {
                groups.emplace_back();
                barred_to.push_back(j);
            }
            groups[group_of[j]].push_back(j);
        }
    }
};

} // namespace stepwell::detail
