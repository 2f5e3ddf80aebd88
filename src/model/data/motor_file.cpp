#include "model/data/motor_file.hpp"

#include "model/data/csv_rows.hpp"
#include "model/text.hpp"

namespace stepwell::model {

std::array<CsvColumn, 2> read_motor_file(const Source& file) {
    constexpr std::size_t description_words =
        6; // name, diameter, length, delays and two masses; then the maker
    std::string text = file.text();
    for (std::size_t at = text.find(';'); at != std::string::npos; at = text.find(';', at))
        for (; at < text.size() && text[at] != '\n'; ++at)
            text[at] = ' ';
    std::array<CsvColumn, 2> curve;
    curve.fill({.values = {0}, .offsets = {0}});
    for (CsvRows rows(text, ' '); rows.next();) {
        const Place place = file.place_of(rows.cells[0].offset);
        if (rows.cells.size() >= description_words) {
            if (curve[0].values.size() > 1)
                file.fail(place, "a second motor starts here: keep one in the file");
            continue;
        }
        for (std::size_t i = 0; i < curve.size(); ++i) {
            const std::optional<double> value = to_number(rows.cell(i).text);
            if (!value || rows.cells.size() != curve.size()) {
                file.fail(place, "expected a time and a thrust with decimal points, the line that describes "
                                 "the motor, or a comment that starts with ';'");
            }
            curve[i].values.push_back(*value);
            curve[i].offsets.push_back(static_cast<std::uint32_t>(rows.cells[i].offset));
        }
    }
    return curve;
}

} // namespace stepwell::model
