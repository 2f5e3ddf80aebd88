// Whole routines for the System V calling convention, and the memory that they run in.
#include "engine/native/assemble.hpp"
#include "engine/native/x86_allocator.hpp"

#include <stdexcept>

namespace stepwell::engine::native {
namespace {

/// A small share of any thread's stack.
constexpr std::int32_t largest_frame = 256 * 1024;

/// An instruction that asmjit refuses is a fault of ours, and must never be skipped.
struct Thrower final : asmjit::ErrorHandler {
    void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
        throw std::logic_error(message);
    }
};

/// The memory is writable and then executable, never both.
Routine install(const asmjit::CodeBuffer& code) {
    namespace memory = asmjit::VirtMem;
    const std::size_t size = code.size();
    void* start = nullptr;
    if (memory::alloc(&start, size, memory::MemoryFlags::kAccessRW) != asmjit::kErrorOk)
        return {};
    std::shared_ptr<void> owned(start, [size](void* pages) { memory::release(pages, size); });
    std::ranges::copy(code, static_cast<std::uint8_t*>(start));
    if (memory::protect(start, size, memory::MemoryFlags::kAccessRX) != asmjit::kErrorOk)
        return {};
    return {.entry = std::bit_cast<decltype(Routine::entry)>(start), .memory = std::move(owned)};
}

} // namespace

Routine assemble(const Loop& loop, std::size_t scalar_bytes) {
    Thrower thrower;
    asmjit::CodeHolder code;
    code.init(asmjit::Environment::host());
    code.setErrorHandler(&thrower);
    x86::Assembler out(&code);
    X86Writer writer(out, scalar_bytes, loop);
    const Listing listing = loop.listing.interleaved(std::max<std::size_t>(loop.vectors, 1), loop.width);
    const bool repeats = loop.stride != 0;

    out.endbr64();
    out.push(x86::rbp);
    out.mov(x86::rbp, x86::rsp);
    out.push(X86Writer::table);
    out.mov(X86Writer::table, x86::rdi);
    if (repeats) {
        out.push(X86Writer::moved);
        out.xor_(X86Writer::moved, X86Writer::moved);
        out.imul(x86::rsi, x86::rsi, scalar_bytes);
        out.push(x86::rsi);
    }
    const std::size_t frame_size_at = out.offset();
    out.long_().sub(x86::rsp, 0);
    out.and_(x86::rsp, -64);
    const asmjit::Label top = out.newLabel();
    out.bind(top);
    X86Allocator(writer, listing).write();
    if (repeats) {
        out.add(X86Writer::moved, loop.stride * scalar_bytes);
        out.cmp(X86Writer::moved, x86::ptr(x86::rbp, -24));
        out.jb(top);
        out.mov(X86Writer::moved, x86::ptr(x86::rbp, -16));
    }
    if (loop.vectors != 0)
        out.vzeroupper();
    out.mov(X86Writer::table, x86::ptr(x86::rbp, -8));
    out.leave();
    out.ret();
    writer.write_constants();
    out.setOffset(frame_size_at);
    out.long_().sub(x86::rsp, writer.frame_bytes());
    return writer.frame_bytes() <= largest_frame ? install(code.textSection()->buffer()) : Routine{};
}

std::string_view obstacle(const InstructionSet& set) {
    if (&set != &avx2_set && &set != &avx512_set)
        return "machine code needs AVX2";
    static const bool allowed = assemble(Loop{}, sizeof(double)).entry != nullptr;
    return allowed ? "" : "the system forbids new machine code";
}

} // namespace stepwell::engine::native
