// [[plot]].
#include "model/indexed_curves.hpp"
#include "model/load/drawing.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <locale>
#include <set>

namespace stepwell::model {
namespace {

constexpr std::size_t most_profile_times = 32;

/// One entry of `show`.
struct Shown {
    std::string label;
    std::vector<NodeId> nodes;
    Unit unit;
    std::optional<std::size_t> group;
    std::size_t offset = 0;
    Domain domain{};

    [[nodiscard]] Coordinate coordinate(std::size_t i) const {
        const bool plain = group || is_name(label) || nodes.size() == 1;
        return {component_name(plain ? label : "(" + label + ")", nodes.size(), i), nodes[i], unit};
    }
};

class PlotReader {
public:
    explicit PlotReader(Loader& loader) : loader_(loader), model_(loader.model) {
        for (std::size_t i = 0; i < model_.groups.size(); ++i)
            groups_.emplace(model_.groups[i].name, i);
    }

    Plot read(const Fields& fields) {
        Plot plot{.name = name(fields["name"]),
                  .title = fields.text("title"),
                  .kind = static_cast<Plot::Kind>(fields.choice("kind"))};
        const Item* ranges = fields.find("for");
        const bool takes_for = plot.spans_indices() || plot.kind == Plot::Kind::path;
        if (ranges != nullptr && (!takes_for || fields.find("show") == nullptr))
            throw Mistake(ranges->key_offset,
                          R"('for' goes with 'show', in a plot of kind = "profile", "field" or "path")");
        std::vector<Shown> shown;
        for (const Item& item : fields.list("show"))
            shown.push_back(show(item, ranges));
        if (shown.empty())
            shown.push_back(group(default_group(plot.kind), fields.item().offset));
        if (plot.kind == Plot::Kind::phase || plot.kind == Plot::Kind::section)
            plot.curves.push_back(phase(shown));
        else
            std::ranges::for_each(shown, [&](const Shown& entry) { add_curves(plot, entry); });
        read_style(fields, plot);
        read_section(fields, plot);
        read_times(fields, plot);
        return plot;
    }

private:
    std::string name(const Item& item) {
        std::string text(trim(plain_text(text_of(item))));
        if (text.empty() || text.size() > 100 || text[0] == '.' || text != printable(text) ||
            text.find_first_of(R"(/\:*?"<>|)") != std::string::npos) {
            throw Mistake(
                item.offset,
                R"(a plot's name is also its file's: keep it short, and without / \ : * ? " < > | or a leading dot; 'title' takes any text)");
        }
        std::string key = text; // plots called ω and Ω differ
        std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(key.data(), key.data() + key.size());
        if (!names_.insert(key).second)
            throw Mistake(item.offset, fmt::format("two plots are called {}: rename one", in_quotes(text)));
        return text;
    }

    [[nodiscard]] std::size_t default_group(Plot::Kind kind) const {
        const auto indexed = std::ranges::find_if(
            model_.groups, [](const Group& each) { return !each.domain.indices.empty(); });
        if ((kind == Plot::Kind::profile || kind == Plot::Kind::field) && indexed != model_.groups.end())
            return static_cast<std::size_t>(indexed - model_.groups.begin());
        const auto conserved = std::ranges::find_if(model_.groups, &Group::conserved);
        return kind == Plot::Kind::drift && conserved != model_.groups.end()
                   ? static_cast<std::size_t>(conserved - model_.groups.begin())
                   : 0;
    }

    [[nodiscard]] Shown group(std::size_t index, std::size_t offset) const {
        const Group& whole = model_.groups[index];
        Shown shown{whole.name, {}, whole.unit, index, offset, whole.domain};
        for (std::size_t i = 0; i < whole.components; ++i)
            shown.nodes.push_back(model_.columns[whole.first + i].node);
        return shown;
    }

    Shown show(const Item& item, const Item* ranges) {
        const std::string text = typed_name(text_of(item));
        if (const auto found = groups_.find(text); found != groups_.end() && ranges == nullptr)
            return group(found->second, item.offset);
        if (const std::optional<std::size_t> column = model_.find_column(text); column && ranges == nullptr) {
            return {text,
                    {node_of_column(loader_.model.graph, model_, *column)},
                    model_.columns[*column].unit,
                    std::nullopt,
                    item.offset};
        }
        const Scope scope(loader_, ranges);
        auto [expression, value] = loader_.check(item, {"'show'", drawable});
        Lowering::expect_shape(value, {value.shape.width}, expression.syntax, "'show'");
        return {text,
                std::move(expression.nodes),
                si_unit(loader_.lowering.inference.without_unknowns(value.dimension)),
                std::nullopt,
                item.offset,
                scope.domain};
    }

    static void expect_fit_to_indices(const Plot& plot, const Shown& shown) {
        const std::size_t indices = shown.domain.indices.size();
        if (indices == 0) {
            throw Mistake(
                shown.offset,
                fmt::format(
                    R"({} has no index: a profile or field shows an indexed state or output by name, or an expression with for = "i in 1..N")",
                    in_quotes(shown.label)));
        }
        if (plot.kind == Plot::Kind::profile && indices > 1) {
            throw Mistake(
                shown.offset,
                R"(a profile has one index: draw kind = "field", or one line of it with for = "i in 1..N" and show = "u[i, 1]")");
        }
        if (plot.kind == Plot::Kind::field && (shown.nodes.size() > 1 || !plot.curves.empty())) {
            throw Mistake(
                shown.offset,
                R"(a field shows one scalar: for a part of a vector, write for = "i in 1..N, j in 1..N" and show = "r[i, j].x")");
        }
    }

    [[nodiscard]] Curve phase(std::vector<Shown> shown) const {
        const Shown first = shown.front();
        const auto velocity = groups_.find(first.label + "'");
        if (shown.size() == 1 && velocity != groups_.end())
            shown.push_back(group(velocity->second, first.offset));
        if (shown.size() != 2 || first.nodes.size() != 1 || shown[1].nodes.size() != 1 ||
            !first.domain.indices.empty() || !shown[1].domain.indices.empty()) {
            throw Mistake(
                first.offset,
                R"(a phase plot or section shows one scalar state with a velocity, or two scalars: show = ["r.x", "r'.x"])");
        }
        return {first.label, first.coordinate(0), shown[1].coordinate(0), first.group};
    }

    void add_curves(Plot& plot, const Shown& shown) {
        if (plot.kind != Plot::Kind::drift && !plot.curves.empty() &&
            plot.curves[0].y.unit.dimension != shown.unit.dimension) {
            throw Mistake(
                shown.offset,
                fmt::format("{} and {} differ in dimension, so they can't share an axis: make two plots",
                            in_quotes(plot.curves[0].label), in_quotes(shown.label)));
        }
        const Coordinate time{"t", model_.graph.input(Op::time), model_.shown_time};
        if (plot.kind == Plot::Kind::path && shown.nodes.size() == 1) {
            throw Mistake(shown.offset,
                          R"(a path shows a vector, or a list of them: show = "r" or show = "[x, y]")");
        }
        if (plot.spans_indices())
            expect_fit_to_indices(plot, shown);
        if (shown.group && !shown.domain.indices.empty() && plot.kind != Plot::Kind::error) {
            add_indexed_curves(plot, model_, *shown.group);
        } else if (plot.spans_indices()) {
            for (std::size_t i = 0; i < shown.nodes.size(); ++i)
                plot.curves.push_back(across_indices(shown.coordinate(i), shown.domain));
        } else if (plot.kind == Plot::Kind::path) {
            plot.curves.push_back(
                {shown.label, shown.coordinate(0), shown.coordinate(1), shown.group, shown.domain});
        } else if (plot.kind == Plot::Kind::error) {
            if (!shown.group) {
                throw Mistake(shown.offset,
                              "an error plot shows whole states, velocities or outputs, by name");
            }
            plot.curves.push_back(
                {shown.label, time, {shown.label, shown.nodes[0], shown.unit}, shown.group});
        } else {
            for (std::size_t i = 0; i < shown.nodes.size(); ++i) {
                const Coordinate y = shown.coordinate(i);
                plot.curves.push_back(
                    {y.label, time, y, shown.nodes.size() == 1 ? shown.group : std::nullopt});
            }
        }
    }

    static std::array<int, 2> size(const Fields& fields) {
        const std::span<const Item> sides = fields.list("size");
        if (sides.size() != 2 || !is_whole_in(sides[0], 1, INFINITY) || !is_whole_in(sides[1], 1, INFINITY))
            throw Mistake(fields["size"].offset, "size is written [width, height], in whole pixels");
        if (sides[0].number * sides[1].number > 64e6)
            throw Mistake(fields["size"].offset, "the picture is larger than the limit of 64 million pixels");
        return {static_cast<int>(sides[0].number), static_cast<int>(sides[1].number)};
    }

    void read_style(const Fields& fields, Plot& plot) {
        if (fields.find("size") != nullptr)
            plot.size = size(fields);
        const Curve& first = plot.curves.front();
        plot.x_range =
            read_range(loader_, fields, "x_range",
                       first.x.label == "t" && !plot.spans_indices() && !model_.has_units ? parse_unit("s")
                                                                                          : first.x.unit);
        plot.y_range =
            read_range(loader_, fields, "y_range", plot.kind == Plot::Kind::drift ? Unit{} : first.y.unit,
                       plot.kind == Plot::Kind::error ? Measure::difference : Measure::value);
        plot.log = fields.flag("log", plot.kind == Plot::Kind::error);
        if (plot.log && plot.y_range && plot.y_range->low <= 0) {
            throw Mistake(fields["y_range"].offset,
                          "a logarithmic axis needs a range above 0; or write log = false");
        }
        for (const Item& item : fields.list("colors"))
            plot.colors.push_back(read_color(item));
        plot.background = read_color(fields, "background");
        plot.points = fields.flag("points");
        plot.frame = fields.flag("frame", true);
        if (!plot.frame && !(plot.x_range && plot.y_range)) {
            throw Mistake(fields["frame"].key_offset,
                          "a plot with no frame has no axes to read, so it needs x_range and y_range");
        }
    }

    void read_times(const Fields& fields, Plot& plot) {
        if (const Item* times = fields.find("times"); times != nullptr && plot.kind != Plot::Kind::profile)
            throw Mistake(times->key_offset, R"(this key is for a plot of kind = "profile")");
        if (fields.list("times").size() > most_profile_times)
            throw Mistake(fields["times"].offset,
                          fmt::format("a profile is drawn at {} times at most", most_profile_times));
        for (const Item& time : fields.list("times"))
            plot.times.push_back(loader_.time(time, {"'times'", reads::parameters}, false).node());
        for (const char* key : {"log", "colors", "points", "frame"})
            if (plot.kind == Plot::Kind::field && fields.find(key) != nullptr)
                throw Mistake(fields[key].key_offset, R"(this key is not for a plot of kind = "field")");
    }

    void read_section(const Fields& fields, Plot& plot) {
        const Item* event = fields.find("event");
        const Item* after = fields.find("after");
        if (plot.kind != Plot::Kind::section) {
            if (const Item* stray = event != nullptr ? event : after)
                throw Mistake(stray->key_offset, R"(this key is for a plot of kind = "section")");
            return;
        }
        std::vector<std::string_view> logged;
        for (std::size_t i = 0; i < model_.events.size() + model_.contacts.size(); ++i) {
            if (model_.reaction(i).log) {
                logged.emplace_back(model_.reaction(i).name);
                plot.event = event != nullptr && logged.back() == trim(text_of(*event)) ? i : plot.event;
            }
        }
        if (logged.empty()) {
            throw Mistake(fields["kind"].offset, "a section has a point at each logged firing, so it needs "
                                                 "an [[event]] with log = true, or a [[contact]]");
        }
        if (event != nullptr && !plot.event) {
            throw Mistake(event->offset,
                          fmt::format("no event with log = true, or contact, is called {}{}",
                                      in_quotes(event->text), did_you_mean(event->text, logged)));
        }
        if (after != nullptr)
            plot.after = loader_.time(*after, {"'after'", reads::parameters}, false).node();
        plot.points = true;
    }

    Loader& loader_;
    Model& model_;
    std::unordered_map<std::string_view, std::size_t> groups_;
    std::set<std::string> names_;
};

} // namespace

void load_plots(Loader& loader) {
    PlotReader reader(loader);
    for (const Fields& fields : loader.file.sections("plot"))
        loader.model.plots.push_back(reader.read(fields));
}

} // namespace stepwell::model
