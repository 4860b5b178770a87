// Two machines with two windows each, under random saves, syncs, restores, deletions, clock jumps and crashes. The
// model keeps its own record of which save was made from which.

#include "support/slots.hpp"

#include <random>

namespace test::sync_model_test {
namespace {

using keepsake::branch_id;
using keepsake::result;
using Saves = std::set<branch_id>;

/// The power goes at its `changes_left`th write or removal. Without atomic writes, that write is torn.
struct Disk : keepsake::memory_storage {
    bool atomic = true;
    int changes_left = -1;
    bool dead = false;

    [[nodiscard]] bool atomic_writes() const override { return atomic; }
    result<void> write_blob(const std::string& name, bytes data) override {
        if (dead) return keepsake::error(errc::io_error, "the power is off");
        dead = changes_left-- == 0;
        if (dead && !atomic) data.resize(data.size() / 2);
        if (!dead || !atomic || data.size() % 2 == 0) memory_storage::write_blob(name, std::move(data)).value();
        return dead ? keepsake::error(errc::io_error, "the power is off") : result<void>();
    }
    result<void> remove(const std::string& name) override {
        dead = dead || changes_left-- == 0;
        return dead ? keepsake::error(errc::io_error, "the power is off") : memory_storage::remove(name);
    }
};

struct Save {
    int level = 0;
    Saves parents;
    bool by_first_release = false;
    std::uint64_t generation = 0;
    std::int64_t time = 0;
};

struct Window {
    std::unique_ptr<Slots> slots;
    /// Empty until it has loaded or saved.
    std::optional<branch_id> playing;
};

struct Machine {
    Disk disk;
    std::int64_t clock = 1'000'000'000;
    Window windows[2];
};

class Model {
public:
    explicit Model(unsigned seed) : random_(seed), with_first_release_(seed % 3 == 0) {
        for (Machine& machine : machines_) {
            machine.disk.atomic = seed % 2 == 0;
            for (Window& window : machine.windows) restart(machine, window);
        }
    }

    void step() {
        for (Machine& machine : machines_) machine.clock += 1000;
        Machine& machine = machines_[pick(2)];
        Window& window = machine.windows[pick(4) / 3];
        const std::size_t action = pick(100);
        if (action < 30) save(machine, window);
        else if (action < 38) crash(machine, window);
        else if (action < 50) load(machine, window);
        else if (action < 54) restart(machine, window);
        else if (action < 58) settle(machine, window);
        else if (action < 78) sync(machine, machines_[&machine == machines_ ? 1 : 0]);
        else if (action < 86) meddle(machine);
        else if (action < 91) machine.clock += (static_cast<std::int64_t>(pick(200)) - 100) * 100'000;
        else if (action < 94) save_another_slot(machine, window);
        else if (with_first_release_) roll_back(machine);
        for (Machine& each : machines_) every_tip_is_offered(each);
    }

    std::size_t conflicts_seen = 0;

private:
    std::size_t pick(std::size_t count) { return random_() % count; }

    static void restart(Machine& machine, Window& window) {
        window = {std::make_unique<Slots>(machine.disk, keepsake::slot_options{.clock = [&] { return machine.clock; }}),
                  {}};
    }

    /// The sound files of slot "a", by name. A save that is new to the model is entered as `made`.
    std::map<std::string, branch_id> files_on(Machine& machine, const Save& made = {}) {
        std::map<std::string, branch_id> files;
        const keepsake::slot_options options;
        for (const std::string& name : machine.disk.list().value()) {
            keepsake::detail::slot_reader<> file(machine.disk.open(name).value(), options);
            if (!name.starts_with("u0_a.") || !file.read_header()) continue;
            files[name] = branch_id{file.id};
            saves_.try_emplace(files[name], Save{made.level, made.parents, made.by_first_release, file.head.generation,
                                                 file.head.saved_at});
        }
        return files;
    }

    bool continues(branch_id newer, branch_id older) {
        Saves seen;
        for (std::vector<branch_id> open{newer}; !open.empty();) {
            const Saves& parents = saves_.at(open.back()).parents;
            open.pop_back();
            if (parents.contains(older)) return true;
            for (const branch_id parent : parents) {
                if (seen.insert(parent).second) open.push_back(parent);
            }
        }
        return false;
    }

    /// The saves on a machine that no other there continues, apart from numbered pins.
    Saves tips_on(Machine& machine) {
        auto files = files_on(machine);
        std::erase_if(files, [](const auto& file) {
            return file.first.starts_with("u0_a.pin") && !file.first.ends_with(").sav");
        });
        // Nothing can tell what the first release continued, beyond generation and time.
        for (const auto& [name, id] : files) {
            Save& save = saves_.at(id);
            for (const auto& [other_name, other] : files) {
                const bool in_ring = other_name == "u0_a.0.sav" || other_name == "u0_a.1.sav";
                if (save.by_first_release && in_ring && save.generation > saves_.at(other).generation &&
                    save.time >= saves_.at(other).time)
                    save.parents.insert(other);
            }
        }
        Saves tips;
        for (const auto& file : files) {
            const auto is_later = [&](const auto& other) { return continues(other.second, file.second); };
            if (std::none_of(files.begin(), files.end(), is_later)) tips.insert(file.second);
        }
        return tips;
    }

    void every_tip_is_offered(Machine& machine) {
        const Saves tips = tips_on(machine);
        if (tips.empty()) return;
        Slots slots(machine.disk);
        const auto loaded = slots.load<int>("a");
        ASSERT_TRUE(succeeds(loaded));
        ASSERT_EQ(loaded->data, saves_.at(loaded->branch).level);
        Saves offered{loaded->branch};
        for (const auto& conflict : loaded->conflicts) {
            if (conflict.problem) continue;
            offered.insert(conflict.branch);
            ASSERT_EQ(slots.load<int>("a", {.branch = conflict.branch}).value().data, saves_.at(conflict.branch).level);
        }
        conflicts_seen += offered.size() - 1;
        ASSERT_TRUE(std::includes(offered.begin(), offered.end(), tips.begin(), tips.end()));
        if (!with_first_release_) {
            ASSERT_EQ(offered, tips) << "a conflict that is none";
        }
        ASSERT_EQ(slots.peek("a")->conflicts.size(), loaded->conflicts.size());
    }

    /// Runs a change that makes at most one save, and checks that each tip is still there or has been continued.
    template <class Change>
    void keeping_every_tip(Machine& machine, const Save& made, const Change& change) {
        const Saves tips = tips_on(machine);
        static_cast<void>(change());
        const auto files = files_on(machine, made);
        for (const branch_id tip : tips) {
            const auto holds = [&](const auto& file) { return file.second == tip || continues(file.second, tip); };
            ASSERT_TRUE(std::any_of(files.begin(), files.end(), holds))
                << "level " << saves_.at(tip).level << " is lost";
        }
    }

    void save(Machine& machine, Window& window) {
        Save made{++levels_, {}};
        const auto before = Slots(machine.disk).load<int>("a");
        const branch_id parent = window.playing.value_or(before ? before->branch : branch_id::latest);
        if (parent != branch_id::latest) made.parents.insert(parent);
        // Settling writes a level again, and a window that is playing that level goes on from there.
        for (const auto& [name, id] : files_on(machine)) {
            const bool is_pin = name.starts_with("u0_a.pin") && !name.ends_with(").sav");
            if (window.playing && !is_pin && saves_.at(id).level == saves_.at(parent).level) made.parents.insert(id);
        }
        const bool unloaded_conflict = !window.playing && before && !before->conflicts.empty();
        keeping_every_tip(machine, made, [&] {
            const auto outcome = window.slots->save({.id = "a"}, made.level, {.insist = true});
            ASSERT_TRUE(machine.disk.dead || succeeds(outcome));
        });
        Slots after(machine.disk);
        const auto loaded = after.load<int>("a");
        // A window that has loaded neither side may leave both as they are.
        for (const auto& conflict :
             loaded&& unloaded_conflict ? loaded->conflicts : std::vector<keepsake::slot_conflict<Chapter>>()) {
            if (loaded->data == made.level) saves_.at(loaded->branch).parents.erase(conflict.branch);
        }
        if (machine.disk.dead) return;
        ASSERT_EQ(loaded.value().data, made.level);
        window.playing = loaded->branch;
        ASSERT_EQ(after.list()->front().id.name, "a");
        ASSERT_LE(own_files(machine), 2 + loaded->conflicts.size());
    }

    /// Those of the ring, and the pinned sides of conflicts.
    static std::size_t own_files(Machine& machine) {
        std::size_t count = 0;
        for (const std::string& name : machine.disk.list().value()) {
            if (name.starts_with("u0_a.") && name.find_first_of("(p") == std::string::npos) ++count;
        }
        return count;
    }

    static void save_another_slot(Machine& machine, Window& window) {
        ASSERT_TRUE(succeeds(window.slots->save({.id = "b"}, 0)));
        ASSERT_EQ(Slots(machine.disk).list()->front().id.name, "b");
    }

    void crash(Machine& machine, Window& window) {
        machine.disk.changes_left = static_cast<int>(pick(3));
        if (pick(4) == 0) settle(machine, window);
        else save(machine, window);
        machine.disk.changes_left = -1;
        machine.disk.dead = false;
        for (Window& each : machine.windows) restart(machine, each);
    }

    void load(Machine& machine, Window& window) {
        auto loaded = window.slots->load<int>("a");
        if (!loaded && loaded.error().code() != errc::not_found) window.playing.reset();
        if (!loaded) return;
        window.playing = loaded->branch;
        if (loaded->conflicts.empty() || pick(3) != 0) return;
        restart(machine, window);
        loaded = window.slots->load<int>("a", {.branch = loaded->conflicts[pick(loaded->conflicts.size())].branch});
        if (loaded) window.playing = loaded->branch;
    }

    void settle(Machine& machine, Window& window) {
        const auto before = Slots(machine.disk).load<int>("a");
        if (!before) return;
        std::vector<branch_id> sides{before->branch};
        for (const auto& conflict : before->conflicts) {
            if (!conflict.problem) sides.push_back(conflict.branch);
        }
        const branch_id keep = sides[pick(sides.size())];
        const Save made{saves_.at(keep).level, Saves(sides.begin(), sides.end())};
        const auto settled = [&] { return window.slots->settle("a", keep); };
        if (machine.disk.changes_left >= 0) return keeping_every_tip(machine, made, settled);
        keeping_every_tip(machine, made, [&] { ASSERT_TRUE(succeeds(settled())); });
        const auto after = Slots(machine.disk).load<int>("a").value();
        ASSERT_EQ(after.data, made.level);
        ASSERT_EQ(after.conflicts.size(), 0U);
        ASSERT_LE(own_files(machine), 2U);
        if (sides.size() > 1) {
            ASSERT_LE(files_on(machine).size(), 2 + 4 + sides.size() - 2);
        }
    }

    /// One file, over its namesake or beside it.
    void sync(Machine& from, Machine& to) {
        const lines names = from.disk.list().value();
        if (names.empty()) return;
        const std::string& name = names[pick(names.size())];
        if (!name.starts_with("u0_a.")) return;
        std::string as = name;
        if (pick(5) == 0) as.insert(as.size() - 4, " (" + std::to_string(pick(3)) + ")");
        copy_file(from.disk, to.disk, name, as);
    }

    /// Deletes a file, or brings back one that was deleted on either machine.
    void meddle(Machine& machine) {
        const bool restore = pick(2) == 0;
        const lines names = (restore ? bin_.list() : machine.disk.list()).value();
        if (names.empty()) return;
        const std::string& name = names[pick(names.size())];
        if (!name.starts_with("u0_a.")) return;
        if (restore) return copy_file(bin_, machine.disk, name);
        copy_file(machine.disk, bin_, name);
        machine.disk.remove(name).value();
    }

    void roll_back(Machine& machine) {
        save_as_first_release(machine.disk, "u0_a", ++levels_, machine.clock);
        files_on(machine, {levels_, {}, true});
    }

    std::mt19937 random_;
    bool with_first_release_;
    Machine machines_[2];
    keepsake::memory_storage bin_;
    std::map<branch_id, Save> saves_;
    int levels_ = 0;
};

TEST(SyncModel, NoBranchIsHiddenOrLostAndTheFilesStayBounded) {
    // For a longer run, pass --gtest_shuffle --gtest_repeat=N.
    const auto first =
        static_cast<unsigned>(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * 12 : 0);
    std::size_t conflicts = 0;
    for (unsigned seed = first; seed < first + 12; ++seed) {
        Model model(seed);
        for (int step = 0; step < 80; ++step) {
            model.step();
            ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
        }
        conflicts += model.conflicts_seen;
    }
    EXPECT_GT(conflicts, 100U);
}

} // namespace
} // namespace test::sync_model_test
