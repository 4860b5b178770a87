#ifndef KEEPSAKE_WORLD_MAP_RENAMES_HPP
#define KEEPSAKE_WORLD_MAP_RENAMES_HPP

#include <keepsake/base/redirects.hpp>

namespace keepsake::detail {

/// Renaming a persistent world or a sub-level also renames what is under it.
template <class = void>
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

} // namespace keepsake::detail

#endif
