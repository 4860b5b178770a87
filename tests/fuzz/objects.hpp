#ifndef KEEPSAKE_TESTS_FUZZ_OBJECTS_HPP
#define KEEPSAKE_TESTS_FUZZ_OBJECTS_HPP

#include "../fixtures/older_game.hpp"
#include "documents.hpp"
#include "keep.hpp"

namespace fuzz {

/// Can own itself, so the living ones are listed.
struct Knot {
    KEEPSAKE_TYPE("Knot");
    SAVEGAME(next) std::shared_ptr<Knot> next;
    SAVEGAME(seen) std::vector<std::weak_ptr<Knot>> seen;
    SAVEGAME(gear) std::vector<std::shared_ptr<fixture::Gear>> gear;
    SAVEGAME(extra) keepsake::unknown_fields extra;

    static inline std::set<Knot*> living;
    Knot() { living.insert(this); }
    Knot(const Knot&) = delete;
    Knot& operator=(const Knot&) = delete;
    ~Knot() { living.erase(this); }

    static void untie_all() {
        std::vector<std::shared_ptr<Knot>> held;
        held.reserve(living.size());
        for (Knot* knot : living) held.push_back(std::move(knot->next));
    }
};

struct LaterKnot {
    KEEPSAKE_TYPE("Knot");
    SAVEGAME(next) std::shared_ptr<LaterKnot> next;
    SAVEGAME(other) std::shared_ptr<LaterKnot> other;
    SAVEGAME(spare) std::unique_ptr<fixture::Gear> spare;
};

inline const keepsake::type_registry& registry() {
    static const keepsake::type_registry types = fixture::make_registry();
    return types;
}

/// A failed load releases all that it made.
template <class T>
void read_graph(const bytes& file) {
    keepsake::load_report report;
    const keepsake::result<T> loaded =
        keepsake::load<T>(file, {.report = &report, .types = &registry(), .limits = tight});
    if (!loaded) return require(Knot::living.empty(), "a failed load releases its objects");
    const keepsake::result<bytes> again = keepsake::save(*loaded, {.types = &registry(), .limits = tight});
    if (good_or_limited(again, "what loads saves"))
        good_or_limited(keepsake::load<T>(*again, {.types = &registry()}), "what is saved loads");
    Knot::untie_all();
}

/// Whatever loads has observers that lead into it, or it could not be saved.
template <class T>
void read_over(const bytes& file) {
    T target;
    target.fill();
    static const bytes before = keepsake::save(target).value();
    const keepsake::load_options options{.limits = tight, .default_incompatible = file.size() % 2 == 0};
    const bool loaded = keepsake::load_into(file, target, options).has_value();
    const keepsake::result<bytes> again = keepsake::save(target, {.limits = tight});
    if (!loaded) require(again && *again == before, "a failed load changes nothing");
    else if (good_or_limited(again, "a target that loads saves"))
        good_or_limited(keepsake::load_into(*again, target), "a saved target loads");
}

inline void objects(byte_view input) {
    const bytes file = resealed(input);
    read_graph<fixture::Party>(file);
    read_graph<std::shared_ptr<Knot>>(file);
    read_graph<older_game::EarlyCamp>(file);
    read_over<older_game::Camp>(file);
    read_over<Keep>(file);
    read_as_value(file);
}

inline std::vector<bytes> object_seeds() {
    const auto first = std::make_shared<Knot>();
    first->next = std::make_shared<Knot>();
    first->next->next = first;
    first->seen = {first, first->next, {}};
    first->gear = first->next->gear = {fixture::make_sword(1), std::make_shared<fixture::Gear>()};
    const auto later = std::make_shared<LaterKnot>();
    later->next = later->other = std::make_shared<LaterKnot>();
    later->spare = fixture::make_sword(2);
    std::vector<bytes> seeds{keepsake::save(first, {.types = &registry()}).value(),
                             keepsake::save(later, {.types = &registry()}).value()};
    Knot::untie_all();
    seeds.push_back(Keep::seed());
    return seeds;
}

} // namespace fuzz

#endif
