#include "engine/native/kernel.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "engine/interpreter/simd.hpp"
#include "engine/native/assemble.hpp"

#include <set>

namespace stepwell::engine::native {

Routine assemble_kernel(const Program& body, std::size_t scalar_bytes, std::span<const Program::Input> terms,
                        std::span<const Register> uniform) {
    const InstructionSet& set = chosen_instruction_set();
    if (!obstacle(set).empty())
        return {};
    Listing listing;
    const auto row = [&](Register index) { return Place{.array = index, .moves = terms.empty()}; };
    std::vector<Value> values(body.registers, listing.constant(0));
    for (const Program::Constant& constant : body.constants)
        values[constant.to] = listing.constant(constant.value);
    for (const Program::Input input : body.state)
        values[input.to] = listing.load(row(input.to));
    for (const Register input : uniform)
        values[input] = listing.load({.array = input, .spacing = 0, .moves = false});
    for (std::ptrdiff_t offset = 0; const Program::Input term : terms)
        values[term.to] =
            listing.load({.array = static_cast<Register>(body.registers), .offset = offset++, .spacing = 0});
    const std::set<Register> outputs(body.outputs.begin(), body.outputs.end());
    for (const Instruction& at : body.body) {
        values[at.result] = listing.apply(at.op, values[at.a], values[at.b], values[at.c], at.table);
        if (outputs.contains(at.result))
            listing.store(row(at.result), values[at.result]);
    }
    const std::size_t width = scalar_bytes == sizeof(float) ? set.float32.width : set.float64.width;
    Loop loop = over_lanes(std::move(listing), lane_group, width);
    if (!terms.empty())
        loop = {std::move(loop.listing), lane_group / width, width, terms.size()};
    return assemble(loop, scalar_bytes);
}

} // namespace stepwell::engine::native
