// A checked scenario. Every number is in SI units until it is shown.
#pragma once

#include "model/drawing.hpp"
#include "model/expression/syntax.hpp"
#include "model/graph/loops.hpp"
#include "model/graph/walk.hpp"
#include "model/source.hpp"
#include "model/strips.hpp"
#include "model/units/units.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace stepwell::model {

/// One value in the file.
struct Expression {
    std::vector<NodeId> nodes; ///< one for each component
    Syntax syntax;             ///< with symbols and shapes resolved
    std::string text;          ///< as written
    Place place;

    [[nodiscard]] NodeId node() const { return nodes.front(); }
};

struct Parameter {
    std::string name;
    std::size_t first = 0; ///< its scalars are parameter_scalars[first, first + width)
    std::size_t width = 1;
    Unit unit; ///< the one that the file wrote it in, else SI
    Expression value;
    std::optional<Range> slider; ///< `min` and `max`
    bool derived = false;        ///< defined from other parameters
};

/// What `Op::parameter` reads. They are numbered in evaluation order: `definition` reads only earlier ones.
struct ParameterScalar {
    std::string name;      ///< "k", "wind.x"
    std::size_t owner = 0; ///< index into Model::parameters
    NodeId definition = 0;
    double value = 0; ///< with nothing overridden
    /// A size or an index depends on it, so another value needs `Model::reload`.
    bool fixed = false;
};

/// Replaces the definition of one parameter scalar; those defined from it follow.
struct Override {
    std::size_t parameter = 0;
    double value = 0;
};

/// A name from [define] or [outputs].
struct Definition {
    std::string name;
    Expression value;
    Unit unit;
    bool output = false;
    Domain domain{};
};

/// A function from [define], once for each list of argument shapes that it is called with.
struct Function {
    std::string name;
    std::vector<std::string> arguments;
    std::vector<Shape> argument_shapes;
    Syntax body;
    std::string text;
};

struct State {
    enum class Kind : std::uint8_t { second_order, first_order, held };

    std::string name;
    Kind kind = Kind::first_order;
    std::size_t width = 1; ///< of one element
    Domain domain;         ///< whose axes its expressions may read
    /// Its first integrated (or held) scalar; the elements follow each other. Its velocity starts at `first +
    /// Model::positions`.
    std::size_t first = 0;
    Unit unit;
    Expression start;                   ///< of parameters
    std::optional<Expression> velocity; ///< of parameters; absent means 0
    std::optional<Expression> equation; ///< acceleration or rate; absent if held
    std::optional<Expression> exact;    ///< of time and parameters
    std::optional<Expression> radius;   ///< of parameters; absent means 0
    std::optional<Expression> mass;     ///< of parameters; absent means 1
    Place place;

    /// "x", "r[3]"
    [[nodiscard]] std::string name_of(std::size_t element) const { return name + domain.subscript(element); }
    bool algebraic = false; ///< of first order, and its `equation` is what it keeps zero
    /// An orientation is of first order, as is its angular velocity, which follows all its quaternions. Its
    /// `equation` is the torque.
    std::optional<Expression> inertia;

    [[nodiscard]] bool is_orientation() const { return width == Shape::orientation; }
    [[nodiscard]] std::size_t first_velocity(std::size_t positions) const {
        return first + (is_orientation() ? width * domain.count() : positions);
    }
};

struct Constraint {
    Strip rows; ///< its name, and its place in Model::constraint_rows
    /// If it has a name: the first of the held scalars that the engine fills with its multipliers.
    std::optional<std::size_t> multipliers{};
};

/// The columns of one state, velocity or output: what errors are keyed by.
struct Group {
    enum class Kind : std::uint8_t { state, velocity, output };

    std::string name; ///< "r", "r'", "energy"
    Kind kind = Kind::state;
    std::size_t first = 0; ///< its columns are [first, first + width)
    std::size_t width = 1;
    std::size_t owner = 0; ///< index into Model::states, or Model::definitions for an output
    Unit unit;
    bool conserved = false;
    bool held = false;
    std::size_t components = 1; ///< of one element
    Domain domain{};
    bool peak = false; ///< an output's NAME.max or NAME.min, which only a run can fill in
};

/// An output with `peak = true`.
struct Peak {
    std::size_t column = 0; ///< its own

    [[nodiscard]] std::size_t max_column() const { return column + 1; }
    [[nodiscard]] std::size_t min_column() const { return column + 2; }
};

/// One line of `set`. Compute all of the value's components, then store them.
struct Assignment {
    Syntax target;         ///< a state or a velocity, or a component of one
    bool held = false;     ///< whether `first` counts held scalars or integrated ones
    std::size_t first = 0; ///< value.nodes[i] goes to scalar first + i
    Expression value;      ///< `x += a` is stored as `x = x + a`
    NodeId place = 0;      ///< reads scalar `first`, or whichever the indices of a `Reaction::domain` pick
};

/// What events and contacts share.
struct Reaction {
    std::string name; ///< "event 2" or "contact 1" if the file gives none
    bool named = false;
    std::optional<Expression> when; ///< a condition
    std::vector<Assignment> set;    ///< in order, each seeing those before it
    bool stop = false;
    bool log = true;
    Place place;
    Domain domain; ///< none but in a model from `load_as_loops`, where its expressions may read the axes
};

struct Event : Reaction {
    enum class Trigger : std::uint8_t { falls, rises, crosses, becomes, at, every, each_step };

    Trigger trigger = Trigger::crosses;
    /// Scalars. falls, rises, crosses: the one expression. becomes: the condition, with its `Graph::level_of`
    /// for a node. at: the times, of parameters and held states, in any order. every: the one interval, of
    /// parameters (a frequency is already inverted). each_step: none.
    std::vector<Expression> values;
    bool once = false;
};

/// Some neighbouring elements of a second-order state; a plain state has one.
struct Bodies {
    std::size_t state = 0; ///< index into Model::states
    std::size_t first = 0;
    std::size_t count = 1;
    std::optional<NodeId> element{}; ///< in place of `first`, if it reads the indices of a `Reaction::domain`
};

/// One with a `for` is a contact for each element. A contact's points may read the time. Its other
/// expressions but `when` and `set` read only parameters.
struct Contact : Reaction {
    enum class Obstacle : std::uint8_t { plane, wall, sphere, body };

    /// Its [[contact]]'s place in the file. `Op::touching` counts those, and then on through the contacts.
    std::size_t section = 0;
    std::vector<Bodies> bodies; ///< of one width
    Obstacle obstacle = Obstacle::plane;
    Expression first;  ///< plane: point; wall: from; sphere: center
    Expression second; ///< plane: normal (of any length); wall: to; sphere: radius
    bool two_sided = false;
    Bodies other; ///< `with`
    Expression restitution;
    std::optional<Expression> friction;
    bool swept = true;    ///< false: detection = "end-of-step"
    bool among = false;   ///< the obstacle is a body, and is each of `bodies` in turn
    bool indexed = false; ///< some body is an element
    bool in_bulk = false; ///< it has so many that an instant's impacts are logged as one firing
    /// If the obstacle moves: the nodes of `first`, then of its velocity and of its acceleration.
    std::vector<NodeId> path;

    [[nodiscard]] std::size_t body_count() const;
    [[nodiscard]] bool has_with() const { return obstacle == Obstacle::body && !among; }

    /// The most bodies of one `among` whose pairs each get guards under error control.
    static constexpr std::size_t most_paired = 200;
};

/// An event or a contact, or all the elements of its `for`.
struct Family {
    std::string name;
    std::size_t first = 0; ///< as `Model::reaction` counts
    std::size_t count = 1;
};

/// [run], as numbers.
struct RunDefaults {
    std::vector<std::string> methods; ///< names of the catalogue's, or of Model::methods
    std::vector<double> steps;        ///< `step` may be a list, as on the command line
    std::optional<double> duration;
    double start = 0;
    std::optional<double> every;
    std::vector<std::string>
        columns; ///< as written, and checked: columns, groups, step, t, NAME.reference, NAME.error
    bool single_precision = false;
    double playback = 1;
    std::optional<double> rtol; ///< absent: the library's default for the precision
    std::vector<double> atol;   ///< one for each integrated scalar; 0, or none at all, is automatic
    std::optional<double> first_step;
    std::optional<double> largest_step;
    bool fixed = false;
    bool confirm = true;
};

/// The time settings of [run], which may read parameters.
struct RunTimes {
    std::vector<Expression> steps;
    std::optional<Expression> duration;
    std::optional<Expression> start;
    std::optional<Expression> every;
    std::optional<Expression> first_step;
    std::optional<Expression> largest_step;
};

/// The text that a node came from.
struct Origin {
    std::string text; ///< "x > 0", "sign(v)"; cut short if long
    Place place;
};

class OwnMethod;

/// What a file is loaded with, besides its text.
struct Variant {
    std::span<const Override> overrides{}; ///< in place of the file's values
    std::uint64_t seed = 0;
    enum class Form : std::uint8_t { whole, as_loops, only_parameters };
    Form form = Form::whole;
};

struct Model {
    std::string name;  ///< the example's, or the file's without folder and extension
    std::string title; ///< the name, if the file gives none
    std::string about;
    Source source;
    bool built_in = false;
    /// The scenario's file (none for an example or standard input), then its tables' files.
    std::vector<std::filesystem::path> files;
    std::vector<std::string> warnings; ///< each "FILE:LINE:COLUMN: warning: ...", with its line

    /// Loads the file again with other values of `fixed` parameters, or another seed. Throws InputError.
    std::function<std::shared_ptr<Model>(const Variant&)> reload;
    bool draws = false; ///< it calls `uniform` or `normal`
    std::uint64_t seed = 0;

    bool has_units = false;
    Unit time_unit;  ///< "s", or no text in a file of plain numbers
    Unit shown_time; ///< what results show `t` in: `time_unit` of [run], else the above
    Graph graph;

    std::vector<Parameter> parameters; ///< in file order
    std::vector<ParameterScalar> parameter_scalars;
    std::vector<Definition> definitions; ///< each after those that it reads
    std::vector<Function> functions;
    std::vector<State> states; ///< in file order

    /// What `Op::state` reads: all positions, then their velocities, then the first-order scalars.
    Strips<Scalar> integrated;
    std::size_t positions = 0;
    Strips<Scalar> held;               ///< what `Op::held` reads
    bool forces_read_velocity = false; ///< some acceleration reads a velocity

    Strips<Column> columns; ///< states and velocities in file order, then outputs: a strip for each group
    std::vector<Group> groups;
    std::vector<Peak> peaks;

    std::vector<Constraint> constraints;
    std::vector<NodeId> constraint_rows; ///< what they keep zero, with no loops
    std::size_t rotors = 0;              ///< the elements of all orientations
    bool has_algebraic = false;

    std::vector<Event> events;
    std::vector<Contact> contacts;
    /// For every switch that the file's expressions made.
    std::unordered_map<NodeId, Origin> switches;

    std::vector<std::shared_ptr<const OwnMethod>> methods;

    RunDefaults run; ///< with nothing overridden: see `run_defaults`
    RunTimes run_times;
    std::vector<Plot> plots;
    std::optional<Scene> scene;

    [[nodiscard]] std::size_t first_order_count() const { return integrated.size() - (2 * positions); }
    /// Whether constraints or orientations restrict the positions.
    [[nodiscard]] bool on_manifold() const { return !constraints.empty() || rotors != 0; }
    /// Whether the rates alone don't say how it moves.
    [[nodiscard]] bool is_constrained() const { return on_manifold() || has_algebraic; }
    /// "rod[3]", "constraint 2"
    [[nodiscard]] std::string constraint_name(std::size_t row) const;
    /// Whether every integrated state has an exact solution.
    [[nodiscard]] bool has_exact() const;
    /// Whether an `each_step` event that acts, or an end-of-step contact makes the step part of the model.
    [[nodiscard]] bool depends_on_step() const;
    /// What the contacts read whose switches bear on the motion: their conditions, and obstacles that move.
    /// The constraints too, as a corner in one is an impulse.
    [[nodiscard]] std::vector<NodeId> contact_roots() const;
    /// Event `index`, or contact `index - events.size()`.
    [[nodiscard]] const Reaction& reaction(std::size_t index) const;
    [[nodiscard]] std::vector<Family> families() const;
    /// How many elements of indexed states are the bodies of contacts.
    [[nodiscard]] std::size_t elements_in_contacts() const;

    /// Of the integrated scalars.
    [[nodiscard]] std::vector<Batch> rates() const { return integrated.batches(&ScalarStrip::rates); }

    [[nodiscard]] std::optional<std::size_t> find_column(std::string_view column) const;
    /// What follows "unknown column NAME": a like name, or the elements that there are.
    [[nodiscard]] std::string column_hint(std::string_view unknown, bool of_any_kind = true) const;
    [[nodiscard]] std::optional<std::size_t> find_group(std::string_view group) const;
};

/// The column's own node, which reads no axis. `graph` is the model's, or a copy.
NodeId node_of_column(Graph& graph, const Model& model, std::size_t column);

/// The largest angle between matching orientations of two lists of unit quaternions. NaN if any is.
double angle_between(std::span<const double> a, std::span<const double> b);

/// Every parameter scalar's value.
std::vector<double> parameter_values(const Model& model, std::span<const Override> overrides = {});

/// [run] for these parameters: `duration = "2 * period"` follows them. Throws InputError if a setting is
/// unusable.
RunDefaults run_defaults(const Model& model, std::span<const Override> overrides = {});

/// Computes the nodes of plots and scenes from a run's rows, at a cost that follows those nodes alone.
class RowEvaluator {
public:
    /// `parameters` are from `parameter_values`.
    RowEvaluator(const Model& model, std::span<const NodeId> nodes, std::span<const double> parameters);
    RowEvaluator(const Model& model, std::span<const Batch> batches, std::span<const double> parameters);

    /// The nodes' values, valid until the next call. `row` holds the model's columns in SI units.
    std::span<const double> operator()(double t, std::span<const double> row);

private:
    Graph graph_; ///< only what the nodes need; `Op::state` reads the row
    Walk walk_;
};

} // namespace stepwell::model
