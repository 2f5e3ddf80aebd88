// [data.NAME]: rows of numbers, in lists or in a file.
#include "model/data/csv.hpp"
#include "model/data/csv_layout.hpp"
#include "model/data/csv_number.hpp"
#include "model/expression/parser.hpp"
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace stepwell::model {
namespace {

bool is_column(const Item& entry) {
    return entry.key != "file" && entry.key != "decimal";
}

/// Of a bare list, or of { unit, values }.
std::span<const Item> values_of(const Fields& data, const Item& entry) {
    if (entry.kind == Item::Kind::array)
        return entry.items;
    const Fields column = data.other(entry);
    return column["values"].kind == Item::Kind::array ? column.list("values")
                                                      : std::span(&column["values"], 1);
}

const Item* detail_of(const Fields& data, const Item& entry, std::string_view key) {
    return entry.kind == Item::Kind::array ? nullptr : data.other(entry).find(key);
}

/// A mistake in the unit is reported when the column is read.
bool is_dimensioned(std::string_view unit) {
    try {
        return !trim(unit).empty() && !parse_unit(unit).dimension.none();
    } catch (const InputError&) {
        return false;
    }
}

Value column_of(Loader& loader, std::vector<double> values, const Unit& unit) {
    return {.nodes = {loader.model.graph.add_data(std::move(values))}, .dimension = {unit.dimension}};
}

bool is_total(const CsvCell& cell) {
    std::string label = lower_case(cell.text);
    if (constexpr std::string_view grand = "grand "; label.starts_with(grand))
        label.erase(0, grand.size());
    constexpr std::array<std::string_view, 10> words{"total",   "totals", "subtotal", "sum",    "mean",
                                                     "average", "all",    "summe",    "gesamt", "somme"};
    const std::string_view word = std::string_view(label).substr(0, label.find_first_of(",;:("));
    return label.starts_with("total ") || std::ranges::count(words, trim(word)) > 0;
}

/// The cells of a row without its number that could name an element. A note is several words, and has no
/// empty cells after it unless a spreadsheet saved it.
void note_labels(std::map<std::size_t, std::size_t>& labels, const CsvRows& row, bool is_full,
                 bool is_beside) {
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
        const std::string_view text = row.cells[k].text;
        const bool is_word = text.find_first_of(" :.") == std::string_view::npos;
        if (text.find_first_not_of("-#=*_") == 0 && (is_full ? is_beside || is_word : is_beside && is_word))
            labels.try_emplace(k, row.cells[k].offset);
    }
}

void count_texts(std::vector<std::size_t>& counts, const CsvRows& row) {
    counts.resize(std::max(counts.size(), row.cells.size()));
    for (std::size_t k = 0; k < row.cells.size(); ++k)
        counts[k] += row.cells[k].text.empty() || is_cell_number(row.cells[k].text) ? 0U : 1U;
}

/// A row of totals would be one more body, and a row taken for a note would be one fewer.
void expect_only_elements(const Source& file, const CsvRequest& request, const CsvColumn& column) {
    const auto line_of = [&](std::size_t offset) { return file.place_of(offset).line; };
    const auto refuse = [&](std::size_t offset, std::string_view cause) {
        file.fail(file.place_of(offset), fmt::format("this row {}, or start it with '# '", cause));
    };
    constexpr std::string_view lacks_number = "has no numbers: fill it in, remove it";
    CsvLayout layout = find_column(file, request);
    std::size_t taken = 0;
    std::vector<std::size_t> texts(1);         // how many rows have text in each column
    std::map<std::size_t, std::size_t> labels; // by column, the offset of one in a row without its number
    const auto is_beside = [&](std::size_t offset) {
        return line_of(offset) + 1 == line_of(column.offsets.front()) ||
               line_of(offset) == line_of(column.offsets.back()) + 1;
    };
    for (const CsvRows& row = layout.rows; layout.rows.next();) {
        const CsvCell cell = row.cell(layout.index);
        const CsvCell& label = row.cells[0];
        if (row.comment)
            continue;
        if (taken < column.offsets.size() && cell.offset == column.offsets[taken]) {
            const bool lacks_label = taken > 1 && texts[0] == taken && label.text.empty();
            if (std::ranges::any_of(row.cells, is_total) ||
                (lacks_label && taken + 1 == column.offsets.size()))
                refuse(label.offset,
                       "sums up the others, to judge by its label: name it otherwise, remove it");
            count_texts(texts, row);
            ++taken;
        } else if (is_missing_sample(cell.text)) {
            if (!cell.text.empty() || (taken > 0 && taken < column.offsets.size()))
                refuse(label.offset, lacks_number);
            note_labels(labels, row, row.width >= layout.width, is_beside(label.offset));
        }
    }
    for (const auto& [k, offset] : labels)
        if (k < texts.size() && texts[k] == taken)
            refuse(offset, lacks_number);
}

/// A column of a file, as its header or the scenario describes it.
struct FileColumn {
    std::string name;
    CsvRequest request;
    std::string unit;
    std::size_t offset = 0; ///< in the scenario

    CsvColumn read(const Source& file) {
        try {
            request.unit = trim(unit).empty() || unit == "-" ? Unit{} : parse_unit(unit);
        } catch (const InputError& error) {
            throw Mistake(
                offset,
                fmt::format(R"(column {0}: {1}; to give it another unit, add {0} = {{ unit = "..." }})", name,
                            error.what()));
        }
        return read_csv_column(file, request);
    }

    Value load(Loader& loader, const Source& file, std::size_t rows) {
        CsvColumn column = read(file);
        expect_only_elements(file, request, column);
        if (!request.unit.is_si())
            convert_to_si(column.values, request.unit.text);
        for (std::size_t i = 0; i < column.values.size(); ++i) {
            if (!std::isfinite(column.values[i]) || i == rows) {
                file.fail(file.place_of(column.offsets[i]),
                          fmt::format("row {} needs a number in {}", i + 1,
                                      i == rows ? "every column" : "column " + name));
            }
        }
        if (column.values.size() < rows)
            throw Mistake(offset, fmt::format("column {} has {} rows, and the first has {}", name,
                                              column.values.size(), rows));
        for (const std::string& warning : column.warnings)
            if (loader.model.warnings.size() < warning_limit)
                loader.model.warnings.push_back(warning);
        return column_of(loader, std::move(column.values), request.unit);
    }
};

std::vector<FileColumn> columns_in(const Source& file, const Fields& data) {
    const char decimal = "\0.,"[data.choice("decimal")];
    std::vector<FileColumn> columns;
    const std::vector<CsvHeading> header = read_csv_header(file);
    for (const auto& [heading, unit] : header)
        if (const std::string name = typed_name(heading); is_name(name))
            columns.push_back({name, {.name = heading, .decimal = decimal}, unit, data["file"].offset});
    for (const Item& entry : data.item().items) {
        if (!is_column(entry))
            continue;
        if (entry.kind == Item::Kind::array || detail_of(data, entry, "values") != nullptr)
            throw Mistake(entry.key_offset, "data comes from lists or from a file, not both");
        const Item* heading = detail_of(data, entry, "column");
        const std::string wanted =
            heading == nullptr ? entry.key : std::string(trim(plain_text(heading->text)));
        FileColumn own{entry.key, {.name = wanted, .decimal = decimal}, "", entry.key_offset};
        if (heading != nullptr && heading->kind != Item::Kind::text)
            own.request.number = static_cast<std::size_t>(std::clamp(heading->number, 1.0, 16'384.0));
        const auto named = std::ranges::find_if(
            header, [&](const CsvHeading& each) { return lower_case(each.name) == lower_case(wanted); });
        const std::size_t place = own.request.number != 0 ? own.request.number - 1
                                                          : static_cast<std::size_t>(named - header.begin());
        const Item* unit = detail_of(data, entry, "unit");
        own.unit = unit != nullptr ? text_of(*unit) : place < header.size() ? header[place].unit : "";
        std::erase_if(columns, [&](const FileColumn& each) { return each.name == entry.key; });
        columns.push_back(own);
    }
    for (std::size_t i = 0, count = columns.size(); i < count; ++i) { // as in tables, `Mass` is `mass` too
        FileColumn alias = columns[i];
        alias.name = lower_case(alias.name);
        if (std::ranges::find(columns, alias.name, &FileColumn::name) == columns.end())
            columns.push_back(alias);
    }
    return columns;
}

/// Those of the first column that holds numbers.
std::size_t rows_in(const Source& file, std::vector<FileColumn> columns, const Item& item) {
    if (columns.empty()) {
        throw Mistake(
            item.offset,
            R"(expected rows of numbers under a header that names the columns; with no header, name each, as in m = { column = 1, unit = "kg" })");
    }
    columns.resize(std::min<std::size_t>(columns.size(), 20));
    for (FileColumn& column : columns) {
        try {
            return column.read(file).values.size();
        } catch (const std::runtime_error&) { // such as the names of the rows
            continue;
        }
    }
    return columns.back().read(file).values.size();
}

Name& declare_column(Loader& loader, Name& data, const std::string& owner, const std::string& name) {
    data.arguments.push_back(name);
    Name& column = loader.lowering.names[owner + "." + name];
    column.symbol = {Symbol::Kind::column};
    column.offset = data.offset;
    column.domain = data.domain;
    return column;
}

bool declare_file(Loader& loader, const Fields& fields, Name& data) {
    const Source& file = loader.file_at(fields["file"]);
    const std::vector<FileColumn> columns = columns_in(file, fields);
    const std::size_t rows = rows_in(file, columns, fields["file"]);
    data.domain.indices = {{"i", 1, rows}};
    for (const FileColumn& column : columns) {
        declare_column(loader, data, fields.item().key, column.name).read =
            [&loader, &file, own = column, rows]() mutable { return own.load(loader, file, rows); };
    }
    return std::ranges::any_of(columns, is_dimensioned, &FileColumn::unit);
}

bool declare_lists(Loader& loader, const Fields& fields, Name& data) {
    bool dimensioned = false;
    for (const Item& entry : fields.item().items) {
        if (!is_column(entry) || detail_of(fields, entry, "column") != nullptr)
            throw Mistake(entry.key_offset, "'column' and 'decimal' go with 'file'");
        if (!is_name(entry.key))
            throw Mistake(entry.key_offset,
                          in_quotes(entry.key) + " can't be a name: use letters, digits and _");
        const std::span<const Item> values = values_of(fields, entry);
        if (data.arguments.empty())
            data.domain.indices = {{"i", 1, values.size()}};
        if (values.empty() || values.size() != data.domain.count()) {
            throw Mistake(
                entry.key_offset,
                values.empty()
                    ? "a column needs at least one value"
                    : fmt::format("{} has {} values, and {} has {}: give each column one for each row",
                                  entry.key, values.size(), data.arguments[0], data.domain.count()));
        }
        declare_column(loader, data, fields.item().key, entry.key);
        const Item* unit = detail_of(fields, entry, "unit");
        dimensioned = dimensioned || (unit != nullptr && is_dimensioned(text_of(*unit)));
    }
    if (data.arguments.empty())
        throw Mistake(fields.item().offset,
                      R"(data needs a `file`, or columns such as m = { unit = "kg", values = [1, 2] })");
    return dimensioned;
}

} // namespace

bool declare_data(Loader& loader) {
    bool dimensioned = false;
    for (const Fields& fields : loader.file.sections("data")) {
        Name& data = loader.declare(fields.item().key, fields.item().key_offset, {Symbol::Kind::data});
        dimensioned = (fields.find("file") != nullptr ? declare_file : declare_lists)(loader, fields, data) ||
                      dimensioned;
    }
    return dimensioned;
}

void load_data(Loader& loader) {
    for (const Fields& fields : loader.file.sections("data")) {
        for (const Item& entry :
             fields.find("file") == nullptr ? fields.item().items : std::span<const Item>()) {
            const Item* given = detail_of(fields, entry, "unit");
            const Unit unit = given != nullptr ? loader.unit(*given) : Unit{};
            const std::string name = fields.item().key + "." + entry.key;
            std::vector<double> values;
            for (const Item& item : values_of(fields, entry)) {
                for_each_node(static_cast<const Syntax&>(loader.parse(item)), [&](const Syntax& node) {
                    if (node.kind != Syntax::Kind::number && loader.lowering.names.contains(node.text))
                        throw Mistake(node.begin, "a value of data must be a constant");
                });
                values.push_back(loader.constant(item, unit, "a value of " + name));
            }
            loader.lowering.names.at(name).value = column_of(loader, std::move(values), unit);
        }
    }
}

} // namespace stepwell::model
