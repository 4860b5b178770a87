// A small scripted game with several characters, a load menu, a loading screen and autosaves. Run it again on the same
// folder, and it continues from the last save. Usage: rpg FOLDER

#include <keepsake/file_storage.hpp>
#include <keepsake/keepsake.hpp>
#include <keepsake/thread_executor.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <list>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace {

using keepsake::guid;
using keepsake::result;

/// Portals join them in a ring.
constexpr std::array regions{"Harbour", "Mine", "Forest", "Keep"};
const char* region_on(int day) { return regions[static_cast<std::size_t>(day) % regions.size()]; }

/// What the load menu shows.
struct Menu {
    SAVEGAME(character) std::string character; // the name of the character's own slot
    SAVEGAME(region) std::string region;
    SAVEGAME(day) int day = 0;
};

struct Hero {
    SAVEGAME(name) std::string name;
    SAVEGAME(day) int day = 0;
    SAVEGAME(gold) int gold = 0;
    SAVEGAME(quests) std::set<std::string> quests;
};

struct Chest {
    guid id;
    SAVEGAME(gold) int gold = 1000;
};

struct Region {
    std::list<Chest> chests;

    std::vector<Chest*> actors() {
        std::vector<Chest*> all;
        for (Chest& chest : chests) all.push_back(&chest);
        return all;
    }
    static keepsake::actor_info<> info(const Chest* chest) { return {.id = chest->id}; }
    Chest* find(const guid& id) {
        const auto found = std::find_if(chests.begin(), chests.end(), [&](const Chest& one) { return one.id == id; });
        return found != chests.end() ? &*found : nullptr;
    }
    void destroy(const Chest* chest) {
        chests.remove_if([&](const Chest& other) { return &other == chest; });
    }
};

template <class T>
bool ok(const result<T>& outcome) {
    if (!outcome) std::fprintf(stderr, "rpg: %s\n", outcome.error().message().c_str());
    return outcome.has_value();
}

bool none(const std::vector<keepsake::error>& failures) {
    return failures.empty() || ok(result<void>(failures.front()));
}

void next_frame(float /*progress*/) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

class Game {
public:
    explicit Game(const std::string& folder)
        : saves_(folder), scratch_(folder + "/scratch", {.durable = false}),
          slots_(saves_, {.game_version = "1.0", .scratch = &scratch_, .background = keepsake::thread_executor()}) {}

    bool run() {
        auto menu = waited_for(slots_.list_async());
        if (ok(menu) && menu->empty()) {
            std::puts("New characters:");
            if (!create("Přemysl") || !create("Ada")) return false;
            menu = waited_for(slots_.list_async());
        }
        if (!menu) return false;
        std::puts("Load menu:");
        for (const auto& entry : *menu) {
            std::printf("  %-20s %s\n", entry.id.name.c_str(),
                        entry.problem ? entry.problem->message().c_str()
                                      : (entry.display_name + ", day " + std::to_string(entry.meta.day) + ", " +
                                         entry.meta.region + ", v" + entry.game_version)
                                            .c_str());
        }
        if (!load(menu->front().id)) return false;
        for (int i = 0; i < 3; ++i) {
            if (!play_a_day()) return false;
        }
        const bool saved = capture() && ok(slots_.save(header(), world_));
        return none(slots_.flush()) && saved;
    }

private:
    /// Stands for the game's loop, which would draw a spinner or a progress bar meanwhile.
    template <class T>
    result<T> waited_for(keepsake::load_ticket<T> ticket) {
        while (!ticket.done()) {
            none(slots_.update());
            next_frame(ticket.progress());
        }
        return std::move(ticket).outcome();
    }

    bool create(const std::string& name) {
        world_.reset();
        hero_ = {name, 0, 0, {}};
        x_ = 0;
        const result<keepsake::slot_id> id = enter(region_on(0)) && capture()
                                                 ? slots_.create(header(), world_)
                                                 : keepsake::error(keepsake::errc::invalid_value, "no new game");
        if (ok(id)) std::printf("  %s is saved as %s\n", name.c_str(), id->name.c_str());
        return id.has_value();
    }

    bool load(const keepsake::slot_id& id) {
        const auto slot = waited_for(slots_.load_into_async(id, world_));
        if (!ok(slot) || !ok(world_.get_global("hero", hero_)) || !enter(world_.current_map())) return false;
        for (const keepsake::error& damage : slot->fallbacks)
            std::printf("Using a backup, because %s\n", damage.message().c_str());
        character_ = slot->meta.character.empty() ? id.name : slot->meta.character;
        x_ = world_.current_place().value_or(keepsake::transform()).position.x;
        std::printf("Continuing %s, day %d, in %s at x=%.0f\n", hero_.name.c_str(), hero_.day, map_.name().c_str(), x_);
        if (consistent(slot->meta)) return true;
        std::fputs("rpg: the save is inconsistent\n", stderr);
        return false;
    }

    /// The hero is where the menu said, and carries exactly the gold that the chests lack.
    bool consistent(const Menu& menu) {
        int taken = 0;
        for (const std::string& name : world_.map_names()) {
            const auto map = world_.map(name);
            if (!ok(map)) return false;
            for (const auto& chest : map->actors()) taken += 1000 - chest.fields().value()["gold"].as<int>().value();
            if (!hero_.quests.contains("found " + name)) return false;
        }
        return taken == hero_.gold && menu.day == hero_.day && menu.region == map_.name() &&
               map_.name() == region_on(hero_.day) && static_cast<int>(x_) == 10 * hero_.day;
    }

    bool enter(const std::string& name) {
        region_.chests = {{guid::from_name(name).child("chest")}};
        auto map = world_.enter(name);
        if (!ok(map)) return false;
        map_ = std::move(*map);
        hero_.quests.insert("found " + name);
        auto restoring = map_.restore_in_steps(region_);
        for (; !restoring.done(); next_frame(restoring.progress())) restoring.step(1000);
        const auto restored = restoring.outcome();
        return ok(restored) && restored->problems.empty() && ok(slots_.page_out(world_));
    }

    bool capture() {
        world_.set_current(map_.name(), keepsake::transform{.position = {x_, 0, 0}});
        return ok(map_.capture(region_)) && ok(world_.set_global("hero", hero_));
    }

    bool play_a_day() {
        if (!ok(waited_for(slots_.prefetch(world_, region_on(hero_.day + 1)))))
            return false; // on the way to the portal
        region_.chests.front().gold -= 5;
        hero_.gold += 5;
        x_ += 10;
        if (!capture() || !enter(region_on(++hero_.day)) || !capture()) return false;
        std::printf("  Day %d: through the portal to %s, with %d gold and %zu quest flags\n", hero_.day,
                    map_.name().c_str(), hero_.gold, hero_.quests.size());
        slots_.autosave(header(), world_); // the game goes on while it is written
        return none(slots_.update());
    }

    [[nodiscard]] keepsake::save_slot<Menu> header() const {
        return {.id = character_,
                .display_name = hero_.name,
                .play_seconds = 600.0 * hero_.day,
                .meta = {character_, map_.name(), hero_.day}};
    }

    keepsake::file_storage saves_;
    keepsake::file_storage scratch_;
    keepsake::slot_manager<Menu> slots_;
    keepsake::saved_world<> world_;
    keepsake::loaded_map<> map_;
    Region region_;
    Hero hero_;
    std::string character_;
    float x_ = 0;
};

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) return std::fputs("Usage: rpg FOLDER\n", stderr), 2;
    return Game(argv[1]).run() ? 0 : 1;
}
