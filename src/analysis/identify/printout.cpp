#include "analysis/identify/printout.hpp"

#include "analysis/identify/sheet.hpp"
#include "analysis/rows.hpp"
#include "model/data/csv_layout.hpp"
#include "model/data/csv_number.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace stepwell::analysis {
namespace {

using Kind = Meaning::Kind;
using model::InputError;
using model::worded;

struct Header {
    std::vector<Meaning> meanings;
    std::vector<std::string> units; ///< as in "x (cm)"
};

std::size_t understood(const Header& header) {
    return header.meanings.size() - std::ranges::count(header.meanings, Meaning{});
}

Header best_header(const model::Model& model, const Sheet& sheet) {
    Header best;
    for (const Sheet::Cells& row : sheet.headers) {
        Header header;
        std::vector<std::string> names;
        for (const std::string& cell : row) {
            const auto [name, unit] = model::split_heading(cell);
            names.emplace_back(model::trim(name));
            header.units.emplace_back(model::trim(unit));
        }
        header.meanings = meanings_of(model, names);
        const bool fits = row.size() >= sheet.rows[0].size(); // a title may have a name among its words
        best = fits && understood(header) > understood(best) ? header : best;
    }
    return best;
}

Header header_of(const model::Model& model, const Sheet& sheet, const std::vector<Meaning>& columns,
                 std::vector<std::string>& notes) {
    const std::size_t width = sheet.rows[0].size();
    Header header = columns.empty() ? best_header(model, sheet) : Header{columns};
    std::vector<std::string> usual = usual_columns(model);
    if (understood(header) == 0 && width > 1) {
        usual.resize(std::min(usual.size(), width));
        header.meanings = meanings_of(model, usual);
        notes.push_back(
            worded("With no header that names them, the columns were read as {}; <columns> names others.",
                   fmt::join(usual, ",")));
    }
    if (std::ranges::any_of(columns | std::views::drop(width), [](Meaning m) { return m != Meaning{}; }))
        throw InputError(worded("<columns> names {} columns, and it has {}", columns.size(), width));
    header.meanings.resize(width);
    header.units.resize(width);
    if (std::ranges::count(header.meanings, Kind::scalar, &Meaning::kind) == 0) {
        throw InputError(worded("no column is named like a state: name them in order, as in <columns> \"{}\"",
                                fmt::join(usual, ",")));
    }
    return header;
}

/// A column has a fixed number of decimals or of digits, less any zeros at the end. So its finest decimal and
/// its longest number each bound every cell's rounding.
std::vector<Printed> read_column(const Sheet& sheet, std::size_t column) {
    std::vector<Printed> numbers;
    double finest = unbounded;
    double longest = 1;
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
        const std::string_view cell = sheet.rows[row][column];
        const std::optional<double> value = model::cell_number(cell, sheet.decimal);
        if (!value && !is_no_value(cell)) {
            throw InputError(
                fmt::format("{} on line {} is not a number", model::in_quotes(cell), sheet.lines[row]));
        }
        numbers.push_back({value.value_or(unknown)});
        if (value) {
            const std::string_view digits = cell.substr(0, cell.find_first_of("eE)"));
            const std::size_t point = std::min(digits.find(sheet.decimal), digits.size() - 1);
            const double exponent =
                model::to_number(cell.substr(std::min(digits.size() + 1, cell.size()))).value_or(0);
            const double place = exponent - static_cast<double>(digits.size() - 1 - point);
            finest = std::min(finest, place);
            longest = std::max(longest, std::floor(std::log10(std::abs(*value))) - place + 1);
        }
    }
    for (Printed& number : numbers) {
        const double leading = std::floor(std::log10(std::abs(number.value)));
        number.half = std::pow(10.0, std::max(finest, leading - longest + 1)) / 2;
    }
    return numbers;
}

/// Only many digits count: a double's program may have a float for its step.
bool shows_double(Printed number) {
    const double size = std::abs(number.value);
    return number.half < 1e-10 * size && size < 1e38 &&
           std::abs(static_cast<float>(size) - size) > number.half + (4 * epsilon * size);
}

const model::Unit& unit_of(const model::Model& model, Meaning meaning) {
    return meaning.kind == Kind::time ? model.shown_time
                                      : model.columns[model.integrated[meaning.scalar].column].unit;
}

/// A pendulum that the scenario starts at 30 deg is printed as 0.5236 by most programs.
bool is_in_si(const model::Model& model, const Header& header,
              const std::vector<std::vector<Printed>>& columns, std::span<const double> start) {
    double lead = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const Meaning meaning = header.meanings[i]; meaning.kind == Kind::scalar) {
            const auto misfit = [&](double si) {
                return std::abs(std::log(std::abs(si / start[meaning.scalar])));
            };
            const double gain =
                misfit(unit_of(model, meaning).in_si(columns[i][0].value)) - misfit(columns[i][0].value);
            lead += std::isfinite(gain) ? gain : 0;
        }
    }
    return lead > 0;
}

/// What follows a name need not be a unit, as in "x(t)".
std::optional<model::Unit> stated_unit(const std::string& text, const model::Unit& wanted) {
    try {
        const model::Unit unit = model::parse_unit(text);
        return !text.empty() && unit.dimension == wanted.dimension ? std::optional(unit) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// The rows up to the last in which no column that had numbers has stopped having them.
std::size_t finite_rows(const std::vector<std::vector<Printed>>& columns, std::size_t rows) {
    for (const std::vector<Printed>& column : columns) {
        const auto last =
            std::find_if(column.rbegin(), column.rend(), [](Printed p) { return !std::isnan(p.value); });
        rows = column.empty() ? rows : std::min(rows, static_cast<std::size_t>(column.rend() - last));
    }
    return rows;
}

void add_column(Printout& printout, Meaning meaning, std::vector<Printed> numbers, const model::Unit& unit) {
    numbers.resize(printout.rows());
    if (meaning.kind == Kind::step) {
        printout.step_numbers = std::move(numbers);
        return;
    }
    double peak = 0;
    for (Printed& number : numbers) {
        const Printed as_printed =
            std::exchange(number, {unit.in_si(number.value), number.half * unit.factor});
        if (meaning.kind == Kind::scalar && shows_double(as_printed) && shows_double(number))
            printout.may_be_float = false;
        peak = std::fmax(peak, std::abs(number.value));
    }
    if (meaning.kind == Kind::time)
        printout.times = std::move(numbers);
    else
        printout.scalars.push_back({meaning.scalar, std::move(numbers), peak});
}

} // namespace

Printout read_printout(const model::Model& model, std::string_view bytes, const std::vector<Meaning>& columns,
                       std::span<const double> start) {
    const Sheet sheet = read_sheet(bytes);
    Printout printout{.lines = sheet.lines};
    const Header header = header_of(model, sheet, columns, printout.notes);
    std::vector<std::vector<Printed>> numbers(header.meanings.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
        if (header.meanings[i].kind != Kind::nothing)
            numbers[i] = read_column(sheet, i);
    printout.lines.resize(finite_rows(numbers, sheet.rows.size()));
    if (printout.rows() < 3) {
        throw InputError(fmt::format("it takes 3 rows of finite numbers to tell a method, and it has {}",
                                     printout.rows()));
    }
    if (printout.rows() < sheet.rows.size()) {
        printout.notes.push_back(
            fmt::format("From line {} on, the rows aren't finite.", sheet.lines[printout.rows()]));
    }
    const bool in_si = is_in_si(model, header, numbers, start);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (const Meaning meaning = header.meanings[i]; meaning.kind != Kind::nothing) {
            const model::Unit& own = unit_of(model, meaning);
            add_column(printout, meaning, std::move(numbers[i]),
                       stated_unit(header.units[i], own).value_or(in_si ? model::Unit{} : own));
        }
    }
    std::ranges::sort(printout.scalars, {}, &PrintedScalar::scalar);
    return printout;
}

} // namespace stepwell::analysis
