// Implicit methods for large systems, in which each rate reads only a few scalars. Needs Eigen.
#pragma once

#include <stepwell/control/sparse/planning.hpp>
#include <stepwell/implicit.hpp>

namespace stepwell {

/// Where a Jacobian may be nonzero; the diagonal always may. Making one chooses the solver, so make it once.
/// Copies are cheap.
class Sparsity {
public:
    /// For `size` scalars. An entry (i, j) says that rate i reads scalar j.
    Sparsity(std::size_t size, const std::vector<std::pair<std::size_t, std::size_t>>& entries) {
        const auto fits = [size](const auto& entry) { return entry.first < size && entry.second < size; };
        if (std::all_of(entries.begin(), entries.end(), fits)) {
            make_plan(size, static_cast<double>(entries.size()), [&](const auto& use) {
                for (const auto& [i, j] : entries)
                    use(i, j);
            });
        }
    }

    /// Rate i reads the scalars from i - `before` to i + `after`.
    static Sparsity band(std::size_t size, std::size_t before, std::size_t after) {
        before = detail::smaller(before, size);
        after = detail::smaller(after, size);
        Sparsity made;
        made.make_plan(
            size, static_cast<double>(size) * static_cast<double>(before + after), [=](const auto& use) {
                for (std::size_t i = 0; i < size; ++i)
                    for (std::size_t j = i - detail::smaller(i, before); j < size && j <= i + after; ++j)
                        use(i, j);
            });
        return made;
    }

    /// False if an entry is out of range, or the factors would be too large. A run then has `bad_options`.
    explicit operator bool() const { return detail_plan->kind != detail::SparsePlan::Kind::too_large; }

    std::shared_ptr<const detail::SparsePlan> detail_plan = // NOLINT(*-non-private-member-*)
        std::make_shared<const detail::SparsePlan>(
            detail::SparsePlan{.kind = detail::SparsePlan::Kind::too_large});

private:
    Sparsity() = default;

    template <class EachEntry>
    void make_plan(std::size_t size, double entries, const EachEntry& each_entry) {
        if (static_cast<double>(size) + entries <= detail::most_factor_entries)
            detail_plan =
                std::make_shared<const detail::SparsePlan>(detail::plan_factors({size, each_entry}));
    }
};

/// Pairs a function with its Jacobian's pattern. The values are formed by differences, many columns at once.
template <class F>
detail::WithJacobian<F, detail::Patterned<detail::ByDifferences>> with_jacobian(F function,
                                                                                Sparsity sparsity) {
    return {std::move(function), {std::move(sparsity.detail_plan), {}}};
}

/// The same with the values: `jacobian(t, variables..., auto& J)` sets J(i, j) within the pattern.
template <class F, class Jacobian>
detail::WithJacobian<F, detail::Patterned<Jacobian>> with_jacobian(F function, Sparsity sparsity,
                                                                   Jacobian jacobian) {
    return {std::move(function), {std::move(sparsity.detail_plan), std::move(jacobian)}};
}

} // namespace stepwell
