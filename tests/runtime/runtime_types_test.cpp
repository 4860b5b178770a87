#include "support/crew.hpp"
#include "support/mirror.hpp"

namespace test::runtime_types_test {
namespace {

using keepsake::field_description;
using keepsake::type_description;
using keepsake::value;

struct Item {
    SAVEGAME(id) std::uint32_t id = 0;
    SAVEGAME(count) std::uint16_t count = 0;
};
struct Chest {
    KEEPSAKE_TYPE("Chest", keepsake::retired("lid"));
    SAVEGAME(coins) int coins = 0;
    SAVEGAME(best) Item best;
    SAVEGAME(loot) std::vector<Item> loot;
    SAVEGAME(spare) std::vector<Item> spare;
    SAVEGAME(notes) std::map<int, std::optional<std::string>> notes;
    SAVEGAME(extra) keepsake::unknown_fields extra;
};
struct LaterChest {
    KEEPSAKE_TYPE("Coffer", keepsake::was("Chest"), keepsake::version(2));
    SAVEGAME(gold, keepsake::was("coins")) std::int16_t gold = 0;
    SAVEGAME(keys, keepsake::default_value(1)) int keys = 3;
    SAVEGAME(best, keepsake::default_value(Item{7, 7})) Item best;
    SAVEGAME(loot) std::vector<Item> loot;
    int sprite = 5;
};

Chest full_chest() { return {90, {1, 2}, {{3, 4}, {5, 6}}, {}, {{1, "one"}, {2, std::nullopt}}, {}}; }

TEST(RuntimeTypes, GiveTheBytesAndTheLockOfATaggedStruct) {
    const Chest chest = full_chest();
    EXPECT_EQ(saved(mirrored(chest)), saved(chest));
    EXPECT_EQ(saved(mirrored(LaterChest())), saved(LaterChest()));
    EXPECT_EQ(keepsake::schema_lock().add("a", mirror<LaterChest>()).text(),
              keepsake::schema_lock().add<LaterChest>("a").text());
    for (const bytes& file : {saved(chest), planned(saved(chest))}) {
        Chest loaded;
        ASSERT_TRUE(succeeds(keepsake::load_into(file, mirrored(loaded))));
        EXPECT_EQ(saved(loaded), saved(chest));
    }
    EXPECT_EQ(keepsake::to_value(mirrored(chest)).value().type_name(), "Chest");
    EXPECT_EQ(keepsake::to_value(chest).value()["best"].type_name(), "");
    EXPECT_EQ(value::record("Door", 2).type_name(), "Door");
}

TEST(RuntimeTypes, RenameDefaultAndKeepAsTagsDo) {
    LaterChest later;
    keepsake::load_report report;
    keepsake::load_report expected;
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(full_chest()), mirrored(later), {.report = &report})));
    EXPECT_EQ(saved(later), saved(reload<LaterChest>(full_chest(), &expected)));
    EXPECT_EQ(report.text(), expected.text());
    EXPECT_EQ(later.keys, 1);

    Chest older;
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(mirrored(later)), mirrored(older))));
    EXPECT_EQ(older.extra.names(), std::vector<std::string_view>{"keys"});
    EXPECT_EQ(saved(mirrored(older)), saved(reload<Chest>(later)));

    Chest rich = full_chest();
    rich.coins = 70000;
    rich.loot.clear();
    EXPECT_TRUE(fails(keepsake::load_into(saved(rich), mirrored(later)), errc::out_of_range, "gold: 70000"));
    EXPECT_EQ(later.loot.size(), 2U);
}

/// A script's object, whose fields are in a table.
using Table = std::map<std::string, value>;

field_description scripted(const std::string& name, const runtime_type& type, std::optional<value> fallback = {}) {
    return {name,
            type,
            {[name](const void* table) { return as<Table>(table)[name]; },
             [name](void* table, value item) { as<Table>(table)[name] = std::move(item); }},
            std::move(fallback)};
}

runtime_type scripted_chest() {
    const runtime_type item =
        runtime_type::describe({.fields = {scripted("id", runtime_type::of<std::uint32_t>()),
                                           scripted("count", runtime_type::of<std::uint16_t>(), 1)}})
            .value();
    const runtime_type notes =
        runtime_type::map(runtime_type::of<int>(), runtime_type::optional(runtime_type::of<std::string>()));
    return runtime_type::describe(
               {.name = "Chest",
                .fields = {scripted("coins", runtime_type::of<int>(), 4), scripted("best", runtime_type::of<Item>()),
                           scripted("loot", runtime_type::list(item)), scripted("notes", notes)}})
        .value();
}

TEST(RuntimeTypes, ReachAScriptsFieldsAsValues) {
    Table table;
    const runtime_object chest(scripted_chest(), &table);
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(full_chest()), chest)));
    EXPECT_EQ(table["coins"], value(90));
    EXPECT_EQ(table["loot"].items()[1]["count"], value(std::uint16_t{6}));
    EXPECT_EQ(saved(keepsake::load<Chest>(saved(chest)).value()), saved(full_chest()));

    table["coins"] = 12.0;
    table["loot"].items()[0].take("count");
    EXPECT_EQ(keepsake::load<Chest>(saved(chest)).value().coins, 12);
    EXPECT_EQ(keepsake::load<Chest>(saved(chest)).value().loot.at(0).count, 1);

    table["loot"].items()[1].set("count", -1);
    EXPECT_TRUE(fails(keepsake::save(chest), errc::out_of_range, "loot[1].count: -1"));
    table["loot"].items()[1].rename("count", "cuont");
    EXPECT_TRUE(fails(keepsake::save(chest), errc::data_lost, "loot[1].cuont: the type has no such field"));
    table["best"].set("colour", 1);
    EXPECT_TRUE(fails(keepsake::save(chest), errc::data_lost, "best.colour"));
    table["coins"] = "many";
    EXPECT_TRUE(fails(keepsake::save(chest), errc::incompatible, "coins: "));
}

TEST(RuntimeTypes, KeysThatAPatchMakesEqualAreDroppedFromAScriptsMapToo) {
    Table table;
    const runtime_type type =
        runtime_type::describe(
            {.fields = {scripted("item", runtime_type::map(runtime_type::of<int>(), mirror<Item>()))}})
            .value();
    keepsake::load_report report;
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(Box{std::multimap<int, Item>{{1, {2, 3}}, {1, {4, 5}}}}),
                                             runtime_object(type, &table), {.report = &report})));
    ASSERT_EQ(table["item"].items().size(), 1U);
    EXPECT_EQ(table["item"].items()[0].items()[1]["id"], value(2U));
    EXPECT_EQ(summary(report), lines{"dropped item"});
}

TEST(RuntimeTypes, SettersWaitForTheWholeLoadAndHooksFollow) {
    struct Gauge {
        int level = 1;
        lines events;
    } gauge;
    const runtime_type type =
        runtime_type::describe(
            {.fields = {{"item",
                         runtime_type::of<int>(),
                         {[](const void* object) { return as<Gauge>(object).level; },
                          [](void* object, int level) { as<Gauge>(object).level = level; }}}},
             .keepsake_check = [](const void* object) -> keepsake::result<void> {
                 if (as<Gauge>(object).level < 0) return keepsake::error(errc::invalid_value, "below empty");
                 return {};
             },
             .keepsake_loaded =
                 [](void* object) { as<Gauge>(object).events.push_back(std::to_string(as<Gauge>(object).level)); }})
            .value();
    EXPECT_TRUE(
        fails(keepsake::load_into(saved(Box{-1}), runtime_object(type, &gauge)), errc::invalid_value, "below empty"));
    EXPECT_EQ(gauge.level, 1);
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(Box{7}), runtime_object(type, &gauge))));
    Box<runtime_object> holder{{type, &gauge}};
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(Box<Box<int>>{{8}}), holder)));
    EXPECT_TRUE(
        fails(keepsake::load_into(saved(Box<Box<int>>{{-8}}), holder), errc::invalid_value, "item: below empty"));
    EXPECT_EQ(gauge.events, (lines{"7", "8"}));
    EXPECT_EQ(gauge.level, 8);
}

TEST(RuntimeTypes, AMistakeInADescriptionNamesTheField) {
    const runtime_type number = runtime_type::of<int>();
    const auto refused = [](const type_description& said, std::string_view text) {
        return fails(runtime_type::describe(said), errc::invalid_description, text);
    };
    EXPECT_TRUE(
        refused({.fields = {{"a", number, 0}, {"a", number, 4}}}, "a: the name \"a\" is empty, or is used twice"));
    EXPECT_TRUE(refused({.fields = {{"a", number, 0}, {"b", number, 4, {}, {"a"}}}}, "b: the name \"a\""));
    EXPECT_TRUE(refused({.fields = {{"a", number, 0}}, .retired = {"a"}}, "a: the name"));
    EXPECT_TRUE(refused({.fields = {{"a", number, 0, "ten"}}}, "a: the default does not fit"));
    EXPECT_TRUE(refused({.fields = {{"a", runtime_type::of<std::uint8_t>(), 0, 300}}},
                        "a: the default does not fit the field: 300"));
    EXPECT_TRUE(refused({.fields = {{"a", number, 2}}}, "a: the offset 2"));
    EXPECT_TRUE(refused({.fields = {{"a", number, 4}}, .memory = runtime_memory::of<int>()}, "a: the offset 4"));
    EXPECT_TRUE(refused({.fields = {{"a", runtime_type::of<Item>(), 0}, {"b", number, 4}}}, "b: it overlaps"));
    EXPECT_TRUE(refused({.fields = {{"a", runtime_type::list(number), 0}}}, "a: this list has no list_access"));
    EXPECT_TRUE(refused({.fields = {{"a", runtime_type::list(number, keepsake::list_access()), 0}}},
                        "a: this list_access lacks"));
    EXPECT_TRUE(refused({.fields = {{"a", number, {[](const void*) { return 1.5; }, [](void*, double) {}}}}},
                        "a: its getter gives a double"));
    EXPECT_TRUE(
        refused({.fields = {scripted("a", runtime_type::of<std::shared_ptr<int>>())}}, "a: a value cannot carry"));
    EXPECT_TRUE(refused({.fields = {scripted("a", mirror<Chest>())}}, "a: a value cannot carry"));
    EXPECT_TRUE(refused({.version = 2}, "needs a name"));
    EXPECT_TRUE(refused({.name = "A", .migrate_from = {{1, [](value&) { return keepsake::result<void>(); }}}},
                        "the step from version 1"));

    int object = 0;
    EXPECT_TRUE(fails(keepsake::save(runtime_object(runtime_type::list(number), &object)), errc::invalid_description));
    EXPECT_TRUE(fails(keepsake::load_into(saved(1), runtime_object(runtime_type::list(number), &object)),
                      errc::invalid_description));
    EXPECT_TRUE(fails(keepsake::save(runtime_object()), errc::null_reference));
    EXPECT_TRUE(fails(keepsake::load_into(saved(1), runtime_object()), errc::null_reference));
}

struct Node {
    SAVEGAME(name) std::string name;
    SAVEGAME(script) runtime_object script;
};
struct PlainNode {
    SAVEGAME(name) std::string name;
    SAVEGAME(script) LaterChest script;
};

TEST(RuntimeTypes, AreFieldsThatTradePlacesWithTaggedOnes) {
    const Chest chest = full_chest();
    const bytes file = saved(Node{"a", mirrored(chest)});
    EXPECT_EQ(keepsake::load<PlainNode>(file).value().script.gold, 90);
    LaterChest later;
    Node node{"b", mirrored(later)};
    ASSERT_TRUE(succeeds(keepsake::load_into(file, node)));
    EXPECT_EQ(later.gold, 90);
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(PlainNode()), node)));
    EXPECT_EQ(later.gold, 0);
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(Node()), node)));

    keepsake::load_report report;
    EXPECT_FALSE(keepsake::load<Node>(file, {.report = &report}).value().script);
    EXPECT_EQ(summary(report), lines{"skipped script"});
    reload<Node>(Node(), &report);
    EXPECT_EQ(summary(report), lines{});
}

TEST(RuntimeTypes, AWorldKeepsWhatAnOlderScriptLacksAlsoInAField) {
    LaterChest later{1, 42, {}, {}};
    keepsake::saved_world<> world;
    ASSERT_TRUE(succeeds(world.set_global("root", mirrored(later))));
    ASSERT_TRUE(succeeds(world.set_global("field", Node{"a", mirrored(later)})));

    Table table;
    const runtime_object older(scripted_chest(), &table);
    Node node{"", older};
    ASSERT_TRUE(succeeds(world.get_global("root", runtime_object(older))));
    ASSERT_TRUE(succeeds(world.get_global("field", node)));
    table["notes"] = value::map();
    ASSERT_TRUE(succeeds(world.set_global("root", older)));
    ASSERT_TRUE(succeeds(world.set_global("field", node)));

    later = {};
    ASSERT_TRUE(succeeds(world.get_global("root", mirrored(later))));
    EXPECT_EQ(later.keys, 42);
    PlainNode plain;
    ASSERT_TRUE(succeeds(world.get_global("field", plain)));
    EXPECT_EQ(plain.script.keys, 42);
}

TEST(RuntimeTypes, CanBeReplacedUnderAContextOrACapture) {
    const auto type_with = [](const std::string& first, const std::string& second) {
        return runtime_type::describe(
                   {.fields = {{first, runtime_type::of<int>(), 0}, {second, runtime_type::of<int>(), sizeof(int)}}})
            .value();
    };
    std::array<int, 2> pair{1, 2};
    const bytes file = planned(saved(runtime_object(type_with("a", "b"), &pair)));
    keepsake::context context;
    keepsake::saved_world<int> world;
    auto map = world.enter("Map").value();
    auto capture = map.begin_capture();
    for (int round = 1; round <= 200; ++round) {
        const runtime_object object(round % 2 == 1 ? type_with("a", "b") : type_with("b", "a"), &pair);
        ASSERT_TRUE(succeeds(keepsake::load_into(file, object, {.context = &context})));
        ASSERT_EQ(pair[0], 2 - round % 2);
        capture.add({.id = round, .class_name = std::string(40, 'x') + std::to_string(round)}, object);
    }
    EXPECT_LT(context.plan_count(), 20U);
    ASSERT_TRUE(succeeds(capture.commit()));
    for (const auto& actor : world.map("Map")->actors()) {
        ASSERT_EQ(actor.fields().value()["a"], value(1));
        ASSERT_EQ(actor.class_name(), std::string(40, 'x') + std::to_string(actor.id()));
    }
}

struct Fort {
    SAVEGAME(bases) std::vector<std::unique_ptr<crew::Base>> bases;
    SAVEGAME(rooms) std::deque<crew::Room> rooms;
};

TEST(RuntimeTypes, CarryPointersAndWhatTheyObserve) {
    Fort fort;
    crew::staff(*fort.bases.emplace_back(new crew::Base));
    fort.rooms.resize(2);
    fort.bases[0]->here = &fort.rooms[1];
    EXPECT_EQ(saved(mirrored(fort)), saved(fort));
    Fort loaded;
    Node node{"", mirrored(loaded)};
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(Node{"", mirrored(fort)}), node)));
    EXPECT_EQ(loaded.bases.at(0)->here, &loaded.rooms.at(1));
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(fort), mirrored(loaded))));
    EXPECT_EQ(loaded.bases.at(0)->here, &loaded.rooms.at(1));
}

} // namespace
} // namespace test::runtime_types_test
