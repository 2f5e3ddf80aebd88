// One run as CSV. Rows come in SI units and go out in the columns' own.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/units/units.hpp"
#include "report/csv.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::report {

/// "ok", "stopped", "failed", "refused"; a run left `running` is "failed".
std::string_view status_name(engine::RunStatus status);

/// The columns of a run's CSV.
class RunColumns {
public:
    /// `names` are as in `columns` of [run]; none means `step,t` and all the model's. Throws
    /// `model::InputError`.
    RunColumns(const model::Model& model, std::span<const std::string> names);

    /// Whether any is NAME.reference or NAME.error.
    [[nodiscard]] bool need_reference() const;
    void write_header(Csv& csv) const;
    /// Where `reference` is empty or NaN, the cells that need it are left empty.
    void write_row(Csv& csv, std::uint64_t step, double t, std::span<const double> row,
                   std::span<const double> reference = {}) const;

    enum class Kind : std::uint8_t { step, time, value, reference, error };
    struct Pick {
        std::string name;
        Kind kind = Kind::value;
        std::size_t first = 0;             ///< in the row
        std::size_t width = 1;             ///< of the columns that it covers
        const model::Unit* unit = nullptr; ///< the model's
        const model::ColumnStrip* strip = nullptr;

        [[nodiscard]] bool cells_are_columns() const {
            return kind == Kind::value || kind == Kind::reference;
        }
        [[nodiscard]] std::size_t cells() const { return cells_are_columns() ? width : 1; }
        [[nodiscard]] bool needs_reference() const { return kind == Kind::reference || kind == Kind::error; }
    };
    [[nodiscard]] const std::vector<Pick>& picks() const { return picks_; }

private:
    std::vector<Pick> picks_;
};

} // namespace stepwell::report
