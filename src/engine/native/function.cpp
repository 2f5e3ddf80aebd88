#include "engine/native/function.hpp"

#include "engine/native/assemble.hpp"

#include <bit>

namespace stepwell::engine::native {
namespace {

/// The arrays are in the order of `Body::run`.
Listing list_body(const Program& program, std::size_t lanes) {
    Listing listing;
    const auto row = [&](std::uint32_t array, std::size_t i) {
        return Place{.array = array, .offset = static_cast<std::ptrdiff_t>(i * lanes)};
    };
    std::vector<Value> state;
    for (const Program::Input input : program.state) {
        state.resize(std::max<std::size_t>(state.size(), input.index + 1));
        state[input.index] = listing.load(row(2, input.index));
    }
    std::vector<Value> outputs(program.outputs.size());
    InlinedProgram(listing, program, 0, lanes).evaluate(listing.load(row(1, 0)), state, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
        listing.store(row(3, i), outputs[i]);
    return listing;
}

} // namespace

template <std::floating_point T>
bool Body<T>::find(const Program& program) {
    if (lazy_ == nullptr)
        lazy_ = &program.routines.find({sizeof(T), lanes_, std::bit_cast<std::uintptr_t>(set_)});
    routine_ = lazy_->get([&] {
        if (program.loops || !obstacle(*set_).empty())
            return Routine{};
        return assemble(over_lanes(list_body(program, lanes_), lanes_, kernels_of<T>(*set_).width),
                        sizeof(T));
    });
    return routine_ != nullptr;
}

template class Body<float>;
template class Body<double>;

} // namespace stepwell::engine::native
