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
    std::array<NodeId, 4> nodes{};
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
    std::vector<std::string> arguments{}; ///< of a function; the columns of data
    Syntax body{};                        ///< of a parameter, definition or function
    std::string text{};

    /// If it has indices, the nodes of `value` and `velocity` are arrays, or for an output read these axes.
    Domain domain{};
    enum class Outside : std::uint8_t { error, value, hold, wrap };
    Outside outside = Outside::error; ///< the value is `body`
    std::function<Value()> read{};    ///< a column of a file, until it is first used
};

/// The loops and conditions around an expression.
struct Surroundings {
    struct Index {
        std::string name;
        NodeId value = 0;
    };

    std::vector<Index> indices;
    Axes axes;
    std::vector<std::pair<NodeId, bool>> conditions; ///< the value matters only where each is so
};

/// Where a formula stands.
struct Use {
    std::string what; ///< "acceleration of x"
    Reads allowed = reads::anything;
    bool time_setting = false; ///< may be in seconds even in a file of plain numbers
    bool draws = false;        ///< may call `uniform` and `normal`
    bool is_set = false;       ///< the left side of a `set`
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

    /// Adds the ranges of a `for` key to the surroundings.
    Domain enter(std::span<Syntax> ranges);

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

    Surroundings around;
    /// Gives a parameter scalar's value, which a size or an index is to depend on. Without it there are no
    /// loops.
    std::function<double(std::size_t)> fix;
    std::uint64_t seed = 0;
    bool drew = false;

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

    // Loops (lowering_loops.cpp).
    Value element(Syntax& syntax, const Name& name, const Value& whole);
    NodeId place_within(const Syntax& syntax, const Name& name, std::span<const NodeId> indices,
                        std::size_t which);
    Value outside_value(const Syntax& syntax, const Name& name, std::span<const NodeId> indices,
                        NodeId inside);
    Value reduction(Syntax& syntax);
    /// Opens one range of a reduction, and gives the condition that keeps its index within it.
    NodeId open_range(Syntax& range);
    std::pair<NodeId, NodeId> ends_of(Syntax& range);
    NodeId add_axis(const Syntax& range, NodeId first, double count);
    NodeId whole_number(Syntax& syntax, std::string_view what);
    /// With parameters and reductions as numbers and data.
    NodeId settled(NodeId node);
    /// As data, if it is made of indices by way of whole numbers that a float would round.
    NodeId exact_in_float(NodeId node);
    /// An element at which a condition holds that the surroundings don't rule out, and what `shown` is there.
    struct Example {
        std::vector<double> values;
        std::string where; ///< " where i = 1"
    };
    std::optional<Example> example_of(NodeId condition, std::vector<NodeId> shown);
    /// A new sample for each element of the surroundings.
    NodeId draw(const Syntax& call, double (*sample)(std::uint64_t, std::uint64_t));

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
    std::size_t draws_ = 0; ///< calls, in this value
    std::size_t drawn_ = 0; ///< numbers, in all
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
