#ifndef KEEPSAKE_BASE_INTERNALS_HPP
#define KEEPSAKE_BASE_INTERNALS_HPP

namespace keepsake::detail {

/// The friend through which one part of the library reaches what another keeps from users.
struct internals {
    template <class Owner>
    static decltype(auto) of(Owner& owner) noexcept {
        return owner.internals();
    }
};

} // namespace keepsake::detail

#endif
