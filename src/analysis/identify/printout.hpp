// The rows that someone's program printed, with how finely it printed them.
#pragma once

#include "analysis/identify/column_names.hpp"
#include "analysis/identify/sheet.hpp"

namespace stepwell::analysis {

/// In SI units.
struct Printed {
    double value = 0; ///< NaN if the cell is empty or not finite
    double half = 0;  ///< half a unit of the last digit
};

struct PrintedScalar {
    std::size_t scalar = 0; ///< index into `Model::integrated`
    std::vector<Printed> rows;
    double peak = 0;
};

struct Printout {
    std::vector<std::uint32_t> lines;   ///< of each row
    std::vector<Printed> times;         ///< empty if it has no such column
    std::vector<Printed> step_numbers;  ///< likewise
    std::vector<PrintedScalar> scalars; ///< at least one, in the model's order
    bool may_be_float = true;           ///< unless it has digits that no float has
    std::vector<std::string> notes;

    [[nodiscard]] std::size_t rows() const { return lines.size(); }
};

/// What a sheet's columns may be.
struct Reading {
    std::vector<Meaning> meanings;
    std::vector<std::string> units; ///< as in "x (cm)"
    bool si_velocities = false;     ///< whatever the positions are in
    std::vector<std::string> notes;
};

/// At least one, the likeliest first. `columns`, if given, replace the header. Throws `model::InputError`.
std::vector<Reading> readings_of(const model::Model& model, const Sheet& sheet,
                                 const std::vector<Meaning>& columns);

/// `start` is the model's state there, which tells whether the numbers are in the scenario's units or in SI.
/// Throws `model::InputError`.
Printout read_printout(const model::Model& model, const Sheet& sheet, const Reading& reading,
                       std::span<const double> start);

} // namespace stepwell::analysis
