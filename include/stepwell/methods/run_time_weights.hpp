// A table read at run time, so that one compiled kernel serves every method.
#pragma once

#include <stepwell/methods/table.hpp>

#include <concepts>
#include <memory>

namespace stepwell::detail {

/// Has the members of `Unrolled`. Copies share the weights.
template <std::floating_point Real>
class RunTimeWeights {
public:
    static constexpr std::size_t slot_total = most_stages;
    static constexpr std::size_t dense_slots = most_dense_rows;
    Family family;
    bool last_is_first;
    bool starts_at_start;
    bool has_low_estimate;
    std::size_t stages;
    std::size_t last;
    std::size_t dense_begin;
    std::size_t dense_end;
    std::size_t dense_rows;

    explicit RunTimeWeights(const Table& table)
        : family(table.family), last_is_first(table.last_is_first),
          starts_at_start(detail::starts_at_start(table)), has_low_estimate(table.e_low[0] != 0),
          stages(looped_stages(table)), last(last_slot(table)), dense_begin(last + 1),
          dense_end(slot_count(table)), dense_rows(table.dense_rows), source_(&table), rows_(load(table)) {}

    [[nodiscard]] const Table& source() const { return *source_; }
    static constexpr bool may_be(Family /*other*/) { return true; }

    template <Role Which>
    [[nodiscard]] const Terms<Real>& row(std::size_t stage = 0) const {
        return rows_->terms[static_cast<std::size_t>(Which)][stage];
    }
    template <Role Which>
    [[nodiscard]] bool has(std::size_t stage) const {
        return row<Which>(stage).count != 0;
    }
    [[nodiscard]] double fraction(std::size_t stage) const { return rows_->fractions[stage]; }

private:
    struct Rows {
        std::array<std::array<Terms<Real>, most_stages>, role_count> terms;
        std::array<double, most_stages> fractions{};
    };

    static std::shared_ptr<const Rows> load(const Table& table) {
        auto rows = std::make_shared<Rows>();
        for (std::size_t i = 0; i < most_stages; ++i) {
            rows->fractions[i] = static_cast<double>(stage_fraction(table, i));
            for (std::size_t role = 0; role < role_count; ++role)
                rows->terms[role][i] = terms_of<Real>(table, static_cast<Role>(role), i);
        }
        return rows;
    }

    const Table* source_;
    std::shared_ptr<const Rows> rows_;
};

} // namespace stepwell::detail
