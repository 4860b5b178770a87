#ifndef KEEPSAKE_ENGINE_SCHEMA_NUMBERS_HPP
#define KEEPSAKE_ENGINE_SCHEMA_NUMBERS_HPP

#include <keepsake/engine/sections.hpp>

namespace keepsake::detail {

/// Numbers schemas by their content.
template <class = void>
class schema_numbers {
public:
    /// For bytes that only decide an order, which must not depend on what was numbered before.
    bool by_checksum = false;

    std::size_t number(byte_view data) {
        if (by_checksum) return crc32c(data);
        if (const auto found = numbers_.find(as_text(data)); found != numbers_.end()) return found->second;
        append(data);
        return all_.size() - 1;
    }

    /// Gives `data` the next number, even if it has one.
    void append(byte_view data) {
        cost_ += schema_cost(data.size());
        all_.emplace_back(as_text(data));
        numbers_.emplace(all_.back(), all_.size() - 1);
    }

    [[nodiscard]] const std::deque<std::string>& all() const noexcept { return all_; }
    /// Towards `limits::max_schema_size`.
    [[nodiscard]] std::size_t cost() const noexcept { return cost_; }

private:
    std::deque<std::string> all_;
    std::unordered_map<std::string_view, std::size_t> numbers_;
    std::size_t cost_ = 0;
};

} // namespace keepsake::detail

#endif
