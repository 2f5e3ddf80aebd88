#include "analysis/identify/printout.hpp"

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

std::size_t understood(const Reading& reading) {
    return reading.meanings.size() - std::ranges::count(reading.meanings, Meaning{});
}

/// With the pieces of an unquoted u[1,2] put together again.
Sheet::Cells headings_of(const Sheet::Cells& row) {
    Sheet::Cells cells;
    for (const std::string& cell : row) {
        const std::string_view last = cells.empty() ? "" : std::string_view(cells.back());
        if (std::ranges::count(last, '[') > std::ranges::count(last, ']'))
            cells.back() += "," + cell;
        else
            cells.push_back(cell);
    }
    return cells;
}

/// A loop in C or Python prints u[0] to u[N - 1].
void expect_same_numbering(const model::Model& model, const Sheet::Cells& headings) {
    for (const model::Group& group : model.groups) {
        const auto is_element = [&](const std::string& cell) { return cell.starts_with(group.name + "["); };
        const auto stray = std::ranges::find_if(headings, [&](const std::string& cell) {
            return is_element(cell) && !model.columns.find(cell.substr(0, cell.find(']') + 1));
        });
        if (!group.domain.axes.empty() && stray != headings.end() &&
            std::cmp_less_equal(std::ranges::count_if(headings, is_element), group.width)) {
            throw InputError(worded("the header has {0}, but the scenario has {1}{2}: number them alike, or "
                                    "name the columns in order, as in <columns> t,{1}",
                                    model::in_quotes(*stray), group.name, group.domain.ranges()));
        }
    }
}

Reading best_header(const model::Model& model, const Sheet& sheet) {
    Reading best;
    for (const Sheet::Cells& header : sheet.headers) {
        const Sheet::Cells row = headings_of(header);
        expect_same_numbering(model, row);
        Reading reading;
        std::vector<std::string> names;
        for (const std::string& cell : row) {
            const std::string element = cell.substr(0, cell.find(']') + 1); // whose brackets hold no unit
            const std::size_t skipped = model.columns.find(element) ? element.size() : 0;
            const auto [name, unit] = model::split_heading(std::string_view(cell).substr(skipped));
            names.emplace_back(model::trim(std::string_view(cell).substr(0, skipped + name.size())));
            reading.units.emplace_back(model::trim(unit));
        }
        reading.meanings = meanings_of(model, names);
        const bool fits = row.size() >= sheet.rows[0].size(); // a title may have a name among its words
        best = fits && understood(reading) > understood(best) ? reading : best;
    }
    return best;
}

/// The states, after the time, the step's number, both or neither.
std::vector<Reading> readings_without_header(const model::Model& model, std::size_t width) {
    const Sheet::Cells usual = usual_columns(model);
    std::vector<Reading> readings;
    for (Sheet::Cells names :
         {Sheet::Cells{"t"}, Sheet::Cells{"step", "t"}, Sheet::Cells{"step"}, Sheet::Cells{}}) {
        if (names.size() >= width)
            continue;
        names.insert(names.end(), usual.begin() + 1, usual.end());
        names.resize(std::min(names.size(), width));
        readings.push_back(
            {.meanings = meanings_of(model, names),
             .notes = {worded(
                 "With no header that names them, the columns were read as {}; <columns> names others.",
                 fmt::join(names, ","))}});
    }
    return readings;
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

bool is_velocity(const model::Model& model, Meaning meaning) {
    return meaning.kind == Kind::scalar && meaning.scalar >= model.positions &&
           meaning.scalar < 2 * model.positions;
}

/// A pendulum that the scenario starts at 30 deg is printed as 0.5236 by most programs.
bool is_in_si(const model::Model& model, const Reading& reading,
              const std::vector<std::vector<Printed>>& columns, std::span<const double> start) {
    double lead = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const Meaning meaning = reading.meanings[i];
            meaning.kind == Kind::scalar && !(reading.si_velocities && is_velocity(model, meaning))) {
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

std::vector<Reading> readings_of(const model::Model& model, const Sheet& sheet,
                                 const std::vector<Meaning>& columns) {
    const std::size_t width = sheet.rows[0].size();
    if (std::ranges::any_of(columns | std::views::drop(width), [](Meaning m) { return m != Meaning{}; }))
        throw InputError(worded("<columns> names {} columns, and it has {}", columns.size(), width));
    const Reading named = columns.empty() ? best_header(model, sheet) : Reading{columns};
    std::vector<Reading> readings;
    for (Reading reading :
         understood(named) > 0 ? std::vector{named} : readings_without_header(model, width)) {
        reading.meanings.resize(width);
        reading.units.resize(width);
        if (std::ranges::count(reading.meanings, Kind::scalar, &Meaning::kind) == 0)
            throw InputError(
                worded("no column is named like a state: name them in order, as in <columns> \"{}\"",
                       fmt::join(usual_columns(model), ",")));
        readings.push_back(reading);
        // Many programs turn only the angle into degrees, and a start at rest doesn't show it.
        if (std::ranges::any_of(reading.meanings, [&](Meaning meaning) {
                return is_velocity(model, meaning) && unit_of(model, meaning).factor != 1;
            })) {
            reading.si_velocities = true;
            reading.notes.emplace_back("Its velocities were read in SI units.");
            readings.push_back(reading);
        }
    }
    return readings;
}

Printout read_printout(const model::Model& model, const Sheet& sheet, const Reading& reading,
                       std::span<const double> start) {
    Printout printout{.lines = sheet.lines, .notes = reading.notes};
    std::vector<std::vector<Printed>> numbers(reading.meanings.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
        if (reading.meanings[i].kind != Kind::nothing)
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
    const bool in_si = is_in_si(model, reading, numbers, start);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (const Meaning meaning = reading.meanings[i]; meaning.kind != Kind::nothing) {
            const model::Unit& own = unit_of(model, meaning);
            const bool si = in_si || (reading.si_velocities && is_velocity(model, meaning));
            add_column(printout, meaning, std::move(numbers[i]),
                       stated_unit(reading.units[i], own).value_or(si ? model::Unit{} : own));
        }
    }
    std::ranges::sort(printout.scalars, {}, &PrintedScalar::scalar);
    // An element that a wave hasn't reached has no size of its own.
    std::vector<double> peaks(model.groups.size());
    const auto group_of = [&](const PrintedScalar& each) {
        return model.columns[model.integrated[each.scalar].column].group;
    };
    for (const PrintedScalar& each : printout.scalars)
        raise_to(peaks[group_of(each)], each.peak);
    for (PrintedScalar& each : printout.scalars)
        each.peak = model.groups[group_of(each)].domain.axes.empty() ? each.peak : peaks[group_of(each)];
    return printout;
}

} // namespace stepwell::analysis
