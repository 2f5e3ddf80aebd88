// [[contact]].
#include "model/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace stepwell::model {
namespace {

class ContactReader {
public:
    ContactReader(Loader& loader, const Fields& fields, Contact& contact)
        : loader_(loader), fields_(fields), contact_(contact) {}

    void read() {
        for (const Item& item : fields_.list("body")) {
            contact_.bodies.push_back(body(item));
        }
        if (contact_.bodies.empty()) {
            throw Mistake(fields_["body"].offset, "'body' needs at least one state");
        }
        const Item& obstacle = fields_.one_of({"plane", "wall", "sphere", "with"}, "a contact");
        if (obstacle.key == "plane") {
            read_plane(*fields_.section("plane"));
        } else if (const Item* two_sided = fields_.find("two_sided")) {
            throw Mistake(two_sided->key_offset, "'two_sided' is for a plane");
        } else if (obstacle.key == "wall") {
            read_wall(*fields_.section("wall"));
        } else if (obstacle.key == "sphere") {
            read_sphere(*fields_.section("sphere"));
        } else {
            read_pair(obstacle);
        }
        contact_.restitution = amount(fields_["restitution"], {});
        if (loader_.value_of(contact_.restitution.node()) > 1) {
            throw Mistake(fields_["restitution"].offset, "restitution must be between 0 and 1");
        }
        if (const Item* friction = fields_.find("friction")) {
            contact_.friction = amount(*friction, {});
        }
        contact_.swept = fields_.choice("detection") == 0;
        read_guard(loader_, fields_, contact_);
    }

private:
    [[nodiscard]] const State& first_body() const { return loader_.model.states[contact_.bodies.front()]; }

    std::size_t body(const Item& item) {
        const std::vector<State>& states = loader_.model.states;
        const std::string name = typed_name(text_of(item));
        const auto found = loader_.lowering.names.find(name);
        if (found == loader_.lowering.names.end() || !found->second.velocity) {
            std::vector<std::string_view> known(states.size());
            std::ranges::transform(states, known.begin(), &State::name);
            throw Mistake(
                item.offset,
                fmt::format("{} is not a state with an acceleration{}", in_quotes(name),
                            found == loader_.lowering.names.end() ? did_you_mean(name, known) : ""));
        }
        const std::size_t index = found->second.symbol.index;
        if (!seen_.insert(index).second) {
            throw Mistake(item.offset, fmt::format("{} is in this contact twice", in_quotes(name)));
        }
        if (!contact_.bodies.empty() && (states[index].width != first_body().width ||
                                         states[index].unit.dimension != first_body().unit.dimension)) {
            throw Mistake(
                item.offset,
                fmt::format("{} must have the same number of components and the same dimension as {}",
                            in_quotes(name), in_quotes(first_body().name)));
        }
        return index;
    }

    Expression value(const Item& item, std::size_t width, const Inferred& dimension) {
        const Use use{"'" + item.key + "'", reads::parameters};
        Expression expression = loader_.typed(loader_.parse(item), use, width, dimension);
        loader_.expect_finite(expression, use.what);
        return expression;
    }

    Expression point(const Item& item) {
        return value(item, first_body().width, {first_body().unit.dimension});
    }

    Expression amount(const Item& item, const Dimension& dimension) {
        Expression expression = value(item, 1, {dimension});
        if (loader_.value_of(expression.node()) < 0) {
            throw Mistake(item.offset, item.key + " can't be negative");
        }
        return expression;
    }

    void read_plane(const Fields& plane) {
        contact_.first = point(plane["point"]);
        contact_.second = value(plane["normal"], first_body().width, loader_.lowering.inference.fresh());
        contact_.two_sided = fields_.flag("two_sided") || plane.flag("two_sided");
        if (std::ranges::all_of(contact_.second.nodes,
                                [&](NodeId id) { return loader_.value_of(id) == 0; })) {
            throw Mistake(plane["normal"].offset,
                          "the normal is zero: it must point to the plane's free side");
        }
    }

    void read_wall(const Fields& wall) {
        if (first_body().width != 2) {
            throw Mistake(wall.item().key_offset,
                          "a wall is for bodies in 2-D: use a plane with two_sided = true");
        }
        contact_.obstacle = Contact::Obstacle::wall;
        contact_.first = point(wall["from"]);
        contact_.second = point(wall["to"]);
        const auto same = [&](NodeId a, NodeId b) { return loader_.value_of(a) == loader_.value_of(b); };
        if (std::ranges::equal(contact_.first.nodes, contact_.second.nodes, same)) {
            throw Mistake(wall["to"].offset, "the wall has no length: 'from' and 'to' are the same point");
        }
    }

    void read_sphere(const Fields& sphere) {
        contact_.obstacle = Contact::Obstacle::sphere;
        contact_.first = point(sphere["center"]);
        contact_.second = amount(sphere["radius"], first_body().unit.dimension);
    }

    void read_pair(const Item& with) {
        contact_.obstacle = Contact::Obstacle::body;
        contact_.other = body(with);
        const State& other = loader_.model.states[contact_.other];
        for (const std::size_t index : contact_.bodies) {
            if (const State& state = loader_.model.states[index];
                state.mass.has_value() != other.mass.has_value()) {
                loader_.lowering.warn(with.offset, fmt::format("{} has no 'mass', so it counts as 1{}",
                                                               other.mass ? state.name : other.name,
                                                               loader_.model.has_units ? " kg" : ""));
            }
        }
    }

    Loader& loader_;
    const Fields& fields_;
    Contact& contact_;
    std::unordered_set<std::size_t> seen_;
};

} // namespace

void load_contacts(Loader& loader) {
    const std::vector<Fields> sections = loader.file.sections("contact");
    for (std::size_t i = 0; i < sections.size(); ++i) {
        ContactReader(loader, sections[i], loader.model.contacts[i]).read();
    }
}

} // namespace stepwell::model
