#include "model/decimal_commas.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stepwell::model {
namespace {

struct CommaList {
    enum class Kind : std::uint8_t {
        any_length,
        extreme, ///< of min or max, in which two constants are one too many
        counted, ///< of another function, where a stray comma is refused anyway
    };

    Kind kind = Kind::any_length;
    std::vector<std::size_t> commas{};
};

/// The digits on each side of a comma, if with a point for it they would be one number.
struct NumberHalves {
    std::string_view whole;
    std::string_view fraction;
    char before = 0; ///< what precedes the number and its sign
    char after = 0;
};

std::optional<NumberHalves> halves_around(std::string_view text, std::size_t comma) {
    constexpr std::string_view digits = "0123456789";
    const auto at = [text](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
    const std::size_t begin = text.substr(0, comma).find_last_not_of(digits) + 1;
    const std::size_t end = std::min(text.find_first_not_of(digits, comma + 1), text.size());
    const std::size_t signed_begin = at(begin - 1) == '-' ? begin - 1 : begin;
    const bool in_exponent = (at(begin - 1) == '-' || at(begin - 1) == '+') &&
                             (at(begin - 2) == 'e' || at(begin - 2) == 'E') && is_digit(at(begin - 3));
    const bool in_word = at(begin - 1) == '.' || is_letter(static_cast<unsigned char>(at(begin - 1)));
    if (begin == comma || end == comma + 1 || in_word || in_exponent || at(end) == '.') {
        return std::nullopt;
    }
    return NumberHalves{
        text.substr(signed_begin, comma - signed_begin), text.substr(comma + 1, end - comma - 1),
        at(text.substr(0, signed_begin).find_last_not_of(' ')), at(text.find_first_not_of(' ', end))};
}

bool is_gravity(const NumberHalves& number) {
    return (number.whole == "9" || number.whole == "-9") &&
           (number.fraction == "81" || number.fraction.starts_with("806") || number.fraction == "807" ||
            (number.whole == "-9" && number.fraction == "8"));
}

std::optional<DoubtfulComma> doubt_in(std::string_view text, const CommaList& list) {
    using Kind = CommaList::Kind;
    const bool spaced = std::ranges::any_of(list.commas, [text](std::size_t comma) {
        const std::size_t next = text.find_first_not_of(' ', comma + 1);
        return next > comma + 1 && next < text.size() && text[next] != '\n' && text[next] != '#';
    });
    for (const std::size_t comma : list.commas) {
        const std::optional<NumberHalves> number = halves_around(text, comma);
        if (!number) {
            continue;
        }
        const bool leading_zero = number->fraction.size() > 1 && number->fraction.starts_with('0');
        const bool needless = list.kind == Kind::extreme && list.commas.size() > 1 &&
                              (number->before == '(' || number->before == ',') &&
                              (number->after == ')' || number->after == ',');
        if (leading_zero || needless || is_gravity(*number) || (spaced && list.kind != Kind::counted)) {
            return DoubtfulComma{comma,
                                 fmt::format("{0},{1} is read as two values: for a decimal write {0}.{1}, "
                                             "and for two values put a space after the comma",
                                             number->whole.substr(0, 20), number->fraction.substr(0, 20))};
        }
    }
    return std::nullopt;
}

CommaList::Kind list_opened_at(std::string_view text, std::size_t bracket) {
    if (text[bracket] == '[') {
        return CommaList::Kind::any_length;
    }
    const std::string_view before = text.substr(0, text.substr(0, bracket).find_last_not_of(' ') + 1);
    const auto calls = [before](std::string_view name) {
        return before.ends_with(name) &&
               (before == name ||
                !is_letter(static_cast<unsigned char>(before[before.size() - name.size() - 1])));
    };
    return calls("min") || calls("max") ? CommaList::Kind::extreme : CommaList::Kind::counted;
}

std::optional<DoubtfulComma> doubt_in_array(const Source& source, const Item& array) {
    CommaList list;
    for (const Item& item : array.items) {
        const std::size_t before = source.text().find_last_not_of(" \t\n", item.offset - 1);
        if (before != std::string::npos && source.text()[before] == ',') {
            list.commas.push_back(before);
        }
    }
    return doubt_in(source.text(), list);
}

void collect_commas(const Source& source, const Item& item, std::vector<DoubtfulComma>& found) {
    constexpr auto prose =
        std::to_array<std::string_view>({"title", "about", "name", "label", "file", "column"});
    if (item.kind == Item::Kind::text && std::ranges::find(prose, item.key) == prose.end()) {
        if (const std::optional<DoubtfulComma> comma = doubtful_comma(item.text)) {
            found.push_back({source_offsets(source, item)[comma->offset], comma->message});
        }
    } else if (item.kind == Item::Kind::array) {
        if (const std::optional<DoubtfulComma> comma = doubt_in_array(source, item)) {
            found.push_back(*comma);
        }
    }
    for (const Item& entry : item.items) {
        collect_commas(source, entry, found);
    }
}

} // namespace

std::optional<DoubtfulComma> doubtful_comma(std::string_view text) {
    std::vector<CommaList> open(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == ',') {
            open.back().commas.push_back(i);
        } else if (text[i] == '(' || text[i] == '[') {
            open.push_back({list_opened_at(text, i)});
        } else if ((text[i] == ')' || text[i] == ']') && open.size() > 1) {
            if (std::optional<DoubtfulComma> comma = doubt_in(text, open.back())) {
                return comma;
            }
            open.pop_back();
        }
    }
    return doubt_in(text, open.front());
}

std::vector<DoubtfulComma> doubtful_commas(const Source& source, const Item& root) {
    std::vector<DoubtfulComma> found;
    collect_commas(source, root, found);
    return found;
}

} // namespace stepwell::model
