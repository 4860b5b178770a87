#ifndef KEEPSAKE_WORLD_MAP_NAMES_HPP
#define KEEPSAKE_WORLD_MAP_NAMES_HPP

#include <keepsake/base/redirects.hpp>
#include <keepsake/base/result.hpp>
#include <keepsake/base/text.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

/// The map name of a sub-level under a persistent world, such as `Overworld/Cave#2`. Each has its own state.
inline std::string sub_level(std::string_view persistent, std::string_view name, std::string_view instance = {}) {
    return detail::join({persistent, "/", name, instance.empty() ? "" : "#", instance});
}

/// For `world_options::normalize`: removes a prefix from each part of a name. In it, `*` stands for any digits, so
/// `"UEDPIE_*_"` undoes what Unreal's editor adds.
inline std::function<std::string(std::string_view)> strip_prefix(std::string pattern) {
    return [pattern = std::move(pattern)](std::string_view name) {
        std::string out;
        while (!name.empty()) {
            std::string_view rest = name;
            const bool matches = std::all_of(pattern.begin(), pattern.end(), [&](char wanted) {
                const std::size_t size = wanted == '*' ? (std::min)(rest.find_first_not_of("0123456789"), rest.size())
                                         : rest.starts_with(wanted) ? 1
                                                                    : 0;
                rest.remove_prefix(size);
                return size != 0;
            });
            if (matches) name = rest;
            const std::size_t part = (std::min)(name.find('/'), name.size() - 1) + 1;
            out += name.substr(0, part);
            name.remove_prefix((std::min)(part, name.size()));
        }
        return out;
    };
}

namespace detail {

/// Renaming a persistent world or a sub-level also renames what is under it.
class map_renames {
public:
    result<void> add(std::string former, std::string current) {
        for (const auto& [from, to] : renames_) {
            if (from != former) continue;
            if (to == current) return {};
            return already_leads(from, to);
        }
        if (former.empty() || current.empty() || newest(current) == former) return cannot_lead(former, current);
        renames_.emplace_back(std::move(former), std::move(current));
        return {};
    }

    /// The name, then every former one.
    [[nodiscard]] std::vector<std::string> with_formers(std::string name) const {
        constexpr std::size_t most = 64; // a map renamed to what it is a part of would go on for ever
        std::vector<std::string> names{std::move(name)};
        for (std::size_t i = 0; i < names.size() && names.size() < most; ++i) {
            for (const auto& [former, current] : renames_) {
                if (!is_under(names[i], current)) continue;
                std::string other = former + names[i].substr(current.size());
                if (newest(other) == names.front() && std::find(names.begin(), names.end(), other) == names.end())
                    names.push_back(std::move(other));
            }
        }
        return names;
    }

    /// Follows the most specific rename each time, and each rename once.
    [[nodiscard]] std::string newest(std::string name) const {
        for (std::vector<bool> used(renames_.size());;) {
            std::size_t best = used.size();
            for (std::size_t i = 0; i < used.size(); ++i) {
                const auto& [former, current] = renames_[i];
                if (used[i] || !is_under(name, former) || (is_under(current, former) && is_under(name, current)))
                    continue;
                if (best == used.size() || former.size() > renames_[best].first.size()) best = i;
            }
            if (best == used.size()) return name;
            used[best] = true;
            name = renames_[best].second + name.substr(renames_[best].first.size());
        }
    }

    [[nodiscard]] bool includes(const map_renames& other) const {
        return std::all_of(other.renames_.begin(), other.renames_.end(), [&](const auto& rename) {
            return std::find(renames_.begin(), renames_.end(), rename) != renames_.end();
        });
    }

private:
    static bool is_under(std::string_view name, std::string_view outer) noexcept {
        return name.starts_with(outer) &&
               (name.size() == outer.size() || name[outer.size()] == '/' || name[outer.size()] == '#');
    }

    std::vector<std::pair<std::string, std::string>> renames_;
};

} // namespace detail
} // namespace keepsake

#endif
