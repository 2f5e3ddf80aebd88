#include "export/layout.hpp"

#include "export/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::exporter {

using Role = Member::Role;

Layout::Layout(Printer& printer) {
    const model::Model& model = printer.model();
    second_order_ = model.positions > 0;
    first_order_ = model.first_order_count() > 0;
    const auto start = [&](const model::Expression& expression, const model::Domain& domain) {
        const Code code = printer.code(expression, {}, domain);
        start_reads_ |= code.reads;
        return code.text;
    };
    const auto unit = [&](std::size_t scalar) {
        return model::si_unit(model.columns[model.integrated[scalar].column].unit.dimension).text;
    };
    for (const model::State& state : model.states) {
        const std::string& name = printer.names().member(state.name);
        Member member{Role::first_order,
                      printer.type({state.width}, state.domain),
                      name,
                      name,
                      model::si_unit(state.unit.dimension).text,
                      start(state.start, state.domain),
                      state.first,
                      state.width,
                      state.domain.axes.empty() ? 0 : state.domain.count()};
        if (state.kind == model::State::Kind::held) {
            member.role = Role::carried;
            member.comment += member.comment.empty() ? "held" : ", held";
        } else if (state.kind == model::State::Kind::second_order || state.is_orientation()) {
            member.role = Role::position;
            members_.push_back(member);
            member.role = Role::velocity;
            member.name = printer.names().derived(state.name, "velocity");
            member.type = state.is_orientation() ? printer.type({3}) : member.type;
            member.first = state.first_velocity(model.positions);
            member.comment = unit(member.first);
            member.start = state.velocity ? start(*state.velocity, state.domain) : "";
        }
        members_.push_back(member);
    }
    for (std::size_t contact = 0; contact < model.contacts.size(); ++contact) {
        const auto& [any, each] = printer.flags(contact);
        constexpr const char* comment = "kept up to date by the contact";
        if (any)
            members_.push_back({Role::carried, "bool", *any, *any, comment});
        if (each)
            members_.push_back({Role::carried, "std::vector<bool>", *each, *each, comment, "", 0, 1,
                                model.contacts[contact].domain.count()});
    }
}

std::string Layout::variables() const {
    if (!second_order_)
        return "y";
    return first_order_ ? "x, v, w" : "x, v";
}

std::string Layout::declarations() const {
    if (!second_order_)
        return "const Variables& y";
    return fmt::format("const Coordinates& x, const Coordinates& v{}",
                       first_order_ ? ", const Others& w" : "");
}

std::string Layout::variable_of(const Member& member) const {
    if (!second_order_)
        return "y";
    if (member.role == Role::first_order)
        return "w";
    return member.role == Role::velocity ? "v" : "x";
}

std::string Layout::state_struct() const {
    std::string text = "struct State {\n";
    for (const Member& member : members_) {
        text += fmt::format("    {} {}{};{}\n", member.type, member.name,
                            member.count == 0 ? "{}" : fmt::format(" = {}({})", member.type, member.count),
                            member.comment.empty() ? "" : " // " + comment_text(member.comment));
    }
    return text + "};\n\n";
}

std::string Layout::start_function() const {
    std::string text = fmt::format("inline State start(const Parameters&{} = {{}}) {{\n    State s;\n",
                                   start_reads_.parameters ? " p" : "");
    for (const Member& member : members_)
        if (!member.start.empty())
            text += fmt::format("    s.{} = {};\n", member.name, member.start);
    return text + "    return s;\n}\n\n";
}

std::string Layout::part_struct(std::string_view name, Role role, bool carries) const {
    std::string integrated;
    std::string carried;
    std::vector<std::string> fields;
    for (const Member& member : members_) {
        if (member.role == role) {
            integrated += fmt::format("    {} {}{{}};\n", member.type, member.name);
            fields.push_back("self." + member.name);
        } else if (carries && member.role == Role::carried) {
            carried +=
                fmt::format("    {} {}{{}}; // carried along, not integrated\n", member.type, member.name);
        }
    }
    return fmt::format(
        "struct {} {{\n{}{}    static auto fields(auto& self) {{ return std::tie({}); }}\n}};\n\n", name,
        integrated, carried, fmt::join(fields, ", "));
}

std::string Layout::conversions() const {
    std::string text = second_order_ ? part_struct("Coordinates", Role::position, true)
                                     : part_struct("Variables", Role::first_order, true);
    std::string locals = second_order_ ? "    Coordinates x, v;\n" : "    Variables y;\n";
    if (mixed()) {
        text += part_struct("Others", Role::first_order, false);
        locals += "    Others w;\n";
    }
    std::vector<std::string> sources;
    for (const Member& member : members_) {
        sources.push_back(variable_of(member) + "." + member.part_name);
        locals += fmt::format("    {} = s.{};\n", sources.back(), member.name);
    }
    return text +
           fmt::format("inline auto split(const State& s) {{\n{}    return std::make_tuple({});\n}}\n\n"
                       "inline State join({}) {{\n    return {{{}}};\n}}\n\n",
                       locals, variables(), declarations(), fmt::join(sources, ", "));
}

} // namespace stepwell::exporter
