#include "engine/interpreter/bytecode.hpp"
#include "model/graph/elementary.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stepwell::engine {
namespace {

/// `otherwise` computes what isn't plain arithmetic.
template <std::floating_point T>
[[gnu::always_inline]] inline T arithmetic(model::Op op, const T& a, const T& b, const T& c,
                                           const auto& otherwise) {
    switch (op) {
#define STEPWELL_ENTRY(name, ...)                                                                            \
    case model::Op::name: return model::value_of<model::Op::name, model::ScalarMath<T>>(a, b, c);
        STEPWELL_ARITHMETIC(STEPWELL_ENTRY)
#undef STEPWELL_ENTRY
    default: return otherwise();
    }
}

} // namespace

template <std::floating_point T>
T operate(model::Op op, const model::LookupTable* table, T a, T b, T c) {
    return arithmetic(op, a, b, c, [&] {
        return table != nullptr ? static_cast<T>(model::table_operation(*table, op, a, b))
                                : model::elementary(op, a, b);
    });
}

template <std::floating_point T>
Interpreter<T>::Interpreter(std::shared_ptr<const Program> program)
    : program_(std::move(program)), registers_(program_->registers) {
    for (const Program::Constant& constant : program_->constants)
        registers_[constant.to] = static_cast<T>(constant.value);
}

template <std::floating_point T>
void Interpreter<T>::run(const std::vector<Instruction>& code, TableMiss& suspect) {
    T* const r = registers_.data();
    for (const Instruction& at : code) {
        r[at.result] = arithmetic(at.op, r[at.a], r[at.b], r[at.c], [&] {
            const T value = operate(at.op, at.table, r[at.a], r[at.b], r[at.c]);
            if (at.op == model::Op::table_value && std::isnan(value) && !std::isnan(r[at.a]))
                suspect = {.table = at.table, .at = r[at.a]};
            return value;
        });
    }
}

template <std::floating_point T>
void Interpreter<T>::set_up() {
    setup_suspect_ = {};
    run(program_->setup, setup_suspect_);
    stale_ = false;
}

template <std::floating_point T>
void Interpreter<T>::evaluate(double t, const T* state, T* outputs) {
    if (program_->loops)
        return loops_.evaluate(*program_->loops, t, state, outputs);
    const Program& program = *program_;
    const T* const r = prepared();
    registers_[Program::time] = static_cast<T>(t);
    for (const Program::Input input : program.state)
        registers_[input.to] = state[input.index];
    TableMiss suspect = setup_suspect_;
    run(program.body, suspect);
    for (const Register output : program.outputs)
        *outputs++ = r[output];
    // A miss in a branch that wasn't taken does no harm.
    const auto spoiled = [&](Register output) { return std::isnan(r[output]); };
    if (suspect.table != nullptr && std::ranges::any_of(program.outputs, spoiled))
        miss_ = TableMiss{.table = suspect.table, .at = suspect.at, .t = r[Program::time]};
}

template float operate(model::Op, const model::LookupTable*, float, float, float);
template double operate(model::Op, const model::LookupTable*, double, double, double);
template class Interpreter<float>;
template class Interpreter<double>;

} // namespace stepwell::engine
