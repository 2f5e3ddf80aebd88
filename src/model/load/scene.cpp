// [scene].
#include "model/graph/rotations.hpp"
#include "model/load/drawing.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

constexpr std::size_t most_scene_items = 1'000'000;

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

void load_scene(Loader& loader) {
    if (const std::optional<Fields> fields = loader.file.section("scene"))
        loader.model.scene = SceneReader(loader).read(*fields);
    show_orientation(loader.model);
}

} // namespace stepwell::model
