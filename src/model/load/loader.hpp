// The loader's working state, shared by the load_*.cpp files, each of which reads one part of the file.
#pragma once

#include "model/expression/lowering.hpp"
#include "model/load/keys.hpp"
#include "model/model.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace stepwell::model {

/// Gives the bytes of a table's file, or throws InputError.
using FileReader = std::function<std::string(const std::filesystem::path&)>;

/// Throws InputError.
std::shared_ptr<Model> build_model(std::string_view bytes, const std::string& name,
                                   const std::filesystem::path& folder, const FileReader& read,
                                   const Variant& variant = {});

/// Comes before the other keys are checked, as a newer format may have new ones.
void check_format(const Item& root);

/// An expression, with what the checks found out about it.
struct Checked {
    Expression expression;
    Value value;
};

/// Everything here throws Mistake.
class Loader {
public:
    Loader(Model& loaded, const Fields& fields);

    // Values (loader.cpp).
    [[nodiscard]] Syntax parse(const Item& item) const;
    /// Runs a parser on a string, turning its offsets into the source's.
    [[nodiscard]] std::vector<Syntax>
    parse_string(const Item& item, const std::function<std::vector<Syntax>(std::string_view)>& parser) const;
    Checked check(Syntax syntax, const Use& use);
    Checked check(const Item& item, const Use& use) { return check(parse(item), use); }
    /// Of this width and dimension. A bare 0 stands for a zero vector too.
    Expression typed(Syntax syntax, const Use& use, std::size_t width, const Inferred& dimension);
    Expression time(const Item& item, const Use& use, bool interval);
    /// A fixed number in SI. A bare one is in `unit`.
    double constant(const Item& item, const Unit& unit, const std::string& what,
                    Measure measure = Measure::value);
    Range range(const Item& low, const Item& high, const Unit& unit, const std::string& what,
                Measure measure = Measure::value);
    [[nodiscard]] Unit unit(const Item& item) const;
    /// With the parameters as the file gives them.
    double value_of(NodeId node);
    void expect_finite(const Expression& expression, std::string_view what);
    [[nodiscard]] std::string text_between(std::size_t begin, std::size_t end,
                                           std::size_t longest = SIZE_MAX) const;
    /// The text of the file that the item names.
    const Source& file_at(const Item& item);

    // Indices (scope.cpp).
    [[nodiscard]] std::vector<Syntax> parse_for(const Item* ranges) const;
    /// Calls `read_one` for each element of a `for`, with its indices as constants; if there is none, once
    /// with "".
    void each_element(const Item* ranges, const std::function<void(const std::string& subscript)>& read_one);
    /// The same for an event or a contact, but in `Variant::Form::as_loops` once, with its indices as axes.
    void each_reaction(const Item* ranges, const std::function<void(const std::string& subscript)>& read_one);
    /// The node of the state that a target or a body names.
    [[nodiscard]] NodeId scalar_read_by(NodeId node) const;

    // Names (load_names.cpp).
    Name& declare(const std::string& name, std::size_t offset, Symbol symbol);
    void declare_names();
    /// Lowers the parameters and definitions that this reads, and theirs.
    void prepare(const Syntax& syntax);
    void prepare(Name& name);
    void finish_parameters();
    void finish_definitions();

    Model& model;
    const Fields& file;
    Lowering lowering;
    bool states_placed = false;
    std::filesystem::path folder;
    FileReader read;
    Variant variant;

private:
    enum class Progress : std::uint8_t { unseen, open, traced, lowered };

    /// A parameter, definition or function.
    struct Formula {
        std::string name;
        const Item* entry = nullptr;
        bool output = false;
        std::vector<Syntax> ranges{};
        std::vector<Name*> needs{};
        Progress progress = Progress::unseen;
    };

    /// Marks the indices around it, and lowers what it reads.
    void make_ready(Syntax& syntax);
    double fix(std::size_t parameter);
    void declare_formulas(std::string_view section, Symbol::Kind kind);
    Name& declare_function(const Item& entry, Formula& formula);
    void declare_sections(std::string_view section, Symbol::Kind kind);
    [[nodiscard]] bool finds_units() const;
    void find_needs(Name& name);
    void trace(Name& root);
    [[noreturn]] void refuse_circle(const std::vector<std::pair<Name*, std::size_t>>& path,
                                    const Name& again);
    void lower_parameter(Name& name, const Formula& formula);
    void lower_definition(Name& name, const Formula& formula);

    std::unordered_map<const Name*, Formula> formulas_;
    std::vector<Name*> formula_order_; ///< as declared
    std::vector<double> values_;       ///< of the graph's first nodes
    std::map<std::string, Source> files_;
};

/// While it lasts, expressions may read the indices of a `for`, and no others.
class Scope {
public:
    /// No item, no indices.
    Scope(Loader& loader, const Item* ranges) : Scope(loader, loader.parse_for(ranges)) {}
    Scope(Loader& loader, std::vector<Syntax> ranges);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { lowering_.around = std::move(outer_); }

    Domain domain;

private:
    Lowering& lowering_;
    Surroundings outer_;
};

constexpr std::size_t warning_limit = 20;
/// Of an event's or a contact's `for`, as each firing keeps a whole row.
constexpr std::size_t most_logged_elements = 1000;
/// Of those that have no `for`.
constexpr std::size_t plain_scalar_limit = 20'000;
[[noreturn]] void refuse_scalar_count(const Item& state);

/// `time_unit` of [run], which the units of velocities need.
void load_time_unit(Loader& loader);
/// Beside `time_unit = "year"`, `duration = 10` is still seconds.
void warn_of_bare_times(Loader& loader);
/// The names of [data.NAME] and their columns. True if any has a unit with a dimension.
bool declare_data(Loader& loader);
void load_data(Loader& loader);
void load_tables(Loader& loader);
/// Starts, the order of scalars, and equations.
void load_states(Loader& loader);
/// The names of constraints, which nothing may read before `load_constraints`.
void declare_multipliers(Loader& loader);
void load_constraints(Loader& loader);
/// An orientation's starting angular velocity, inertia and torque.
void read_orientation(Loader& loader, const Fields& fields, State& state);
/// Fills in each event's and contact's `set`, which may settle the dimension of a state.
void load_assignments(Loader& loader);
/// Units, exact solutions and columns, once every dimension is known.
void finish_states(Loader& loader);
/// The nodes of a state's or a velocity's elements, from the arrays of its name.
std::vector<NodeId> own_element(Graph& graph, const State& state, const Value& arrays);
void add_state_columns(Loader& loader, std::size_t index);
void add_output_columns(Loader& loader);
void read_guard(Loader& loader, const Fields& fields, Reaction& reaction);
void load_events(Loader& loader);
/// Gives those with a `for` their indices, for `touching`.
void place_contacts(Loader& loader);
void load_contacts(Loader& loader);
void load_run(Loader& loader);
void load_plots(Loader& loader);
void load_scene(Loader& loader);
void derive_exact_columns(Model& model);

/// The unit of a quantity, or of the first one in an expression that has its dimension; else SI.
Unit written_unit(const Syntax& syntax, const Dimension& dimension);

} // namespace stepwell::model
