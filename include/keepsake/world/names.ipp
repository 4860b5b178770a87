#ifndef KEEPSAKE_WORLD_NAMES_IPP
#define KEEPSAKE_WORLD_NAMES_IPP

// Ids and map names as text.

#include <keepsake/world/guid.hpp>
#include <keepsake/world/map_names.hpp>

namespace keepsake {

KEEPSAKE_DETAIL_ONCE guid guid::random() {
    std::random_device entropy;
    return random(entropy);
}

KEEPSAKE_DETAIL_ONCE result<guid> guid::parse(std::string_view text) {
    const bool braced = text.starts_with('{') && text.ends_with('}');
    guid id;
    int count = 0;
    for (const char letter : braced ? text.substr(1, text.size() - 2) : text) {
        const unsigned digit = detail::hex_value(letter);
        if (letter != '-') count += digit < 16 ? 1 : 33;
        if (letter != '-') id = {id.high << 4 | id.low >> 60, id.low << 4 | digit % 16};
        if (count > 32) break;
    }
    if (count == 32) return id;
    return error(errc::invalid_value, detail::join({"\"", text, "\" is not an id of 32 hexadecimal digits"}));
}

KEEPSAKE_DETAIL_ONCE std::string guid::text() const {
    std::string out;
    for (int i = 0; i < 16; ++i) {
        if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
        detail::append_hex(out, static_cast<unsigned char>((i < 8 ? high : low) >> (56 - 8 * (i % 8))));
    }
    return out;
}

KEEPSAKE_DETAIL_ONCE std::string sub_level(std::string_view persistent, std::string_view name,
                                           std::string_view instance) {
    return detail::join({persistent, "/", name, instance.empty() ? "" : "#", instance});
}

KEEPSAKE_DETAIL_ONCE std::function<std::string(std::string_view)> strip_prefix(std::string pattern) {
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

} // namespace keepsake

#endif
