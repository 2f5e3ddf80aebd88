// From syntax trees to graph nodes, checking names, shapes and dimensions on the way. Throws Mistake.
#pragma once

#include "model/model.hpp"
#include "model/units/inference.hpp"

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace stepwell::model {

/// What an expression reads, or may read, as a set of bits.
using Reads = unsigned;
namespace reads {
constexpr Reads nothing = 0;
constexpr Reads parameters = 1;
constexpr Reads held = 2;
constexpr Reads time = 4;
constexpr Reads states = 8;
constexpr Reads touching = 16;
constexpr Reads anything = 31;
} // namespace reads

struct Value {
    std::array<NodeId, 3> nodes{};
    Shape shape{};
    Inferred dimension{};
    bool zero = false;            ///< the bare literal 0, which fits any dimension
    std::optional<double> bare{}; ///< a number written with no unit, or a name for one: for warnings
    bool in_degrees = false;      ///< likewise, for one written in deg
    bool in_rpm = false;          ///< or in rpm

    [[nodiscard]] std::span<const NodeId> components() const { return {nodes.data(), shape.width}; }
};

/// One of the user's names.
struct Name {
    Symbol symbol{};
    std::size_t offset = 0; ///< where it is defined
    Reads reads = reads::nothing;
    Value value{}; ///< for a table, the dimension of y
    std::optional<Value> velocity{};
    Dimension table_x{};
    std::vector<std::string> arguments{}; ///< of a function
    Syntax body{};                        ///< of a parameter, definition or function
    std::string text{};
};

/// Where a formula stands.
struct Use {
    std::string what; ///< "acceleration of x"
    Reads allowed = reads::anything;
    bool time_setting = false; ///< may be in seconds even in a file of plain numbers
};

/// The bytes of text that a switch came from.
struct SwitchSpan {
    NodeId node = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
};

class Lowering {
public:
    Lowering(Graph& graph, bool has_units) : graph_(graph), has_units_(has_units) {}

    /// The names that it reads must have their values. Fills in the tree's symbols and shapes.
    Value lower(Syntax& syntax, const Use& use);
    /// A time in seconds. With `interval`, a frequency is inverted, in the tree too.
    Value lower_time(Syntax& syntax, Use use, bool interval);

    /// "WHAT is a vector of 2, expected a scalar".
    static void expect_shape(const Value& value, Shape shape, const Syntax& syntax, std::string_view what);
    /// "WHAT is in m/s, expected m/s^2".
    void expect_dimension(const Value& value, const Inferred& dimension, const Syntax& syntax,
                          std::string_view what);
    /// Refuses a unit with a dimension in a file of plain numbers.
    void expect_allowed(const Unit& unit, std::size_t offset) const;
    [[noreturn]] void refuse_unknown(const Syntax& syntax) const;

    void set_has_units(bool has_units) { has_units_ = has_units; }
    [[nodiscard]] Inferred time_dimension() const { return {has_units_ ? Dimension::time() : Dimension{}}; }
    void warn(std::size_t offset, std::string message) { warnings.emplace(offset, std::move(message)); }

    std::unordered_map<std::string, Name> names;
    Inference inference;
    std::deque<Function> functions;
    std::vector<SwitchSpan> switches;
    std::map<std::size_t, std::string> warnings; ///< by offset

private:
    friend class Builtins;

    Value visit(Syntax& syntax);
    Value dispatch(Syntax& syntax);
    Value number_operand(Syntax& syntax);
    Value scalar_operand(Syntax& syntax, std::string_view what);
    Value condition_operand(Syntax& syntax, std::string_view what);

    Value literal(const Syntax& syntax);
    Value named(Syntax& syntax);
    Value velocity(Syntax& syntax);
    Value component(Syntax& syntax);
    Value vector(Syntax& syntax);
    Value negation(Syntax& syntax);
    Value sum(Syntax& syntax);
    Value product(Syntax& syntax);
    Value exponentiation(Syntax& syntax);
    Value comparison(Syntax& syntax);
    Value logic(Syntax& syntax);
    Value call(Syntax& syntax);
    Value call_function(Syntax& syntax, const Name& function);
    Value call_table(Syntax& syntax, const Name& table);
    Value call_builtin(Syntax& syntax);

    const Name* find(const Syntax& syntax) const;
    void expect_readable(const Syntax& syntax, Reads needed) const;
    /// The dimension that two values must share, put in `first`.
    void join(Value& first, const Value& second, const Syntax& syntax, std::string_view what);
    std::string describe(const Inferred& dimension);
    void count(std::size_t operations, const Syntax& syntax);
    /// Notes where the switches among the nodes from `first` on came from.
    void note_switches(std::size_t first, const Syntax& syntax);

    Graph& graph_;
    bool has_units_;
    const Use* use_ = nullptr;
    std::span<const Value> arguments_; ///< of the function being expanded
    std::map<std::pair<const Name*, std::vector<Shape>>, std::size_t> instances_;
    std::unordered_map<std::string, Unit> units_;
    std::size_t operations_ = 0;
    std::size_t depth_ = 0;
    std::size_t calls_ = 0;
};

/// "a parameter", "a state" ...
std::string_view kind_of(Symbol symbol);
bool is_builtin_function(std::string_view name);
std::vector<std::string_view> builtin_functions();

constexpr bool is_pi(std::string_view name) {
    return name == "pi" || name == "π";
}
/// Throws unless the call has this many arguments.
void expect_arguments(const Syntax& call, std::size_t count);

} // namespace stepwell::model
