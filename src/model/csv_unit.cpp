#include "model/csv_unit.hpp"

#include "model/csv_number.hpp"
#include "model/csv_rows.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/unit_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepwell::model {
namespace {

constexpr std::size_t longest_stated_unit = 40;

/// A unit that scenarios lack, in lower case: `factor` of `unit`, or NaN if no factor converts it.
struct ForeignUnit {
    std::string_view spelling;
    std::string_view unit;
    double factor = 1;
};

constexpr auto foreign_units = std::to_array<ForeignUnit>({
    {"lb", "lbf"},
    {"lbs", "lbf"},
    {"lbs", "lb"},
    {"kgf", "N", 9.80665},
    {"gf", "mN", 9.80665},
    {"psi", "lbf/in^2"},
    {"bar", "daN/cm^2"},
    {"mbar", "hPa"},
    {"atm", "Pa", 101325},
    {"t", "Mg"},
    {"°c", "K", NAN},
    {"degc", "K", NAN},
    {"°f", "K", NAN},
    {"degf", "K", NAN},
    {"%", "1", 0.01},
    {"usec", "us"},
    {"knots", "km/h", 1.852},
    {"hp", "ft lbf/s", 550},
});

/// The units that a file's text may stand for.
class StatedUnit {
public:
    explicit StatedUnit(std::string_view text) : text_(trim(text)) {
        if (text_.size() > longest_stated_unit) {
            return;
        }
        if (const std::optional<Unit> unit = unit_if_any(text_ == "-" ? "1" : text_)) {
            readings_.push_back(*unit);
            ours_ = true;
        } else if (const std::optional<Unit> meant = unit_if_any(respelled_unit(text_))) {
            readings_.push_back(*meant);
        }
        for (const ForeignUnit& foreign : foreign_units) {
            if (lower_case(text_) == foreign.spelling && (!ours_ || text_ == foreign.spelling)) {
                readings_.emplace_back(parse_unit(foreign.unit)).factor *= foreign.factor;
            }
        }
    }

    [[nodiscard]] bool known() const { return !readings_.empty(); }
    /// Whether it is spelled as a scenario would.
    [[nodiscard]] bool ours() const { return ours_; }
    [[nodiscard]] const std::string& text() const { return text_; }

    /// With no `unit` the numbers are taken as they are, which suits any SI unit.
    [[nodiscard]] bool agrees(const Unit& wanted) const {
        // In a header in capitals, the S of TIME (S) isn't siemens. But MN is never mN.
        if (!wanted.text.empty() && !rivals(wanted) && lower_case(text_) == lower_case(wanted.text)) {
            return true;
        }
        return std::ranges::any_of(readings_, [&](const Unit& unit) {
            return (wanted.text.empty() || unit.dimension == wanted.dimension) &&
                   std::abs((unit.factor / wanted.factor) - 1) <= 1e-12;
        });
    }

    /// Whether it measures the same kind of thing.
    [[nodiscard]] bool rivals(const Unit& wanted) const {
        return !wanted.text.empty() && std::ranges::count(readings_, wanted.dimension, &Unit::dimension) > 0;
    }

    [[nodiscard]] std::string conflict(std::string_view column, const Unit& wanted) const {
        const std::string says =
            wanted.text.empty() ? "gives no unit" : fmt::format("says unit = \"{}\"", wanted.text);
        return fmt::format("column {} is in {}, but the scenario {}: {}", in_quotes(column), text_, says,
                           remedy(wanted));
    }

private:
    [[nodiscard]] std::string remedy(const Unit& wanted) const {
        const auto alike = std::ranges::find(readings_, wanted.dimension, &Unit::dimension);
        if (!wanted.text.empty() && alike == readings_.end()) {
            return "make them agree, or rename the column";
        }
        const Unit& unit = alike != readings_.end() ? *alike : readings_.front();
        if (!unit.text.empty() && unit.factor == parse_unit(unit.text).factor) {
            return fmt::format("write unit = \"{}\"", unit.text);
        }
        return fmt::format("scenarios have no {}, so convert the numbers and change the header", text_);
    }

    std::string text_;
    std::vector<Unit> readings_;
    bool ours_ = false;
};

/// The end of "F/kN", "F_kN" or "F in kN" may be a unit, or just part of a name.
std::optional<UnitDoubt> doubt_of_ending(std::string_view heading, const Unit& wanted) {
    constexpr std::string_view separators = "/_ ,-";
    const std::size_t first = heading.size() - std::min(heading.size(), longest_stated_unit);
    for (std::size_t at = heading.find_first_of(separators, first); at != std::string_view::npos;
         at = heading.find_first_of(separators, at + 1)) {
        std::string ending(heading.substr(at + 1));
        if (const std::size_t per = ending.find("_per_"); per != std::string::npos) {
            ending.replace(per, 5, "/");
        }
        std::ranges::replace(ending, '_', '/');
        if (const StatedUnit stated(ending); stated.rivals(wanted)) {
            if (stated.agrees(wanted)) {
                break;
            }
            return UnitDoubt{"by its name, " + stated.conflict(heading, wanted) +
                                 "; if that is no unit, rename the column",
                             false};
        }
    }
    return std::nullopt;
}

std::string_view last_brackets(std::string_view heading) {
    const std::size_t open = heading.find_last_of("([");
    const std::size_t close = heading.find_first_of(")]", open);
    return close == std::string_view::npos ? "" : heading.substr(open + 1, close - open - 1);
}

std::string_view unit_in_cell(std::string_view cell) {
    const auto [before, inside] = split_heading(cell);
    return before.empty() ? inside : cell;
}

} // namespace

std::optional<UnitDoubt> doubt_of_heading(std::string_view heading, std::string_view column,
                                          const Unit& wanted) {
    StatedUnit stated(split_heading(heading).second);
    if (!stated.known() && !last_brackets(heading).empty()) { // "F (raw) (kN)"
        stated = StatedUnit(last_brackets(heading));
    }
    if (stated.agrees(wanted) || stated.text() == "-") {
        return std::nullopt;
    }
    if (!wanted.text.empty() && (stated.ours() || stated.rivals(wanted))) {
        return UnitDoubt{stated.conflict(column, wanted)};
    }
    if (stated.text().empty() || is_whole_heading(heading, column)) {
        return doubt_of_ending(heading, wanted);
    }
    const std::string as_they_are = fmt::format("name the whole header, column = \"{}\"", heading);
    if (stated.known()) {
        return UnitDoubt{fmt::format("{}; or to take the numbers as they are, {}",
                                     stated.conflict(column, wanted), as_they_are)};
    }
    return UnitDoubt{
        fmt::format("{} in the header is not a known unit: if the numbers are {}, {}; if not, convert them",
                    in_quotes(stated.text()), wanted.text.empty() ? "right as they are" : "in " + wanted.text,
                    as_they_are)};
}

bool is_unit_cell(std::string_view cell) {
    return !DecimalEvidence().add(cell) && StatedUnit(unit_in_cell(cell)).known();
}

std::optional<UnitDoubt> doubt_of_unit_cell(std::string_view cell, std::string_view column,
                                            const Unit& wanted) {
    const StatedUnit stated(unit_in_cell(cell));
    if (stated.agrees(wanted) || stated.text() == "-") {
        return std::nullopt;
    }
    return UnitDoubt{stated.conflict(column, wanted), !wanted.text.empty()};
}

std::optional<UnitDoubt> doubt_of_cell_above(std::string_view cell, std::string_view column,
                                             const Unit& wanted) {
    const StatedUnit stated(unit_in_cell(cell));
    if (!is_unit_cell(cell) || stated.agrees(wanted) || !(wanted.text.empty() || stated.rivals(wanted))) {
        return std::nullopt;
    }
    return UnitDoubt{"by the cell above it, " + stated.conflict(column, wanted) +
                         "; if that is no unit, remove it",
                     false};
}

} // namespace stepwell::model
