// Text to syntax trees. A Mistake's offset, and the trees' `begin` and `end`, count bytes of the text.
#pragma once

#include "model/expression/syntax.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

constexpr std::size_t nesting_limit = 200;
constexpr std::size_t operation_limit = 1'000'000;

/// A whole value: a quantity ("40 N/m", "1/60 s") or else an expression.
Syntax parse_formula(std::string_view text);

/// "x' = -0.8 * x'", with "x += a" spelled out as "x = x + a".
struct ParsedAssignment {
    Syntax target;
    Syntax value;
};
ParsedAssignment parse_assignment(std::string_view text);

/// "resist(v, k)": the name, then the arguments.
std::vector<std::string> parse_signature(std::string_view text);

/// "i in 1..N, k in link"
std::vector<Syntax> parse_ranges(std::string_view text);
/// From now on this name in the tree is an index.
void mark_index(Syntax& syntax, std::string_view name);

/// Whether any number in it has a unit.
bool has_unit(const Syntax& syntax);

/// Calls `visit` on the tree's every node, parents first.
template <class Tree, class Visit>
void for_each_node(Tree& syntax, const Visit& visit) {
    visit(syntax);
    for (auto& child : syntax.children)
        for_each_node(child, visit);
}

} // namespace stepwell::model
