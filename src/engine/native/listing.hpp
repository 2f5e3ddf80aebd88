// What a routine does, in operations that the processor has, before registers are chosen.
#pragma once

#include "engine/interpreter/bytecode.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace stepwell::engine::native {

/// The result of a listing's line with this number.
using Value = std::uint32_t;

/// A scalar in one of a routine's arrays, for the first lane.
struct Place {
    std::uint32_t array = 0;
    std::ptrdiff_t offset = 0;
    std::ptrdiff_t spacing = 1; ///< from one lane's scalar to the next one's
    bool moves = true;          ///< on by the loop's stride with each repeat; alike for all of an array
};

/// A comparison gives a mask of all ones or all zeros.
enum class Code : std::uint8_t {
    constant,
    load,
    sqrt,
    floor,
    add,
    subtract,
    multiply,
    divide,
    less,
    less_equal,
    equal,
    not_equal,
    bit_and,
    bit_and_not, ///< ~a & b
    bit_xor,
    call,  ///< of the interpreter's own function for `op`
    blend, ///< b where the mask c is set, else a
};

constexpr std::size_t operand_count(Code code) {
    if (code < Code::add)
        return code < Code::sqrt ? 0 : 1;
    return code == Code::blend ? 3 : 2;
}

struct Line {
    Code code = Code::constant;
    model::Op op = model::Op::constant;
    std::array<Value, 3> operands{};
    double constant = 0;
    Place place{};
    const model::LookupTable* table = nullptr;
};

/// Straight-line code. It never reorders or fuses arithmetic.
class Listing {
public:
    struct Store {
        Value value = 0;
        Place place;
    };

    Value constant(double value) { return append({.constant = value}); }
    Value load(Place place) { return append({.code = Code::load, .place = place}); }
    /// It is stored as soon as it is known, so nothing later may need what the place held.
    void store(Place place, Value value) { stores_.push_back({value, place}); }

    Value add(Value a, Value b) { return make(Code::add, a, b); }
    Value subtract(Value a, Value b) { return make(Code::subtract, a, b); }
    Value multiply(Value a, Value b);
    /// Any operation of the graph.
    Value apply(model::Op op, Value a, Value b = 0, Value c = 0, const model::LookupTable* table = nullptr);

    [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
    [[nodiscard]] const std::vector<Store>& stores() const { return stores_; }
    /// For each line, whether some store needs it.
    [[nodiscard]] std::vector<bool> needed() const;

    /// What is needed, for `copies` vectors of `width` lanes side by side, with the stores in order of their
    /// values. The processor then always has work that doesn't wait.
    [[nodiscard]] Listing interleaved(std::size_t copies, std::size_t width) const;

private:
    Value append(const Line& line);
    Value make(Code code, Value a, Value b = 0, Value c = 0) {
        return append({.code = code, .operands = {a, b, c}});
    }
    [[nodiscard]] bool is_one(Value value) const {
        return lines_[value].code == Code::constant && lines_[value].constant == 1;
    }
    Value condition(Code comparison, Value a, Value b);
    Value mask_of(Value condition);

    std::vector<Line> lines_;
    std::vector<Store> stores_;
};

/// A program's body, which can be written into a listing any number of times.
class InlinedProgram {
public:
    /// The program's prepared registers are in `array`, with `lanes` scalars each.
    InlinedProgram(Listing& listing, const Program& program, std::uint32_t array, std::size_t lanes);

    void evaluate(Value t, std::span<const Value> state, std::span<Value> outputs);

private:
    Listing* listing_;
    const Program* program_;
    std::vector<Value> registers_;
};

/// What a routine does.
struct Loop {
    Listing listing{};
    std::size_t vectors = 0; ///< that it computes at a time; 0 for one number
    std::size_t width = 1;   ///< the lanes in each
    std::size_t stride = 0;  ///< in scalars; 0 if it isn't repeated
};

/// Runs a listing for one member, or for whole blocks of `lanes`. `width` is the lanes in a vector.
Loop over_lanes(Listing listing, std::size_t lanes, std::size_t width);

} // namespace stepwell::engine::native
