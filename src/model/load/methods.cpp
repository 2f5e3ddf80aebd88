#include "model/load/methods.hpp"

#include "model/file_text.hpp"
#include "model/load/loader.hpp"
#include "model/method/butcher.hpp"
#include "model/method/trials.hpp"
#include "model/method/xpbd.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

constexpr std::size_t most_methods = 64;
constexpr std::size_t method_file_limit_mib = 1;
constexpr std::size_t longest_method_name = 64;

void expect_method_name(const Item& section, const OwnMethods& earlier) {
    const std::string& name = section.key;
    std::string joined = name;
    std::ranges::replace(joined, '-', '_');
    if (!is_name(joined) || !is_letter(character_at(name, 0).code) || name.size() > longest_method_name) {
        throw Mistake(section.key_offset,
                      fmt::format("{} can't be a method's name: use up to {} letters, digits, - and _, and "
                                  "start with a letter",
                                  in_quotes(name), longest_method_name));
    }
    if (const MethodInfo* taken = find_method(name, earlier);
        taken != nullptr && xpbd_iterations(*taken) == 0) {
        throw Mistake(section.key_offset,
                      fmt::format("{} already names {}: choose another, such as my-{}", in_quotes(name),
                                  as_own(*taken) != nullptr ? "a method above" : "a built-in method", name));
    }
    if (earlier.size() == most_methods)
        throw Mistake(section.key_offset, fmt::format("a file may have at most {} methods", most_methods));
}

std::string canonical_text(const Item& item) {
    std::string text = fmt::format("{}={}{}[", item.key, item.text, item.number);
    for (const Item& inner : item.items)
        text += inner.key == "description" || inner.key == "order" ? "" : canonical_text(inner);
    return text + "]";
}

std::span<const Item> items_of(const Item& list, std::string_view example) {
    if (list.kind != Item::Kind::array)
        throw Mistake(list.offset, fmt::format("expected a list, as in {}", example));
    return list.items;
}

std::vector<double> read_row(Loader& loader, const Item& list, std::string_view example) {
    std::vector<double> row;
    for (const Item& item : items_of(list, example)) {
        row.push_back(loader.constant(item, {}, "a table's entry"));
        if (std::abs(row.back()) > 1e6) {
            throw Mistake(item.offset,
                          "a table's entry must be within a million, or rounding swamps the step");
        }
    }
    return row;
}

std::vector<std::vector<double>> read_stages(Loader& loader, const Item& a) {
    constexpr std::string_view example = R"(a = [[], ["2/3"]], which has a row for each stage)";
    const std::span<const Item> items = items_of(a, example);
    if (items.empty() || items.size() > most_butcher_stages) {
        throw Mistake(a.offset,
                      fmt::format("a table has from 1 to {} stages, as in {}", most_butcher_stages, example));
    }
    std::vector<std::vector<double>> rows;
    for (const Item& item : items) {
        const std::size_t stage = rows.size();
        std::vector<double>& row = rows.emplace_back(read_row(loader, item, example));
        for (std::size_t j = stage; j < row.size(); ++j) {
            if (row[j] != 0) {
                throw Mistake(
                    item.items[j].offset,
                    fmt::format("this makes the method implicit, as stage {} would need stage {}; a "
                                "table must be explicit, and its first row is []",
                                stage + 1, j + 1));
            }
        }
        if (row.size() < stage) {
            throw Mistake(item.offset, fmt::format("row {} needs an entry for each earlier stage: {}, not {}",
                                                   stage + 1, stage, row.size()));
        }
        row.resize(stage);
    }
    return rows;
}

Butcher read_butcher(Loader& loader, const Fields& fields) {
    Butcher butcher{.a = read_stages(loader, fields["a"])};
    const auto read = [&](const Item* item) {
        if (item == nullptr)
            return std::vector<double>{};
        std::vector<double> row = read_row(loader, *item, item->key + R"( = [0, "1/2"])");
        if (row.size() != butcher.a.size()) {
            throw Mistake(item->offset, fmt::format("'{}' needs an entry for each row of 'a': {}, not {}",
                                                    item->key, butcher.a.size(), row.size()));
        }
        return row;
    };
    butcher.b = read(&fields["b"]);
    butcher.c = read(fields.find("c"));
    butcher.b_embedded = read(fields.find("b_embedded"));
    if (!butcher.c.empty() && butcher.c.front() != 0) {
        throw Mistake(fields["c"].items.front().offset,
                      "the first stage is at the step's start, so c starts with 0");
    }
    if (butcher.b_embedded == butcher.b) {
        throw Mistake(fields["b_embedded"].offset,
                      "b_embedded equals b, so it would estimate every error as 0");
    }
    return butcher;
}

MethodInfo define_by_table(Loader& loader, const Fields& fields, MethodDefinition& method) {
    const Butcher butcher = read_butcher(loader, fields);
    const ButcherOrder main = order_of(butcher, butcher.b);
    const ButcherOrder embedded = order_of(butcher, butcher.b_embedded);
    // Error control would call any such steps accurate, or never accept one.
    if (!butcher.b_embedded.empty() && std::min(main.order, embedded.order) == 0) {
        const std::string key = main.order == 0 ? "b" : "b_embedded";
        throw Mistake(fields[key].offset,
                      fmt::format("for error control, the entries of '{}' must add up to 1", key));
    }
    method.table = table_of(butcher, main.order, embedded.order);
    method.failed_condition = main.first_failure;
    const auto stages = static_cast<int>(method.table.stages);
    return {.embedded_order = embedded.order,
            .evaluations = stages,
            .evaluations_alone = stages,
            .evaluations_with_velocity = stages};
}

MethodInfo define_by_lines(const Loader& loader, const Fields& fields, const Model& scenario,
                           MethodDefinition& method) {
    Update& update = method.update.emplace(read_update(loader, fields, scenario));
    const std::vector<double> parameters = parameter_values(scenario);
    update.shortens = can_shorten(update, parameters);
    const UpdateTraits traits = measure(update, parameters);
    method.table = table_of(update, traits);
    const std::size_t alone = update.plain.evaluations + (update.keeps ? 0 : update.plain.start_evaluations);
    return {.evaluations = static_cast<int>(update.plain.evaluations),
            .evaluations_alone = static_cast<int>(alone),
            .evaluations_with_velocity = static_cast<int>(update.with_velocity.evaluations),
            .symplectic = traits.symplectic,
            .reversible = traits.reversible,
            .second_order_only = update.second_order};
}

std::optional<int> read_claim(const Item* order) {
    if (order == nullptr)
        return std::nullopt;
    if (order->kind != Item::Kind::number || !(order->number >= 1 && order->number <= 20) ||
        order->number != std::floor(order->number)) {
        throw Mistake(order->offset, "order must be a whole number from 1 to 20, without quotes");
    }
    return static_cast<int>(order->number);
}

} // namespace

OwnMethods read_own_methods(Loader& loader, const Model& scenario, const std::string& file) {
    OwnMethods methods;
    for (const Fields& fields : loader.file.sections("method")) {
        expect_method_name(fields.item(), methods);
        MethodDefinition method{.name = fields.item().key,
                                .description = printable(trim(fields.text("description"))),
                                .file = file,
                                .text = canonical_text(fields.item()),
                                .claimed_order = read_claim(fields.find("order"))};
        const std::string what = "method " + method.name;
        const bool has_lines = fields.one_of({"update", "a"}, what).key == "update";
        for (const std::string_view key : {"keep", "b", "c", "b_embedded"}) {
            if (const Item* item = fields.find(key); item != nullptr && has_lines != (key == "keep")) {
                throw Mistake(item->key_offset, fmt::format("'{}' goes with {}", key,
                                                            has_lines ? "a table, not with 'update'"
                                                                      : "'update', not with a table"));
            }
        }
        const MethodInfo traits = has_lines ? define_by_lines(loader, fields, scenario, method)
                                            : define_by_table(loader, fields, method);
        methods.push_back(std::make_shared<const OwnMethod>(std::move(method), traits));
    }
    return methods;
}

OwnMethods load_methods(std::string_view bytes, const std::string& name, const Model& scenario) {
    Model holder;
    holder.source = Source(name, decode(bytes));
    try {
        holder.source = Source(name, with_plain_punctuation(holder.source.text()));
        const Item root = parse_document(holder.source);
        for (const Item& entry : root.items)
            if (entry.key != "method" && entry.key != "format")
                throw Mistake(entry.key_offset, "a file of methods has only [method.NAME] sections");
        check_format(root);
        const Fields file(root, file_section());
        Loader loader(holder, file);
        OwnMethods methods = read_own_methods(loader, scenario, name);
        if (methods.empty())
            throw Mistake(0, "this file has no [method.NAME] section");
        return methods;
    } catch (const Mistake& mistake) {
        holder.source.fail(holder.source.place_of(mistake.offset()), mistake.what());
    }
}

OwnMethods load_method_file(const std::string& path, const Model& scenario) {
    return load_methods(read_file(path, method_file_limit_mib), path, scenario);
}

} // namespace stepwell::model
