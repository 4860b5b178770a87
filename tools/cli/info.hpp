#ifndef KEEPSAKE_TOOLS_CLI_INFO_HPP
#define KEEPSAKE_TOOLS_CLI_INFO_HPP

#include "dump.hpp"

#include <ctime>
#include <set>
#include <string>
#include <utility>
#include <vector>

// `info` and `verify`: a file as a whole.
namespace cli {

inline std::string date_text(const tree& milliseconds) {
    if (!milliseconds.is_number()) return json::label_of(milliseconds);
    const auto seconds = static_cast<std::time_t>(milliseconds.get<std::int64_t>() / 1000);
    const std::tm* parts = std::gmtime(&seconds);
    char text[64];
    return parts != nullptr && std::strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", parts) != 0
               ? text
               : milliseconds.dump();
}

inline std::string codec_name(std::uint32_t id) {
    return id == 0 ? "none" : id == 1 ? "LZ4" : id == 2 ? "Zstandard" : "codec " + decimal(id);
}

using fact_list = std::vector<std::pair<std::string, std::string>>;

inline void add_slot_facts(const save_file& file, const tree& header, fact_list& facts) {
    facts.emplace_back("Name", json::label_of(header["display_name"]));
    facts.emplace_back("Game version", json::label_of(header["game_version"]));
    facts.emplace_back("Saved", date_text(header["saved_at"]));
    facts.emplace_back("Play time", json::label_of(header["play_seconds"]) + " s");
    facts.emplace_back("Generation", json::label_of(header["generation"]));
    if (const tree* meta = json::member(file.root, "@meta")) facts.emplace_back("Meta", json::one_line(*meta));
    facts.emplace_back("Encrypted", header["encrypted"] == true ? "yes" : "no");
    if (file.job.sections.empty()) return;
    std::set<std::string> codecs;
    for (const detail::section_entry& section : file.job.sections) {
        if (section.codec != 0) codecs.insert(codec_name(section.codec));
    }
    std::string names;
    for (const std::string& name : codecs) names += (names.empty() ? "" : ", ") + name;
    facts.emplace_back("Compression", names.empty() ? "none" : names);
    facts.emplace_back("Sections", decimal(file.job.sections.size()));
    if (const tree* image = json::member(file.root, "@thumbnail"); image != nullptr && image->is_binary())
        facts.emplace_back("Thumbnail", decimal(json::bytes_in(*image).size()) + " bytes");
}

inline fact_list facts_of(const save_file& file) {
    const bool is_slot = file.is_slot();
    fact_list facts{{"Kind", join({is_slot ? "slot" : "document", ", format version ",
                                   decimal(static_cast<std::uint64_t>(file.lead.at(4)))})},
                    {"Size", decimal(file.size) + " bytes"}};
    if (const tree* header = json::member(file.root, "@slot"); is_slot && header != nullptr && header->size() == 8)
        add_slot_facts(file, *header, facts);
    if (file.job.is_world) {
        if (const tree* current = json::member(file.root, "current_map"))
            facts.emplace_back("Current map", json::label_of(*current));
        facts.emplace_back("Maps", decimal(file.job.maps));
        facts.emplace_back("Actors", decimal(file.job.actors));
        facts.emplace_back("Globals", decimal(file.job.globals));
    } else if (file.job.root) {
        facts.emplace_back("Holds", detail::describe(file.job.root->root()));
    }
    return facts;
}

/// It shows what it can of a damaged file, and a slot's header without the key.
inline exit_code info(const save_file& file) {
    if (file.job.types.empty() && file.job.damage) file.require_readable();
    for (const auto& [name, text] : facts_of(file))
        write_line(join({name, ":", std::string(14 - name.size(), ' '), text}));
    for (const keepsake::error& problem : file.job.problems) warn(join({file.path, ": ", explain(problem)}));
    const bool fine = file.job.problems.empty() || file.job.problems.front().code() == keepsake::errc::missing_key;
    return fine ? success : verdict_on(file.job.problems.front());
}

inline exit_code verify(const save_file& file) {
    const tree* header = file.is_slot() ? json::member(file.root, "@slot") : nullptr;
    const tree* generation = header != nullptr ? json::member(*header, "generation") : nullptr;
    if (file.job.problems.empty())
        write_line(file.path + ": intact" +
                   (generation != nullptr ? ", generation " + json::label_of(*generation) : ""));
    exit_code worst = success;
    for (const keepsake::error& problem : file.job.problems) {
        // For a file that should be a save, being none is damage too.
        const bool damaged = verdict_on(problem) == found || problem.code() == keepsake::errc::not_a_save;
        const std::string line = join({file.path, ": ", explain(problem)});
        if (damaged) write_line(line);
        else warn(line);
        if (worst != found) worst = damaged ? found : trouble;
    }
    return worst;
}

} // namespace cli

#endif
