// [table.NAME].
#include "model/csv.hpp"
#include "model/loader.hpp"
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

    [[noreturn]] void fail(std::size_t index, std::string_view message) const {
        source->fail(source->place_of(numbers.offsets[index]), message);
    }
};

class TableReader {
public:
    TableReader(Loader& loader, const std::filesystem::path& folder, const FileReader& read)
        : loader_(loader), folder_(folder), read_(read) {}

    void add(const Fields& fields) {
        const std::string& name = fields.item().key;
        TableAxis x = axis(*fields.section("x"));
        TableAxis y = axis(*fields.section("y"));
        const std::vector<double>& knots = x.numbers.values;
        const std::size_t rows = std::min(knots.size(), y.numbers.values.size());
        if (knots.size() != y.numbers.values.size()) {
            const bool more_x = knots.size() > rows;
            (more_x ? x : y)
                .fail(rows,
                      fmt::format(
                          "table {} has {} x values and {} y values: give this one its {}, or remove it",
                          name, knots.size(), y.numbers.values.size(), more_x ? 'y' : 'x'));
        }
        if (rows < 2) {
            throw Mistake(fields["y"].key_offset,
                          fmt::format("table {} needs at least 2 rows, but has {}", name, rows));
        }
        if (const auto stall = std::ranges::adjacent_find(knots, std::greater_equal());
            stall != knots.end()) {
            x.fail(static_cast<std::size_t>(stall - knots.begin()) + 1,
                   fmt::format("the x values of table {} must increase, but this one {}", name,
                               stall[0] == stall[1]
                                   ? "repeats the one before: for a jump, move it on a little"
                                   : "is below the one before: sort the rows"));
        }
        Name& entry = loader_.lowering.names.at(name);
        entry.table_x = x.dimension;
        entry.value.dimension = {y.dimension};
        loader_.model.graph.add_table({name, std::move(x.numbers.values), std::move(y.numbers.values),
                                       static_cast<Table::Outside>(fields.choice("outside"))});
    }

private:
    TableAxis axis(const Fields& fields) {
        const Item* unit_item = fields.find("unit");
        const Unit unit = unit_item != nullptr ? loader_.unit(*unit_item) : Unit{};
        const bool from_file =
            fields.one_of({"values", "file"}, "a table's " + fields.item().key).key == "file";
        TableAxis axis = from_file ? file_axis(fields, unit) : inline_axis(fields, unit);
        axis.dimension = unit.dimension;
        const std::vector<double>& values = axis.numbers.values;
        if (const auto huge = std::ranges::find_if(values, [](double v) { return !(std::abs(v) < 1e300); });
            huge != values.end()) {
            axis.fail(static_cast<std::size_t>(huge - values.begin()),
                      "this number is out of range in SI units");
        }
        return axis;
    }

    TableAxis inline_axis(const Fields& fields, const Unit& unit) {
        for (const std::string_view key : {"column", "decimal"}) {
            if (const Item* stray = fields.find(key)) {
                throw Mistake(stray->key_offset,
                              fmt::format("'{}' goes with 'file', not with 'values'", key));
            }
        }
        TableAxis axis{.source = &loader_.model.source};
        for (const Item& item : fields.list("values")) {
            axis.numbers.values.push_back(loader_.constant(item, unit, "a table's value"));
            axis.numbers.offsets.push_back(static_cast<std::uint32_t>(item.offset));
        }
        return axis;
    }

    TableAxis file_axis(const Fields& fields, const Unit& unit) {
        const CsvRequest request{text_of(fields["column"]), unit, "\0.,"[fields.choice("decimal")]};
        TableAxis axis{.source = &file(fields["file"])};
        axis.numbers = read_csv_column(*axis.source, request);
        std::vector<std::string>& warnings = loader_.model.warnings;
        for (const std::string& warning : axis.numbers.warnings) {
            if (warnings.size() < warning_limit && std::ranges::find(warnings, warning) == warnings.end()) {
                warnings.push_back(warning);
            }
        }
        if (unit.factor != 1) {
            convert_to_si(axis.numbers.values, unit.text);
        }
        return axis;
    }

    const Source& file(const Item& item) {
        std::string name = text_of(item);
        if (name.find_first_of("\b\t\n\f\r") != std::string::npos) {
            throw Mistake(item.offset, "a backslash in a string starts an escape: write / in paths");
        }
        std::ranges::replace(name, '\\', '/'); // as Windows writes paths
        const std::filesystem::path path = (folder_ / name).lexically_normal();
        const auto [entry, added] = files_.try_emplace(path.string());
        if (added) {
            try {
                entry->second = Source(path.string(), decode(read_(path)));
            } catch (const InputError& error) {
                throw Mistake(item.offset, error.what());
            }
            loader_.model.files.push_back(path);
        }
        return entry->second;
    }

    Loader& loader_;
    const std::filesystem::path& folder_;
    const FileReader& read_;
    std::map<std::string, Source> files_;
};

} // namespace

void load_tables(Loader& loader, const std::filesystem::path& folder, const FileReader& read) {
    TableReader reader(loader, folder, read);
    for (const Fields& fields : loader.file.sections("table")) {
        reader.add(fields);
    }
}

} // namespace stepwell::model
