#include "engine/interpreter/simd.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "engine/native/assemble.hpp"
#include "model/error.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

namespace stepwell::engine {
namespace {

/// Widest first.
std::vector<const InstructionSet*> usable_sets() {
    std::vector<const InstructionSet*> sets;
#if STEPWELL_X86_64
    if (__builtin_cpu_supports("avx512f"))
        sets.push_back(&avx512_set);
    if (__builtin_cpu_supports("avx2"))
        sets.push_back(&avx2_set);
    sets.push_back(&sse2_set);
#endif
    sets.push_back(&portable_set);
    return sets;
}

const InstructionSet& choose_set() {
    const char* const wanted = std::getenv("STEPWELL_SIMD");
    if (wanted == nullptr || *wanted == '\0')
        return *usable_sets().front();
    if (const InstructionSet* set = find_instruction_set(wanted))
        return *set;
    std::string names;
    for (const InstructionSet* set : usable_sets()) {
        names += names.empty() ? "" : ", ";
        names += set->name;
    }
    throw model::InputError("STEPWELL_SIMD is " + model::in_quotes(wanted) +
                            ", but the instruction sets on this CPU are " + names);
}

} // namespace

const InstructionSet* find_instruction_set(std::string_view name) {
    const auto same_letter = [](char typed, char lower) {
        return (typed >= 'A' && typed <= 'Z' ? typed - 'A' + 'a' : typed) == lower;
    };
    for (const InstructionSet* set : usable_sets())
        if (std::ranges::equal(name, std::string_view(set->name), same_letter))
            return set;
    return nullptr;
}

const InstructionSet& chosen_instruction_set() {
    static const InstructionSet& chosen = choose_set();
    return chosen;
}

std::string evaluator_in_use() {
    const std::string_view obstacle = native::obstacle(chosen_instruction_set());
    return obstacle.empty() ? "machine code" : "interpreter (" + std::string(obstacle) + ")";
}

std::string_view instruction_set() {
    return chosen_instruction_set().name;
}

} // namespace stepwell::engine
