// Threaded code: each instruction's handler jumps to the next one's.
#include "engine/bytecode.hpp"
#include "engine/table_operation.hpp"
#include "model/elementary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace stepwell::engine {

template <std::floating_point T>
struct Interpreter<T>::Handlers {
    using Handler = void (*)(const Instruction*, T*, Interpreter&);

    static T sqrt(T a) { return std::sqrt(a); }
    static T abs(T a) { return std::abs(a); }
    static T floor(T a) { return std::floor(a); }
    template <model::Op Which>
    static T elementary(T a, T b) {
        return model::elementary(Which, a, b);
    }

    template <std::uint32_t Code>
    static void handle(const Instruction* at, T* r, Interpreter& self) {
        if constexpr (computes<Code>) {
            r[at->result] =
                Arithmetic<Handlers, T>::template compute<Code>(r[at->a], r[at->b], r[at->c], r[at->d]);
            dispatch(at + 1, r, self);
        } else if constexpr (reads_table<Code>) {
            const T a = r[at->a];
            const double value = table_operation(*self.program_->tables[at->d], model::Op(Code), a, r[at->b]);
            if (model::Op(Code) == model::Op::table_value && std::isnan(value) && !std::isnan(a)) {
                self.suspect_ = TableMiss{.table = at->d, .at = a};
            }
            r[at->result] = static_cast<T>(value);
            dispatch(at + 1, r, self);
        }
    }

    template <std::uint32_t... Code>
    static constexpr std::array<Handler, code_count> list(std::integer_sequence<std::uint32_t, Code...>) {
        return {&handle<Code>...};
    }

    [[gnu::always_inline]] static void dispatch(const Instruction* at, T* r, Interpreter& self) {
        static constexpr auto handlers = list(std::make_integer_sequence<std::uint32_t, code_count>{});
        handlers[at->code](at, r, self);
    }

    static void run_all(const std::vector<Instruction>& code, Interpreter& self) {
        for (std::size_t first = 0; first < code.size(); first += Program::run_length + 1) {
            dispatch(&code[first], self.registers_.data(), self);
        }
    }
};

template <std::floating_point T>
Interpreter<T>::Interpreter(std::shared_ptr<const Program> program)
    : program_(std::move(program)), registers_(program_->registers),
      plain_(program_->body.size() <= Program::run_length + 1 && program_->tables.empty()) {
    for (const Program::Constant& constant : program_->constants) {
        registers_[constant.to] = static_cast<T>(constant.value);
    }
}

template <std::floating_point T>
void Interpreter<T>::run(double t) {
    registers_[Program::time] = static_cast<T>(t);
    if (stale_ || !plain_) {
        run_with_care(t);
    } else {
        Handlers::dispatch(program_->body.data(), registers_.data(), *this);
    }
}

template <std::floating_point T>
[[gnu::noinline]] void Interpreter<T>::run_with_care(double t) {
    suspect_.reset();
    if (std::exchange(stale_, false)) {
        Handlers::run_all(program_->setup, *this);
    }
    Handlers::run_all(program_->body, *this);
    // A miss in a branch that wasn't taken does no harm.
    const auto spoiled = [this](Register output) { return std::isnan(registers_[output]); };
    if (suspect_ && std::ranges::any_of(program_->outputs, spoiled)) {
        miss_ = TableMiss{.table = suspect_->table, .at = suspect_->at, .t = t};
    }
}

template class Interpreter<float>;
template class Interpreter<double>;

} // namespace stepwell::engine
