#include "export/stepping.hpp"

#include "export/own_method.hpp"
#include "export/sparsity.hpp"
#include "export/text.hpp"
#include "model/method/own_method.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

constexpr std::string_view reading_adapter = R"(auto reading(auto function) {
    return [=](double t, const auto&... parts) { return function(Real(t), join(parts...)); };
}

)";

constexpr std::string_view logging_adapter =
    R"(auto logging(const char* name, auto listener, stepwell::Next next) {
    return [=](double t, const auto&... parts) {
        if constexpr (!std::is_same_v<decltype(listener), NoListener>) {
            listener(name, t, join(parts...));
        }
        return next;
    };
}

)";

constexpr std::string_view changing_adapter =
    R"(auto changing(const char* name, auto listener, stepwell::Next next, auto change) {
    return [=](double t, auto&... parts) {
        State s = join(parts...);
        change(Real(t), s);
        std::tie(parts...) = split(s);
        listener(name, t, s);
        return next;
    };
}

)";

constexpr std::string_view element_adapter = R"(/// A body: a member of the positions, or an element of one.
template <class Vector>
struct Element {
    Vector Coordinates::*one;
    std::vector<Vector> Coordinates::*many;
    std::size_t k;
    Vector& operator()(Coordinates& x) const { return one ? x.*one : (x.*many)[k]; }
};

)";

constexpr std::string_view concatenating_adapter = R"(auto concatenated(auto all, const auto&... more) {
    (all.insert(all.end(), more.begin(), more.end()), ...);
    return all;
}

)";

constexpr std::string_view no_listener = R"(struct NoListener {
    void operator()(const char* /*name*/, double /*t*/, const State& /*after*/) const {}
};

)";

constexpr std::string_view simulation_class =
    R"(/// A run from the start. A copy is a snapshot, which goes on with the same bits.
template <class Listener = NoListener>
class Simulation {{
public:
    /// `listener` is called as NoListener is, after each event and impact.
    explicit Simulation(const Parameters& p = {{}}, double length = duration, Listener listener = {{}})
        : run_(library::begin(p, length, listener)), listener_(std::make_shared<const Listener>(listener)) {{}}

    /// Completes one step, the last included. False if the run was over, or fails: `outcome` says why.
    bool tick() {{ return run_.step(); }}
    /// Moves on to `t`, without altering the steps. False if the run ends first.
    bool advance_to(double t) {{ return run_.advance_to(t); }}

    double time() const {{ return run_.time(); }}
    stepwell::Outcome outcome() const {{ return run_.outcome(); }}
    State state() const {{ return {}; }}
    void set_state(const State& s) {{
        std::apply([&](const auto&... parts) {{ run_.set_state(parts...); }}, library::split(s));
    }}
    /// Goes on from the present time and state with other parameters.
    void set_parameters(const Parameters& p) {{
{}        std::apply([&](const auto&... parts) {{ run_.set_functions(parts...); }},
                   library::forces_and_handlers(p, *listener_));
    }}
    /// Lets the run go on past its length, until a `stop` or a failure.
    void remove_end() {{ run_.remove_end(); }}

private:
    decltype(library::begin(Parameters{{}}, 0, std::declval<Listener>())) run_;
    std::shared_ptr<const Listener> listener_;
}};

)";

/// The library takes a force without a velocity argument as a promise, and saves evaluations.
bool is_of_position(const model::Model& model, const Layout& layout) {
    return layout.second_order() && !layout.mixed() && !model.forces_read_velocity && model.contacts.empty();
}

std::string forces_function(const model::Model& model, const engine::Settings& settings, const Layout& layout,
                            const Equations& equations) {
    Reads reads;
    using enum model::State::Kind;
    const auto list = [&](std::string_view type, model::State::Kind kind) {
        std::vector<std::string_view> texts;
        for (std::size_t i = 0; i < equations.size(); ++i) {
            if (const std::optional<Code>& call = equations[i]; call && model.states[i].kind == kind) {
                reads |= call->reads;
                texts.emplace_back(call->text);
            }
        }
        return fmt::format("{}{{{}}}", type, fmt::join(texts, ", "));
    };
    std::string result =
        layout.second_order() ? list("Coordinates", second_order) : list("Variables", first_order);
    if (layout.mixed())
        result = fmt::format("std::pair{{{}, {}}}", result, list("Others", first_order));
    const bool of_position = is_of_position(model, layout);
    const std::string sparsity = sparsity_function(model, settings);
    return sparsity + fmt::format("inline auto forces([[maybe_unused]] const Parameters& p) {{\n"
                                  "    return {}[=](Real{}, {}) {{\n"
                                  "        {}const State s = join({});\n"
                                  "        return {};\n    }}{};\n}}\n\n",
                                  sparsity.empty() ? "" : "stepwell::with_jacobian(", reads.time ? " t" : "",
                                  of_position ? "const Coordinates& x" : layout.declarations(),
                                  reads.state ? "" : "[[maybe_unused]] ",
                                  of_position ? "x, {}" : layout.variables(), result,
                                  sparsity.empty() ? "" : ", sparsity())");
}

std::string tick_function(const engine::Settings& settings, const Layout& layout) {
    const bool may_fail = settings.method->implicit;
    const std::string method = method_object(*settings.method);
    const std::string call =
        model::update_of(*settings.method) != nullptr
            ? fmt::format("{}.step(library::forces(p), now, {})", method, layout.variables())
            : fmt::format("stepwell::step({}, library::forces(p), {}, now)", method, layout.variables());
    return fmt::format("/// One step of {0}: `now` is {{t, dt}}.\n"
                       "inline {1} tick(const Parameters& p, State& s, stepwell::Tick now) {{\n"
                       "    auto [{2}] = library::split(s);\n"
                       "    {3}{4};\n"
                       "    s = library::join({2});\n{5}}}\n\n",
                       settings.method->name, may_fail ? "stepwell::Outcome" : "void", layout.variables(),
                       may_fail ? "const stepwell::Outcome outcome = " : "", call,
                       may_fail ? "    return outcome;\n" : "");
}

bool has_one_atol(const engine::Settings& settings) {
    return std::ranges::adjacent_find(settings.atol, std::not_equal_to{}) == settings.atol.end();
}

std::string run_options(const engine::Settings& settings) {
    std::string text = "{.from = start_time, .to = start_time + length";
    const auto add = [&](std::string_view name, double value) {
        text += fmt::format(", .{} = {}", name, number_literal(value, false));
    };
    if (!settings.error_controlled()) {
        text += settings.method->error_controlled() ? ", .step = time_step, .fixed = true"
                                                    : ", .step = time_step";
    } else {
        add("rtol", settings.rtol);
        if (!settings.atol.empty() && settings.atol.front() > 0 && has_one_atol(settings))
            add("atol", settings.atol.front());
        if (settings.first_step > 0)
            add("first_step", settings.first_step);
        if (settings.largest_step > 0)
            add("largest_step", settings.largest_step);
    }
    return text + (settings.max_steps > 0 ? fmt::format(", .max_steps = {}}}", settings.max_steps) : "}");
}

std::string tolerances(Printer& printer, const engine::Settings& settings, const Layout& layout) {
    std::vector<std::string> values;
    for (const Member& member : layout.members()) {
        if (member.role == Member::Role::carried) {
            values.emplace_back("{}");
            continue;
        }
        std::vector<std::string> elements(std::max<std::size_t>(member.count, 1));
        for (std::size_t k = 0; k < elements.size(); ++k)
            elements[k] = printer.numbers(
                std::span{settings.atol}.subspan(member.first + (k * member.width), member.width));
        const bool alike = std::ranges::count(elements, elements.front()) == std::ssize(elements);
        values.push_back(member.count == 0 ? elements.front()
                         : alike ? fmt::format("{}({}, {})", member.type, member.count, elements.front())
                                 : fmt::format("{{{}}}", fmt::join(elements, ", ")));
    }
    return fmt::format("std::apply([](auto... parts) {{ return stepwell::absolute_tolerance(parts...); }},\n"
                       "            split({{{}}}))",
                       fmt::join(values, ", "));
}

std::string begin_function(Printer& printer, const engine::Settings& settings, const Layout& layout,
                           const Handlers& handlers) {
    std::string arguments = "forces(p)";
    for (const std::string& entry : handlers.entries)
        arguments += ",\n        " + entry;
    if (settings.error_controlled() && !has_one_atol(settings))
        arguments += ",\n        " + tolerances(printer, settings, layout);
    const std::string code = handlers.statements + arguments;
    std::string text;
    for (const auto& [use, adapter] : {std::pair{"reading(", reading_adapter},
                                       {"logging(", logging_adapter},
                                       {"changing(", changing_adapter},
                                       {"concatenated(", concatenating_adapter},
                                       {"Element<", element_adapter}}) {
        text += code.find(use) == std::string::npos ? "" : adapter;
    }
    // The variables get no names, which could hide the user's own.
    std::vector<std::string> variables{"std::get<0>(split(start(p)))"};
    while (variables.size() < (layout.mixed() ? 3U : layout.second_order() ? 2U : 1U))
        variables.push_back(fmt::format("std::get<{}>(split(start(p)))", variables.size()));
    return text +
           fmt::format("auto forces_and_handlers(const Parameters& p, [[maybe_unused]] auto listener) {{\n"
                       "{}    return std::make_tuple({});\n}}\n\n"
                       "auto begin(const Parameters& p, double length, auto listener) {{\n"
                       "    const auto make = [&](const auto& rates, const auto&... handlers) {{\n"
                       "        return stepwell::integrator({}, rates, {},\n            {}, handlers...);\n"
                       "    }};\n    return std::apply(make, forces_and_handlers(p, listener));\n}}\n\n",
                       handlers.statements, arguments, method_object(*settings.method),
                       fmt::join(variables, ", "), run_options(settings));
}

} // namespace

bool is_stateless(const model::Model& model, const engine::Settings& settings) {
    const model::Update* update = model::update_of(*settings.method);
    return model.events.empty() && model.contacts.empty() && !settings.error_controlled() &&
           (update == nullptr || !update->keeps);
}

std::string write_stepping(Printer& printer, const engine::Settings& settings, const Layout& layout,
                           const Equations& equations, const Handlers& handlers) {
    const bool stateless = is_stateless(printer.model(), settings);
    const char* state =
        layout.second_order() ? "std::apply(library::join, run_.state())" : "library::join(run_.state())";
    const model::Update* update = model::update_of(*settings.method);
    const std::string new_method =
        update != nullptr && update->reads_parameters
            ? fmt::format("        run_.detail_set_method({});\n", method_object(*settings.method))
            : "";
    return fmt::format("{}/// The scenario in the library's terms.\nnamespace library {{\n\n{}{}{}{}}} // "
                       "namespace library\n\n{}",
                       stateless ? "" : no_listener, layout.conversions(),
                       forces_function(printer.model(), settings, layout, equations),
                       method_definition(printer, *settings.method, !is_of_position(printer.model(), layout)),
                       stateless ? "" : begin_function(printer, settings, layout, handlers),
                       stateless ? tick_function(settings, layout)
                                 : fmt::format(simulation_class, state, new_method));
}

} // namespace stepwell::exporter
