// Switches: the comparisons, floors and table knots at which a rate jumps or bends.
//
// While a step is made each is locked in one mode, so that the rates are smooth and error control means what
// it says. The driver stops just past the point where a mode ends, and the modes are chosen anew.
#pragma once

#include "model/graph/graph.hpp"

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::model {

/// Whether the node jumps or bends, should its arguments move.
bool is_switch(const Node& node);
/// What changes sign at a switch. For a table, whose knots the graph doesn't hold, it is just the argument.
NodeId gap_of(Graph& graph, NodeId id);

/// In a loop it stands for one at each element.
struct Switch {
    enum class Kind : std::uint8_t { less, equal, floor, table };

    Kind kind = Kind::less;
    NodeId origin = 0; ///< the node in the model's own graph
    const LookupTable* table = nullptr;
    /// The `first` of the `abs` under a root that switches with it, and whose band it shares.
    std::optional<std::size_t> root;
    std::size_t first = 0; ///< its first element's number among all the switches' elements
    std::size_t count = 1;

    [[nodiscard]] std::size_t guard_count() const {
        return kind == Kind::floor || kind == Kind::table ? 2 : 1;
    }

    struct Margin {
        double value = 0; ///< stays >= 0 while the mode holds
        double noise = 0;
    };
    /// Guard `which`, from the switch's two operands and their rounding error.
    [[nodiscard]] Margin margin(std::size_t which, double mode, double a, double b, double noise) const {
        constexpr Margin endless{.value = 1};
        switch (kind) {
        case Kind::less: return mode != 0 ? difference(b, a, noise) : difference(a, b, noise);
        case Kind::equal: return mode != 0 ? difference(std::fmin(a, b), std::fmax(a, b), noise) : endless;
        case Kind::floor: return which == 0 ? difference(a, mode, noise) : difference(mode + 1, a, noise);
        case Kind::table: break;
        }
        const auto segment = static_cast<std::size_t>(mode);
        if (which == 0)
            return segment == 0 ? endless : difference(a, table->x[segment - 1], noise);
        return segment == table->x.size() ? endless : difference(table->x[segment], a, noise);
    }

private:
    /// upper - lower, with their rounding error added so that noise alone never flips a switch.
    static Margin difference(double upper, double lower, double noise) {
        if (!(upper - lower < INFINITY))
            return {.value = 1}; // in a branch that isn't taken, or about to fail the run anyway
        const double allowed = std::isfinite(noise) ? noise : 0;
        return {.value = (upper - lower) + allowed, .noise = allowed};
    }
};

inline std::size_t element_count(std::span<const Switch> switches) {
    return switches.empty() ? 0 : switches.back().first + switches.back().count;
}

struct LockedNodes {
    std::vector<NodeId> roots; ///< reading `Op::mode` in place of each switch
    std::vector<Switch> switches;
    /// For each element of each switch, what its mode should be now, then its band as it stands. That is a
    /// part of the operands' size, and 0 until the engine finds the motion trapped at the switch.
    std::vector<Batch> modes;
    /// Likewise, under the locks: its two operands, and their rounding error in units of epsilon.
    std::vector<Batch> operands;
};

/// Adds locked copies of `roots` to the graph. Only what varies within a step becomes a switch.
LockedNodes lock_switches(Graph& graph, std::span<const NodeId> roots);

} // namespace stepwell::model
