// Threaded code: each instruction's handler jumps to the next one's.
#include "engine/interpreter/bytecode.hpp"
#include "model/graph/elementary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace stepwell::engine {

template <std::floating_point T>
struct Interpreter<T>::Handlers {
    template <std::uint32_t Code, std::uint32_t Shortcut>
    [[gnu::always_inline]] static T compute(const Instruction& at, const T* r, T latest, T earlier) {
        constexpr bool fused = Code >= first_fused;
        const T a = Shortcut >= 3 ? latest : r[at.a];
        const T other = Shortcut % 3 == 1 ? latest : Shortcut % 3 == 2 ? earlier : r[fused ? at.c : at.b];
        return Arithmetic<model::ScalarMath<T>, T>::template compute<Code>(a, fused ? r[at.b] : other,
                                                                           fused ? other : r[at.c], r[at.d]);
    }

    static T read_table(model::Op op, const Instruction& at, const T* r, Interpreter& self) {
        const double value = model::table_operation(*self.program_->tables[at.d], op, r[at.a], r[at.b]);
        if (op == model::Op::table_value && std::isnan(value) && !std::isnan(r[at.a]))
            self.suspect_ = TableMiss{.table = at.d, .at = r[at.a], .t = r[Program::time]};
        return static_cast<T>(value);
    }

    template <std::uint32_t Code, std::uint32_t Shortcut, Ending Then>
    static void handle(const Instruction* at, T* r, T* outputs, Interpreter& self, T latest, T earlier) {
        if constexpr (computes<Code> || reads_table<Code>) {
            T result{};
            if constexpr (computes<Code>)
                result = compute<Code, Shortcut>(*at, r, latest, earlier);
            else
                result = read_table(model::Op(Code), *at, r, self);
            r[at->result] = result;
            if constexpr (Then != Ending::next)
                outputs[at->output] = result;
            if constexpr (Then != Ending::output_and_halt)
                handler_of(at[1])(at + 1, r, outputs, self, result, latest);
        }
    }

    /// The inverse of `handler_index`.
    template <std::uint32_t N>
    static constexpr Handler handler_numbered() {
        constexpr std::uint32_t code = N / ending_count / shortcut_count;
        constexpr std::uint32_t shortcut = takes_shortcuts(code) ? N / ending_count % shortcut_count : 0;
        return handle<code, shortcut, Ending(N % ending_count)>;
    }

    template <std::uint32_t... N>
    static constexpr std::array<Handler, sizeof...(N)>
    list(std::integer_sequence<std::uint32_t, N...> /*all*/) {
        return {handler_numbered<N>()...};
    }

    [[gnu::always_inline]] static Handler handler_of(const Instruction& at) {
        static constexpr auto handlers =
            list(std::make_integer_sequence<std::uint32_t, handler_index(code_count, 0, Ending::next)>{});
        return handlers[at.handler];
    }

    static void run_all(const std::vector<Instruction>& code, T* outputs, Interpreter& self) {
        for (std::size_t first = 0; first < code.size(); first += Program::run_length + 1)
            handler_of(code[first])(&code[first], self.registers_.data(), outputs, self, 0, 0);
    }
};

template <std::floating_point T>
Interpreter<T>::Interpreter(std::shared_ptr<const Program> program)
    : program_(std::move(program)), body_(program_->body.data()),
      copies_(!program_->passed.empty() || !program_->gathered.empty()), registers_(program_->registers) {
    for (const Program::Constant& constant : program_->constants)
        registers_[constant.to] = static_cast<T>(constant.value);
}

template <std::floating_point T>
void Interpreter<T>::run_with_care(const Instruction* body, T* registers, T* outputs, Interpreter& self,
                                   T /*latest*/, T /*earlier*/) {
    const Program& program = *self.program_;
    self.suspect_.reset();
    if (std::exchange(self.stale_, false))
        Handlers::run_all(program.setup, outputs, self);
    Handlers::run_all(program.body, outputs, self);
    // A miss in a branch that wasn't taken does no harm.
    const auto spoiled = [&](Register output) { return std::isnan(registers[output]); };
    if (self.suspect_ && std::ranges::any_of(program.outputs, spoiled))
        self.miss_ = self.suspect_;
    if (program.body.size() <= Program::run_length + 1 && program.tables.empty())
        self.entry_ = Handlers::handler_of(*body);
}

template class Interpreter<float>;
template class Interpreter<double>;

} // namespace stepwell::engine
