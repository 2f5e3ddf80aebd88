// The contacts among a run's handlers, as bodies and pairs.
#pragma once

#include <stepwell/contact/handler.hpp>
#include <stepwell/contact/reaction.hpp>

#include <array>
#include <tuple>

namespace stepwell::detail::contact {

/// `X` holds the positions. Each of `Contacts` is one pair.
template <class X, class... Contacts>
class Roster {
public:
    using S = ScalarOf<X>;
    static constexpr std::size_t size = sizeof...(Contacts);

    explicit Roster(std::tuple<Contacts...> contacts) : contacts_(std::move(contacts)) {}

    /// Makes the pairs. Two contacts share a body if they select the same part of `x`. False if some value is
    /// unusable.
    bool bind(const X& x) {
        std::array<const void*, (2 * size) + 1> parts{};
        const auto index_of = [&](const auto& body) {
            std::uint32_t index = 1;
            for (; index < bodies_used_ && parts[index] != &body.of(x); ++index) {
            }
            parts[index] = &body.of(x);
            bodies_[index].weight = static_cast<S>(1 / body.options.mass);
            bodies_[index].radius = static_cast<S>(body.options.radius);
            bodies_used_ = larger(bodies_used_, index + 1);
            return index;
        };
        bool good = true;
        S skin = 0;
        visit([&](auto& contact, Pair<S>& pair) {
            pair.body = index_of(contact.body);
            if constexpr (requires { contact.against.body; }) {
                pair.other = index_of(contact.against.body);
            } else if (has_track<decltype(contact)> ||
                       !(to_triple(contact.against.velocity) == Triple<S>{})) {
                pair.other = bodies_used_++;
            }
            good = describe<std::remove_cvref_t<decltype(contact.body.of(x))>>(contact, pair) && good;
            skin = larger(skin, skin_for(pair.surface));
        });
        visit([&](auto& contact, Pair<S>& pair) {
            pair.surface = grown(pair.surface, static_cast<S>(contact.body.options.radius), skin);
        });
        return good;
    }

    [[nodiscard]] World<S> world(Work* work) {
        return {std::span{bodies_}.first(bodies_used_), pairs_, rows_, work};
    }
    [[nodiscard]] bool spatial() const { return spatial_; }

    void load(const X& x, Triple<S> Body<S>::* member) {
        visit_bodies([&](const auto& body, Body<S>& record) { record.*member = to_triple(body.of(x)); });
    }

    /// Puts the obstacles that move where they are at `t`, in a run that started at `from`.
    template <class Time>
    void move_obstacles(Time t, Time from) {
        visit([&](auto& contact, const Pair<S>& pair) {
            if constexpr (!requires { contact.against.body; }) {
                Body<S>& carrier = bodies_[pair.other];
                carrier.velocity = to_triple(contact.against.velocity);
                carrier.position = static_cast<S>(t - from) * carrier.velocity;
                if constexpr (has_track<decltype(contact)>) {
                    const auto [displacement, velocity, acceleration] = contact.track(t);
                    carrier.position = carrier.position + to_triple(displacement);
                    carrier.velocity = carrier.velocity + to_triple(velocity);
                    carrier.acceleration = to_triple(acceleration);
                }
            }
        });
    }

    /// True if that changed `x`.
    bool store(X& x, Triple<S> Body<S>::* member) {
        bool changed = false;
        visit_bodies(
            [&](const auto& body, Body<S>& record) { changed |= assign(body.of(x), record.*member); });
        return changed;
    }

    void allow_for_noise(X& atol, S span) {
        visit_bodies([&](const auto& body, const Body<S>& record) {
            assign(body.of(atol), with_force_noise(to_triple(body.of(atol)), record, span));
        });
    }

    template <class Time, class Y>
    void enable(Time t, const Y& y) {
        visit([&](auto& contact, Pair<S>& pair) {
            pair.enabled = detail::call_with_parts(contact.guard, t, y);
        });
    }

    /// Several contacts may share a flag.
    void set_flags(X& x) {
        visit_flags([&](auto flag, const Pair<S>& /*pair*/) { x.*flag = false; });
        visit_flags([&](auto flag, const Pair<S>& pair) { x.*flag = x.*flag || pair.hold.touching(); });
    }

private:
    template <class Contact>
    static constexpr bool has_track = !std::is_null_pointer_v<decltype(std::remove_cvref_t<Contact>::track)>;

    template <class V, class Contact>
    bool describe(const Contact& contact, Pair<S>& pair) {
        static_assert(Vector<V> && std::same_as<ScalarOf<V>, S>,
                      "stepwell: a body is one, two or three of the positions' numbers");
        const BodyOptions& options = contact.body.options;
        bool good = usable(contact.against.material) && usable(options);
        if constexpr (requires { contact.against.body; }) {
            const BodyOptions& other = contact.against.body.options;
            static_assert(std::same_as<decltype(contact.against.body.of(std::declval<X&>())), V&>,
                          "stepwell: the two bodies must have one type");
            pair.surface = sphere_surface<S>({}, static_cast<S>(other.radius), width_of<V> == 1);
            pair.shares = shares_of<S>(1 / options.mass, 1 / other.mass);
            good = good && pair.body != pair.other && usable(other);
        } else {
            static_assert(std::same_as<decltype(contact.against), Obstacle<V>>,
                          "stepwell: an obstacle must be made from the body's own vector type");
            pair.surface = converted<S>(contact.against.detail_surface);
            pair.shares = shares_of<S>(1 / options.mass, 0);
            good = good && detail::all_finite(contact.against.velocity);
        }
        set_material(pair, contact.against.material);
        spatial_ = spatial_ || width_of<V> == 3;
        return good && usable(pair.surface, static_cast<S>(options.radius));
    }

    template <class Visit>
    void visit(const Visit& visitor) {
        std::size_t index = 0;
        std::apply([&](auto&... contact) { (visitor(contact, pairs_[index++]), ...); }, contacts_);
    }

    template <class Visit>
    void visit_bodies(const Visit& visitor) {
        visit([&](auto& contact, const Pair<S>& pair) {
            visitor(contact.body, bodies_[pair.body]);
            if constexpr (requires { contact.against.body; }) {
                visitor(contact.against.body, bodies_[pair.other]);
            }
        });
    }

    template <class Visit>
    void visit_flags(const Visit& visitor) {
        visit([&](auto& contact, [[maybe_unused]] const Pair<S>& pair) {
            if constexpr (!std::is_null_pointer_v<decltype(contact.flag)>) {
                visitor(contact.flag, pair);
            }
        });
    }

    std::tuple<Contacts...> contacts_;
    std::array<Body<S>, (2 * size) + 1> bodies_{};
    std::array<Pair<S>, size> pairs_{};
    std::array<std::uint32_t, size> rows_{};
    std::uint32_t bodies_used_ = 1;
    bool spatial_ = false;
};

/// The contacts among `handlers`.
template <class X, class... Handlers>
auto make_roster(const Handlers&... handlers) {
    const auto if_contact = []<class H>([[maybe_unused]] const H& handler) {
        if constexpr (is_contact<H>) {
            return std::tuple<H>{handler};
        } else {
            return std::tuple<>{};
        }
    };
    return []<class... Contacts>(std::tuple<Contacts...> contacts) {
        return Roster<X, Contacts...>{std::move(contacts)};
    }(std::tuple_cat(if_contact(handlers)...));
}

} // namespace stepwell::detail::contact
