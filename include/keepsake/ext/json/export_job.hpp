#ifndef KEEPSAKE_EXT_JSON_EXPORT_JOB_HPP
#define KEEPSAKE_EXT_JSON_EXPORT_JOB_HPP

#include <keepsake/ext/json/names.hpp>
#include <keepsake/ext/json/options.hpp>
#include <keepsake/ext/json/world_shape.hpp>

namespace keepsake::detail::json {

/// For `viewing`, schemas are left out, maps and actors go by name and id, and objects stand where they are first
/// owned.
enum class purpose : std::uint8_t { editing, viewing };

/// Stored bytes by field. The elements of a list add up under the list.
struct size_tree {
    std::uint64_t size = 0;
    std::uint64_t count = 0;
    std::map<std::string, size_tree, std::less<>> parts;

    static size_tree* part(size_tree* whole, const std::string& name) {
        return whole != nullptr ? &whole->parts[name] : nullptr;
    }

    static void add(size_tree* to, std::uint64_t size) noexcept {
        if (to != nullptr) {
            to->size += size;
            ++to->count;
        }
    }
};

/// One file on its way to JSON. The export goes as far as it can, and notes what stood in its way.
struct export_job {
    export_job(const json_options& given, purpose made_for)
        : options(given), viewing(made_for == purpose::viewing), memory(memory_budget(given.limits, 0)) {}

    const json_options& options;
    bool viewing;
    std::size_t memory;
    schema_cache schemas;
    /// The first problem that makes the JSON less than the file, or the file less than what was saved.
    std::optional<error> damage;
    /// Also those that the JSON holds faithfully, such as one actor's invalid record.
    std::vector<error> problems;
    size_tree sizes;
    section_index sections;
    /// Each type that was met, under its stored name or else under what it is used for.
    std::vector<std::pair<std::string, std::shared_ptr<const schema>>> types;
    /// The type of the document, or of a slot's plain data.
    std::shared_ptr<const schema> root;
    std::size_t values = 0;
    /// Called now and then with the number of values so far.
    std::function<void(std::size_t)> progress;
    world_rules world;
    /// Whether the file as a whole is a world.
    bool is_world = false;

    /// Raises the budget for a document of this size.
    void grant(std::size_t size) {
        const std::size_t before = memory_budget(options.limits, granted_);
        memory += memory_budget(options.limits, granted_ += size) - before;
    }

    void note_damage(const error& problem) {
        if (!damage) damage = problem;
        problems.push_back(problem);
    }

    void note_type(const schema& type, std::string_view use) {
        const schema_class* named = type.root().own_class();
        const std::string_view name = (named != nullptr ? named->name : use).substr(0, 128);
        if (!name.empty() && known_types_.emplace(name, &type).second)
            types.emplace_back(name, type.shared_from_this());
    }

private:
    std::size_t granted_ = 0;
    std::set<std::pair<std::string, const schema*>> known_types_;
};

} // namespace keepsake::detail::json

#endif
