#include "model/units/inference.hpp"

#include "model/error.hpp"

#include <algorithm>

namespace stepwell::model {

Inferred operator*(Inferred a, const Inferred& b) {
    a.known = a.known * b.known;
    for (const auto& [unknown, exponent] : b.unknowns) {
        Rational& sum = a.unknowns[unknown];
        sum = sum + exponent;
        if (sum.numerator == 0)
            a.unknowns.erase(unknown);
    }
    if (a.unknowns.size() > 64)
        throw InputError("too many states here start at 0 with no dimension yet: give them a 'unit'");
    return a;
}

Inferred operator/(const Inferred& a, const Inferred& b) {
    return a * power(b, {-1, 1});
}

Inferred power(const Inferred& base, Rational exponent) {
    Inferred result{power(base.known, exponent)};
    for (const auto& [unknown, old] : base.unknowns)
        if (exponent.numerator != 0)
            result.unknowns[unknown] = old * exponent;
    return result;
}

Inferred Inference::fresh() {
    solutions_.emplace_back();
    return {.unknowns = {{solutions_.size() - 1, {1, 1}}}};
}

Inferred Inference::substitute(const Inferred& dimension) const {
    Inferred result{dimension.known};
    for (const auto& [unknown, exponent] : dimension.unknowns) {
        const std::optional<Inferred>& solution = solutions_[unknown];
        result = std::move(result) *
                 (solution ? power(*solution, exponent) : Inferred{.unknowns = {{unknown, exponent}}});
    }
    return result;
}

/// Rewrites a solution in terms of open unknowns. A chain of masses makes a chain of solutions, so no
/// recursion.
void Inference::update_solution(std::size_t unknown) {
    const auto is_solved = [&](const auto& term) { return solutions_[term.first].has_value(); };
    const auto is_stale = [&](const auto& term) {
        return is_solved(term) && std::ranges::any_of(solutions_[term.first]->unknowns, is_solved);
    };
    std::vector<std::size_t> pending{unknown};
    while (!pending.empty()) {
        Inferred& solution = *solutions_[pending.back()];
        if (const auto stale = std::ranges::find_if(solution.unknowns, is_stale);
            stale != solution.unknowns.end()) {
            pending.push_back(stale->first);
        } else {
            solution = substitute(solution);
            pending.pop_back();
        }
    }
}

Inferred Inference::resolve(const Inferred& dimension) {
    for (const auto& term : dimension.unknowns)
        if (solutions_[term.first])
            update_solution(term.first);
    return substitute(dimension);
}

bool Inference::unify(const Inferred& a, const Inferred& b) {
    if (a.unknowns.empty() && b.unknowns.empty())
        return a.known == b.known;
    Inferred ratio = resolve(a / b);
    if (ratio.unknowns.empty())
        return ratio.known.none();
    const auto [unknown, exponent] = *ratio.unknowns.rbegin();
    ratio.unknowns.erase(unknown);
    solutions_[unknown] = power(ratio, reciprocal(exponent) * Rational{-1, 1});
    return true;
}

Dimension Inference::without_unknowns(const Inferred& dimension) {
    const Inferred resolved = resolve(dimension);
    for (const auto& term : resolved.unknowns)
        solutions_[term.first] = Inferred{};
    return resolved.known;
}

} // namespace stepwell::model
