// Reads the text of one varied parameter.
#include "analysis/sweep/plan.hpp"

#include "model/load/values.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace stepwell::analysis {
namespace {

/// What stands between the parentheses of "FUNCTION(...)".
std::optional<std::string_view> call_arguments(std::string_view text, std::string_view function) {
    if (!text.starts_with(function) || !text.ends_with(')'))
        return std::nullopt;
    const std::string_view rest = model::trim(text.substr(function.size()));
    return rest.starts_with('(') ? std::optional(rest.substr(1, rest.size() - 2)) : std::nullopt;
}

class VaryReader {
public:
    VaryReader(const model::Model& model, std::string_view name) : model_(model) {
        varied_.parameter = model::find_parameter(model, name, model::setting("vary"));
        const model::ParameterScalar& scalar = model.parameter_scalars[varied_.parameter];
        if (scalar.fixed) {
            throw model::InputError(model::worded("<vary>: a size or an index depends on {0}, so it can't be "
                                                  "varied; give it one value with <set {0}=...>",
                                                  scalar.name));
        }
        varied_.name = scalar.name;
        varied_.unit = model.parameters[scalar.owner].unit.text;
        varied_.scale = model.parameters[scalar.owner].unit;
        what_ = model::setting("vary", varied_.name);
    }

    Varied read(std::string_view text) {
        if (const auto ends = call_arguments(text, "uniform"))
            read_uniform(*ends);
        else if (const auto moments = call_arguments(text, "normal"))
            read_normal(*moments);
        else if (const auto spread = call_arguments(text, "lognormal"))
            read_lognormal(*spread);
        else if (text.find("..") != std::string_view::npos)
            read_grid(text);
        else if (text.find(':') != std::string_view::npos)
            fail("write a grid as LO..HI:N");
        else
            varied_.points = read_list(text);
        return varied_;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw model::InputError(fmt::format("{}: {}", what_, cause));
    }

    void read_value(std::string_view text) {
        const bool spread = varied_.has_sd() && varied_.values.size() == 1;
        varied_.values.push_back(
            model::parse_parameter_value(model_, varied_.parameter, text, what_,
                                         spread ? model::Measure::difference : model::Measure::value));
    }

    std::size_t read_list(std::string_view text) {
        for (const std::string& item : model::split_list(text, what_))
            read_value(item);
        return varied_.values.size();
    }

    void read_uniform(std::string_view ends) {
        varied_.kind = Varied::Kind::uniform;
        if (read_list(ends) != 2 || varied_.values[0] > varied_.values[1])
            fail("uniform(LO,HI) takes two values, the lower first");
    }

    void read_normal(std::string_view arguments) {
        const std::vector<std::string> items = model::split_list(arguments, what_);
        if (items.size() != 2 && items.size() != 4)
            fail("normal(MEAN,SD) takes two values, or four as normal(MEAN,SD,LOW,HIGH)");
        varied_.kind = items.size() == 2 ? Varied::Kind::normal : Varied::Kind::truncated_normal;
        for (const std::string& item : items) {
            constexpr double endless = std::numeric_limits<double>::infinity();
            if (varied_.values.size() >= 2 && (item == "inf" || item == "+inf" || item == "-inf"))
                varied_.values.push_back(item == "-inf" ? -endless : endless);
            else
                read_value(item);
        }
        if (varied_.values[1] < 0)
            fail("in normal(MEAN,SD), SD can't be negative");
        if (items.size() == 4)
            check_truncation(varied_.values[0], varied_.values[1], varied_.values[2], varied_.values[3]);
    }

    void check_truncation(double mean, double sd, double low, double high) const {
        if (low >= high)
            fail("in normal(MEAN,SD,LOW,HIGH), LOW must be less than HIGH");
        if (std::max(low - mean, mean - high) > 40 * sd)
            fail("in normal(MEAN,SD,LOW,HIGH), all of LOW to HIGH is more than 40 SD from MEAN");
    }

    void read_lognormal(std::string_view arguments) {
        const std::vector<std::string> items = model::split_list(arguments, what_);
        if (items.size() != 2)
            fail("lognormal(MEDIAN,FACTOR) takes two values");
        varied_.kind = Varied::Kind::lognormal;
        read_value(items[0]);
        varied_.values.push_back(model::parse_number(items[1], what_));
        if (varied_.values[0] <= 0)
            fail("in lognormal(MEDIAN,FACTOR), MEDIAN must be positive");
        if (varied_.values[1] < 1)
            fail("in lognormal(MEDIAN,FACTOR), FACTOR must be 1 or more: 1.2 is a spread of about 20%");
    }

    void read_grid(std::string_view text) {
        varied_.kind = Varied::Kind::grid;
        const std::size_t dots = text.find("..");
        const std::size_t colon = text.rfind(':');
        if (colon == std::string_view::npos || colon < dots)
            fail("a grid needs its number of points, as in LO..HI:11");
        if (text.find("..", dots + 1) != std::string_view::npos)
            fail("write a grid as LO..HI:N, with two dots, and a 0 before a decimal point");
        read_value(text.substr(0, dots));
        read_value(text.substr(dots + 2, colon - dots - 2));

        const std::string_view count = model::trim(text.substr(colon + 1));
        const double points = model::to_number(count).value_or(0);
        if (points < 1 || points > 0x1p53 || points != std::floor(points))
            fail(fmt::format("after the colon comes the number of points, not {}", model::in_quotes(count)));
        varied_.points = static_cast<std::uint64_t>(points);
        if (varied_.points == 1 && varied_.values[0] != varied_.values[1])
            fail("a grid has both its ends, so it needs 2 points or more");
    }

    const model::Model& model_;
    Varied varied_;
    std::string what_;
};

} // namespace

Varied parse_varied(const model::Model& model, std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos)
        throw model::InputError(
            model::worded("<vary {}>: expected NAME=LO..HI:N, NAME=A,B,C, "
                          "NAME=uniform(LO,HI), NAME=normal(MEAN,SD) or NAME=lognormal(MEDIAN,FACTOR)",
                          model::in_quotes(text)));
    return VaryReader(model, model::trim(text.substr(0, equals))).read(model::trim(text.substr(equals + 1)));
}

} // namespace stepwell::analysis
