// [[plot]] and [scene].
#include "model/graph/rotations.hpp"
#include "model/indexed_curves.hpp"
#include "model/load/loader.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <set>

namespace stepwell::model {
namespace {

/// Drawing sees rows, which don't say which contacts hold.
constexpr Reads drawable = reads::anything & ~reads::touching;

constexpr std::size_t most_profile_times = 32;
constexpr std::size_t most_scene_items = 1'000'000;

bool is_whole_in(const Item& item, double low, double high) {
    return item.kind == Item::Kind::number && item.number >= low && item.number <= high &&
           item.number == std::floor(item.number);
}

Color read_color(const Item& item) {
    const auto channel = [](auto value) { return static_cast<std::uint8_t>(value); };
    if (item.kind == Item::Kind::array && item.items.size() == 3 &&
        std::ranges::all_of(item.items, [](const Item& part) { return is_whole_in(part, 0, 255); })) {
        return {channel(item.items[0].number), channel(item.items[1].number), channel(item.items[2].number)};
    }
    const std::string_view text = trim(item.text);
    unsigned bits = 0;
    if (text.size() != 7 || text[0] != '#' ||
        std::from_chars(&text[1], &text[6] + 1, bits, 16).ptr != &text[6] + 1) {
        throw Mistake(item.offset, R"(a color is written "#rrggbb", or [red, green, blue] from 0 to 255)");
    }
    return {channel(bits >> 16), channel(bits >> 8), channel(bits)};
}

std::optional<Color> read_color(const Fields& fields, std::string_view key) {
    const Item* item = fields.find(key);
    return item != nullptr ? std::optional(read_color(*item)) : std::nullopt;
}

std::optional<Range> read_range(Loader& loader, const Fields& fields, const std::string& key,
                                const Unit& unit, Measure measure = Measure::value) {
    if (fields.find(key) == nullptr)
        return std::nullopt;
    const std::span<const Item> ends = fields.list(key);
    if (ends.size() != 2)
        throw Mistake(fields[key].offset, key + " is written [low, high]");
    return loader.range(ends[0], ends[1], unit, key, measure);
}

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

class SceneReader {
public:
    explicit SceneReader(Loader& loader) : loader_(loader), dimension_(loader.lowering.inference.fresh()) {}

    Scene read(const Fields& fields) {
        for (const Fields& body : fields.sections("body")) {
            scene_.bodies.push_back(ball(body));
            scene_.bodies.back().trail =
                body.flag("trail", scene_.bodies.back().domain.count() <= Scene::most_trailed);
        }
        for (const Fields& disc : fields.sections("disc"))
            scene_.discs.push_back(ball(disc));
        for (const Fields& rod : fields.sections("rod"))
            scene_.rods.push_back(link(rod));
        for (const Fields& box : fields.sections("box"))
            add_box(box);
        for (const Fields& spring : fields.sections("spring"))
            scene_.springs.push_back(link(spring));
        scene_.unit = unit();
        const bool z_by_default = fields.find("up") == nullptr && scene_.dimensions == 3;
        scene_.up = z_by_default ? Scene::Up::z : static_cast<Scene::Up>(fields.choice("up"));
        scene_.x_range = read_range(loader_, fields, "x_range", scene_.unit);
        scene_.y_range = read_range(loader_, fields, "y_range", scene_.unit);
        scene_.z_range = read_range(loader_, fields, "z_range", scene_.unit);
        return std::move(scene_);
    }

private:
    /// That of the first state with the scene's dimension.
    Unit unit() {
        const std::vector<State>& states = loader_.model.states;
        if (!loader_.lowering.inference.resolve(dimension_).unknowns.empty())
            return states.front().unit;
        const Dimension dimension = loader_.lowering.inference.without_unknowns(dimension_);
        const auto state =
            std::ranges::find_if(states, [&](const State& s) { return s.unit.dimension == dimension; });
        return state != states.end() && !dimension.none() ? state->unit : si_unit(dimension);
    }

    ScenePoint point(const Item& item) {
        const std::string what = "'" + item.key + "'";
        const auto [expression, value] = loader_.check(item, {what, drawable});
        Lowering::expect_shape(value, {std::max<std::size_t>(2, value.shape.width)}, expression.syntax, what);
        loader_.lowering.expect_dimension(value, dimension_, expression.syntax, what);
        scene_.dimensions = std::max(scene_.dimensions, value.shape.width);
        return {value.nodes[0], value.nodes[1],
                value.shape.width == 3 ? value.nodes[2] : loader_.model.graph.constant(0)};
    }

    const Domain& counted(const Domain& domain, const Fields& fields) {
        items_ += domain.count();
        if (items_ > most_scene_items)
            throw Mistake(fields.item().offset,
                          "the scene has more than the limit of 1,000,000 bodies, discs and links");
        return domain;
    }

    Scene::Link link(const Fields& fields) {
        const Scope scope(loader_, fields.find("for"));
        return {point(fields["from"]), point(fields["to"]), read_color(fields, "color"),
                counted(scope.domain, fields)};
    }

    void add_box(const Fields& fields) {
        const Scope scope(loader_, fields.find("for"));
        const auto read = [&](const std::string& key, std::size_t width, const Inferred& dimension) {
            const Use use{"'" + key + "'", drawable};
            const auto [expression, value] = loader_.check(fields[key], use);
            Lowering::expect_shape(value, {width}, expression.syntax, use.what);
            loader_.lowering.expect_dimension(value, dimension, expression.syntax, use.what);
            return expression.nodes;
        };
        const std::vector<NodeId> at = read("at", 3, dimension_);
        const std::vector<NodeId> size = read("size", 3, dimension_);
        for (const auto& [from, to] :
             box_edges(loader_.model.graph, at, size, read("orientation", Shape::orientation, {})))
            scene_.rods.push_back({from, to, read_color(fields, "color"), counted(scope.domain, fields)});
        scene_.dimensions = 3;
    }

    Scene::Ball ball(const Fields& fields) {
        const Scope scope(loader_, fields.find("for"));
        Scene::Ball ball{.at = point(fields["at"]),
                         .color = read_color(fields, "color"),
                         .domain = counted(scope.domain, fields)};
        for (const Item& label : fields.list("label"))
            if (ball.labels.size() < ball.domain.count()) // a size may have been set lower
                ball.labels.emplace_back(text_of(label));
        if (const Item* radius = fields.find("radius"))
            ball.radius = loader_.typed(loader_.parse(*radius), {"'radius'", drawable}, 1, dimension_).node();
        return ball;
    }

    Loader& loader_;
    Inferred dimension_;
    Scene scene_;
    std::size_t items_ = 0;
};

/// If only orientations move in space, the first is a cube unless the scene has rods, and its body is a
/// corner.
void show_orientation(Model& model) {
    const auto state = std::ranges::find_if(model.states, &State::is_orientation);
    if (state == model.states.end() || model.positions != 0 || (model.scene && !model.scene->bodies.empty()))
        return;
    Scene& scene =
        model.scene ? *model.scene : model.scene.emplace(Scene{.dimensions = 3, .up = Scene::Up::z});
    if (scene.rods.empty()) {
        Graph& graph = model.graph;
        std::array<NodeId, Shape::orientation> q{};
        for (std::size_t i = 0; i < q.size(); ++i)
            q.at(i) = graph.input(Op::state, state->first + i);
        for (const auto& [from, to] :
             box_edges(graph, std::vector(3, graph.constant(0)), std::vector(3, graph.constant(1)), q))
            scene.rods.push_back({from, to});
    }
    scene.bodies.push_back({.at = scene.rods.front().to, .domain = scene.rods.front().domain});
}

} // namespace

void load_plots(Loader& loader) {
    PlotReader reader(loader);
    for (const Fields& fields : loader.file.sections("plot"))
        loader.model.plots.push_back(reader.read(fields));
}

void load_scene(Loader& loader) {
    if (const std::optional<Fields> fields = loader.file.section("scene"))
        loader.model.scene = SceneReader(loader).read(*fields);
    show_orientation(loader.model);
}

} // namespace stepwell::model
