#include "export/switches.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

class SwitchFinder {
public:
    explicit SwitchFinder(Printer& printer)
        : printer_(&printer), visited_(printer.model().definitions.size()) {}

    Switches find() {
        const model::Model& model = printer_->model();
        for (const model::State& state : model.states) {
            if (state.equation) {
                walk(state.equation->syntax, {});
            }
        }
        for (const model::Contact& contact : model.contacts) {
            if (contact.when) {
                walk(contact.when->syntax, {});
            }
            if (!contact.path.empty()) {
                walk(contact.first.syntax, {});
            }
        }
        // A queue, as a chain of definitions can be far longer than the stack is deep.
        for (std::size_t next = 0; next < queue_.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
            walk(model.definitions[queue_[next]].value.syntax, {});
        }
        return found_;
    }

private:
    // Each trigger is a handler of its own type, and so costs the reader compile time.
    static constexpr std::size_t most_triggers = 32;
    static constexpr std::size_t longest_argument = 10'000;

    void walk(const model::Syntax& syntax, Scope scope) {
        using Kind = model::Symbol::Kind;
        if (!found_.complete) {
            return;
        }
        for (const model::Syntax& child : syntax.children) {
            walk(child, scope);
        }
        const auto [kind, index] = syntax.symbol;
        if (kind == Kind::definition && !visited_[index]) {
            visited_[index] = true;
            queue_.push_back(index);
        } else if (kind == Kind::function) {
            const std::vector<Code> arguments = operands(syntax, scope);
            walk(printer_->model().functions[index].body, {arguments});
        } else if (kind == Kind::table) {
            const Code at = operands(syntax, scope).front();
            const std::string& table = printer_->names().free(printer_->model().graph.table(index).name);
            add({fmt::format("{}.between_knots({})", table, at.text), Binding::primary, at.reads});
        } else if (syntax.kind == model::Syntax::Kind::comparison) {
            add_differences(operands(syntax, scope));
        } else if (kind == Kind::builtin) {
            add_builtin(syntax, scope);
        }
    }

    void add_builtin(const model::Syntax& syntax, Scope scope) {
        const std::string& name = syntax.text;
        if (name == "sign" || name == "abs") {
            add(operands(syntax, scope).front());
        } else if (name == "min" || name == "max" || name == "clamp") {
            add_differences(operands(syntax, scope));
        } else if (name == "floor" || name == "mod") {
            const std::vector<Code> parts = operands(syntax, scope);
            Reads reads = parts.front().reads;
            reads |= parts.back().reads;
            if (reads.time || reads.state) {
                add({fmt::format("std::sin({} * {}{})", printer_->helper("pi"), parts[0].as(Binding::unary),
                                 name == "mod" ? " / " + parts[1].as(Binding::unary) : ""),
                     Binding::primary, reads});
            }
        }
    }

    void add_differences(const std::vector<Code>& parts) {
        for (std::size_t i = 0; i < parts.size() && found_.complete; ++i) {
            for (std::size_t j = i + 1; j < parts.size(); ++j) {
                Code difference{parts[i].as(Binding::sum) + " - " + parts[j].as(Binding::product),
                                Binding::sum, parts[i].reads};
                difference.reads |= parts[j].reads;
                add(std::move(difference));
            }
        }
    }

    std::vector<Code> operands(const model::Syntax& syntax, Scope scope) {
        std::vector<Code> codes;
        for (const model::Syntax& child : syntax.children) {
            codes.push_back(printer_->code(child, scope));
            found_.complete = found_.complete && codes.back().text.size() <= longest_argument;
        }
        return codes;
    }

    void add(Code trigger) {
        const bool moves = trigger.reads.time || trigger.reads.state;
        if (!moves ||
            std::ranges::find(found_.triggers, trigger.text, &Code::text) != found_.triggers.end()) {
            return;
        }
        if (found_.triggers.size() == most_triggers) {
            found_.complete = false;
        } else {
            found_.triggers.push_back(std::move(trigger));
        }
    }

    Printer* printer_;
    std::vector<bool> visited_;
    std::vector<std::size_t> queue_;
    Switches found_;
};

} // namespace

Switches find_switches(Printer& printer) {
    return SwitchFinder{printer}.find();
}

} // namespace stepwell::exporter
