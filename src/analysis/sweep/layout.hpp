// A member's outcome as a flat record of numbers: what is tallied, written, sent between ranks and read back.
#pragma once

#include "analysis/reference/confirmation.hpp"
#include "analysis/sweep/plan.hpp"
#include "engine/lanes/members.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace stepwell::analysis {

struct SweepField {
    std::string name; ///< in the CSV: "angle", "r.x", "landing.r.x"
    std::string key;  ///< within its block: "r.x" for "landing.r.x"
    std::string unit;
};

/// A time, then the chosen columns at that time. An event's block has its count just before it.
struct SweepBlock {
    std::string event;       ///< empty for the end of the run
    std::size_t source = 0;  ///< as in `engine::Firing`
    std::size_t sources = 1; ///< the elements of its `for`, which count as one
    std::size_t first = 0;   ///< the field of its time
    std::size_t width = 0;

    [[nodiscard]] std::size_t count_field() const { return first - 1; }
    /// The first field that has statistics.
    [[nodiscard]] std::size_t first_tallied() const { return event.empty() ? first : count_field(); }
};

/// The fields are the status, the varied parameters, the end, then each named event, all in their own units.
class SweepLayout {
public:
    /// `columns` index the model's.
    SweepLayout(const model::Model& model, const SweepPlan& plan, std::vector<std::size_t> columns);

    [[nodiscard]] const std::vector<SweepField>& fields() const { return fields_; }
    [[nodiscard]] std::size_t width() const { return fields_.size(); }
    /// The end, then the events.
    [[nodiscard]] const std::vector<SweepBlock>& blocks() const { return blocks_; }

    static constexpr std::size_t first_varied = 1;
    /// `ok`, `stopped` or `failed`.
    static engine::RunStatus status(std::span<const double> record) {
        return static_cast<engine::RunStatus>(static_cast<int>(record[0]));
    }
    static double status_code(engine::RunStatus status) { return static_cast<int>(status); }

    /// All but the varied parameters. A failed member has only a time at its end, and an event that logged
    /// nothing has only a count: the rest is NaN.
    void fill(const engine::MemberResult& result, std::span<double> record) const;
    /// The same, with each number's error.
    [[nodiscard]] std::vector<Bounded> bounded_record(const Confirmation& member) const;

private:
    void add_block(const model::Model& model, const model::Family& family);

    std::vector<std::size_t> columns_;
    std::vector<model::Unit> units_;
    std::vector<SweepField> fields_;
    std::vector<SweepBlock> blocks_;
    model::Unit time_unit_;
};

} // namespace stepwell::analysis
