// The contacts among a run's handlers, as bodies and pairs.
#pragma once

#include <stepwell/contact/handler.hpp>
#include <stepwell/contact/referee.hpp>

#include <algorithm>
#include <tuple>

namespace stepwell::detail::contact {

template <class Contact>
concept AgainstObstacle = requires(Contact contact) { contact.against.velocity; };
template <class Contact>
concept AgainstBody = requires(Contact contact) { contact.against.body; };

template <class Contact>
inline constexpr std::size_t body_count = std::tuple_size_v<decltype(Contact::bodies)>;
template <class Contact>
inline constexpr std::size_t pair_count =
    AgainstObstacle<Contact> || AgainstBody<Contact> ? body_count<Contact>
                                                     : body_count<Contact> * (body_count<Contact> - 1) / 2;

/// `X` holds the positions.
template <class X, class... Contacts>
class HandlerPairs {
    static constexpr std::size_t most_pairs = (pair_count<Contacts> + ...);

public:
    using S = ScalarOf<X>;
    /// In pairs. Lists of bodies can have more than the stack should hold.
    static constexpr std::size_t capacity =
        most_pairs <= larger<std::size_t>(64, sizeof...(Contacts)) ? most_pairs : unbounded;

    /// `fixed` is false under error control.
    HandlerPairs(std::tuple<Contacts...> contacts, bool fixed)
        : contacts_(std::move(contacts)), fixed_(fixed) {}

    /// With a crowd no pair has guards, as every step is a crowded one.
    [[nodiscard]] std::size_t guard_count() const {
        if constexpr (capacity == unbounded) {
            if (std::apply([&](const auto&... contact) { return (is_crowd(contact) || ...); }, contacts_))
                return 0;
        }
        return watches_per_pair * most_pairs;
    }

    /// Makes the pairs. Two contacts share a body if they select the same part of `x`. False if some value is
    /// unusable.
    bool bind(const X& x) {
        bool good = add_bodies(x);
        const std::size_t moving = bodies_.size();
        S skin = 0;
        visit([&]<class Contact>(const Contact& contact, const Entry& /*entry*/) {
            if constexpr (AgainstObstacle<Contact>)
                skin = larger(skin, skin_for(converted<S>(contact.against.detail_surface)));
        });
        visit([&](const auto& contact, Entry& entry) {
            entry.first_pair = pairs_.size();
            good = add_pairs(contact, entry, skin, moving) && good;
            entry.end_pair = pairs_.size();
        });
        rows_.resize(pairs_.size());
        return good;
    }

    /// Takes over what each pair keeps from one instant to the next.
    void carry_on_from(const HandlerPairs& earlier) {
        for (std::size_t i = 0; i < smaller(pairs_.size(), earlier.pairs_.size()); ++i) {
            Pair<S>& pair = pairs_[i];
            const Pair<S>& was = earlier.pairs_[i];
            if (pair.swept && pair.surface.shape == was.surface.shape) {
                pair.hold = was.hold;
                pair.force = was.force;
                pair.noise = was.noise;
                pair.bounces = was.bounces;
                pair.strikes = was.strikes;
                pair.stopped_at = was.stopped_at;
            }
        }
        for (std::size_t i = 0; i < smaller(amongs_.size(), earlier.amongs_.size()); ++i)
            amongs_[i].touching = earlier.amongs_[i].touching;
    }

    [[nodiscard]] World<S> world(Work* work) { return {bodies_, pairs_, rows_, work, amongs_}; }
    [[nodiscard]] bool spatial() const { return spatial_; }

    /// The place among the contacts of the one that has this source of impacts.
    [[nodiscard]] std::size_t contact_of(std::size_t source) const {
        const auto has_it = [&](const Entry& entry) {
            return source < pairs_.size() ? source < entry.end_pair : source - pairs_.size() == entry.among;
        };
        return static_cast<std::size_t>(std::ranges::find_if(entries_, has_it) - entries_.begin());
    }

    void load(const X& x, Triple<S> Body<S>::* member) {
        visit_bodies([&](const auto& body, Body<S>& record) { record.*member = to_triple(body.of(x)); });
    }

    /// Puts the obstacles that move where they are at `t`, in a run that started at `from`.
    template <class Time>
    void move_obstacles(Time t, Time from) {
        visit([&]<class Contact>(Contact& contact, const Entry& entry) {
            if constexpr (AgainstObstacle<Contact>) {
                Body<S>& carrier = bodies_[pairs_[entry.first_pair].other];
                carrier.velocity = to_triple(contact.against.velocity);
                carrier.position = static_cast<S>(t - from) * carrier.velocity;
                if constexpr (has_track<Contact>) {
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
        visit([&](auto& contact, const Entry& entry) {
            const bool enabled = detail::call_with_parts(contact.guard, t, y);
            for (Pair<S>& pair : pairs_of(entry))
                pair.enabled = enabled;
            if (entry.among != none)
                amongs_[entry.among].enabled = enabled;
        });
    }

    /// Several contacts may share a flag.
    void set_flags(X& x) {
        visit_flags([&](auto flag, const Entry& /*entry*/) { x.*flag = false; });
        visit_flags([&](auto flag, const Entry& entry) {
            x.*flag = x.*flag || (entry.among != none && amongs_[entry.among].touching) ||
                      std::ranges::any_of(pairs_of(entry),
                                          [](const Pair<S>& pair) { return pair.hold.touching(); });
        });
    }

private:
    /// Where a contact's records are.
    struct Entry {
        std::size_t first_use = 0; ///< in `uses_`
        std::size_t first_pair = 0;
        std::size_t end_pair = 0;
        std::size_t among = none;
    };

    template <class Contact>
    static constexpr bool has_track = !std::is_null_pointer_v<decltype(Contact::track)>;

    std::span<Pair<S>> pairs_of(const Entry& entry) {
        return std::span{pairs_}.subspan(entry.first_pair, entry.end_pair - entry.first_pair);
    }

    /// Only a pair can remember which side of each other two points on a line are.
    template <class Contact>
    [[nodiscard]] bool is_crowd([[maybe_unused]] const Contact& contact) const {
        if constexpr (std::same_as<decltype(Contact::against), Material> &&
                      body_count < Contact >> most_guarded_bodies) {
            return fixed_ && contact.against.detection == Detection::swept &&
                   std::ranges::all_of(contact.bodies,
                                       [](const auto& body) { return body.options.radius > 0; });
        } else {
            return false;
        }
    }

    bool add_bodies(const X& x) {
        List<const void*, Records<capacity>::most_bodies> parts;
        parts.resize(1);
        bodies_.resize(1);
        bool good = true;
        visit([&](const auto& contact, Entry& entry) {
            entry.first_use = uses_.size();
            for_bodies_of(contact, [&](const auto& body) {
                const auto found = std::find(parts.begin(), parts.end(), &body.of(x));
                uses_.push_back(static_cast<std::uint32_t>(found - parts.begin()));
                if (found == parts.end()) {
                    parts.push_back(&body.of(x));
                    bodies_.push_back({});
                }
                Body<S>& record = bodies_[uses_[uses_.size() - 1]];
                record.weight = static_cast<S>(1 / body.options.mass);
                record.radius = static_cast<S>(body.options.radius);
                good = good && usable(body.options);
            });
        });
        return good;
    }

    /// `moving` counts the bodies that carry no obstacle.
    template <class Contact>
    bool add_pairs(const Contact& contact, Entry& entry, S skin, std::size_t moving) {
        using V = std::remove_cvref_t<decltype(contact.bodies[0].of(std::declval<X&>()))>;
        static_assert(Vector<V> && std::same_as<ScalarOf<V>, S>,
                      "stepwell: a body is one, two or three of the positions' numbers");
        spatial_ = spatial_ || width_of<V> == 3;
        const auto bodies =
            std::span{uses_}.subspan(entry.first_use, body_count<Contact> + (AgainstBody<Contact> ? 1 : 0));
        if constexpr (AgainstObstacle<Contact>) {
            static_assert(std::same_as<decltype(contact.against), Obstacle<V>>,
                          "stepwell: an obstacle must be made from the body's own vector type");
            return add_obstacle(contact.against, has_track<Contact>, bodies, skin);
        } else if constexpr (AgainstBody<Contact>) {
            static_assert(std::same_as<decltype(contact.against.body.of(std::declval<X&>())), V&>,
                          "stepwell: the two bodies must have one type");
            return add_every_two(bodies, contact.against.material, width_of<V> == 1);
        } else if (is_crowd(contact)) {
            entry.among = amongs_.size();
            amongs_.push_back(
                among_of(bodies, moving, contact.against.restitution, contact.against.friction));
            return usable(contact.against) &&
                   std::cmp_equal(std::ranges::count(amongs_.back().members, 1), bodies.size());
        } else {
            return add_every_two(bodies, contact.against, width_of<V> == 1);
        }
    }

    template <Vector V>
    bool add_obstacle(const Obstacle<V>& obstacle, bool tracked, std::span<const std::uint32_t> bodies,
                      S skin) {
        std::uint32_t carrier = ground;
        if (tracked || !(to_triple(obstacle.velocity) == Triple<S>{})) {
            carrier = static_cast<std::uint32_t>(bodies_.size());
            bodies_.push_back({});
        }
        bool good = detail::all_finite(obstacle.velocity);
        for (const std::uint32_t body : bodies) {
            good = add_pair(body, carrier, converted<S>(obstacle.detail_surface), obstacle.material, skin) &&
                   good;
        }
        return good;
    }

    bool add_every_two(std::span<const std::uint32_t> bodies, const Material& material, bool on_a_line) {
        bool good = true;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            for (const std::uint32_t other : bodies.subspan(i + 1)) {
                good = add_pair(bodies[i], other, sphere_surface<S>({}, bodies_[other].radius, on_a_line),
                                material, 0) &&
                       good;
            }
        }
        return good;
    }

    bool add_pair(std::uint32_t body, std::uint32_t other, const Surface<S>& surface,
                  const Material& material, S skin) {
        Pair<S> pair{.body = body,
                     .other = other,
                     .shares = shares_of<S>(static_cast<double>(bodies_[body].weight),
                                            static_cast<double>(bodies_[other].weight)),
                     .surface = grown(surface, bodies_[body].radius, skin)};
        set_material(pair, material);
        pairs_.push_back(pair);
        return body != other && usable(material) && usable(surface, bodies_[body].radius);
    }

    template <class Visit>
    void visit(const Visit& visitor) {
        std::size_t index = 0;
        std::apply([&](auto&... contact) { (visitor(contact, entries_[index++]), ...); }, contacts_);
    }

    template <class Contact, class Visit>
    static void for_bodies_of(const Contact& contact, const Visit& visitor) {
        for (const auto& body : contact.bodies)
            visitor(body);
        if constexpr (AgainstBody<Contact>)
            visitor(contact.against.body);
    }

    template <class Visit>
    void visit_bodies(const Visit& visitor) {
        std::size_t use = 0;
        visit([&](const auto& contact, const Entry& /*entry*/) {
            for_bodies_of(contact, [&](const auto& body) { visitor(body, bodies_[uses_[use++]]); });
        });
    }

    template <class Visit>
    void visit_flags(const Visit& visitor) {
        visit([&](auto& contact, [[maybe_unused]] const Entry& entry) {
            if constexpr (!std::is_null_pointer_v<decltype(contact.flag)>)
                visitor(contact.flag, entry);
        });
    }

    std::tuple<Contacts...> contacts_;
    std::array<Entry, sizeof...(Contacts)> entries_{};
    List<std::uint32_t, 2 * capacity> uses_; ///< the record of each body that each contact names
    List<Body<S>, Records<capacity>::most_bodies> bodies_;
    List<Pair<S>, capacity> pairs_;
    List<std::uint32_t, capacity> rows_;
    std::vector<Among> amongs_;
    bool fixed_;
    bool spatial_ = false;
};

/// The contacts among `handlers`.
template <class X, class... Handlers>
auto make_handler_pairs(bool fixed, const Handlers&... handlers) {
    const auto if_contact = []<class H>([[maybe_unused]] const H& handler) {
        if constexpr (is_contact<H>)
            return std::tuple<H>{handler};
        else
            return std::tuple<>{};
    };
    return [&]<class... Contacts>(std::tuple<Contacts...> contacts) {
        return HandlerPairs<X, Contacts...>{std::move(contacts), fixed};
    }(std::tuple_cat(if_contact(handlers)...));
}

} // namespace stepwell::detail::contact
