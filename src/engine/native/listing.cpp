#include "engine/native/listing.hpp"

#include "engine/native/schedule.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::engine::native {

Value Listing::append(const Line& line) {
    lines_.push_back(line);
    return static_cast<Value>(lines_.size() - 1);
}

Value Listing::multiply(Value a, Value b) {
    if (is_one(a) || is_one(b))
        return is_one(a) ? b : a;
    return make(Code::multiply, a, b);
}

Value Listing::condition(Code comparison, Value a, Value b) {
    const Value mask = make(comparison, a, b);
    return make(Code::bit_and, mask, constant(1));
}

Value Listing::mask_of(Value condition) {
    if (const Line& line = lines_[condition]; line.code == Code::bit_and && is_one(line.operands[1]))
        return line.operands[0];
    return make(Code::not_equal, condition, constant(0));
}

Value Listing::apply(model::Op op, Value a, Value b, Value c, const model::LookupTable* table) {
    using model::Op;
    switch (op) {
    case Op::negate: return make(Code::bit_xor, a, constant(-0.0));
    case Op::add: return add(a, b);
    case Op::subtract: return subtract(a, b);
    case Op::multiply: return multiply(a, b);
    case Op::divide: return make(Code::divide, a, b);
    case Op::sqrt: return make(Code::sqrt, a);
    case Op::abs: return make(Code::bit_and_not, constant(-0.0), a);
    case Op::floor: return make(Code::floor, a);
    case Op::less: return condition(Code::less, a, b);
    case Op::less_equal: return condition(Code::less_equal, a, b);
    case Op::equal: return condition(Code::equal, a, b);
    case Op::logical_not: return condition(Code::equal, a, constant(0));
    case Op::logical_and: return make(Code::bit_and, mask_of(a), b);
    case Op::logical_or: return apply(Op::select, a, constant(1), b);
    case Op::select: return make(Code::blend, c, b, mask_of(a));
    default:
        return append(
            {.code = Code::call, .op = op, .operands = {a, model::arity(op) == 2 ? b : a}, .table = table});
    }
}

std::vector<bool> Listing::needed() const {
    std::vector<bool> needs(lines_.size());
    for (const Store& store : stores_)
        needs[store.value] = true;
    for (std::size_t i = lines_.size(); i-- > 0;)
        for (std::size_t k = 0; needs[i] && k < operand_count(lines_[i].code); ++k)
            needs[lines_[i].operands[k]] = true;
    return needs;
}

Listing Listing::interleaved(std::size_t copies, std::size_t width) const {
    const auto shifted = [&](Place place, std::size_t copy) {
        place.offset += place.spacing * static_cast<std::ptrdiff_t>(copy * width);
        return place;
    };
    Listing all;
    all.lines_.reserve(copies * lines_.size());
    std::vector<Value> first(lines_.size());
    std::vector<bool> differs(lines_.size()); // from copy to copy
    const auto copy_of = [&](Value value, std::size_t copy) {
        return first[value] + static_cast<Value>(differs[value] ? copy : 0);
    };
    for (const Value i : schedule(*this, copies)) {
        const Line& line = lines_[i];
        const std::span operands(line.operands.data(), operand_count(line.code));
        first[i] = static_cast<Value>(all.lines_.size());
        differs[i] = line.code == Code::load
                         ? line.place.spacing != 0
                         : std::ranges::any_of(operands, [&](Value operand) { return differs[operand]; });
        for (std::size_t copy = 0; copy < (differs[i] ? copies : 1); ++copy) {
            Line& made = all.lines_.emplace_back(line);
            made.place = shifted(line.place, copy);
            for (std::size_t k = 0; k < operands.size(); ++k)
                made.operands[k] = copy_of(operands[k], copy);
        }
    }
    for (const Store& store : stores_)
        for (std::size_t copy = 0; copy < copies; ++copy)
            all.store(shifted(store.place, copy), copy_of(store.value, copy));
    std::ranges::sort(all.stores_, {}, &Store::value);
    return all;
}

InlinedProgram::InlinedProgram(Listing& listing, const Program& program, std::uint32_t array,
                               std::size_t lanes)
    : listing_(&listing), program_(&program), registers_(program.registers) {
    for (std::size_t i = 0; i < registers_.size(); ++i)
        registers_[i] = listing.load({.array = array, .offset = static_cast<std::ptrdiff_t>(i * lanes)});
    for (const Program::Constant& constant : program.constants)
        registers_[constant.to] = listing.constant(constant.value);
}

void InlinedProgram::evaluate(Value t, std::span<const Value> state, std::span<Value> outputs) {
    std::vector<Value>& r = registers_;
    r[Program::time] = t;
    for (const Program::Input input : program_->state)
        r[input.to] = state[input.index];
    for (const Instruction& at : program_->body)
        r[at.result] = listing_->apply(at.op, r[at.a], r[at.b], r[at.c], at.table);
    std::ranges::transform(program_->outputs, outputs.begin(), [&](Register output) { return r[output]; });
}

Loop over_lanes(Listing listing, std::size_t lanes, std::size_t width) {
    if (lanes == 1)
        return {.listing = std::move(listing)};
    const std::vector<bool> needs = listing.needed();
    std::size_t work = 0;
    for (std::size_t i = 0; i < needs.size(); ++i)
        work += needs[i] && operand_count(listing.lines()[i].code) != 0 ? 1 : 0;
    // Long code has enough to do without copies, and with them would outgrow the processor's caches.
    std::size_t vectors = work <= 300 ? 4 : work <= 2000 ? 2 : 1;
    while (lanes % (vectors * width) != 0)
        vectors /= 2;
    return {.listing = std::move(listing), .vectors = vectors, .width = width, .stride = vectors * width};
}

} // namespace stepwell::engine::native
