// A game in the older style gets Keepsake: private members, vectors that own raw pointers, tables of rules, and text
// saves that players already have. docs/existing-games.md goes through it.

#include <keepsake/file_storage.hpp>

#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

struct Weapon {
    std::string id;
    int weight;
};

/// Read from the game's data and its mods at start-up, and never saved.
struct Rules {
    std::map<std::string, Weapon> weapons;

    [[nodiscard]] const Weapon* weapon(const std::string& id) const {
        const auto found = weapons.find(id);
        return found != weapons.end() ? &found->second : nullptr;
    }
};

} // namespace

// The only glue: a pointer into the rules is saved as its id.
template <>
struct keepsake::adapter<const Weapon*> {
    static std::string to_saved(const Weapon* weapon) { return weapon != nullptr ? weapon->id : ""; }
    static keepsake::result<const Weapon*> from_saved(const std::string& id, const Rules& rules) {
        const Weapon* weapon = rules.weapon(id);
        if (weapon == nullptr && !id.empty()) return keepsake::unknown(id);
        return weapon;
    }
};

namespace {

class Base;

class Soldier {
public:
    Soldier() = default;
    Soldier(Base* home, std::string name) : home_(home), name_(std::move(name)) {}

    void give(const Weapon* weapon) {
        weapons_.push_back(weapon);
        burden_ += weapon->weight;
    }

    [[nodiscard]] const Base* home() const { return home_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] int burden() const { return burden_; }

private:
    void keepsake_loaded() {
        burden_ = 0;
        for (const Weapon* weapon : weapons_) burden_ += weapon->weight;
    }

    SAVEGAME(home_, keepsake::observes) Base* home_ = nullptr;
    SAVEGAME(name_) std::string name_;
    SAVEGAME(weapons_) std::vector<const Weapon*> weapons_;
    int burden_ = 0;
};

class Base {
public:
    Base() = default;
    Base(const Base&) = delete;
    Base& operator=(const Base&) = delete;
    ~Base() {
        for (const Soldier* soldier : crew_) delete soldier;
    }

    /// The loader that the game shipped with: a line for each soldier, and a star for the leader.
    bool read_old_save(std::istream& in, const Rules& rules) {
        for (std::string rank, name, weapon; in >> rank >> name >> weapon;) {
            if (rules.weapon(weapon) == nullptr) return false;
            crew_.push_back(new Soldier(this, name));
            crew_.back()->give(rules.weapon(weapon));
            if (rank == "*") leader_ = crew_.back();
        }
        return leader_ != nullptr;
    }

    [[nodiscard]] Soldier& leader() const { return *leader_; }

    void print() const {
        for (const Soldier* soldier : crew_)
            std::printf("  %s carries %d%s\n", soldier->name().c_str(), soldier->burden(),
                        soldier == leader_ ? ", and leads" : "");
    }

private:
    [[nodiscard]] keepsake::result<void> keepsake_check() const {
        if (leader_ == nullptr) return keepsake::error(keepsake::errc::invalid_value, "a base needs a leader");
        return {};
    }

    SAVEGAME(crew_, keepsake::owns) std::vector<Soldier*> crew_;
    SAVEGAME(leader_, keepsake::observes) Soldier* leader_ = nullptr;
};

/// Loads a save of either kind. The game writes only the new one.
bool load(const char* path, Base& base, const Rules& rules) {
    keepsake::load_report report;
    const keepsake::result<void> loaded = keepsake::load_file_into(path, base, {.report = &report, .user = &rules});
    std::printf("%s", report.text().c_str());
    if (loaded) return true;
    if (loaded.error().code() == keepsake::errc::not_a_save) {
        std::ifstream old(path);
        return base.read_old_save(old, rules);
    }
    std::fprintf(stderr, "cannot load %s: %s\n", path, loaded.error().message().c_str());
    return false;
}

} // namespace

int main() {
    Rules rules{{{"rifle", {"rifle", 8}}, {"pistol", {"pistol", 3}}, {"laser", {"laser", 5}}}};
    std::ofstream("Shipped Game.sav") << "- Ada rifle\n* Bo pistol\n";

    std::puts("A save from before Keepsake:");
    Base imported;
    if (!load("Shipped Game.sav", imported, rules)) return 1;
    imported.leader().give(rules.weapon("laser"));
    imported.print();
    if (!keepsake::save_file("New Game.sav", imported)) return 1;

    std::puts("The new save, with the mod that had the laser turned off:");
    rules.weapons.erase("laser");
    Base base;
    if (!load("New Game.sav", base, rules)) return 1;
    base.print();
    return base.leader().home() == &base && base.leader().burden() == 3 ? 0 : 1;
}
