// A scenario's expressions as C++, and the functions for the definitions that they use.
#pragma once

#include "export/helpers.hpp"
#include "export/names.hpp"
#include "model/model.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::exporter {

/// Which of the parameters `p`, the time `t` and the state `s` some code reads.
struct Reads {
    bool parameters = false;
    bool time = false;
    bool state = false;
    bool element = false; ///< the indices of an event's or a contact's `for`

    Reads& operator|=(Reads other) {
        return *this = {parameters || other.parameters, time || other.time, state || other.state,
                        element || other.element};
    }
};

/// How tightly an expression binds, loosest first.
enum class Binding : std::uint8_t { choice, either, both, comparison, sum, product, unary, primary };

struct Code {
    std::string text;
    Binding binding = Binding::primary;
    Reads reads{};

    /// In parentheses if it binds less tightly than `least`.
    [[nodiscard]] std::string as(Binding least) const { return binding < least ? "(" + text + ")" : text; }
};

/// Of a function of the time and the state, with names for those of `p`, `t` and `s` that it reads.
std::string lambda_head(Reads reads, std::string_view state_type);

/// Where an expression stands.
struct Scope {
    std::span<const Code> arguments{}; ///< what the enclosing function's arguments are written as
    bool in_parameters = false;        ///< in a default value within struct Parameters
};

class Printer {
public:
    Printer(const model::Model& model, bool single);

    [[nodiscard]] const model::Model& model() const { return *model_; }
    Names& names() { return names_; }
    Helpers& helpers() { return helpers_; }
    /// Of every function written so far, each after those that it calls.
    [[nodiscard]] const std::string& functions() const { return functions_; }
    [[nodiscard]] const std::string& prototypes() const { return prototypes_; }
    /// The members of State that say whether a contact holds, and each of its elements, if any expression so
    /// far reads them.
    struct Flags {
        std::optional<std::string> any;
        std::optional<std::string> each;
    };
    [[nodiscard]] const Flags& flags(std::size_t contact) const { return flags_[contact]; }
    /// The vector that an `Op::touching` past the whole contacts' is in, and its place there.
    std::pair<std::string, std::size_t> element_flags(std::size_t input);
    /// The name of an index of the event or contact that is being written.
    const std::string& element_index(std::size_t depth) {
        return names_.derived("k", std::to_string(depth + 1));
    }

    std::string type(model::Shape shape, const model::Domain& domain = {});
    [[nodiscard]] std::string number(double value) const;
    /// A number, or a vector of them.
    std::string numbers(std::span<const double> values);

    Code code(const model::Syntax& syntax, Scope scope = {});
    /// With indices, a vector of its values.
    Code code(const model::Expression& expression, Scope scope = {}, const model::Domain& domain = {});
    /// A call of a definition's function, which is written if it hasn't been.
    Code definition(std::size_t index, Scope scope = {});
    /// Writes a function that returns `expression`, and gives a call of it.
    Code define(const std::string& name, const model::Expression& expression, const std::string& unit,
                const model::Domain& domain);

private:
    struct Signature {
        std::string name;
        Reads reads;
    };

    /// Whether it is written from the graph, in which each sum is worked out once, and a NaN passes
    /// through an `if`.
    [[nodiscard]] bool needs_graph(const model::Expression& expression) const;
    /// `body` is whole statements.
    Signature write(const std::string& name, const Code& body, const std::string& result,
                    const std::string& comment, std::vector<std::string> arguments);
    Signature write(const std::string& name, const model::Expression& expression, const std::string& comment,
                    const model::Domain& domain);
    const Signature& function(std::size_t index);
    static Code invoke(const Signature& signature, std::span<const Code> arguments, Scope scope);
    Code named(const model::Syntax& syntax, Scope scope);
    Code chain(const model::Syntax& syntax, Scope scope);
    /// A call of the function with this definition, which the header then has.
    Code helper(std::string_view definition, std::span<const Code> arguments);
    Code call(const model::Syntax& syntax, Scope scope);
    Code builtin(const model::Syntax& syntax, std::span<const Code> arguments);

    const model::Model* model_;
    bool single_;
    Names names_;
    Helpers helpers_;
    std::string functions_;
    std::string prototypes_;
    std::vector<std::optional<Signature>> definitions_;
    std::vector<std::optional<Signature>> user_functions_;
    std::vector<Flags> flags_;
};

} // namespace stepwell::exporter
