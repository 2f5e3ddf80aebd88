#include "model/method/update_builder.hpp"

#include "model/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

using LineKind = UpdateLine::Kind;

bool is_unit(const Term& term) {
    return term.coefficient == Coefficient{};
}

std::optional<Operand> lone_operand(const Terms& terms) {
    return terms.size() == 1 && is_unit(terms.front()) ? std::optional(terms.front().operand) : std::nullopt;
}

bool all_on_second_side(const Terms& terms) {
    return std::ranges::all_of(terms, is_second_side, &Term::operand);
}

bool is_evaluation(const UpdateLine& line) {
    return line.kind == LineKind::evaluate;
}

bool evaluates_at(const UpdateLine& line, std::size_t slot, double fraction) {
    return is_evaluation(line) && slot_of(line.from) == slot && line.factor == 0 && line.fraction == fraction;
}

/// Takes out the terms that share the first one's factor, as many as one sum holds.
Terms take_group(Terms& terms) {
    Terms group;
    Terms others;
    for (const Term& term : terms) {
        const Coefficient& first = terms.front().coefficient;
        const bool alike = term.coefficient.power == first.power && term.coefficient.rest == first.rest;
        (alike && group.size() < detail::most_stages ? group : others).push_back(term);
    }
    terms = std::move(others);
    return group;
}

template <std::floating_point T>
detail::Terms<T> row_of(const Terms& group) {
    detail::Terms<T> row;
    for (const Term& term : group) {
        row.index[row.count] = term.operand;
        row.weight[row.count++] = static_cast<T>(term.coefficient.weight);
    }
    return row;
}

/// What rounding has lost means nothing once the state has been scaled or replaced.
void drop_broken_compensation(std::vector<UpdateLine>& lines, Operand state) {
    const auto replaces = [&](const UpdateLine& line) {
        return line.to == state && line.kind != LineKind::move;
    };
    if (std::ranges::any_of(lines, replaces))
        for (UpdateLine& line : lines)
            line.kind = line.to == state && line.kind == LineKind::move ? LineKind::add : line.kind;
}

} // namespace

UpdateBuilder::UpdateBuilder(Update& update, bool reads_velocity)
    : update_(update), reads_velocity_(reads_velocity) {
    factor_of(update.graph.input(Op::state));
}

auto UpdateBuilder::number_of(NodeId id) -> Number {
    while (numbers_.size() <= id) {
        const Number next = analyse(static_cast<NodeId>(numbers_.size()));
        numbers_.push_back(next);
    }
    return numbers_[id];
}

auto UpdateBuilder::analyse(NodeId id) -> Number {
    const Node node = update_.graph[id];
    const Number opaque{.coefficient = {.rest = id}, .fraction = {}};
    switch (node.op) {
    case Op::constant: return {{.weight = node.value}, {}};
    case Op::state: return {{.power = 1}, {}};
    case Op::time: return {opaque.coefficient, 0};
    case Op::negate: return {product(numbers_[node.args[0]].coefficient, {.weight = -1}, false), {}};
    case Op::multiply:
    case Op::divide: {
        const Coefficient a = numbers_[node.args[0]].coefficient;
        const Coefficient b = numbers_[node.args[1]].coefficient;
        constexpr int highest_power = 8;
        const bool splits = !b.rest || (!a.rest && node.op == Op::multiply);
        return splits && std::abs(a.power) + std::abs(b.power) <= highest_power
                   ? Number{product(a, b, node.op == Op::divide), {}}
                   : opaque;
    }
    case Op::add:
    case Op::subtract: {
        const bool swapped = node.op == Op::add && numbers_[node.args[1]].fraction;
        const std::optional<double> before = numbers_[node.args[swapped ? 1 : 0]].fraction;
        const Coefficient wait = numbers_[node.args[swapped ? 0 : 1]].coefficient;
        if (before && wait.power == 1 && !wait.rest)
            return {opaque.coefficient, *before + (node.op == Op::add ? wait.weight : -wait.weight)};
        return opaque;
    }
    default: return opaque;
    }
}

Coefficient UpdateBuilder::product(Coefficient a, const Coefficient& b, bool divide) {
    a.weight = divide ? a.weight / b.weight : a.weight * b.weight;
    a.power += divide ? -b.power : b.power;
    if (b.rest) {
        Graph& graph = update_.graph;
        a.rest = graph.apply(divide ? Op::divide : Op::multiply, a.rest.value_or(graph.constant(1)), *b.rest);
    }
    return a;
}

void UpdateBuilder::scale(Terms& terms, NodeId number, bool divide) {
    const Coefficient by = number_of(number).coefficient;
    for (Term& term : terms) {
        term.coefficient = product(term.coefficient, by, divide);
        if (!std::isfinite(term.coefficient.weight))
            throw InputError("this makes a coefficient that is not finite");
    }
}

std::size_t UpdateBuilder::factor_of(NodeId node) {
    const auto index = std::ranges::find(update_.factors, node) - update_.factors.begin();
    if (index == std::ssize(update_.factors))
        update_.factors.push_back(node);
    return static_cast<std::size_t>(index);
}

std::size_t UpdateBuilder::factor_of(const Coefficient& coefficient) {
    Graph& graph = update_.graph;
    const NodeId power = coefficient.power == 0
                             ? graph.constant(1)
                             : graph.power(update_.factors.front(), graph.constant(coefficient.power));
    return factor_of(coefficient.rest ? graph.multiply(power, *coefficient.rest) : power);
}

void UpdateBuilder::push(UpdateLine line) {
    if (program_.start.size() + program_.step.size() >= most_update_lines)
        throw InputError(fmt::format("a method may make at most {} sums and evaluations", most_update_lines));
    line.origin = origin_;
    lines_->push_back(line);
}

Operand UpdateBuilder::write_fresh(const Terms& terms) {
    const Operand to = fresh_operand(update_.second_order && all_on_second_side(terms));
    write(to, terms);
    return to;
}

/// A line has one factor, so x + h v + h^2/2 a is made as x + h (v + h/2 a): the state is rounded once.
void UpdateBuilder::write(Operand to, Terms terms, std::optional<Operand> state) {
    using Part = UpdateLine::Part;
    UpdateLine line{.to = to};
    if (update_.second_order) {
        line.part = !is_second_side(to)         ? Part::position
                    : all_on_second_side(terms) ? Part::kicked
                                                : Part::velocity;
    }
    update_.needs_pairs = update_.needs_pairs || line.part == Part::velocity;

    auto base =
        std::ranges::find_if(terms, [&](const Term& term) { return is_unit(term) && term.operand == state; });
    line.kind = base != terms.end() ? LineKind::move : LineKind::add;
    base = base != terms.end() ? base : std::ranges::find_if(terms, is_unit);
    const bool has_base = base != terms.end();
    if (has_base) {
        line.from = base->operand;
        terms.erase(base);
    }

    Terms others = terms;
    Terms group = take_group(others);
    if (!others.empty() && has_base) {
        const auto power_of = [](const Term& term) { return term.coefficient.power; };
        const int least = power_of(std::ranges::min(terms, {}, power_of));
        for (Term& term : terms)
            term.coefficient.power -= least;
        group = {{write_fresh(terms), {.power = least}}};
    } else if (!others.empty()) {
        line.from = write_fresh(others);
    } else if (!has_base) {
        line.kind = LineKind::sum;
    }
    line.factor = group.empty() ? 0 : factor_of(group.front().coefficient);
    line.rows = {row_of<float>(group), row_of<double>(group)};
    push(line);
}

Operand UpdateBuilder::evaluate(NodeId time, const Terms& x, const std::optional<Terms>& v) {
    const bool needs_v = v && reads_velocity_;
    std::optional<Operand> at = lone_operand(x);
    if (!at || is_second_side(*at) || (needs_v && lone_operand(*v) != operand_of(slot_of(*at), true))) {
        at = operand_of(stage_slot, false);
        write(*at, x);
        if (needs_v)
            write(operand_of(stage_slot, true), *v);
    }
    const std::optional<double> fraction = number_of(time).fraction;
    // Index 0 means "by the fraction", so a time of just h gets an entry of its own.
    if (!fraction)
        update_.factors.push_back(time);
    const Operand to = fresh_operand(v.has_value());
    push({.kind = LineKind::evaluate,
          .part = v ? UpdateLine::Part::kicked : UpdateLine::Part::whole,
          .to = to,
          .from = *at,
          .factor = fraction ? 0 : update_.factors.size() - 1,
          .fraction = fraction.value_or(0)});
    return to;
}

Operand UpdateBuilder::hold(const Terms& terms) {
    const std::optional<Operand> same = lone_operand(terms);
    return same && slot_of(*same) != end_slot ? *same : write_fresh(terms);
}

Operand UpdateBuilder::assign(Operand state, const Terms& terms) {
    const Operand to = operand_of(end_slot, is_second_side(state));
    write(to, terms, state);
    return to;
}

Operand UpdateBuilder::keep(const Terms& first_value) {
    return write_fresh(first_value);
}

void UpdateBuilder::begin_step() {
    lines_ = &program_.step;
    first_step_slot_ = slots_;
}

void UpdateBuilder::drop_unused(std::vector<UpdateLine>& lines, std::vector<bool> needed) const {
    for (std::size_t i = lines.size(); i-- > 0;) {
        const UpdateLine& line = lines[i];
        if (!needed[line.to]) {
            lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(i));
            continue;
        }
        needed[line.to] = false;
        if (line.kind != LineKind::sum)
            needed[line.from] = true;
        if (is_evaluation(line) && update_.second_order && reads_velocity_)
            needed[line.from + 1] = true;
        for (std::size_t j = 0; j < line.terms<double>().count; ++j)
            needed[line.terms<double>().index[j]] = true;
    }
}

/// A force of the position alone, evaluated at the step's last position, is the next step's first.
void UpdateBuilder::reuse_last_evaluation() {
    std::vector<UpdateLine>& step = program_.step;
    const auto first =
        std::ranges::find_if(step, [](const UpdateLine& line) { return evaluates_at(line, start_slot, 0); });
    const auto last = std::find_if(step.rbegin(), step.rend(), [](const UpdateLine& line) {
        return evaluates_at(line, end_slot, 1) || line.to == operand_of(end_slot, false);
    });
    if (first != step.end() && last != step.rend() && is_evaluation(*last)) {
        program_.kept.push_back({first->to, last->to});
        program_.start.push_back(*first);
        step.erase(first);
    }
}

UpdateProgram UpdateBuilder::finish(const std::vector<UpdateProgram::Kept>& kept) {
    for (auto [now, next] : kept) {
        if (next == now)
            continue;
        // Passing it on swaps two slots, so it needs one to itself.
        if (slot_of(next) < first_step_slot_ || is_second_side(next) != is_second_side(now) ||
            std::ranges::count(program_.kept, next, &UpdateProgram::Kept::next) != 0) {
            const Operand source = std::exchange(next, fresh_operand(is_second_side(now)));
            write(next, {{source}});
        }
        program_.kept.push_back({now, next});
    }

    std::vector<bool> results(2 * slots_);
    for (const bool second_side : {false, true}) {
        results[operand_of(end_slot, second_side)] = true;
        drop_broken_compensation(program_.step, operand_of(end_slot, second_side));
    }
    for (const UpdateProgram::Kept& value : program_.kept)
        results[value.next] = true;
    drop_unused(program_.step, results);
    if (kept.empty() && update_.second_order && !reads_velocity_)
        reuse_last_evaluation();
    program_.start_evaluations =
        static_cast<std::size_t>(std::ranges::count_if(program_.start, is_evaluation));
    program_.evaluations = static_cast<std::size_t>(std::ranges::count_if(program_.step, is_evaluation));
    update_.slots = std::max(update_.slots, slots_);
    return std::move(program_);
}

} // namespace stepwell::model
