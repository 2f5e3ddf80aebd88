// An expression as the user wrote it, for export and for messages. The graph is what is computed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stepwell::model {

/// What a name stands for.
struct Symbol {
    enum class Kind : std::uint8_t {
        none,
        time,
        pi,
        builtin,    ///< a function, named by `Syntax::text`
        parameter,  ///< Model::parameters[index]
        definition, ///< Model::definitions[index]: [define] and [outputs]
        function,   ///< Model::functions[index]
        argument,   ///< of the enclosing function
        state,      ///< Model::states[index]
        table,      ///< Graph::table(index)
        event,      ///< Model::events[index]
        contact,    ///< Model::contacts[index]: the argument of `touching`
        index,      ///< of an enclosing `for`
        data,       ///< a [data.NAME]
        column,     ///< of one: "star.m"
    };

    Kind kind = Kind::none;
    std::size_t index = 0;
};

struct Shape {
    static constexpr std::size_t orientation = 4; ///< the width of one

    std::size_t width = 1; ///< 1 for a scalar, else 2 or 3
    bool condition = false;

    auto operator<=>(const Shape&) const = default;
};

/// Sums, products, `and` and `or` hold all their operands, so a tree is only as deep as its text is nested.
struct Syntax {
    enum class Kind : std::uint8_t {
        number,      ///< `value` in SI; `text` is its unit as written, if any
        name,        ///< `text`, `symbol`
        velocity,    ///< of the state `text`, `symbol`; children are its indices, if it has any
        component,   ///< children[0].x, .y or .z: `text` is the letter
        vector,      ///< [children]
        negate,      ///< -children[0]
        sum,         ///< left to right; a child that is `inverse` is subtracted
        product,     ///< left to right; a child that is `inverse` divides
        power,       ///< children[0] ^ children[1]
        comparison,  ///< `text` is one of < <= > >= == !=
        logical_and, ///< of all children
        logical_or,  ///< of all children
        logical_not, ///< of children[0]
        call,        ///< `text`(children): `symbol` is a builtin (`if` too), a function or a table
        element,     ///< `text`[children]
        range,       ///< `text` in children[0]..children[1], or in the rows of children[0]
        reduction,   ///< `text`(children[0] for some ranges if a condition), which may be absent
    };

    Kind kind = Kind::number;
    bool inverse = false;
    double value = 0;
    std::string text{};
    std::vector<Syntax> children{};
    Symbol symbol{};
    Shape shape{};
    std::uint32_t begin = 0; ///< bytes into the model's source
    std::uint32_t end = 0;
    double written = 0; ///< a number with a unit, before it was converted
};

/// The C++ function for a built-in whose first argument has this width. Empty for a single operation.
std::string_view builtin_in_cpp(std::string_view name, std::size_t width);

} // namespace stepwell::model
