#ifndef KEEPSAKE_TOOLS_CLI_SIZE_HPP
#define KEEPSAKE_TOOLS_CLI_SIZE_HPP

#include "save_file.hpp"

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace cli {

inline void add_sizes(json::size_tree& to, const json::size_tree& from) {
    to.size += from.size;
    to.count += from.count;
    for (const auto& [name, part] : from.parts) add_sizes(to.parts[name], part);
}

/// Adds the fields at every depth to `rows`, by path.
inline void flatten_sizes(json::size_tree& rows, const json::size_tree& fields, const std::string& path) {
    for (const auto& [name, part] : fields.parts) {
        const std::string inner = join({path, path.empty() ? "" : ".", name}).substr(0, 400);
        json::size_tree::add(&rows.parts[inner], part.size, part.count);
        flatten_sizes(rows, part, inner);
    }
}

/// The shares are of `whole`. Rows that are `nested` have no sum.
inline void print_sizes(const char* title, const json::size_tree& rows, std::uint64_t whole, std::size_t top,
                        bool nested = false) {
    if (rows.parts.empty()) return;
    std::vector<std::pair<std::string, json::size_tree>> sorted;
    sorted.reserve(rows.parts.size());
    for (const auto& [name, row] : rows.parts) sorted.push_back({name, {row.size, row.count, row.stored, {}}});
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const auto& a, const auto& b) { return a.second.size > b.second.size; });
    const std::string more =
        top != 0 && sorted.size() > top ? join({"(", decimal(sorted.size() - top), " more; --top 0 lists all)"}) : "";
    if (!more.empty()) {
        json::size_tree rest;
        for (const auto& [name, row] : std::span(sorted).subspan(top)) {
            json::size_tree::add(&rest, row.size, row.count);
            rest.stored += row.stored;
        }
        sorted[top] = {more, rest};
        sorted.resize(nested ? top : top + 1);
    }
    const bool stored =
        std::any_of(sorted.begin(), sorted.end(), [](const auto& row) { return row.second.stored != 0; });
    write_out(join({"\n", stored ? "      Stored" : "", "       Bytes   Share      Count  ", title, "\n"}));
    for (const auto& [name, row] : sorted) {
        char figures[96];
        std::snprintf(figures, sizeof figures, "%*s%12s %6.1f%% %10s  ", stored ? 12 : 0,
                      stored ? decimal(row.stored).c_str() : "", decimal(row.size).c_str(),
                      100 * static_cast<double>(row.size) / static_cast<double>(whole), decimal(row.count).c_str());
        write_line(join({figures, name}));
    }
    if (nested && !more.empty()) write_line(more);
}

/// What a slot stores, or compresses, as one: its header, its thumbnail, its maps, and all the rest.
inline json::size_tree sections_of(const save_file& file) {
    json::size_tree rows;
    json::size_tree rest{file.job.sizes.size, 1, file.job.sizes.stored, {}};
    for (const auto& [name, part] : file.job.sizes.parts) {
        if (part.stored == 0) continue;
        rows.parts[name] = {part.size, part.count, part.stored, {}};
        rest.size -= part.size;
        rest.stored -= part.stored;
    }
    if (rest.stored != 0) rows.parts[file.job.is_world ? "globals and current map" : "data"] = rest;
    return rows;
}

/// Each table but the last adds up to the file, or to its maps.
inline exit_code size(const save_file& file, std::size_t top) {
    file.require_readable();
    const std::uint64_t whole = file.job.sizes.size;
    write_line(join(
        {decimal(file.size), " bytes",
         whole != file.size ? join({" stored; ", decimal(whole), " uncompressed, which Bytes and Share count"}) : ""}));
    if (file.is_slot()) print_sizes("Section", sections_of(file), whole, 0);
    json::size_tree parts = file.job.sizes;
    json::size_tree classes;
    if (const auto maps = parts.parts.find("maps"); file.job.is_world && maps != parts.parts.end()) {
        print_sizes("Map", maps->second, whole, top);
        for (const auto& [name, map] : maps->second.parts) {
            if (map.parts.empty()) add_sizes(classes.parts[name.starts_with('@') ? name : "@unread"], map);
            for (const auto& [inner, part] : map.parts) add_sizes(classes.parts[inner], part);
        }
        parts.parts.erase(maps);
    }
    json::size_tree all;
    json::size_tree fields;
    for (const auto& [name, part] : parts.parts) {
        json::size_tree::add(&all.parts[name], part.size, part.count);
        flatten_sizes(fields, part, name);
    }
    for (const auto& [name, type] : classes.parts) {
        json::size_tree::add(&all.parts[name.starts_with('@') ? name : "actors: " + name], type.size, type.count);
        flatten_sizes(fields, type, name);
    }
    print_sizes("Part", all, whole, top);
    print_sizes("Field within those", fields, whole, top, true);
    return file.outcome();
}

} // namespace cli

#endif
