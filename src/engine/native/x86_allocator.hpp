// Writes a listing in one pass, choosing registers as it goes. A register is free after its value's last use;
// if none is, the value that is next used latest gives its own up (Belady 1966).
#pragma once

#include "engine/native/x86_writer.hpp"

#include <optional>
#include <utility>

namespace stepwell::engine::native {

class X86Allocator {
public:
    /// The listing must be `interleaved`.
    X86Allocator(X86Writer& writer, const Listing& listing)
        : writer_(&writer), listing_(&listing), values_(listing.lines().size()), later_uses_(values_.size()),
          holders_(writer.registers(), none) {
        for (auto i = static_cast<Value>(values_.size()); i-- > 0;) {
            const Line& line = listing.lines()[i];
            for (std::size_t k = 0; k < operand_count(line.code); ++k)
                later_uses_[i][k] = values_[line.operands[k]].next_use;
            for (std::size_t k = 0; k < operand_count(line.code); ++k)
                values_[line.operands[k]].next_use = i;
            values_[i].place = line.code == Code::load ? &line.place : nullptr;
        }
    }

    void write() {
        auto store = listing_->stores().begin();
        for (Value i = 0; i < values_.size(); ++i) {
            if (line(i).code == Code::call)
                call(i);
            else if (operand_count(line(i).code) != 0)
                compute(i);
            for (; store != listing_->stores().end() && store->value == i; ++store) {
                const std::uint32_t from = in_register(i);
                writer_->store(writer_->address(store->place), from);
                values_[i].place = &store->place;
            }
            if (values_[i].next_use == none)
                leave_register(i);
        }
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    /// Where a value is. It may be in a register and in memory at once.
    struct Whereabouts {
        std::uint32_t next_use = none;
        std::uint32_t in = none; ///< a register
        std::uint32_t slot = none;
        const Place* place = nullptr;
    };

    [[nodiscard]] const Line& line(Value value) const { return listing_->lines()[value]; }
    [[nodiscard]] bool is_constant(Value value) const { return line(value).code == Code::constant; }

    /// The line at which an operand of line `i` is next used.
    [[nodiscard]] std::uint32_t use_after(Value i, std::size_t k) const { return later_uses_[i][k]; }

    void compute(Value i) {
        const Code code = line(i).code;
        auto [a, b, c] = line(i).operands;
        const bool commutes = code == Code::add || code == Code::multiply;
        if (commutes && values_[a].in == none && (values_[b].in != none || use_after(i, 1) < use_after(i, 0)))
            std::swap(a, b);
        const std::uint32_t first = in_register(a);
        const std::uint32_t third = code == Code::blend ? in_register(c) : 0;
        const asmjit::Operand second = operand_count(code) > 1 ? last_operand(code, b) : asmjit::Operand();
        pass_operands(i);
        writer_->compute(code, take_register(i), first, second, third);
        free_slots(i);
    }

    void call(Value i) {
        const std::uint32_t a = in_register(line(i).operands[0]);
        const std::uint32_t b = in_register(line(i).operands[1]);
        pass_operands(i);
        for (const Value holder : holders_)
            if (holder != none)
                evict(holder);
        const std::uint32_t aside = a == 2 ? 3 : 2;
        writer_->move(aside, b);
        writer_->move(0, a);
        writer_->move(1, aside);
        writer_->call(line(i));
        holders_[0] = i;
        values_[i].in = 0;
        free_slots(i);
    }

    asmjit::Operand last_operand(Code code, Value value) {
        const Whereabouts& where = values_[value];
        const bool direct =
            is_constant(value) ||
            (writer_->reads_exactly(code) && (where.place == nullptr || writer_->is_direct(*where.place)));
        if (where.in == none && direct)
            return in_memory(value);
        return writer_->vec(in_register(value));
    }

    x86::Mem in_memory(Value value) {
        const Whereabouts& where = values_[value];
        if (is_constant(value))
            return writer_->constant(line(value).constant);
        return where.place != nullptr ? writer_->address(*where.place) : writer_->spilled(where.slot);
    }

    std::uint32_t in_register(Value value) {
        const Whereabouts& where = values_[value];
        if (where.in == none) {
            const std::uint32_t to = take_register(value);
            where.place != nullptr ? writer_->load(to, *where.place) : writer_->load(to, in_memory(value));
        }
        return where.in;
    }

    std::uint32_t take_register(Value value) {
        auto holder = std::ranges::find(holders_, none);
        if (holder == holders_.end()) {
            holder =
                std::ranges::max_element(holders_, {}, [&](Value held) { return values_[held].next_use; });
            evict(*holder);
        }
        *holder = value;
        return values_[value].in = static_cast<std::uint32_t>(holder - holders_.begin());
    }

    void evict(Value value) {
        Whereabouts& where = values_[value];
        if (!is_constant(value) && where.place == nullptr && where.slot == none) {
            if (free_slots_.empty())
                free_slots_.push_back(slot_count_++);
            where.slot = free_slots_.back();
            free_slots_.pop_back();
            writer_->store(writer_->spilled(where.slot), where.in);
        }
        leave_register(value);
    }

    void leave_register(Value value) {
        if (const std::uint32_t in = std::exchange(values_[value].in, none); in != none)
            holders_[in] = none;
    }

    void pass_operands(Value i) {
        for (std::size_t k = 0; k < operand_count(line(i).code); ++k) {
            const Value operand = line(i).operands[k];
            values_[operand].next_use = use_after(i, k);
            if (use_after(i, k) == none)
                leave_register(operand);
        }
    }

    /// Only once line `i` has read them: making room for its result may need a slot.
    void free_slots(Value i) {
        for (std::size_t k = 0; k < operand_count(line(i).code); ++k) {
            Whereabouts& where = values_[line(i).operands[k]];
            if (where.next_use == none && where.slot != none)
                free_slots_.push_back(std::exchange(where.slot, none));
        }
    }

    X86Writer* writer_;
    const Listing* listing_;
    std::vector<Whereabouts> values_;
    std::vector<std::array<std::uint32_t, 3>> later_uses_; ///< by line and operand
    std::vector<Value> holders_;                           ///< by register
    std::vector<std::uint32_t> free_slots_;
    std::uint32_t slot_count_ = 0;
};

} // namespace stepwell::engine::native
