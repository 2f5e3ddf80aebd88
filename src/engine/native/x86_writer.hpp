// Writes single instructions of AVX2, or of AVX-512F for vectors of 64 bytes, and knows where memory is.
#pragma once

#include "engine/interpreter/block_kernels.hpp"
#include "engine/native/listing.hpp"

#include <asmjit/x86.h>

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <vector>

namespace stepwell::engine::native {

namespace x86 = asmjit::x86;

/// Spilled values are in the frame, at rsp.
class X86Writer {
public:
    static constexpr x86::Gp table = x86::rbx; ///< of the arrays
    static constexpr x86::Gp moved = x86::r12; ///< the bytes that the loop has gone on by

    X86Writer(x86::Assembler& out, std::size_t scalar_bytes, const Loop& loop)
        : out_(&out), scalar_bytes_(static_cast<std::int32_t>(scalar_bytes)), vectors_(loop.vectors != 0),
          bytes_(static_cast<std::int32_t>(loop.width * scalar_bytes)), repeats_(loop.stride != 0),
          pool_label_(out.newLabel()) {
        cached_.fill(no_array);
    }

    [[nodiscard]] std::int32_t frame_bytes() const { return frame_bytes_; }
    [[nodiscard]] std::size_t registers() const { return is_wide() ? 32 : 16; }
    [[nodiscard]] x86::Vec vec(std::uint32_t number) const {
        if (is_wide())
            return x86::zmm(number);
        return vectors_ ? x86::Vec(x86::ymm(number)) : x86::Vec(x86::xmm(number));
    }

    x86::Mem spilled(std::uint32_t slot) {
        const std::int32_t start = static_cast<std::int32_t>(slot) * bytes_;
        frame_bytes_ = std::max(frame_bytes_, start + bytes_);
        return x86::ptr(x86::rsp, start);
    }

    x86::Mem constant(double value) {
        const std::uint64_t bits =
            is_float() ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) * 0x100000001U
                       : std::bit_cast<std::uint64_t>(value);
        const auto [entry, is_new] = pool_offsets_.try_emplace(bits, pool_.size() * sizeof bits);
        if (is_new)
            pool_.insert(pool_.end(), is_wide() ? 1 : 4, bits);
        const x86::Mem place = x86::ptr(pool_label_, static_cast<std::int32_t>(entry->second));
        return !is_wide() ? place : is_float() ? place._1to16() : place._1to8();
    }

    /// Good until the next call.
    x86::Mem address(Place place) {
        auto* found = std::ranges::find(cached_, place.array);
        const bool missing = found == cached_.end();
        if (missing)
            found = &cached_[evictions_++ % cached_.size()];
        const x86::Gp& pointer = pointers[static_cast<std::size_t>(found - cached_.data())];
        if (missing) {
            *found = place.array;
            out_->mov(pointer, x86::ptr(table, static_cast<std::int32_t>(place.array * sizeof(void*))));
            if (repeats_ && place.moves)
                out_->add(pointer, moved);
        }
        return x86::ptr(pointer, static_cast<std::int32_t>(place.offset * scalar_bytes_));
    }

    /// Whether an instruction can read the place as its last operand.
    [[nodiscard]] bool is_direct(Place place) const { return !vectors_ || place.spacing == 1; }
    /// Those on bits read 16 bytes even for one number.
    [[nodiscard]] bool reads_exactly(Code code) const { return vectors_ || code < Code::bit_and; }

    void load(std::uint32_t to, x86::Mem from) {
        const bool spreads = from.hasBroadcast();
        from.resetBroadcast();
        out_->emit(spreads ? broadcast() : form(Code::load), vec(to), from);
    }
    void store(const x86::Mem& to, std::uint32_t from) { out_->emit(form(Code::load), to, vec(from)); }
    void move(std::uint32_t to, std::uint32_t from) { out_->emit(x86::Inst::kIdVmovaps, vec(to), vec(from)); }

    void load(std::uint32_t to, Place from) {
        out_->emit(is_direct(from) ? form(Code::load) : broadcast(), vec(to), address(from));
    }

    void compute(Code code, std::uint32_t to, std::uint32_t a, const asmjit::Operand& b, std::uint32_t c) {
        constexpr int round_down_quietly = 9;
        const asmjit::InstId id = form(code);
        const x86::Vec result = vec(to);
        const x86::Vec first = vec(a);
        switch (code) {
        case Code::sqrt:
            vectors_ ? out_->emit(id, result, first) : out_->emit(id, result, first, first);
            break;
        case Code::floor:
            vectors_ ? out_->emit(id, result, first, round_down_quietly)
                     : out_->emit(id, result, first, first, round_down_quietly);
            break;
        case Code::less: compare(result, first, b, x86::VCmpImm::kLT_OQ); break;
        case Code::less_equal: compare(result, first, b, x86::VCmpImm::kLE_OQ); break;
        case Code::equal: compare(result, first, b, x86::VCmpImm::kEQ_OQ); break;
        case Code::not_equal: compare(result, first, b, x86::VCmpImm::kNEQ_UQ); break;
        case Code::blend: blend(result, first, b, vec(c)); break;
        default: out_->emit(id, result, first, b); break;
        }
    }

    /// The operands are in registers 0 and 1, and the result comes in 0. All others are lost.
    void call(const Line& line) {
        const std::uintptr_t for_numbers = is_float() ? std::bit_cast<std::uintptr_t>(&operate<float>)
                                                      : std::bit_cast<std::uintptr_t>(&operate<double>);
        const InstructionSet& set = is_wide() ? avx512_set : avx2_set;
        const auto for_vectors = is_float() ? set.float32.operate_address : set.float64.operate_address;
        out_->mov(x86::edi, static_cast<unsigned>(line.op));
        out_->mov(x86::rsi, std::bit_cast<std::uintptr_t>(line.table));
        out_->mov(x86::rax, vectors_ ? for_vectors() : for_numbers);
        out_->call(x86::rax);
        cached_.fill(no_array);
    }

    /// After the last instruction.
    void write_constants() {
        out_->align(asmjit::AlignMode::kData, 64);
        out_->bind(pool_label_);
        out_->embed(pool_.data(), pool_.size() * sizeof(std::uint64_t));
    }

private:
    static constexpr std::uint32_t no_array = UINT32_MAX;
    static constexpr std::array<x86::Gp, 9> pointers{x86::rax, x86::rcx, x86::rdx, x86::rsi, x86::rdi,
                                                     x86::r8,  x86::r9,  x86::r10, x86::r11};

    [[nodiscard]] bool is_float() const { return scalar_bytes_ == sizeof(float); }
    [[nodiscard]] bool is_wide() const { return bytes_ == 64; }
    [[nodiscard]] asmjit::InstId broadcast() const {
        return is_float() ? x86::Inst::kIdVbroadcastss : x86::Inst::kIdVbroadcastsd;
    }

    // AVX-512 compares into a mask register, and blends by one.
    void compare(const x86::Vec& result, const x86::Vec& a, const asmjit::Operand& b, x86::VCmpImm how) {
        constexpr int all_ones = 0xFF;
        const asmjit::Operand mask = is_wide() ? asmjit::Operand(x86::k1) : asmjit::Operand(result);
        out_->emit(form(Code::equal), mask, a, b, asmjit::Imm(how));
        if (is_wide()) {
            out_->k(x86::k1).z().emit(is_float() ? x86::Inst::kIdVpternlogd : x86::Inst::kIdVpternlogq,
                                      result, a, a, all_ones);
        }
    }

    void blend(const x86::Vec& result, const x86::Vec& a, const asmjit::Operand& b, const x86::Vec& mask) {
        if (is_wide()) {
            out_->emit(is_float() ? x86::Inst::kIdVptestmd : x86::Inst::kIdVptestmq, x86::k1, mask, mask);
            out_->k(x86::k1).emit(form(Code::blend), result, a, b);
        } else {
            out_->emit(form(Code::blend), result, a, b, mask);
        }
    }

    [[nodiscard]] asmjit::InstId form(Code code) const {
        using enum x86::Inst::Id;
        const auto of = [&](auto one_float, auto one_double, auto floats, auto doubles) {
            if (vectors_)
                return is_float() ? floats : doubles;
            return is_float() ? one_float : one_double;
        };
        const auto on_bits = [&](auto floats, auto doubles, auto wide_floats, auto wide_doubles) {
            if (is_wide())
                return is_float() ? wide_floats : wide_doubles;
            return is_float() ? floats : doubles;
        };
        switch (code) {
        case Code::load: return of(kIdVmovss, kIdVmovsd, kIdVmovups, kIdVmovupd);
        case Code::sqrt: return of(kIdVsqrtss, kIdVsqrtsd, kIdVsqrtps, kIdVsqrtpd);
        case Code::floor:
            return of(kIdVroundss, kIdVroundsd, is_wide() ? kIdVrndscaleps : kIdVroundps,
                      is_wide() ? kIdVrndscalepd : kIdVroundpd);
        case Code::add: return of(kIdVaddss, kIdVaddsd, kIdVaddps, kIdVaddpd);
        case Code::subtract: return of(kIdVsubss, kIdVsubsd, kIdVsubps, kIdVsubpd);
        case Code::multiply: return of(kIdVmulss, kIdVmulsd, kIdVmulps, kIdVmulpd);
        case Code::divide: return of(kIdVdivss, kIdVdivsd, kIdVdivps, kIdVdivpd);
        case Code::bit_and: return on_bits(kIdVandps, kIdVandpd, kIdVpandd, kIdVpandq);
        case Code::bit_and_not: return on_bits(kIdVandnps, kIdVandnpd, kIdVpandnd, kIdVpandnq);
        case Code::bit_xor: return on_bits(kIdVxorps, kIdVxorpd, kIdVpxord, kIdVpxorq);
        case Code::blend: return on_bits(kIdVblendvps, kIdVblendvpd, kIdVblendmps, kIdVblendmpd);
        default: return of(kIdVcmpss, kIdVcmpsd, kIdVcmpps, kIdVcmppd);
        }
    }

    x86::Assembler* out_;
    std::int32_t scalar_bytes_;
    bool vectors_;
    std::int32_t bytes_; ///< of a value
    bool repeats_;
    std::int32_t frame_bytes_ = 0;
    std::array<std::uint32_t, pointers.size()> cached_{}; ///< the array that each of `pointers` points to
    std::size_t evictions_ = 0;
    asmjit::Label pool_label_;
    std::vector<std::uint64_t> pool_; ///< each constant, as a whole vector unless it is broadcast
    std::unordered_map<std::uint64_t, std::size_t> pool_offsets_;
};

} // namespace stepwell::engine::native
