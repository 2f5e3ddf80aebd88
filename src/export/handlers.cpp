#include "export/handlers.hpp"

#include "export/graph_code.hpp"
#include "export/path.hpp"
#include "export/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace stepwell::exporter {
namespace {

using model::Event;

std::string reader(const Code& code) {
    return fmt::format("reading({} {{ return {}; }})", lambda_head(code.reads, "const State&"), code.text);
}

class HandlerWriter {
public:
    explicit HandlerWriter(Printer& printer) : printer_(&printer), model_(&printer.model()) {}

    Handlers write(const std::vector<std::string>& features) {
        // Events and guards may be the only ones to ask whether a contact holds, so they are printed first.
        std::vector<std::string> events;
        for (const Event& event : model_->events)
            add_event(event, events);
        std::vector<std::pair<std::string, std::string>> reactions;
        reactions.reserve(model_->contacts.size());
        for (const model::Contact& contact : model_->contacts)
            reactions.emplace_back(action(contact), guard(contact));
        for (std::size_t index = 0; index < reactions.size(); ++index)
            add_contact(index, reactions[index].first, reactions[index].second);
        result_.entries.insert(result_.entries.end(), events.begin(), events.end());
        result_.entries.insert(result_.entries.end(), features.begin(), features.end());
        return result_;
    }

private:
    std::string value(const model::Expression& expression) { return printer_->code(expression).text; }

    /// Time is a double even where the state is float.
    std::string time_value(const model::Expression& expression) {
        const model::Graph& graph = model_->graph;
        const bool constant = graph.is_constant(expression.node());
        return constant ? number_literal(graph[expression.node()].value, false) : value(expression);
    }

    std::string guard(const model::Reaction& reaction) {
        return reaction.when ? fmt::format("\n            .when({})", reader(printer_->code(*reaction.when)))
                             : "";
    }

    std::string target(const model::Assignment& assignment) {
        const model::Scalar scalar = (assignment.held ? model_->held : model_->integrated)[assignment.first];
        model::Graph graph;
        const model::NodeId first =
            graph.input(assignment.held ? model::Op::held : model::Op::state, assignment.first);
        const std::string text = graph_code(*printer_, graph, {&first, 1}).results.front();
        const bool whole_vector = scalar.strip.components > 1 && assignment.value.nodes.size() > 1;
        return whole_vector ? text.substr(0, text.rfind('.')) : text;
    }

    std::string action(const model::Reaction& reaction) {
        const std::string common =
            fmt::format("{}, listener, stepwell::Next::{}", string_literal(reaction.name),
                        reaction.stop ? "stop" : "go_on");
        if (reaction.set.empty())
            return fmt::format("logging({})", common);
        Reads reads{.state = true};
        std::string lines;
        for (const model::Assignment& assignment : reaction.set) {
            const Code assigned = printer_->code(assignment.value);
            reads |= assigned.reads;
            lines += fmt::format("                {} = {};\n", target(assignment), assigned.text);
        }
        return fmt::format("changing({}, {} {{\n{}            }})", common, lambda_head(reads, "State&"),
                           lines);
    }

    /// One cause, or for times that read held states, one for each.
    std::vector<std::string> causes(const Event& event) {
        switch (event.trigger) {
        case Event::Trigger::falls: return {"falls(" + reader(printer_->code(event.values[0])) + ","};
        case Event::Trigger::rises: return {"rises(" + reader(printer_->code(event.values[0])) + ","};
        case Event::Trigger::crosses: return {"crosses(" + reader(printer_->code(event.values[0])) + ","};
        case Event::Trigger::becomes:
            return {"becomes_negative(" +
                    graph_reader(*printer_, model_->graph, std::array{GraphValue{event.values[0].node()}}) +
                    ","};
        case Event::Trigger::every: return {"every(" + time_value(event.values[0]) + ","};
        case Event::Trigger::each_step: return {"each_step("};
        case Event::Trigger::at: break;
        }
        std::vector<std::string> found;
        std::vector<std::string> times;
        for (const model::Expression& time : event.values)
            if (const Code code = printer_->code(time); code.reads.state)
                found.push_back("at(" + reader(code) + ",");
            else
                times.push_back(time_value(time));
        if (!times.empty()) {
            found.push_back(
                fmt::format("at(std::array<double, {}>{{{}}},", times.size(), fmt::join(times, ", ")));
        }
        return found;
    }

    void add_event(const Event& event, std::vector<std::string>& entries) {
        const std::vector<std::string> all = causes(event);
        if (event.once && all.size() > 1) {
            throw model::InputError(
                fmt::format("{} can't be exported, as it has `once` and several times that read held states: "
                            "write `at` as the earliest of them, with min(...)",
                            event.name));
        }
        for (const std::string& cause : all) {
            entries.push_back(fmt::format("stepwell::{}\n            {}){}{}", cause, action(event),
                                          guard(event), event.once ? ".once()" : ""));
        }
    }

    std::string body(std::size_t index) {
        const model::State& state = model_->states[index];
        const std::string& name = printer_->names().derived(state.name, "body");
        if (declared_.insert(index).second) {
            std::vector<std::string> options;
            if (state.radius)
                options.push_back(".radius = " + value(*state.radius));
            if (state.mass)
                options.push_back(".mass = " + value(*state.mass));
            result_.bodies +=
                fmt::format("    const auto {} = stepwell::body(&Coordinates::{}, {{{}}});\n", name,
                            printer_->names().member(state.name), fmt::join(options, ", "));
        }
        return name;
    }

    /// An array of bodies, any of which may be elements.
    std::string elements(std::span<const model::Bodies> list) {
        const std::string pick =
            fmt::format("Element<{}>", printer_->type({model_->states[list.front().state].width}));
        std::string lines;
        std::size_t total = 0;
        for (const auto& [index, first, count] : list) {
            const model::State& state = model_->states[index];
            const bool plain = state.domain.axes.empty();
            const auto option = [&](const std::optional<model::Expression>& given, const char* absent) {
                return given ? printer_->code(*given, {}, state.domain).text + (plain ? "" : "[k]") : absent;
            };
            const std::string member = "&Coordinates::" + printer_->names().member(state.name);
            lines += fmt::format(
                "            for (std::size_t k = {}; k < {}; ++k) {{\n"
                "                *each++ = stepwell::body({}{{{}, k}}, {{{}, {}}});\n            }}\n",
                first, first + count, pick, plain ? member + ", nullptr" : "nullptr, " + member,
                option(state.radius, "0"), option(state.mass, "1"));
            total += count;
        }
        return fmt::format(
            "[&] {{\n            std::array<decltype(stepwell::body({}{{}})), {}> bodies{{}};\n"
            "            auto* each = bodies.data();\n{}            return bodies;\n        }}()",
            pick, total, lines);
    }

    std::string material(const model::Contact& contact) {
        return fmt::format("{{.restitution = {}{}{}}}", value(contact.restitution),
                           contact.friction ? ", .friction = " + value(*contact.friction) : "",
                           contact.swept ? "" : ", .detection = stepwell::Detection::end_of_step");
    }

    /// One that moves is given as it is at t = 0.
    std::string obstacle(const model::Contact& contact) {
        using Kind = model::Contact::Obstacle;
        const char* flat = contact.two_sided ? "sheet" : "plane";
        const char* other = contact.obstacle == Kind::wall ? "wall" : "sphere";
        const std::string made =
            fmt::format("stepwell::{}({}, {}, {})", contact.obstacle == Kind::plane ? flat : other,
                        value(contact.first), value(contact.second), material(contact));
        return contact.path.empty() ? made : fmt::format("[&](Real t) {{ return {}; }}(0)", made);
    }

    void add_contact(std::size_t index, const std::string& reaction, const std::string& condition) {
        const model::Contact& contact = model_->contacts[index];
        const auto& flag = printer_->flag(contact.section);
        const std::string ending =
            condition + (flag ? ".touching(&Coordinates::" + *flag + ")" : "") +
            (contact.path.empty() ? "" : "\n            .along(" + path_function(*printer_, contact) + ")");
        const auto add = [&](const std::string& name, const std::string& against) {
            result_.entries.push_back(fmt::format("stepwell::contact({},\n            {},\n            {}){}",
                                                  name, against, reaction, ending));
        };
        if (flag && contact.name.ends_with(']'))
            throw model::InputError(
                fmt::format("{} can't be exported, as it has a `for` and `touching` reads it", contact.name));
        if (contact.indexed) {
            add(elements(contact.bodies), contact.has_with()
                                              ? elements({&contact.other, 1}) + "[0], " + material(contact)
                                          : contact.among ? material(contact)
                                                          : obstacle(contact));
            return;
        }
        std::vector<std::string> names;
        names.reserve(contact.bodies.size());
        for (const model::Bodies& moving : contact.bodies)
            names.push_back(body(moving.state));
        if (contact.has_with()) {
            for (const std::string& name : names)
                add(name, body(contact.other.state) + ", " + material(contact));
            return;
        }
        add(names.size() == 1 ? names.front() : fmt::format("std::array{{{}}}", fmt::join(names, ", ")),
            contact.among ? material(contact) : obstacle(contact));
    }

    Printer* printer_;
    const model::Model* model_;
    std::set<std::size_t> declared_;
    Handlers result_;
};

} // namespace

Handlers write_handlers(Printer& printer, const std::vector<std::string>& features) {
    return HandlerWriter{printer}.write(features);
}

} // namespace stepwell::exporter
