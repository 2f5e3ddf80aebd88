// Completes a scene: bodies where the file names none, and the contacts' obstacles.
#include "draw/plot_choice.hpp"
#include "draw/scene.hpp"

#include <algorithm>

namespace stepwell::draw {

class Scene::Builder {
public:
    Builder(Scene& scene, const model::Model& model, std::span<const model::Override> overrides)
        : scene_(scene), model_(model), parameters_(model::parameter_values(model, overrides)),
          zero_(model_.graph.constant(0)) {}

    void build() {
        model::Scene& parts = scene_.parts_;
        parts = model_.scene.value_or(model::Scene{});
        name_axes(parts.unit, "");
        if (parts.bodies.empty())
            choose_bodies();
        else if (parts.bodies.size() == 1)
            name_axes_after(parts.bodies.front());
        if (scene_.plot_)
            return;
        for (const model::Contact& contact : model_.contacts)
            add_obstacle(contact);
        find_stream_axis();
        scene_.evaluate_.emplace(model_, batches_of_pose(), parameters_);
    }

private:
    using State = model::State;
    using States = std::vector<const State*>;
    static constexpr std::size_t most_bodies = 256;
    static constexpr std::size_t most_trails = 6;

    [[nodiscard]] model::NodeId node_of(const State& state, std::size_t component = 0) const {
        const auto& scalars = state.kind == State::Kind::held ? model_.held : model_.integrated;
        return model_.columns[scalars[state.first + component].column].node;
    }

    void name_axes(const model::Unit& unit, const std::string& prefix) {
        scene_.axes_ = {{{prefix + "x", unit}, {prefix + "y", unit}, {prefix + "z", unit}}};
    }

    /// A coordinate that is simply a column goes by its name.
    void name_axes_after(const model::Scene::Ball& body) {
        const std::array<SceneAxis, 3> unnamed = scene_.axes_;
        for (std::size_t axis = 0; axis < body.at.size(); ++axis) {
            for (const model::Group& group : model_.groups) {
                for (std::size_t i = group.first;
                     i < group.first + group.width && group.domain.indices.empty(); ++i)
                    if (model_.columns[i].node == body.at.at(axis) &&
                        scene_.axes_.at(axis).name == unnamed.at(axis).name)
                        scene_.axes_.at(axis) = {model_.columns[i].name(), group.unit};
            }
        }
    }

    void find_stream_axis() {
        const auto is_fixed = [this](std::size_t axis) {
            return std::ranges::all_of(scene_.parts_.bodies, [&](const model::Scene::Ball& body) {
                return model_.graph.is_constant(body.at.at(axis));
            });
        };
        if (scene_.parts_.dimensions < 3 && is_fixed(0) != is_fixed(1)) {
            scene_.stream_axis_ = is_fixed(0) ? 0 : 1;
            scene_.axes_.at(*scene_.stream_axis_).shown = false;
        }
    }

    void add_body(const State* state, model::ScenePoint at, bool labelled) {
        auto& bodies = scene_.parts_.bodies;
        const model::Domain domain = state != nullptr ? state->domain : model::Domain{};
        bodies.push_back(
            {.at = at,
             .radius =
                 state != nullptr && state->radius ? std::optional(state->radius->node()) : std::nullopt,
             .labels =
                 labelled && domain.count() == 1 ? std::vector{state->name} : std::vector<std::string>(),
             .trail = bodies.size() < most_trails && domain.count() <= model::Scene::most_trailed,
             .domain = domain});
    }

    void choose_bodies() {
        // Second-order states come first, then vectors; held ones only if there is nothing else.
        const State& lead = *std::ranges::min_element(
            model_.states, {}, [](const State& state) { return std::pair(state.kind, state.width == 1); });
        const bool moves_in_space = lead.kind == State::Kind::second_order || lead.width > 1;
        States alike;
        for (const State& state : model_.states) {
            const bool same_space = state.unit.dimension == lead.unit.dimension || !moves_in_space;
            if (state.kind == lead.kind && state.width == lead.width && same_space &&
                (state.width > 1 || state.domain.indices.empty()) && alike.size() < most_bodies) {
                alike.push_back(&state);
            }
        }
        if (lead.width > 1)
            place_vectors(alike);
        else if (!lead.domain.indices.empty())
            show_cells(lead);
        else if (!moves_in_space && alike.size() > 1)
            place_state_space(alike);
        else if (alike.size() == 1 && (lead.unit.text == "deg" || lead.unit.text == "rad"))
            place_pendulum(lead);
        else
            place_scalars(alike);
    }

    /// The file's first profile or field of two indices, or else the state's own. A scene of links needs
    /// neither.
    void show_cells(const State& state) {
        if (!scene_.parts_.rods.empty() || !scene_.parts_.springs.empty())
            return;
        const auto own = std::ranges::find_if(model_.plots, [](const model::Plot& plot) {
            return plot.kind == model::Plot::Kind::profile ||
                   (plot.kind == model::Plot::Kind::field && plot.curves.front().domain.indices.size() > 1);
        });
        scene_.plot_ = own != model_.plots.end() ? *own : plot_across(model_, *model_.find_group(state.name));
        const model::Curve& curve = scene_.plot_->curves.front();
        scene_.read_cells_.emplace(model_, curve.y, curve.domain, parameters_);
        scene_.parts_ = {};
    }

    void place_vectors(const States& states) {
        const State& lead = *states.front();
        scene_.parts_.dimensions = lead.width;
        if (!model_.scene && lead.width == 3)
            scene_.parts_.up = falls_along_y(lead) ? model::Scene::Up::y : model::Scene::Up::z;
        name_axes(lead.unit, states.size() == 1 ? lead.name + "." : "");
        for (const State* state : states) {
            add_body(state,
                     {node_of(*state, 0), node_of(*state, 1), lead.width == 3 ? node_of(*state, 2) : zero_},
                     states.size() > 1 && states.size() <= 8);
        }
    }

    /// Whether, at rest at the origin, it accelerates straight down y: gravity as games write it.
    [[nodiscard]] bool falls_along_y(const State& state) const {
        if (!state.equation || model_.graph.has_loops())
            return false;
        const std::vector<double> zeros(model_.integrated.size() + model_.held.size());
        const std::vector<double> pull = model::evaluate(
            model_.graph, state.equation->nodes, {.state = zeros, .held = zeros, .parameters = parameters_});
        return pull[1] < 0 && pull[2] == 0;
    }

    void place_state_space(const States& states) {
        model::ScenePoint at{zero_, zero_, zero_};
        scene_.parts_.dimensions = std::min<std::size_t>(states.size(), 3);
        for (std::size_t axis = 0; axis < scene_.parts_.dimensions; ++axis) {
            at.at(axis) = node_of(*states[axis]);
            scene_.axes_.at(axis) = {states[axis]->name, states[axis]->unit};
        }
        if (!model_.scene && states.size() > 2)
            scene_.parts_.up = model::Scene::Up::z;
        scene_.stretched_ = true;
        add_body(nullptr, at, false);
    }

    void place_pendulum(const State& angle) {
        model::Graph& graph = model_.graph;
        const model::ScenePoint bob{graph.apply(model::Op::sin, node_of(angle)),
                                    graph.negate(graph.apply(model::Op::cos, node_of(angle))), zero_};
        scene_.parts_.rods.push_back({.from = {zero_, zero_, zero_}, .to = bob});
        scene_.axes_[0].shown = scene_.axes_[1].shown = false;
        add_body(nullptr, bob, false);
    }

    /// On one level line if they can collide, else each on an upright track of its own.
    void place_scalars(const States& states) {
        const bool collide = std::ranges::any_of(model_.contacts, [](const model::Contact& contact) {
            return contact.obstacle == model::Contact::Obstacle::body;
        });
        const std::size_t along = collide ? 0 : 1;
        scene_.axes_.at(along) = {states.size() == 1 ? states.front()->name : "position",
                                  states.front()->unit};
        scene_.stretched_ = !collide && states.size() > 1;
        for (std::size_t i = 0; i < states.size(); ++i) {
            model::ScenePoint at{collide ? zero_ : model_.graph.constant(static_cast<double>(i)), zero_,
                                 zero_};
            at.at(along) = node_of(*states[i]);
            add_body(states[i], at, states.size() > 1 && states.size() <= 8);
        }
    }

    /// A value of a contact as a point of the scene. In one dimension it lies along the axis on which its
    /// body is drawn; nothing if there is no such axis.
    [[nodiscard]] std::optional<model::ScenePoint> in_scene(const model::Expression& value,
                                                            const State& body) const {
        model::ScenePoint point{zero_, zero_, zero_};
        if (body.width > 1) {
            std::ranges::copy(value.nodes, point.begin());
            return point;
        }
        for (const model::Scene::Ball& drawn : scene_.parts_.bodies) {
            if (const auto* axis = std::ranges::find(drawn.at, node_of(body)); axis != drawn.at.end()) {
                point.at(static_cast<std::size_t>(axis - drawn.at.begin())) = value.node();
                return point;
            }
        }
        return std::nullopt;
    }

    void add_obstacle(const model::Contact& contact) {
        using Obstacle = model::Contact::Obstacle;
        if (contact.obstacle == Obstacle::body)
            return;
        const State& body = model_.states[contact.bodies.front().state];
        const std::optional<model::ScenePoint> first = in_scene(contact.first, body);
        if (!first)
            return;
        if (contact.obstacle == Obstacle::sphere) {
            scene_.parts_.discs.push_back({.at = *first, .radius = contact.second.node()});
            return;
        }
        const Barrier::Kind plane = contact.two_sided ? Barrier::Kind::sheet : Barrier::Kind::half_space;
        scene_.barriers_.push_back({contact.obstacle == Obstacle::wall ? Barrier::Kind::wall : plane});
        for (const model::ScenePoint& point : {*first, *in_scene(contact.second, body)})
            barrier_nodes_.insert(barrier_nodes_.end(), point.begin(), point.end());
    }

    /// In the order in which `Scene::pose` reads them.
    [[nodiscard]] std::vector<model::Batch> batches_of_pose() const {
        const model::Scene& parts = scene_.parts_;
        std::vector<model::Batch> batches;
        for (const auto* balls : {&parts.discs, &parts.bodies})
            for (const model::Scene::Ball& ball : *balls)
                batches.push_back(
                    {{ball.at[0], ball.at[1], ball.at[2], ball.radius.value_or(zero_)}, ball.domain.axes});
        for (const auto* links : {&parts.rods, &parts.springs})
            for (const auto& [from, to, color, domain] : *links)
                batches.push_back({{from[0], from[1], from[2], to[0], to[1], to[2]}, domain.axes});
        batches.push_back({barrier_nodes_});
        return batches;
    }

    Scene& scene_;
    model::Model model_; ///< a copy, as nodes are added to its graph
    std::vector<double> parameters_;
    model::NodeId zero_;
    std::vector<model::NodeId> barrier_nodes_;
};

Scene::Scene(const model::Model& model, std::span<const model::Override> overrides) {
    Builder(*this, model, overrides).build();
}

} // namespace stepwell::draw
