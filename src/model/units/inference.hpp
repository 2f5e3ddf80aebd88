// Dimensions that aren't known yet. A state that starts at 0 gets an unknown, and each demand that two
// dimensions agree is a linear equation in the unknowns' powers (A. Kennedy, "Dimension types", 1994).
#pragma once

#include "model/units/units.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace stepwell::model {

/// A dimension times powers of unknowns.
struct Inferred {
    Dimension known{};
    std::map<std::size_t, Rational> unknowns{};
};

Inferred operator*(Inferred a, const Inferred& b);
Inferred operator/(const Inferred& a, const Inferred& b);
Inferred power(const Inferred& base, Rational exponent);

class Inference {
public:
    Inferred fresh();
    /// Makes the two equal if that is possible.
    bool unify(const Inferred& a, const Inferred& b);
    /// With what is known so far filled in.
    Inferred resolve(const Inferred& dimension);
    /// Takes the unknowns left in it to have no dimension.
    Dimension without_unknowns(const Inferred& dimension);

private:
    [[nodiscard]] Inferred substitute(const Inferred& dimension) const;
    void update_solution(std::size_t unknown);

    std::vector<std::optional<Inferred>> solutions_; ///< each in terms of earlier unknowns
};

} // namespace stepwell::model
