#ifndef KEEPSAKE_ENGINE_VALUES_HPP
#define KEEPSAKE_ENGINE_VALUES_HPP

// `value` and `unknown_fields` as saved fields, and documents as values.

#include <keepsake/engine/document.hpp>
#include <keepsake/schema/value/unknown_fields.hpp>
#include <keepsake/schema/value/value.hpp>

namespace keepsake {

namespace detail {

KEEPSAKE_DETAIL_DECLARE std::byte* write_value_field(writer& out, std::byte* at, const void* object, int depth,
                                                     const write_ops& self);
KEEPSAKE_DETAIL_DECLARE outcome read_value_field(planned_reader& in, plan& job, void* target, int depth, bool staged);
KEEPSAKE_DETAIL_DECLARE std::byte* write_kept(writer& out, std::byte* at, const void* keeper, int depth,
                                              const write_ops& self);

/// A C++ object as a value. A migration passes its `cache`, and its shared objects then stay the originals.
KEEPSAKE_DETAIL_DECLARE result<value> snapshot(const save_source& source, const save_options& options,
                                               plan_cache* cache);

/// What a step returns once the load has failed, and has its own error.
inline error load_has_failed() { return {errc::incompatible, "the step cannot have the saved data"}; }

/// One struct on its way through its migration steps.
class migration_run {
public:
    user_data user;

    /// The struct, for a step to edit. Null after a failure.
    virtual value* edit() = 0;

    /// Loads a retained old struct. The fields that it does not have stay with the migration.
    virtual result<void> take_old(const loadable& type, void* old) = 0;
    /// Joins a step's result with what the old struct left.
    virtual result<void> put_new(const save_source& made) = 0;

protected:
    ~migration_run() = default;
};

KEEPSAKE_DETAIL_DECLARE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged);

} // namespace detail

/// Any document as a `value`, without the game's types.
result<value> decode(byte_view file, const decode_options& options = {});

/// The document that a `value` describes. For an unedited result of `decode`, that is the original, byte for byte.
result<bytes> encode(const value& item, const save_options& options = {});

/// The object that a `kind::pointer` points to, as it was saved, or null.
result<value> pointee(const value& pointer, const decode_options& options = {});

} // namespace keepsake

#endif
