// [[event]], and what contacts share with it.
#include "model/expression/parser.hpp"
#include "model/graph/switches.hpp"
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

Assignment read_assignment(Loader& loader, const Item& item) {
    std::vector<Syntax> sides = loader.parse_string(item, [](std::string_view text) {
        auto [target, value] = parse_assignment(text);
        return std::vector{std::move(target), std::move(value)};
    });
    auto [target, place] = loader.check(std::move(sides[0]), {.what = "the target", .is_set = true});
    const Syntax& root =
        target.syntax.kind == Syntax::Kind::component ? target.syntax.children[0] : target.syntax;
    if (root.symbol.kind != Symbol::Kind::state) {
        throw Mistake(root.begin,
                      fmt::format("{} can't be set: only states and velocities can{}", in_quotes(target.text),
                                  root.symbol.kind == Symbol::Kind::parameter
                                      ? "; make it a state with held = true"
                                      : ""));
    }
    const State& state = loader.model.states[root.symbol.index];
    if (state.algebraic)
        throw Mistake(root.begin,
                      fmt::format("{} can't be set: it follows from its 'zero'", in_quotes(target.text)));
    if (root.shape.width == Shape::orientation && &root != &target.syntax)
        throw Mistake(root.begin,
                      fmt::format("set all of {0}, as in {0} = rotation(axis, angle)", state.name));
    const Graph& graph = loader.model.graph;
    const NodeId scalar = loader.scalar_read_by(target.node());
    const Node first = graph[graph[scalar].op == Op::element ? graph[scalar].args[0] : scalar];
    if (loader.variant.form == Variant::Form::whole && !std::ranges::all_of(target.nodes, [&](NodeId id) {
            return graph[id].op == Op::state || graph[id].op == Op::held;
        }))
        throw Mistake(root.begin,
                      fmt::format("{} is past an end, so it can't be set", in_quotes(target.text)));
    const Use use{"the new value of " + target.text};
    return {std::move(target.syntax), first.op == Op::held, first.index,
            loader.typed(std::move(sides[1]), use, place.shape.width, place.dimension), scalar};
}

constexpr std::string_view pointer_to_methods =
    "to step the model your own way, give the states their equations and write a [method.NAME] with `update` "
    "lines (see docs/own-methods.md)";

/// An each_step event that reads an unknown `h` or `dt` was meant as a method.
void expect_no_step(Loader& loader, const Item& line) {
    const std::vector<Syntax> value = loader.parse_string(
        line, [](std::string_view text) { return std::vector{parse_assignment(text).value}; });
    for_each_node(value.front(), [&](const Syntax& node) {
        if (node.kind == Syntax::Kind::name && (node.text == "h" || node.text == "dt") &&
            !loader.lowering.names.contains(node.text)) {
            throw Mistake(node.begin, fmt::format("unknown name '{}': an event can't read the step; {}",
                                                  node.text, pointer_to_methods));
        }
    });
}

/// Whether a line adds to a state what could be its rate times a step: its own velocity, or, if nothing that
/// it reads moves by an equation, something that the same event changes.
bool steps_a_state(const Model& model, const Event& event, const Assignment& line) {
    const Node& value = model.graph[line.value.node()];
    const auto is_input = [&](const Node& node, bool held, std::size_t first) {
        return node.op == (held ? Op::held : Op::state) && node.index == first;
    };
    const bool first_is_target = is_input(model.graph[value.args[0]], line.held, line.first);
    if ((value.op != Op::add && value.op != Op::subtract) ||
        (!first_is_target && !is_input(model.graph[value.args[1]], line.held, line.first))) {
        return false;
    }
    bool reads_changed = false;
    bool reads_moving = !line.held && !model.graph.is_constant(model.integrated[line.first].rate, 0);
    for (const NodeId id :
         reachable(model.graph, std::span(value.args).subspan(first_is_target ? 1 : 0, 1))) {
        const Node& node = model.graph[id];
        if (!line.held && line.first < model.positions && is_input(node, false, line.first + model.positions))
            return true;
        reads_moving = reads_moving || (node.op == Op::state &&
                                        !model.graph.is_constant(model.integrated[node.index].rate, 0));
        reads_changed = reads_changed || std::ranges::any_of(event.set, [&](const Assignment& other) {
                            return is_input(node, other.held, other.first);
                        });
    }
    return reads_changed && !reads_moving;
}

void warn_if_a_method(Loader& loader, const Event& event) {
    constexpr std::size_t most_lines = 100; // the search is quadratic
    if (event.set.size() > most_lines)
        return;
    const auto line = std::ranges::find_if(
        event.set, [&](const Assignment& each) { return steps_a_state(loader.model, event, each); });
    if (line != event.set.end()) {
        loader.lowering.warn(
            line->target.begin,
            fmt::format("this each_step event looks like a method, but it runs after the run's own, "
                        "and can't be compared or checked; {}",
                        pointer_to_methods));
    }
}

template <class Kind>
void read_sets(Loader& loader, const std::string& section, std::vector<Kind>& reactions) {
    std::size_t number = 0;
    for (const Fields& fields : loader.file.sections(section)) {
        ++number;
        loader.each_reaction(fields.find("for"), [&](const std::string& subscript) {
            Reaction& reaction = reactions.emplace_back();
            reaction.named = fields.find("name") != nullptr;
            reaction.name =
                reaction.named ? typed_name(fields.text("name")) : fmt::format("{} {}", section, number);
            reaction.name += subscript;
            if (loader.variant.form == Variant::Form::as_loops)
                reaction.domain = Scope(loader, fields.find("for")).domain;
            reaction.stop = fields.flag("stop");
            reaction.place = loader.model.source.place_of(fields.item().offset);
            for (const Item& line : fields.list("set")) {
                if (section == "event" && fields.flag("each_step") && subscript.empty())
                    expect_no_step(loader, line);
                reaction.set.push_back(read_assignment(loader, line));
            }
        });
    }
}

Expression read_crossing(Loader& loader, const Item& item) {
    const std::string what = "'" + item.key + "'";
    auto [expression, value] = loader.check(item, {what});
    if (value.shape.condition) {
        throw Mistake(
            expression.syntax.begin,
            what +
                R"( takes a number that passes zero, not a condition: for y < 2 write falls = "y - 2", or becomes = "y < 2")");
    }
    Lowering::expect_shape(value, {}, expression.syntax, what);
    if (loader.model.graph.is_constant(expression.node())) {
        loader.lowering.warn(expression.syntax.begin,
                             "this trigger is constant, so it never fires; for a time, write at = ...");
    }
    return std::move(expression);
}

/// Whether the condition asks that a number which moves smoothly should equal another.
bool waits_for_equality(const Graph& graph, NodeId condition) {
    const Node& node = graph[condition];
    if (node.op == Op::logical_and || node.op == Op::logical_or)
        return waits_for_equality(graph, node.args[0]) || waits_for_equality(graph, node.args[1]);
    if (node.op != Op::equal)
        return false;
    const std::vector<NodeId> read = reachable(graph, node.arguments());
    return std::ranges::any_of(read, [&](NodeId id) { return graph[id].op == Op::state; }) &&
           std::ranges::none_of(read, [&](NodeId id) { return is_switch(graph[id]); });
}

Expression read_condition(Loader& loader, const Item& item, const std::optional<Expression>& when) {
    auto [expression, value] = loader.check(item, {"'becomes'"});
    if (!value.shape.condition) {
        throw Mistake(
            expression.syntax.begin,
            R"('becomes' takes a condition, such as "y < 2"; for a number that passes zero, use falls)");
    }
    if (waits_for_equality(loader.model.graph, expression.node())) {
        throw Mistake(expression.syntax.begin,
                      "a moving value can pass a number and never equal it: use >= or <=, or crosses");
    }
    Graph& graph = loader.model.graph;
    expression.nodes = {graph.level_of(expression.node(), when ? when->node() : graph.constant(1))};
    return std::move(expression);
}

std::vector<Expression> read_times(Loader& loader, const Fields& fields) {
    std::vector<Expression> times;
    for (const Item& item : fields.list("at")) {
        times.push_back(loader.time(item, {"'at'", reads::parameters | reads::held}, false));
        if (loader.model.graph.is_constant(times.back().node()))
            loader.expect_finite(times.back(), "'at'");
    }
    if (times.empty())
        throw Mistake(fields["at"].offset, "'at' needs at least one time");
    return times;
}

Expression read_period(Loader& loader, const Item& item) {
    Expression interval = loader.time(item, {"'every'", reads::parameters}, true);
    loader.expect_finite(interval, "'every'");
    if (loader.value_of(interval.node()) <= 0)
        throw Mistake(item.offset, "'every' must be positive");
    return interval;
}

void read_event(Loader& loader, const Fields& fields, Event& event, bool logs) {
    const std::vector<std::string_view> triggers{"falls", "rises", "crosses",  "becomes",
                                                 "at",    "every", "each_step"};
    const Item& trigger = fields.one_of(triggers, event.named ? "event " + event.name : event.name);
    event.trigger = static_cast<Event::Trigger>(std::ranges::find(triggers, trigger.key) - triggers.begin());
    read_guard(loader, fields, event);
    switch (event.trigger) {
    case Event::Trigger::becomes: event.values.push_back(read_condition(loader, trigger, event.when)); break;
    case Event::Trigger::at: event.values = read_times(loader, fields); break;
    case Event::Trigger::every: event.values.push_back(read_period(loader, trigger)); break;
    case Event::Trigger::each_step: warn_if_a_method(loader, event); break;
    default: event.values.push_back(read_crossing(loader, trigger));
    }
    event.once = fields.flag("once");
    event.log = fields.flag("log", logs && event.trigger < Event::Trigger::every);
}

} // namespace

void load_assignments(Loader& loader) {
    read_sets(loader, "event", loader.model.events);
    read_sets(loader, "contact", loader.model.contacts);
}

void read_guard(Loader& loader, const Fields& fields, Reaction& reaction) {
    if (const Item* when = fields.find("when")) {
        auto [expression, value] = loader.check(*when, {"'when'"});
        Lowering::expect_shape(value, {.condition = true}, expression.syntax, "'when'");
        reaction.when = std::move(expression);
    }
}

void load_events(Loader& loader) {
    auto next = loader.model.events.begin();
    for (const Fields& fields : loader.file.sections("event")) {
        const bool logs = Scope(loader, fields.find("for")).domain.count() <= most_logged_elements;
        loader.each_reaction(fields.find("for"),
                             [&](const std::string&) { read_event(loader, fields, *next++, logs); });
    }
}

} // namespace stepwell::model
