// Choosing an operation, and passing its result on through memory, cost more than doing it. So nearly all
// arithmetic becomes one operation, a * b + c * d, in which each part is rounded: a sum is a * 1 + c * 1, and
// a product a * b + -0 * 1. Operations that don't wait for each other are put side by side.
#include "engine/native/interpret.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::engine::native {
namespace {

using model::Op;

/// With s = a * b + c * d, `Op::add` is s, `Op::sqrt` its root and `Op::divide` e / s. Any other is the
/// graph's operation on a, b and c.
struct Operation {
    Op op = Op::add;
    std::array<Value, 5> operands{};
    Value line = 0;
    const model::LookupTable* table = nullptr;
};

/// The values `one`, `one` + 1 and `one` + 2 are 1, -1 and -0. A mask is 1 or 0.
Operation operation_of(const std::vector<Line>& lines, Value line, Value one) {
    const auto factors = [&](Value value) {
        const auto [a, b, unused] = lines[value].operands;
        if (lines[value].code == Code::bit_xor)
            return std::pair(a, one + 1);
        return lines[value].code == Code::multiply ? std::pair(a, b) : std::pair(value, one);
    };
    const auto of_sum = [&](Op op, Value sum, Value e) {
        const auto [left, right, unused] = lines[sum].operands;
        const bool adds = lines[sum].code == Code::add;
        const bool subtracts = lines[sum].code == Code::subtract;
        const auto [a, b] = factors(adds || subtracts ? left : sum);
        const auto [c, d] = adds        ? factors(right)
                            : subtracts ? std::pair(right, one + 1)
                                        : std::pair(one + 2, one);
        return Operation{op, {a, b, c, d, e}, line};
    };
    const auto plain = [&](Op op, Value a, Value b, Value c) {
        return Operation{op, {a, b, c, one, one}, line, lines[line].table};
    };
    const auto [a, b, c] = lines[line].operands;
    switch (lines[line].code) {
    case Code::divide: return of_sum(Op::divide, b, a);
    case Code::sqrt: return of_sum(Op::sqrt, a, one);
    case Code::floor: return plain(Op::floor, a, one, one);
    case Code::less: return plain(Op::less, a, b, one);
    case Code::less_equal: return plain(Op::less_equal, a, b, one);
    case Code::equal: return plain(Op::equal, a, b, one);
    case Code::not_equal: return plain(Op::logical_and, a, one, one);
    case Code::bit_and: return plain(Op::logical_and, a, b, one);
    case Code::bit_and_not: return plain(Op::abs, b, one, one);
    case Code::blend: return plain(Op::select, c, b, a);
    case Code::call: return plain(lines[line].op, a, b, one);
    default: return of_sum(Op::add, line, one);
    }
}

/// The registers are the constants, then the loads, then the operations' results.
template <std::floating_point T>
class Interpreted {
public:
    static constexpr std::size_t most_registers = 4096;

    explicit Interpreted(const Listing& listing) : stores_(listing.stores()) {
        const std::vector<Line>& lines = listing.lines();
        const std::vector<bool> needed = list_operations(lines);
        std::vector<Value> homes(lines.size());
        homes.insert(homes.end(), {0, 1, 2});
        for (Value i = 0; i < lines.size(); ++i) {
            if (needed[i] && lines[i].code == Code::constant) {
                homes[i] = static_cast<Value>(constants_.size());
                constants_.push_back(static_cast<T>(lines[i].constant));
            }
        }
        auto next = static_cast<Value>(constants_.size());
        for (Value i = 0; i < lines.size(); ++i) {
            if (needed[i] && lines[i].code == Code::load) {
                homes[i] = next++;
                loads_.push_back(lines[i].place);
            }
        }
        for (Operation& at : code_) {
            homes[at.line] = next++;
            for (Value& operand : at.operands)
                operand = homes[operand];
        }
        for (Listing::Store& store : stores_)
            store.value = homes[store.value];
    }

    [[nodiscard]] std::size_t registers() const { return constants_.size() + loads_.size() + code_.size(); }

    static void run(const void* const* arrays, std::size_t /*scalars*/, const void* memory) {
        const auto& self = *static_cast<const Interpreted*>(memory);
        T r[most_registers];
        T* result = std::ranges::copy(self.constants_, r).out;
        for (const Place& from : self.loads_)
            *result++ = static_cast<const T*>(arrays[from.array])[from.offset];
        for (const Operation& at : self.code_) {
            const auto& [a, b, c, d, e] = at.operands;
            const T sum = (r[a] * r[b]) + (r[c] * r[d]);
            if (at.op == Op::add) [[likely]]
                *result++ = sum;
            else if (at.op == Op::divide)
                *result++ = r[e] / sum;
            else if (at.op == Op::sqrt)
                *result++ = std::sqrt(sum);
            else
                *result++ = operate(at.op, at.table, r[a], r[b], r[c]);
        }
        for (const auto& [value, to] : self.stores_)
            const_cast<T*>(static_cast<const T*>(arrays[to.array]))[to.offset] = r[value];
    }

private:
    /// Gives, for each value, whether it is read.
    std::vector<bool> list_operations(const std::vector<Line>& lines) {
        const auto count = static_cast<Value>(lines.size());
        std::vector<bool> needed(count + constants_.size());
        for (const Listing::Store& store : stores_)
            needed[store.value] = true;
        std::vector<unsigned> lead(needed.size()); // the longest wait from each value to the end
        for (Value i = count; i-- > 0;) {
            if (!needed[i] || operand_count(lines[i].code) == 0)
                continue;
            const Operation& at = code_.emplace_back(operation_of(lines, i, count));
            lead[i] += at.op == Op::add ? 1 : 2;
            for (const Value operand : at.operands) {
                needed[operand] = true;
                lead[operand] = std::max(lead[operand], lead[i]);
            }
        }
        std::ranges::sort(code_, std::greater(),
                          [&](const Operation& at) { return std::pair(lead[at.line], at.line); });
        return needed;
    }

    std::vector<T> constants_{1, -1, -T{0}};
    std::vector<Place> loads_;
    std::vector<Operation> code_;
    std::vector<Listing::Store> stores_;
};

} // namespace

template <std::floating_point T>
Routine interpret(const Listing& listing) {
    auto code = std::make_shared<Interpreted<T>>(listing);
    if (code->registers() > Interpreted<T>::most_registers)
        return {};
    return {.entry = Interpreted<T>::run, .memory = std::move(code)};
}

template Routine interpret<float>(const Listing&);
template Routine interpret<double>(const Listing&);

} // namespace stepwell::engine::native
