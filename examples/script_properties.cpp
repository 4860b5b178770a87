// Lua classes declare their saved fields. A world survives a script patch that adds, renames, retypes and removes some,
// and then a rollback.

#include <keepsake/keepsake.hpp>

#include <lua.hpp>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

using keepsake::runtime_type;
using keepsake::value;

constexpr const char* first_script = R"(
    classes = { Chest = {
        { name = "coins", type = "integer", default = 0 },
        { name = "weight", type = "integer", default = 10 },
        { name = "cursed", type = "boolean", default = false },
        { name = "loot", type = "string", list = true },
    } }
    function play(chest) chest.coins = 70; chest.weight = 12; chest.loot = { "rope", "torch" } end
    function show(chest) return chest.coins .. " coins, weighs " .. chest.weight .. ", holds " .. #chest.loot end
)";

constexpr const char* patched_script = R"(
    classes = { Chest = { retired = "cursed",
        { name = "gold", type = "integer", default = 0, was = "coins" },
        { name = "weight", type = "number", default = 10 },
        { name = "keys", type = "integer", default = 1 },
        { name = "loot", type = "string", list = true },
    } }
    function play(chest) chest.gold = chest.gold + 5; chest.keys = 4 end
    function show(chest) return chest.gold .. " gold, weighs " .. chest.weight .. ", " .. chest.keys .. " keys" end
)";

/// A Lua table, as the engine holds it.
struct Actor {
    int id;
    std::string type;
    int table;
};

class Scripts {
public:
    Scripts() { luaL_openlibs(lua_); }
    Scripts(const Scripts&) = delete;
    Scripts& operator=(const Scripts&) = delete;
    ~Scripts() { lua_close(lua_); }

    /// Runs a script, and describes its classes in the place of any earlier ones.
    keepsake::result<void> reload(const char* script) {
        if (luaL_dostring(lua_, script) != LUA_OK)
            return keepsake::error(keepsake::errc::invalid_value, lua_tostring(lua_, -1));
        lua_getglobal(lua_, "classes");
        for (lua_pushnil(lua_); lua_next(lua_, -2) != 0;) {
            keepsake::type_description said{.name = lua_tostring(lua_, -2)};
            if (const value retired = member("retired"); !retired.is_null()) said.retired.emplace_back(retired.text());
            for (lua_Integer i = 1; lua_geti(lua_, -1, i) != LUA_TNIL; ++i) {
                said.fields.push_back(describe_field());
                lua_pop(lua_, 1);
            }
            lua_pop(lua_, 2);
            const keepsake::result<runtime_type> type = runtime_type::describe(said);
            if (!type) return type.error().within(said.name);
            types_.insert_or_assign(said.name, *type);
            fields_[said.name] = said.fields;
        }
        lua_settop(lua_, 0);
        return {};
    }

    Actor make(int id, const std::string& type) {
        lua_newtable(lua_);
        for (const keepsake::field_description& field : fields_.at(type)) {
            push(field.default_value.value_or(value::list()));
            lua_setfield(lua_, -2, field.name.c_str());
        }
        return {id, type, luaL_ref(lua_, LUA_REGISTRYINDEX)};
    }

    keepsake::runtime_object view(Actor& actor) const { return {types_.at(actor.type), &actor}; }

    std::string call(const char* function, const Actor& actor) {
        lua_getglobal(lua_, function);
        lua_rawgeti(lua_, LUA_REGISTRYINDEX, actor.table);
        lua_pcall(lua_, 1, 1, 0);
        return std::string(pop().text());
    }

private:
    /// From the declaration on top of the stack.
    keepsake::field_description describe_field() {
        const std::map<std::string_view, runtime_type> known{{"integer", runtime_type::of<std::int64_t>()},
                                                             {"number", runtime_type::of<double>()},
                                                             {"boolean", runtime_type::of<bool>()},
                                                             {"string", runtime_type::of<std::string>()}};
        const std::string name(member("name").text());
        const runtime_type& type = known.at(member("type").text());
        const auto get = [this, name](const void* actor) {
            lua_rawgeti(lua_, LUA_REGISTRYINDEX, static_cast<const Actor*>(actor)->table);
            value found = member(name.c_str());
            lua_pop(lua_, 1);
            return found;
        };
        const auto set = [this, name](void* actor, const value& item) {
            lua_rawgeti(lua_, LUA_REGISTRYINDEX, static_cast<Actor*>(actor)->table);
            push(item);
            lua_setfield(lua_, -2, name.c_str());
            lua_pop(lua_, 1);
        };
        keepsake::field_description field{name, member("list").is_null() ? type : runtime_type::list(type), {get, set}};
        if (const value fallback = member("default"); !fallback.is_null()) field.default_value = fallback;
        if (const value former = member("was"); !former.is_null()) field.was.emplace_back(former.text());
        return field;
    }

    /// Of the table on top of the stack.
    value member(const char* name) {
        lua_getfield(lua_, -1, name);
        return pop();
    }

    value pop() {
        value item;
        if (lua_isinteger(lua_, -1) != 0) item = std::int64_t{lua_tointeger(lua_, -1)};
        else if (lua_type(lua_, -1) == LUA_TNUMBER) item = lua_tonumber(lua_, -1);
        else if (lua_type(lua_, -1) == LUA_TBOOLEAN) item = lua_toboolean(lua_, -1) != 0;
        else if (lua_type(lua_, -1) == LUA_TSTRING) item = std::string(lua_tostring(lua_, -1), lua_rawlen(lua_, -1));
        else if (lua_type(lua_, -1) == LUA_TTABLE) item = value::list();
        for (lua_Integer i = 1; item.type() == keepsake::kind::sequence && i <= luaL_len(lua_, -1); ++i) {
            lua_geti(lua_, -1, i);
            item.push_back(pop());
        }
        lua_pop(lua_, 1);
        return item;
    }

    void push(const value& item) {
        switch (item.type()) {
        case keepsake::kind::int64: lua_pushinteger(lua_, *item.as<lua_Integer>()); break;
        case keepsake::kind::float64: lua_pushnumber(lua_, *item.as<double>()); break;
        case keepsake::kind::boolean: lua_pushboolean(lua_, *item.as<int>()); break;
        case keepsake::kind::string: lua_pushlstring(lua_, item.text().data(), item.text().size()); break;
        default:
            lua_newtable(lua_);
            for (const value& element : item.items()) {
                push(element);
                lua_seti(lua_, -2, luaL_len(lua_, -2) + 1);
            }
        }
    }

    lua_State* lua_ = luaL_newstate();
    std::map<std::string, runtime_type> types_;
    std::map<std::string, std::vector<keepsake::field_description>> fields_;
};

struct Bridge {
    Scripts& scripts;
    std::vector<Actor*> level;

    [[nodiscard]] const std::vector<Actor*>& actors() const { return level; }
    static keepsake::actor_info<int> info(Actor* actor) { return {.id = actor->id, .class_name = actor->type}; }
    keepsake::runtime_object state(Actor* actor) const { return scripts.view(*actor); }
    void destroy(Actor* actor) { std::erase(level, actor); }
};

/// Reloads the scripts and the level, continues from `file`, and saves to it again.
std::string visit(Scripts& scripts, const char* script, bool plays, keepsake::bytes& file) {
    scripts.reload(script).value();
    keepsake::saved_world<int> world;
    if (!file.empty()) keepsake::load_into(file, world).value();
    Actor chest = scripts.make(1, "Chest");
    Bridge bridge{scripts, {&chest}};
    auto map = world.enter("Cellar").value();
    std::printf("%s", map.restore(bridge).value().text().c_str());
    if (plays) scripts.call("play", chest);
    map.capture(bridge).value();
    file = keepsake::save(world).value();
    const std::string shown = scripts.call("show", chest);
    std::printf("  -> %s\n", shown.c_str());
    return shown;
}

} // namespace

int main() {
    Scripts scripts;
    keepsake::bytes file;
    std::puts("The first script:");
    bool good = visit(scripts, first_script, true, file) == "70 coins, weighs 12, holds 2";
    std::puts("After the patch:");
    good = visit(scripts, patched_script, true, file) == "75 gold, weighs 12.0, 4 keys" && good;
    std::puts("After a rollback:");
    good = visit(scripts, first_script, false, file) == "75 coins, weighs 12, holds 2" && good;
    std::puts("With the patch again, whose keys the older script has kept:");
    good = visit(scripts, patched_script, false, file) == "75 gold, weighs 12.0, 4 keys" && good;
    return good ? 0 : 1;
}
