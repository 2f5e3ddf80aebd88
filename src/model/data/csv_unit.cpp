#include "model/data/csv_unit.hpp"

#include "model/data/csv_layout.hpp"
#include "model/data/csv_number.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/units/unit_spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepwell::model {
namespace {

constexpr std::size_t longest_stated_unit = 40;

/// What a header may also mean by a word, in lower case.
constexpr auto other_readings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"-", "1"},
    {"lb", "lbf"},
    {"lbs", "lbf"},
    {"lbs", "lb"},
    {"kn", "kN"},
    {"fps", "ft/s"},
    {"fps", "Hz"},
    {"kgf", "kg g0"},
    {"gf", "g g0"},
    {"t", "tonne"},
    {"c", "degC"},
    {"f", "degF"},
});

/// The units that a file's text may stand for.
class StatedUnit {
public:
    explicit StatedUnit(std::string_view text) : text_(trim(text)) {
        if (text_.size() > longest_stated_unit)
            return;
        if (const std::optional<Unit> unit = unit_if_any(respelled_unit(text_)))
            readings_.push_back(*unit);
        for (const auto& [spelling, unit] : other_readings)
            if (lower_case(text_) == spelling)
                readings_.push_back(parse_unit(unit));
    }

    [[nodiscard]] bool known() const { return !readings_.empty(); }
    [[nodiscard]] const std::string& text() const { return text_; }

    /// With no `unit` the numbers are taken as they are, which suits any SI unit.
    [[nodiscard]] bool agrees(const Unit& wanted) const {
        // In a header in capitals, the S of TIME (S) isn't siemens. But MN is never mN.
        if (text_ == "-" ||
            (!wanted.text.empty() && !rivals(wanted) && lower_case(text_) == lower_case(wanted.text))) {
            return true;
        }
        return std::ranges::any_of(readings_, [&](const Unit& unit) {
            return (wanted.text.empty() || unit.dimension == wanted.dimension) &&
                   unit.offset == wanted.offset && std::abs((unit.factor / wanted.factor) - 1) <= 1e-12;
        });
    }

    /// Whether it measures the same kind of thing.
    [[nodiscard]] bool rivals(const Unit& wanted) const {
        return !wanted.text.empty() && std::ranges::count(readings_, wanted.dimension, &Unit::dimension) > 0;
    }

    [[nodiscard]] std::string conflict(const Unit& wanted) const {
        if (wanted.text.empty()) {
            return fmt::format(R"(is in {}, but the scenario gives no unit: write unit = "{}")", text_,
                               readings_.front().text);
        }
        const auto alike = std::ranges::find(readings_, wanted.dimension, &Unit::dimension);
        return fmt::format(R"(is in {}, but the scenario says unit = "{}": {})", text_, wanted.text,
                           alike == readings_.end() ? "make them agree, or rename the column"
                                                    : fmt::format(R"(write unit = "{}")", alike->text));
    }

private:
    std::string text_;
    std::vector<Unit> readings_;
};

/// The end of "F/kN", "F_kN" or "F in kN" may be a unit, or just part of a name.
std::optional<UnitDoubt> doubt_of_ending(std::string_view heading, const Unit& wanted) {
    constexpr std::string_view separators = "/_ ,-";
    const std::size_t first = heading.size() - std::min(heading.size(), longest_stated_unit);
    for (std::size_t at = heading.find_first_of(separators, first); at != std::string_view::npos;
         at = heading.find_first_of(separators, at + 1)) {
        std::string ending(heading.substr(at + 1));
        std::ranges::replace(ending, '_', '/');
        if (const StatedUnit stated(ending); stated.rivals(wanted)) {
            if (stated.agrees(wanted))
                break;
            return UnitDoubt{stated.conflict(wanted) + "; if that is no unit, rename the column", false};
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

std::optional<UnitDoubt> doubt_of_heading(std::string_view heading, std::string_view name,
                                          const Unit& wanted) {
    const bool whole = is_whole_heading(heading, name);
    const bool bracketed = !last_brackets(heading).empty();
    StatedUnit stated(whole && !bracketed ? "" : split_heading(heading).second);
    if (!stated.known() && bracketed) // "F (raw) (kN)"
        stated = StatedUnit(last_brackets(heading));
    if (name.empty() && StatedUnit(heading).rivals(wanted)) // the header's last row may be its units
        stated = StatedUnit(heading);
    if (stated.agrees(wanted))
        return std::nullopt;
    if (!wanted.text.empty() && (stated.rivals(wanted) || unit_if_any(stated.text())))
        return UnitDoubt{stated.conflict(wanted), stated.rivals(wanted) || !whole};
    if (stated.text().empty() || whole || (name.empty() && !stated.known()))
        return doubt_of_ending(heading, wanted);
    const std::string doubt = stated.known()
                                  ? stated.conflict(wanted)
                                  : fmt::format("says {}, which is not a known unit: convert the numbers",
                                                in_quotes(stated.text()));
    return UnitDoubt{fmt::format(R"({}; or to take them as they are, name the whole header, column = "{}")",
                                 doubt, heading)};
}

bool is_unit_cell(std::string_view cell) {
    return !is_cell_number(cell) && !is_missing_sample(cell) && StatedUnit(unit_in_cell(cell)).known();
}

std::optional<UnitDoubt> doubt_of_unit_cell(std::string_view cell, const Unit& wanted) {
    const StatedUnit stated(unit_in_cell(cell));
    if (!is_unit_cell(cell) || stated.agrees(wanted))
        return std::nullopt;
    return UnitDoubt{stated.conflict(wanted), !wanted.text.empty()};
}

std::optional<UnitDoubt> doubt_of_cell_above(std::string_view cell, const Unit& wanted) {
    const std::optional<UnitDoubt> doubt = doubt_of_unit_cell(cell, wanted);
    if (!doubt || !(wanted.text.empty() || StatedUnit(unit_in_cell(cell)).rivals(wanted)))
        return std::nullopt;
    return UnitDoubt{doubt->message + "; if that is no unit, remove it", false};
}

} // namespace stepwell::model
