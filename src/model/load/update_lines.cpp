// `keep` and `update` of [method.NAME]. Numbers are lowered as anywhere else; states are only added and
// scaled.
#include "model/expression/parser.hpp"
#include "model/load/loader.hpp"
#include "model/load/methods.hpp"
#include "model/method/update_builder.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

struct Statement {
    Syntax target;
    Syntax value;
};

/// A value with a scalar for each of the state's. Its dimension is relative to that of x or y.
struct StateSum {
    Terms terms;
    Inferred dimension;
};

Inferred seconds_to(std::int32_t exponent) {
    return {power(Dimension::time(), {exponent, 1})};
}

/// A string may hold several lines, ended by line breaks or semicolons.
std::vector<Syntax> parse_statements(std::string_view text) {
    std::vector<Syntax> sides;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
        end = std::min(text.find_first_of(";\n", begin), text.size());
        if (const std::string_view line = text.substr(begin, end - begin); !trim(line).empty()) {
            if (sides.size() > 2 * most_update_lines)
                break; // refused by the caller
            auto [target, value] = parse_assignment(std::string(begin, ' ').append(line));
            sides.push_back(std::move(target));
            sides.push_back(std::move(value));
        }
    }
    return sides;
}

/// What `keep` and `update` say, and which set of names they use.
struct Statements {
    std::vector<Statement> keep;
    std::vector<Statement> update;
    bool second_order = false;

    [[nodiscard]] const Statement* assignment_of(std::string_view name) const {
        const auto found =
            std::ranges::find_if(update, [&](const Statement& s) { return s.target.text == name; });
        return found == update.end() ? nullptr : &*found;
    }
    [[nodiscard]] std::string_view vocabulary() const {
        return second_order ? "x, v, a(t, x, v)" : "y, f(t, y)";
    }
};

void expect_assignable(const Syntax& target) {
    if (target.kind != Syntax::Kind::name) {
        throw Mistake(target.begin,
                      "a line assigns to x, v, y or a name of your own; each of those stands for "
                      "all of the model's states at once");
    }
    if (target.text == "t" || target.text == "h") {
        throw Mistake(target.begin, fmt::format("{} can't be assigned: the run moves the time. For a later "
                                                "time, write t + h where it is read",
                                                target.text));
    }
}

void choose_form(Statements& all, std::size_t offset) {
    const Statement* x = all.assignment_of("x");
    const Statement* v = all.assignment_of("v");
    const Statement* y = all.assignment_of("y");
    all.second_order = x != nullptr || v != nullptr;
    if (all.second_order && y != nullptr) {
        throw Mistake(y->target.begin,
                      "a method uses either x, v and a(t, x, v), or y and f(t, y), not both");
    }
    if (!all.second_order && y == nullptr)
        throw Mistake(offset, "these lines never change the state: assign x and v, or y");
    if (all.second_order && (x == nullptr || v == nullptr)) {
        throw Mistake(offset, x == nullptr ? "these lines never change x: add one such as x += h*v"
                                           : "these lines never change v, which results and events read: add "
                                             "one such as v += h*a(t, x, v), or v = (x - before)/h");
    }
}

Statements read_statements(const Loader& loader, const Fields& fields) {
    Statements all;
    const auto add = [&](std::vector<Statement>& list, Syntax target, Syntax value) {
        expect_assignable(target);
        if (all.keep.size() + all.update.size() >= most_update_lines)
            throw Mistake(target.begin, fmt::format("a method may have at most {} lines", most_update_lines));
        list.push_back({std::move(target), std::move(value)});
    };
    if (const Item* keep = fields.find("keep"); keep != nullptr && keep->kind != Item::Kind::table) {
        throw Mistake(keep->offset,
                      R"*('keep' gives each name its first value, as in keep = { old = "a(t, x, v)" })*");
    }
    for (const Item& entry : fields.entries("keep")) {
        if (!is_name(entry.key) || entry.key == "x" || entry.key == "v" || entry.key == "y") {
            throw Mistake(entry.key_offset,
                          fmt::format("{} can't be kept: choose a name of your own", in_quotes(entry.key)));
        }
        const auto begin = static_cast<std::uint32_t>(entry.key_offset);
        add(all.keep, {.kind = Syntax::Kind::name, .text = canonical_name(entry.key), .begin = begin},
            loader.parse(entry));
    }
    for (const Item& item : fields.list("update")) {
        std::vector<Syntax> sides = loader.parse_string(item, parse_statements);
        for (std::size_t i = 0; i < sides.size(); i += 2)
            add(all.update, std::move(sides[i]), std::move(sides[i + 1]));
    }
    choose_form(all, fields["update"].offset);
    return all;
}

class UpdateReader {
public:
    UpdateReader(Update& update, const Statements& all, const Source& source, const Model& scenario,
                 bool reads_velocity)
        : all_(all), source_(source), builder_(update, reads_velocity), lowering_(update.graph, true) {
        for (const Parameter& parameter : scenario.parameters) {
            // In a file of plain numbers a parameter may stand for any dimension, but only for one.
            Value value{.shape = {parameter.width},
                        .dimension = scenario.has_units ? Inferred{parameter.unit.dimension}
                                                        : lowering_.inference.fresh()};
            for (std::size_t i = 0; i < parameter.width; ++i)
                value.nodes[i] = update.graph.input(Op::parameter, parameter.first + i);
            name_number(parameter.name, value);
        }
        name_number("h", {.nodes = {update.graph.input(Op::state)}, .dimension = seconds_to(1)});
        states_[all.second_order ? "x" : "y"] = {operand_of(start_slot, false), {}};
        if (all.second_order)
            states_["v"] = {operand_of(start_slot, true), seconds_to(-1)};
    }

    UpdateProgram read() {
        std::vector<UpdateProgram::Kept> kept;
        for (Statement line : all_.keep) {
            on_line(line, [&] {
                const StateSum first = state_sum(line.value, "a kept value");
                kept.push_back({.now = builder_.keep(first.terms)});
                states_[line.target.text] = {kept.back().now, first.dimension, true};
            });
        }
        builder_.begin_step();
        for (Statement line : all_.update)
            on_line(line, [&] { assign(line); });
        for (std::size_t i = 0; i < kept.size(); ++i)
            kept[i].next = states_[all_.keep[i].target.text].operand;
        return builder_.finish(kept);
    }

private:
    struct Variable {
        Operand operand = 0;
        Inferred dimension;
        bool kept = false;
    };

    void on_line(const Statement& line, const auto& work) {
        builder_.set_origin(lines_read_++);
        for_each_node(line.value, [&](const Syntax& node) { expect_known(node); });
        try {
            work();
        } catch (const InputError& error) {
            throw Mistake(line.value.begin, error.what());
        }
    }

    void name_number(const std::string& name, Value value) {
        lowering_.names[name] = {.symbol = {Symbol::Kind::parameter}, .value = std::move(value)};
    }

    void assign(Statement& line) {
        const std::string& name = line.target.text;
        const auto known = states_.find(name);
        const bool is_state = name == "x" || name == "v" || name == "y";
        if (is_state || (known != states_.end() && known->second.kept)) {
            const Terms terms = terms_like(line.value, known->second.dimension, "the new value of " + name);
            Operand& operand = known->second.operand;
            operand = is_state ? builder_.assign(operand, terms) : builder_.hold(terms);
        } else if (reads_state(line.value)) {
            const StateSum value = state_sum(line.value, "this");
            states_[name] = {builder_.hold(value.terms), value.dimension};
        } else {
            name_number(name, number(line.value));
            states_.erase(name);
        }
    }

    [[nodiscard]] bool is_evaluation(const Syntax& node) const {
        return node.kind == Syntax::Kind::call && node.text == (all_.second_order ? "a" : "f");
    }

    [[nodiscard]] bool reads_state(const Syntax& node) const {
        return is_evaluation(node) || (node.kind == Syntax::Kind::name && states_.contains(node.text)) ||
               std::ranges::any_of(node.children, [&](const Syntax& child) { return reads_state(child); });
    }

    [[nodiscard]] std::string hint_for(const std::string& name) const {
        if (name == "dt" || name == "step")
            return "; the step is h";
        if (all_.assignment_of(name) != nullptr)
            return "; it has no value yet: for the one from the step before, give it a first value in `keep`";
        std::vector<std::string_view> known;
        known.reserve(states_.size() + lowering_.names.size());
        for (const auto& entry : states_)
            known.emplace_back(entry.first);
        for (const auto& entry : lowering_.names)
            known.emplace_back(entry.first);
        std::ranges::sort(known);
        const std::string near = name.size() > 1 ? did_you_mean(name, known) : "";
        return !near.empty()
                   ? near
                   : fmt::format("; this method may read {}, t, h, parameters and what it has assigned",
                                 all_.vocabulary());
    }

    void expect_known(const Syntax& node) const {
        const std::string& name = node.text;
        if (node.kind == Syntax::Kind::call && (name == "a" || name == "f") && !is_evaluation(node))
            throw Mistake(node.begin, "a method uses either x, v and a(t, x, v), or y and f(t, y), not both");
        if (node.kind == Syntax::Kind::number && name == "h" && source_.text()[node.end - 1] != ']')
            throw Mistake(node.begin, "here h would be read as hours: for the step, write a * before it");
        if (node.kind == Syntax::Kind::velocity) {
            throw Mistake(node.begin,
                          fmt::format("a method has no {}': it reads {}", name, all_.vocabulary()));
        }
        if (node.kind == Syntax::Kind::name && !states_.contains(name) && !lowering_.names.contains(name) &&
            name != "t" && !is_pi(name)) {
            throw Mistake(node.begin, fmt::format("unknown name {}{}", in_quotes(name), hint_for(name)));
        }
    }

    Value number(Syntax& syntax) { return lowering_.lower(syntax, use_); }

    Value scalar(Syntax& syntax, std::string_view what) {
        Value value = number(syntax);
        Lowering::expect_shape(value, {}, syntax, what);
        return value;
    }

    [[noreturn]] static void refuse_nonlinear(const Syntax& syntax) {
        throw Mistake(
            syntax.begin,
            "this stands for all of the model's states at once, so it can only be added, or multiplied "
            "or divided by a number; to treat one state, use an each_step [[event]]");
    }

    StateSum state_sum(Syntax& syntax, std::string_view what) {
        if (!reads_state(syntax)) {
            if (!number(syntax).zero) {
                throw Mistake(syntax.begin,
                              fmt::format("{} is one number, expected 0 or a value made from {}; a force "
                                          "belongs in the model's equations",
                                          what, all_.vocabulary()));
            }
            return {{}, lowering_.inference.fresh()};
        }
        switch (syntax.kind) {
        case Syntax::Kind::name: return {{{states_[syntax.text].operand}}, states_[syntax.text].dimension};
        case Syntax::Kind::negate: return negated(state_sum(syntax.children[0], what));
        case Syntax::Kind::sum: return sum(syntax);
        case Syntax::Kind::product: return product(syntax);
        default: return evaluation(syntax);
        }
    }

    static StateSum negated(StateSum value) {
        for (Term& term : value.terms)
            term.coefficient.weight = -term.coefficient.weight;
        return value;
    }

    StateSum sum(Syntax& syntax) {
        StateSum total = state_sum(syntax.children[0], "this term");
        for (Syntax& child : std::span(syntax.children).subspan(1)) {
            const StateSum part{terms_like(child, total.dimension, "this term"), {}};
            std::ranges::copy((child.inverse ? negated(part) : part).terms, std::back_inserter(total.terms));
            if (total.terms.size() > most_update_lines)
                throw Mistake(child.begin, fmt::format("a sum may have at most {} terms", most_update_lines));
        }
        return total;
    }

    StateSum product(Syntax& syntax) {
        const auto scaled =
            std::ranges::find_if(syntax.children, [&](const Syntax& s) { return reads_state(s); });
        if (scaled->inverse)
            refuse_nonlinear(*scaled);
        StateSum result = state_sum(*scaled, "this");
        for (Syntax& child : syntax.children) {
            if (&child == &*scaled)
                continue;
            if (reads_state(child))
                refuse_nonlinear(child);
            const Value factor = scalar(child, "this factor");
            builder_.scale(result.terms, factor.nodes[0], child.inverse);
            result.dimension = lowering_.inference.resolve(
                child.inverse ? result.dimension / factor.dimension : result.dimension * factor.dimension);
        }
        return result;
    }

    StateSum evaluation(Syntax& call) {
        if (!is_evaluation(call)) {
            refuse_nonlinear(
                *std::ranges::find_if(call.children, [&](const Syntax& s) { return reads_state(s); }));
        }
        if (call.children.size() != (all_.second_order ? 3U : 2U) || reads_state(call.children[0])) {
            throw Mistake(call.begin, all_.second_order
                                          ? "a takes a time, the positions and the velocities: a(t, x, v)"
                                          : "f takes a time and the state: f(t, y)");
        }
        const Value time = scalar(call.children[0], "the time");
        lowering_.expect_dimension(time, seconds_to(1), call.children[0], "the time");
        const Terms x = terms_like(call.children[1], {}, "this argument");
        const std::optional<Terms> v =
            all_.second_order ? std::optional(terms_like(call.children[2], seconds_to(-1), "this argument"))
                              : std::nullopt;
        return {{{builder_.evaluate(time.nodes[0], x, v)}}, seconds_to(v ? -2 : -1)};
    }

    std::string describe(const Inferred& dimension) {
        const Dimension known = lowering_.inference.resolve(dimension).known;
        const std::string base = all_.second_order ? "a position" : "a state";
        if (known == seconds_to(-1).known)
            return all_.second_order ? "a velocity" : "a rate";
        if (known == seconds_to(-2).known && all_.second_order)
            return "an acceleration";
        return known.none() ? base : base + " times " + si_unit(known).text;
    }

    Terms terms_like(Syntax& syntax, const Inferred& dimension, std::string_view what) {
        StateSum value = state_sum(syntax, what);
        if (lowering_.inference.unify(value.dimension, dimension))
            return std::move(value.terms);
        const Dimension missing = lowering_.inference.resolve(dimension / value.dimension).known;
        std::string_view hint;
        if (missing == seconds_to(1).known)
            hint = ": multiply it by h";
        else if (missing == seconds_to(2).known)
            hint = ": multiply it by h^2";
        else if (missing == seconds_to(-1).known)
            hint = ": it has one h too many, or a number in it needs its unit, as in 0.1[1/s]";
        throw Mistake(syntax.begin, fmt::format("{} is {}, expected {}{}", what, describe(value.dimension),
                                                describe(dimension), hint));
    }

    const Statements& all_;
    const Source& source_;
    UpdateBuilder builder_;
    Lowering lowering_;
    const Use use_{"a method"};
    std::map<std::string, Variable> states_; ///< they hide numbers of the same name
    std::size_t lines_read_ = 0;
};

} // namespace

Update read_update(const Loader& loader, const Fields& fields, const Model& scenario) {
    const Statements all = read_statements(loader, fields);
    Update update;
    update.second_order = all.second_order;
    update.keeps = !all.keep.empty();
    const auto with_unit = [](const Statement& line) { return has_unit(line.value); };
    update.has_units = std::ranges::any_of(all.keep, with_unit) || std::ranges::any_of(all.update, with_unit);
    for (const Statement& line : all.keep) {
        update.texts.push_back(line.target.text + " = " +
                               loader.text_between(line.value.begin, line.value.end));
    }
    for (const Statement& line : all.update)
        update.texts.push_back(loader.text_between(line.target.begin, line.value.end));
    try {
        update.with_velocity = UpdateReader(update, all, loader.model.source, scenario, true).read();
        update.plain = UpdateReader(update, all, loader.model.source, scenario, false).read();
    } catch (const InputError& error) {
        throw Mistake(fields["update"].offset, error.what());
    }
    if (update.with_velocity.evaluations == 0) {
        throw Mistake(fields["update"].offset,
                      fmt::format("these lines never use the model: a step must call {} and use the result",
                                  all.second_order ? "a(t, x, v)" : "f(t, y)"));
    }
    update.order = reachable(update.graph, std::span(update.factors).subspan(1));
    const auto reads = [&](Op op) {
        return std::ranges::any_of(update.order, [&](NodeId id) { return update.graph[id].op == op; });
    };
    update.reads_time = reads(Op::time);
    update.reads_step = reads(Op::state);
    update.reads_parameters = reads(Op::parameter);
    return update;
}

} // namespace stepwell::model
