#ifndef KEEPSAKE_MIGRATE_MIGRATION_RUN_HPP
#define KEEPSAKE_MIGRATE_MIGRATION_RUN_HPP

#include <keepsake/ops/roots.hpp>
#include <keepsake/value/value.hpp>

namespace keepsake::detail {

/// What a step returns once the load has failed, and has its own error.
inline error load_has_failed() { return {errc::incompatible, "the step cannot have the saved data"}; }

/// One struct on its way through its migration steps, as a step sees it. migration.ipp defines the terms.
class migration_run {
public:
    user_data user;

    /// The struct, for a step to edit. Null after a failure.
    virtual value* edit() = 0;

    /// Loads the old struct that a step takes into `old`. The saved fields that `old` does not have become the rest.
    virtual result<void> take_old(const loadable& type, void* old) = 0;
    /// Makes the step's result, joined with the rest, the struct that the next step starts from.
    virtual result<void> put_new(const save_source& made) = 0;

protected:
    ~migration_run() = default;
};

KEEPSAKE_DETAIL_DECLARE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged);
KEEPSAKE_DETAIL_DECLARE outcome append_migrated(planned_reader& in, plan& sequence, void* target, int depth,
                                                std::size_t& index, std::size_t count, const std::byte*& start);

/// A template, so that a program without migrations compiles neither function. Its type has to be a parameter too, or
/// GCC takes both functions as used.
template <class Lazy, class Ops = migration_ops>
KEEPSAKE_DETAIL_LOCAL inline constexpr Ops migrating{&read_migrated, &append_migrated};

} // namespace keepsake::detail

#endif
