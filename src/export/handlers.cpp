#include "export/handlers.hpp"

#include "export/graph_code.hpp"
#include "export/path.hpp"
#include "export/row.hpp"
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
    HandlerWriter(Printer& printer, bool crowded)
        : printer_(&printer), model_(&printer.model()), graph_(model_->graph), crowded_(crowded) {}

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

    /// One that may compare a NaN gives that NaN, which fails the run.
    std::string guard(const model::Reaction& reaction) {
        if (!reaction.when)
            return "";
        const model::NodeId condition = reaction.when->node();
        const model::NodeId answer = graph_.if_decided(condition, condition);
        return fmt::format("\n            .when({})",
                           reader(answer == condition ? printer_->code(*reaction.when) : node_code(answer)));
    }

    /// A handler, or with a `for` one for each element.
    std::string repeated(const model::Domain& domain, const std::string& handler) {
        if (domain.axes.empty())
            return handler;
        std::string indices;
        for (std::size_t depth = 0, stride = domain.count(); depth < domain.indices.size(); ++depth) {
            stride /= domain.indices[depth].count;
            indices +=
                fmt::format("            [[maybe_unused]] const int {} = int(element{}{});\n",
                            printer_->element_index(depth), stride == 1 ? "" : fmt::format(" / {}", stride),
                            depth == 0 ? "" : fmt::format(" % {}", domain.indices[depth].count));
        }
        return fmt::format(
            "stepwell::several({}, [&](std::size_t element) {{\n{}            return {};\n        }})",
            domain.count(), indices, handler);
    }

    /// The listener may keep the pointer.
    std::string name_of(const model::Reaction& reaction) {
        if (reaction.domain.axes.empty())
            return string_literal(reaction.name);
        const std::string& names = printer_->names().derived(reaction.name, "names");
        if (declared_.insert(names).second) {
            result_.statements +=
                fmt::format("    static const auto {} = [] {{\n    std::vector<std::string> names;\n{}    "
                            "return names;\n    }}();\n",
                            names, name_loops({reaction.name, reaction.domain}));
        }
        return names + "[element].c_str()";
    }

    /// A node as an expression, or with `&` as one that can be assigned to.
    Code node_code(model::NodeId node, std::string_view reference = "", bool whole_vector = false) {
        const GraphCode code = graph_code(*printer_, graph_, {&node, 1}, {}, 5);
        const std::string text = code.results.front().substr(0, whole_vector ? code.results.front().rfind('.')
                                                                             : std::string::npos);
        return {
            code.lines.empty()
                ? text
                : fmt::format("[&]() -> auto{} {{\n{}                    return {};\n                }}()",
                              reference, code.lines, text),
            Binding::primary, code.reads};
    }

    std::string action(const model::Reaction& reaction) {
        const std::string common = fmt::format("{}, listener, stepwell::Next::{}", name_of(reaction),
                                               reaction.stop ? "stop" : "go_on");
        if (reaction.set.empty())
            return fmt::format("logging({})", common);
        Reads reads{.state = true};
        std::string lines;
        for (const model::Assignment& assignment : reaction.set) {
            const Code assigned = printer_->code(assignment.value);
            const Code target = node_code(assignment.place, "&", assignment.value.nodes.size() > 1);
            (reads |= assigned.reads) |= target.reads;
            lines += fmt::format("                {} = {};\n", target.text, assigned.text);
        }
        return fmt::format("changing({}, {} {{\n{}            }})", common, lambda_head(reads, "State&"),
                           lines);
    }

    /// One cause, or for times that read held states, one for each.
    std::vector<std::string> causes(const Event& event) {
        // One function gives the values for all the elements.
        const auto for_all = [&](model::Expression value) {
            value.syntax.shape.condition = false;
            return reader(printer_->code(value, {}, event.domain)) + ",";
        };
        switch (event.trigger) {
        case Event::Trigger::falls: return {"falls(" + for_all(event.values[0])};
        case Event::Trigger::rises: return {"rises(" + for_all(event.values[0])};
        case Event::Trigger::crosses: return {"crosses(" + for_all(event.values[0])};
        case Event::Trigger::becomes:
            return {"becomes_negative(" +
                    (event.domain.axes.empty()
                         ? graph_reader(*printer_, model_->graph,
                                        std::array{GraphValue{event.values[0].node()}}) +
                               ","
                         : for_all(event.values[0]))};
        case Event::Trigger::every: return {"every(" + time_value(event.values[0]) + ","};
        case Event::Trigger::each_step: return {"each_step("};
        case Event::Trigger::at: break;
        }
        std::vector<std::string> found;
        std::vector<std::string> times;
        for (const model::Expression& time : event.values)
            if (model_->graph.traits(time.node()).changes)
                found.push_back("at(" + for_all(time));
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
            entries.push_back(
                repeated(event.domain, fmt::format("stepwell::{}\n            {}){}{}", cause, action(event),
                                                   guard(event), event.once ? ".once()" : "")));
        }
    }

    std::string body(std::size_t index) {
        const model::State& state = model_->states[index];
        const std::string& name = printer_->names().derived(state.name, "body");
        if (declared_.insert(name).second) {
            std::vector<std::string> options;
            if (state.radius)
                options.push_back(".radius = " + value(*state.radius));
            if (state.mass)
                options.push_back(".mass = " + value(*state.mass));
            result_.statements +=
                fmt::format("    const auto {} = stepwell::body(&Coordinates::{}, {{{}}});\n", name,
                            printer_->names().member(state.name), fmt::join(options, ", "));
        }
        return name;
    }

    /// A vector of all a state's elements as bodies.
    std::string all_bodies(const model::State& state) {
        const std::string& name = printer_->names().derived(state.name, "bodies");
        if (!declared_.insert(name).second)
            return name;
        const bool plain = state.domain.axes.empty();
        std::string values;
        const auto option = [&](const std::optional<model::Expression>& given, const char* role,
                                const char* absent) {
            if (!given)
                return std::string(absent);
            const std::string& local = printer_->names().derived(state.name, role);
            values += fmt::format("        const auto {} = {};\n", local,
                                  printer_->code(*given, {}, state.domain).text);
            return local + (plain ? "" : "[element]");
        };
        const std::string radius = option(state.radius, "radius", "0");
        const std::string mass = option(state.mass, "mass", "1");
        const std::string member = "&Coordinates::" + printer_->names().member(state.name);
        result_.statements += fmt::format(
            "    const auto {0} = [&] {{\n{1}        std::vector<decltype(stepwell::body({2}{{}}))> bodies;\n"
            "        for (std::size_t element = 0; element < {3}; ++element) {{\n"
            "            bodies.push_back(stepwell::body({2}{{{4}, element}}, {{{5}, {6}}}));\n"
            "        }}\n        return bodies;\n    }}();\n",
            name, values, fmt::format("Element<{}>", printer_->type({state.width})), state.domain.count(),
            plain ? member + ", nullptr" : "nullptr, " + member, radius, mass);
        return name;
    }

    /// A vector of bodies, any of which may be elements.
    std::string elements(std::span<const model::Bodies> list) {
        std::vector<std::string> parts;
        for (const auto& [index, first, count, element] : list) {
            const std::string all = all_bodies(model_->states[index]);
            parts.push_back(count == model_->states[index].domain.count()
                                ? all
                                : fmt::format("std::vector{{{}[{}]}}", all,
                                              element
                                                  ? fmt::format("std::size_t({})", node_code(*element).text)
                                                  : std::to_string(first)));
        }
        return parts.size() == 1 ? parts.front() : fmt::format("concatenated({})", fmt::join(parts, ", "));
    }

    std::string touching(const model::Contact& contact) {
        const auto& [any, each] = printer_->flags(contact.section);
        if (!each)
            return any ? ".touching(&Coordinates::" + *any + ")" : "";
        return fmt::format(
            "\n            .touching([element](Coordinates& s, bool each) {{ s.{}[element] = {}each; }})",
            *each, any ? "s." + *any + " = " : "");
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
        const std::string ending =
            condition + touching(contact) + (crowded_ && contact.indexed ? ".crowded()" : "") +
            (contact.path.empty() ? "" : "\n            .along(" + path_function(*printer_, contact) + ")");
        const auto add = [&](const std::string& name, const std::string& against) {
            result_.entries.push_back(repeated(
                contact.domain, fmt::format("stepwell::contact({},\n            {},\n            {}){}", name,
                                            against, reaction, ending)));
        };
        if (contact.indexed) {
            add(elements(contact.bodies), contact.has_with()
                                              ? elements({&contact.other, 1}) + ", " + material(contact)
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
    model::Graph graph_; ///< the model's, with the guards' answers
    bool crowded_;
    std::set<std::string> declared_;
    Handlers result_;
};

} // namespace

Handlers write_handlers(Printer& printer, const std::vector<std::string>& features, bool crowded) {
    return HandlerWriter{printer, crowded}.write(features);
}

} // namespace stepwell::exporter
