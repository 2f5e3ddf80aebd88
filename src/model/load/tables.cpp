// [table.NAME].
#include "model/data/csv.hpp"
#include "model/data/motor_file.hpp"
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

struct TableAxis {
    CsvColumn numbers; ///< in SI
    Dimension dimension;
    const Source* source = nullptr; ///< that the offsets count in
    bool motor = false;

    [[noreturn]] void fail(std::size_t index, std::string_view message) const {
        source->fail(source->place_of(numbers.offsets[index]), message);
    }
};

/// The rows that have both an x and a y. Of those with one x, only the first and the last are kept.
LookupTable paired(const std::string& name, const TableAxis& x_axis, const TableAxis& y_axis) {
    const std::vector<double>& xs = x_axis.numbers.values;
    const std::vector<double>& ys = y_axis.numbers.values;
    LookupTable table{.name = name};
    for (std::size_t row = 0; row < std::max(xs.size(), ys.size()); ++row) {
        const double x = row < xs.size() ? xs[row] : NAN;
        const double y = row < ys.size() ? ys[row] : NAN;
        if (row >= std::min(xs.size(), ys.size()) && !(std::isnan(x) && std::isnan(y))) {
            (std::isnan(y) ? x_axis : y_axis)
                .fail(row, fmt::format("table {} has {} x values and {} y values: give this one its {}, or "
                                       "remove it",
                                       name, xs.size(), ys.size(), std::isnan(y) ? 'y' : 'x'));
        }
        if (std::isnan(x) || std::isnan(y)) {
            ++table.missing;
            continue;
        }
        if (++table.rows > 1 && x < table.x.back()) {
            x_axis.fail(row, fmt::format("the x values of table {} must increase, but this one is below the "
                                         "one before: sort the rows",
                                         name));
        }
        const std::size_t first =
            static_cast<std::size_t>(std::ranges::lower_bound(table.x, x) - table.x.begin());
        const bool jumps = first < table.x.size() && y != table.y[first];
        table.x.resize(first + 1, x);
        table.y.resize(first + 1, y);
        table.x.insert(table.x.end(), jumps ? 2 : 0, x);
        table.y.insert(table.y.end(), jumps ? 2 : 0, y);
    }
    return table;
}

/// Moves a jump at an end inside, by a level segment, if its outer value is held; otherwise it has no effect.
void move_end_jumps_inside(LookupTable& table) {
    const double span = table.x.back() - table.x.front();
    for (const double outward : {span, -span}) {
        if (const std::size_t last = table.x.size() - 1; table.x[last] == table.x[last - 1]) {
            const std::size_t size = table.outside == LookupTable::Outside::hold ? last + 2 : last - 1;
            table.x.resize(size, table.x[last] + outward);
            table.y.resize(size, double{table.y[last]});
        }
        std::ranges::reverse(table.x);
        std::ranges::reverse(table.y);
    }
}

class TableReader {
public:
    explicit TableReader(Loader& loader) : loader_(loader) {}

    void add(const Fields& fields) {
        const TableAxis x = axis(*fields.section("x"));
        const TableAxis y = axis(*fields.section("y"));
        LookupTable table = paired(fields.item().key, x, y);
        if (table.rows == 0 || table.x.front() == table.x.back()) {
            throw Mistake(fields["y"].key_offset,
                          fmt::format("table {} needs at least 2 rows that differ in x, but has {}",
                                      table.name, std::min<std::size_t>(table.rows, 1)));
        }
        const bool burns_out = y.motor && table.y.back() == 0 && fields.find("outside") == nullptr;
        table.outside = burns_out ? LookupTable::Outside::zero
                                  : static_cast<LookupTable::Outside>(fields.choice("outside"));
        if (const Item* unit = fields.section("x")->find("unit"))
            table.x_unit = loader_.unit(*unit);
        move_end_jumps_inside(table);
        Name& entry = loader_.lowering.names.at(table.name);
        entry.table_x = x.dimension;
        entry.value.dimension = {y.dimension};
        loader_.model.graph.add_table(std::move(table));
    }

private:
    TableAxis axis(const Fields& fields) {
        const Item* unit_item = fields.find("unit");
        const Unit unit = unit_item != nullptr ? loader_.unit(*unit_item) : Unit{};
        if (fields.one_of({"values", "file"}, "a table's " + fields.item().key).key == "values")
            return inline_axis(fields, unit);
        const Item* column = fields.find("column");
        const bool motor = lower_case(fields.text("file")).ends_with(".eng") &&
                           (column == nullptr || column->kind == Item::Kind::number);
        return motor ? motor_axis(fields, unit) : csv_axis(fields, unit);
    }

    TableAxis inline_axis(const Fields& fields, const Unit& unit) {
        for (const std::string_view key : {"column", "decimal"}) {
            if (const Item* stray = fields.find(key)) {
                throw Mistake(stray->key_offset,
                              fmt::format("'{}' goes with 'file', not with 'values'", key));
            }
        }
        TableAxis axis{.dimension = unit.dimension, .source = &loader_.model.source};
        for (const Item& item : fields.list("values")) {
            axis.numbers.values.push_back(loader_.constant(item, unit, "a table's value"));
            axis.numbers.offsets.push_back(static_cast<std::uint32_t>(item.offset));
        }
        expect_in_range(axis);
        return axis;
    }

    static void expect_in_range(const TableAxis& axis) {
        const std::vector<double>& values = axis.numbers.values;
        if (const auto huge = std::ranges::find_if(values, [](double v) { return std::abs(v) >= 1e300; });
            huge != values.end()) {
            axis.fail(static_cast<std::size_t>(huge - values.begin()),
                      "this number is out of range in SI units");
        }
    }

    static std::size_t column_number(const Item& column, std::size_t most) {
        if (!(column.number >= 1 && column.number <= static_cast<double>(most)) ||
            column.number != std::floor(column.number)) {
            throw Mistake(column.offset,
                          fmt::format("'column' must be a name in quotes, or a number from 1 to {}", most));
        }
        return static_cast<std::size_t>(column.number);
    }

    TableAxis motor_axis(const Fields& fields, const Unit& unit) {
        const Item* column = fields.find("column");
        const bool time = column != nullptr ? column_number(*column, 2) == 1 : fields.item().key == "x";
        const Unit own = parse_unit(time ? "s" : "N");
        if (!unit.text.empty() && (unit.dimension != own.dimension || unit.factor != 1)) {
            throw Mistake(fields["unit"].offset,
                          fmt::format(R"(a motor file's {} is in {}: write unit = "{}")",
                                      time ? "time" : "thrust", own.text, own.text));
        }
        const Source& source = loader_.file_at(fields["file"]);
        TableAxis axis{read_motor_file(source)[time ? 0 : 1],
                       loader_.model.has_units ? own.dimension : Dimension{}, &source, true};
        expect_in_range(axis);
        return axis;
    }

    TableAxis csv_axis(const Fields& fields, const Unit& unit) {
        const Item& column = fields["column"];
        const CsvRequest request{std::string(trim(plain_text(column.text))),
                                 column.kind == Item::Kind::text ? 0 : column_number(column, 16'384), unit,
                                 "\0.,"[fields.choice("decimal")]};
        TableAxis axis{.dimension = unit.dimension, .source = &loader_.file_at(fields["file"])};
        axis.numbers = read_csv_column(*axis.source, request);
        std::vector<std::string>& warnings = loader_.model.warnings;
        for (const std::string& warning : axis.numbers.warnings)
            if (warnings.size() < warning_limit && std::ranges::find(warnings, warning) == warnings.end())
                warnings.push_back(warning);
        if (!unit.is_si())
            convert_to_si(axis.numbers.values, unit.text);
        expect_in_range(axis);
        return axis;
    }

    Loader& loader_;
};

} // namespace

void load_tables(Loader& loader) {
    TableReader reader(loader);
    for (const Fields& fields : loader.file.sections("table"))
        reader.add(fields);
}

} // namespace stepwell::model
