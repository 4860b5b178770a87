#ifndef KEEPSAKE_ENGINE_ANCHORS_HPP
#define KEEPSAKE_ENGINE_ANCHORS_HPP

#include <keepsake/engine/place_tree.hpp>
#include <keepsake/schema/value/value_body.hpp>

namespace keepsake::detail {

/// Follows observers' targets through migration steps, which may move them anywhere in the struct.
template <class = void>
class anchors {
public:
    explicit anchors(place_tree<>& places) noexcept : places_(places) {}

    static void set(value& item, const place_node& place) {
        value_access::body(item).anchor = &place;
        each_step(item, [&](value& inner, std::string_view name) {
            if (const place_node* next = name.empty() ? &place : place.child(name)) set(inner, *next);
        });
    }

    /// The paths through what the steps have made of `item`. A field that they replaced goes by its name.
    place_node* follow(value& item, place_node& before) {

        note_all(item);
        value_access::body(item).anchor = nullptr;
        return paths(item, &before);
    }

private:
    /// What is inside an optional or a variant has no name.
    template <class Use>
    static void each_step(value& item, const Use& use) {
        const bool unnamed = item.type() == kind::optional || item.type() == kind::variant;
        for (std::size_t i = 0; i < item.items().size(); ++i)
            use(item.items()[i], item.type() == kind::record ? item.names()[i] : unnamed ? std::string() : decimal(i));
    }

    static place_node* anchor_of(const value& item) noexcept {
        return static_cast<place_node*>(const_cast<void*>(value_access::body(item).anchor));
    }

    void note_all(const value& item) {
        if (anchor_of(item) != nullptr) kept_.insert(anchor_of(item));
        for (const value& inner : item.items()) note_all(inner);
    }

    place_node* paths(value& item, place_node* namesake) {
        place_node* original = anchor_of(item) != nullptr ? anchor_of(item) : namesake;
        place_node* made = nullptr;
        const auto own = [&] { return made = made != nullptr ? made : &places_.new_node(); };
        if (original != nullptr) own()->original = original;
        each_step(item, [&](value& inner, std::string_view name) {
            place_node* same = item.type() == kind::record && original != nullptr ? original->child(name) : nullptr;
            place_node* next = paths(inner, kept_.contains(same) ? nullptr : same);
            if (next != nullptr && name.empty()) made = next;
            else if (next != nullptr) own()->children.emplace(places_.keep_name(name), next);
        });
        return made;
    }

    place_tree<>& places_;
    std::unordered_set<const place_node*> kept_;
};

} // namespace keepsake::detail

#endif
