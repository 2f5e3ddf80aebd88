#include "export/mechanism.hpp"

#include "export/graph_code.hpp"
#include "export/own_method.hpp"
#include "export/rods.hpp"
#include "model/method/own_method.hpp"
#include "model/method/xpbd.hpp"
#include "model/wording.hpp"

#include <stepwell/constraint/splitting.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace stepwell::exporter {
namespace {

using model::State;

constexpr std::string_view particle_lists = R"(/// The scenario in the library's terms.
namespace library {{

/// The elements of the second-order states, and then the fixed points.
using Particles = std::vector<{type}>;

inline Particles fixed_points([[maybe_unused]] const Parameters& p) {{
{anchor_lines}    return {{{anchors}}};
}}

/// A member is one element, or a std::vector of them.
void each_element(auto visit, auto& member) {{
    if constexpr (requires {{ member.size(); }}) {{
        std::for_each(member.begin(), member.end(), visit);
    }} else {{
        visit(member);
    }}
}}

template <class List = Particles>
List list(const auto&... members) {{
    List all;
    (each_element([&](const auto& each) {{ all.push_back(each); }}, members), ...);
    return all;
}}

void unlist(const Particles& all, auto&... members) {{
    auto next = all.begin();
    (each_element([&](auto& each) {{ each = *next++; }}, members), ...);
}}

inline auto forces([[maybe_unused]] const Parameters& p, State s) {{
    return [=]([[maybe_unused]] Real t, const Particles& x{velocity_argument}) mutable {{
        unlist(x, {positions});
{unlist_velocities}        return list({accelerations}, Particles({anchor_count}));
    }};
}}

}} // namespace library

)";

constexpr std::string_view particle_step =
    R"(    auto x = library::list({positions}, library::fixed_points(p));
    auto v = library::list({velocities}, library::Particles({anchor_count}));
{pins}    const stepwell::Outcome outcome = stepwell::advance({method}, library::forces(p, s), x, v, rods, now);
    if (!outcome) {{
        return outcome;
    }}
    library::unlist(x, {positions});
    library::unlist(v, {velocities});
)";

/// The columns' groups of the integrated states that a state's equation reads.
std::vector<const model::Group*> groups_read(const model::Model& model, const State& state) {
    std::vector<const model::Group*> groups;
    if (state.equation)
        for (const model::NodeId id : model::reachable(model.graph, state.equation->nodes))
            if (const model::Node& node = model.graph[id]; node.op == model::Op::state)
                groups.push_back(&model.groups[model.columns[model.integrated[node.index].column].group]);
    return groups;
}

bool reads_velocity(const model::Model& model, const State& state) {
    return std::ranges::any_of(groups_read(model, state), [](const model::Group* group) {
        return group->kind == model::Group::Kind::velocity;
    });
}

bool is_particle(const State& state) {
    return state.kind == State::Kind::second_order;
}

std::size_t particle_width(const model::Model& model) {
    const auto first = std::ranges::find_if(model.states, is_particle);
    return first == model.states.end() ? 1 : first->width;
}

/// What keeps `advance` and `spin` from stepping this state.
std::optional<std::string> obstacle(const model::Model& model, const State& state) {
    if (state.kind == State::Kind::first_order && !state.is_orientation())
        return "it has a rate";
    if (state.is_orientation() && !state.domain.axes.empty())
        return "it is an indexed orientation";
    if (is_particle(state) && state.width != particle_width(model))
        return "it has another number of components than the states before it";
    for (const model::Group* group : groups_read(model, state)) {
        const State& other = model.states[group->owner];
        if (&other != &state && (other.is_orientation() || state.is_orientation()))
            return fmt::format("it reads {}, and each orientation is stepped by itself", other.name);
    }
    return std::nullopt;
}

class MechanismWriter {
public:
    MechanismWriter(Printer& printer, const MethodInfo& method, const Equations& equations,
                    const Linkage& linkage)
        : printer_(printer), model_(printer.model()), method_(method), equations_(equations),
          linkage_(linkage), iterations_(model::xpbd_iterations(method)) {}

    std::string write() {
        std::string text;
        std::string body;
        if (model_.positions > 0) {
            std::tie(text, body) = particles();
            text += rods_function();
        }
        for (std::size_t i = 0; i < model_.states.size(); ++i)
            if (model_.states[i].is_orientation())
                body += spin(i);
        const bool moves = model_.positions > 0;
        const bool has_rods = !model_.constraints.empty();
        return text + fmt::format("/// One step of {}: `now` is {{t, dt}}.{}\n"
                                  "inline {} tick([[maybe_unused]] const Parameters& p, State& s, {}"
                                  "stepwell::Tick now) {{\n{}{}{}}}\n\n",
                                  method_.name, moves ? " If it fails, nothing has moved." : "",
                                  moves ? "stepwell::Outcome" : "void",
                                  has_rods ? "stepwell::Rods& rods, " : "",
                                  moves && !has_rods ? "    stepwell::Rods rods = make_rods(p);\n" : "", body,
                                  moves ? "    return outcome;\n" : "");
    }

private:
    /// `text(state, its number)` for each second-order state, as a list.
    std::string each_particle(const std::function<std::string(const State&, std::size_t)>& text) const {
        std::vector<std::string> texts;
        for (std::size_t i = 0; i < model_.states.size(); ++i)
            if (is_particle(model_.states[i]))
                texts.push_back(text(model_.states[i], i));
        return fmt::format("{}", fmt::join(texts, ", "));
    }

    std::string property(const State& state, std::string_view name, const model::Expression& value) {
        return printer_.define(printer_.names().derived(state.name, name), value, "", state.domain).text;
    }

    /// The statements that work out these nodes, and each one's text; 0 for a missing one.
    GraphCode values_of(std::span<const std::optional<model::NodeId>> nodes) {
        model::Graph graph = model_.graph;
        std::vector<model::NodeId> roots(nodes.size());
        std::ranges::transform(nodes, roots.begin(),
                               [&](auto node) { return node.value_or(graph.constant(0)); });
        return graph_code(printer_, graph, roots, {}, 1);
    }

    /// The namespace `library`, and the particles' part of `tick`.
    std::pair<std::string, std::string> particles() {
        const std::size_t width = particle_width(model_);
        std::vector<std::optional<model::NodeId>> coordinates;
        for (const auto& anchor : linkage_.anchors)
            coordinates.insert(coordinates.end(), anchor.begin(), anchor.end());
        const GraphCode points = values_of(coordinates);
        const std::string type = printer_.type({width});
        std::vector<std::string> anchors(linkage_.anchors.size());
        for (std::size_t i = 0; i < anchors.size(); ++i)
            anchors[i] = fmt::format("{}{{{}}}", type,
                                     fmt::join(std::span(points.results).subspan(i * width, width), ", "));
        const std::string positions = each_particle(
            [&](const State& state, std::size_t) { return "s." + printer_.names().member(state.name); });
        const std::string velocities = each_particle([&](const State& state, std::size_t) {
            return "s." + printer_.names().derived(state.name, "velocity");
        });
        const bool drags = std::ranges::any_of(model_.states, [&](const State& state) {
            return is_particle(state) && reads_velocity(model_, state);
        });
        std::string pins;
        for (const Linkage::Rod& rod : linkage_.rods)
            pins += is_massless_pin(rod) ? fmt::format("    x[{}] = x[{}];\n", rod.a, rod.b) : "";
        using namespace fmt::literals;
        const auto fill = [&](std::string_view pattern) {
            return fmt::format(
                fmt::runtime(pattern), "type"_a = type, "pins"_a = pins, "anchor_lines"_a = points.lines,
                "anchors"_a = fmt::format("{}", fmt::join(anchors, ", ")), "anchor_count"_a = anchors.size(),
                "positions"_a = positions, "velocities"_a = velocities,
                "velocity_argument"_a = drags ? ", const Particles& v" : "",
                "unlist_velocities"_a = drags ? "        unlist(v, " + velocities + ");\n" : "",
                "accelerations"_a =
                    each_particle([&](const State&, std::size_t i) { return equations_[i].value().text; }),
                "method"_a = iterations_ == 0
                                 ? method_object(method_)
                                 : fmt::format("stepwell::Xpbd{{.iterations = {}}}", iterations_));
        };
        return {fill(particle_lists), fill(particle_step)};
    }

    /// To XPBD a pin is one more rod, of no length. To the others it is a particle of no mass.
    [[nodiscard]] bool is_massless_pin(const Linkage::Rod& rod) const {
        return !rod.length && iterations_ == 0;
    }

    std::string rods_function() {
        std::set<std::size_t> pinned;
        std::vector<std::optional<model::NodeId>> lengths;
        for (const Linkage::Rod& rod : linkage_.rods) {
            lengths.push_back(rod.length);
            if (is_massless_pin(rod))
                pinned.insert(rod.a);
        }
        const GraphCode code = values_of(lengths);
        std::vector<std::string> rods;
        for (std::size_t i = 0; i < lengths.size(); ++i) {
            const auto [a, b, length] = linkage_.rods[i];
            if (!pinned.contains(a) || !(pinned.contains(b) || b >= linkage_.particles))
                rods.push_back(fmt::format("{{{}, {}, {}}}", a, b, code.results[i]));
        }
        std::string pins;
        for (const std::size_t particle : pinned)
            pins += fmt::format("    masses[{}] = 0;\n", particle);
        const std::string masses = each_particle([&](const State& state, std::size_t) {
            return state.mass ? property(state, "mass", *state.mass)
                              : fmt::format("std::vector({}, 1.0)", state.domain.count());
        });
        return fmt::format(
            "/// Make them again if the parameters change. A particle of mass 0 is pinned.\n"
            "inline stepwell::Rods make_rods([[maybe_unused]] const Parameters& p = {{}}) {{\n{}"
            "    const std::vector<stepwell::Rod> rods{{{}}};\n"
            "    auto masses = library::list<std::vector<double>>({}, std::vector({}, 0.0));\n{}"
            "    return {{rods, masses}};\n}}\n\n",
            code.lines, fmt::join(rods, ", "), masses, linkage_.anchors.size(), pins);
    }

    std::string spin(std::size_t index) {
        const State& state = model_.states[index];
        const std::string& q = printer_.names().member(state.name);
        const std::string& omega = printer_.names().derived(state.name, "velocity");
        const Code torque = equations_[index].value_or(Code{printer_.type({3}) + "{}"});
        const bool drags = reads_velocity(model_, state);
        const std::string stage = fmt::format("        s.{} = q;\n{}", q,
                                              drags ? fmt::format("        s.{} = omega;\n", omega) : "");
        return fmt::format(
            "    stepwell::spin({}, [&{}](Real{}, Quaternion{}{}) mutable {{\n{}        return {};\n"
            "    }}, s.{}, s.{}, {}, now);\n",
            method_object(method_), torque.reads.state ? ", s" : "", torque.reads.time ? " t" : "",
            torque.reads.state ? " q" : "", drags ? ", Vec3 omega" : "", torque.reads.state ? stage : "",
            torque.text, q, omega, property(state, "inertia", state.inertia.value()));
    }

    Printer& printer_;
    const model::Model& model_;
    const MethodInfo& method_;
    const Equations& equations_;
    const Linkage& linkage_;
    int iterations_;
};

} // namespace

Linkage checked_mechanism(const model::Model& model, const engine::Settings& settings) {
    if (!model.events.empty() || !model.contacts.empty()) {
        throw model::InputError(
            fmt::format("{} can't be exported: in C++, rods and rigid bodies take no events or contacts",
                        model.reaction(0).name));
    }
    for (const State& state : model.states)
        if (const auto reason = obstacle(model, state))
            throw model::InputError(fmt::format(
                "{} can't be exported beside rods or rigid bodies in C++, as {}", state.name, *reason));
    Linkage linkage = find_rods(model, particle_width(model));
    const MethodInfo& method = *settings.method;
    const bool splits = detail::constraint::splitting_of(*method.detail_table) != nullptr;
    if (model::as_own(method) != nullptr || settings.error_controlled() ||
        !(splits || (model.positions == 0 && !method.implicit))) {
        throw model::InputError(model::worded("in C++, rods and rigid bodies take a fixed step of a built-in "
                                              "symplectic method, such as verlet, "
                                              "or of xpbd: choose one with <method> and <step>"));
    }
    return linkage;
}

bool reads_multiplier(const model::Model& model, const model::Definition& definition) {
    const auto named = std::ranges::find_if(
        model.constraints, [](const model::Constraint& each) { return each.multipliers.has_value(); });
    return named != model.constraints.end() &&
           std::ranges::any_of(model::reachable(model.graph, definition.value.nodes), [&](model::NodeId id) {
               return model.graph[id].op == model::Op::held && model.graph[id].index >= named->multipliers;
           });
}

std::string write_mechanism(Printer& printer, const engine::Settings& settings, const Equations& equations,
                            const Linkage& linkage) {
    return MechanismWriter(printer, *settings.method, equations, linkage).write();
}

} // namespace stepwell::exporter
