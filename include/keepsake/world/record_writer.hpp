#ifndef KEEPSAKE_WORLD_RECORD_WRITER_HPP
#define KEEPSAKE_WORLD_RECORD_WRITER_HPP

#include <keepsake/engine/frame.hpp>
#include <keepsake/world/kept_splice.hpp>
#include <keepsake/world/saveable.hpp>

namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline error sliced_error() {
    return {errc::unregistered_type, "the object is of a derived class, whose own fields would be left out; override "
                                     "save_state() there, or use saveable::as<Base>"};
}

using reserved_addresses = std::vector<std::weak_ptr<const void>>;

/// For code that knows a type by its address, which a run-time type that is replaced would give up.
inline void reserve_address(reserved_addresses& reserved, const loadable& type) {
    if (type.ops->described != nullptr) reserved.push_back(*type.ops->described);
}

/// Appends records to a buffer. Unless a record has objects or kept fields, it allocates only as the buffer grows.
/// After a failure it must not be used again.
template <class = void>
class record_writer {
public:
    /// The records can use the numbers of the `inherited` schemas.
    record_writer(const save_options& options, plan_cache& cache, bytes& buffer, std::span<const bytes> inherited)
        : options_(options), state_(options_), tables_(section_writer<>::of(state_)), buffer_(buffer),
          out_(state_, buffer), at_(out_.start(0, 0)) {
        tables_.cache = &cache;
        state_.is_record = true;
        for (const bytes& type : inherited) tables_.schemas.append(type);
    }

    /// `kept` may be null.
    KEEPSAKE_DETAIL_INLINE bool write(const saveable& state, kept_parts* kept, record_place& place) {
        const erased_object& object = internals::of(state);
        if (KEEPSAKE_DETAIL_RARELY(object.sliced)) {
            out_.fail(sliced_error());
            return false;
        }
        object.source().make_root_of(state_);
        do {
            begin(place);
            if (KEEPSAKE_DETAIL_RARELY(kept != nullptr)) {
                write_with_kept(object, *kept, place);
            } else {
                place.schema = number_of(object.type->root);
                at_ = object.type->writing->write(out_, at_, object.object, options_.limits.max_depth);
            }
            if (end(place)) return true;
        } while (try_again(place));
        return false;
    }

    /// A record of another store, which has other schema numbers.
    bool copy(const payload& source, const schema_node& type, record_place& place) {
        begin(place);
        place.schema = static_cast<std::uint32_t>(tables_.schemas.number(type.owner->stored_bytes()));
        state_.verbatim = true;
        at_ =
            type.dynamic ? rewrite(out_, at_, source, type, options_.limits.max_depth) : out_.append(at_, source.data);
        state_.verbatim = false;
        return end(place);
    }

    /// Reserves memory for `times` as many bytes as there are so far.
    KEEPSAKE_DETAIL_NOINLINE void expect(std::size_t times) {
        constexpr std::uint64_t most = 1 << 26;
        at_ = out_.reserve(at_, to_size((std::min)(std::uint64_t{times} * out_.offset(at_), most)));
    }

    [[nodiscard]] error failure() const { return save_failure(state_); }

    /// Cuts the buffer to size, and gives the schemas that the records use.
    result<std::vector<bytes>> finish() {
        if (tables_.schemas.cost() > options_.limits.max_schema_size) return schema_too_large(tables_.schemas.cost());
        buffer_.resize(out_.offset(at_));
        std::vector<bytes> schemas;
        for (const std::string& type : tables_.schemas.all()) append_bytes(schemas.emplace_back(), as_bytes(type));
        return schemas;
    }

    /// Call it once the records have taken effect. Kept fields behind an optional that was empty go, since what fills
    /// that again is another object.
    void drop_emptied_parts() const noexcept {
        for (const auto& [parts, path] : emptied_)
            std::erase_if(*parts, [gone = &path](const kept_part& part) { return part.path == *gone; });
    }

private:
    void begin(record_place& place) noexcept {
        place.offset = out_.offset(at_);
        out_.memory = 0;
        writer::prefetch_after(at_);
    }

    KEEPSAKE_DETAIL_INLINE bool end(record_place& place) {
        if (at_ == nullptr) return false;
        const std::size_t size = out_.offset(at_) - place.offset;
        if (KEEPSAKE_DETAIL_RARELY(tables_.has_objects()) && !write_objects()) return false;
        const std::size_t total = out_.offset(at_) - place.offset;
        if (KEEPSAKE_DETAIL_RARELY(total >= UINT32_MAX)) {
            out_.fail(at_, errc::limit_exceeded, "one record must be under 4 GiB");
            return false;
        }
        place.size = static_cast<std::uint32_t>(size);
        place.objects_size = static_cast<std::uint32_t>(total - size);
        return out_.affordable(at_, place.offset) != nullptr;
    }

    KEEPSAKE_DETAIL_NOINLINE bool try_again(const record_place& place) {
        at_ = buffer_.data() + place.offset;
        return tables_.try_again(state_);
    }

    KEEPSAKE_DETAIL_NOINLINE bool write_objects() {
        if (!tables_.finish_objects(out_)) return false;
        at_ = out_.append(at_, tables_.object_section());
        tables_.next_payload();
        return true;
    }

    KEEPSAKE_DETAIL_INLINE std::uint32_t number_of(const loadable& type) {
        if (KEEPSAKE_DETAIL_RARELY(last_type_ != type.schema)) look_up(type);
        return last_number_;
    }

    KEEPSAKE_DETAIL_NOINLINE void look_up(const loadable& root) {
        const static_schema& type = *root.schema;
        auto known = numbers_.find(&type);
        if (known == numbers_.end()) reserve_address(described_, root);
        if (known == numbers_.end())
            known = numbers_.emplace(&type, static_cast<std::uint32_t>(tables_.schemas.number(type.bytes))).first;
        last_type_ = &type;
        last_number_ = known->second;
    }

    KEEPSAKE_DETAIL_NOINLINE void write_with_kept(const erased_object& object, kept_parts& kept, record_place& place) {
        const static_schema& own = *object.type->root.schema;
        const schema_node& root = tables_.cache->intern(own.bytes)->root();
        kept_splice<> splice(root, kept);
        auto known = spliced_.find({&own, splice.key()});
        if (known == spliced_.end()) reserve_address(described_, object.type->root);
        if (known == spliced_.end())
            known = spliced_
                        .emplace(std::pair(&own, splice.key()),
                                 static_cast<std::uint32_t>(tables_.schemas.number(splice.schema_bytes())))
                        .first;
        place.schema = known->second;

        writer plain(state_, plain_);
        const std::byte* plain_end =
            object.type->writing->write(plain, plain.start(0, 0), object.object, options_.limits.max_depth);
        if (plain_end == nullptr || !tables_.write_outstanding(plain)) {
            at_ = nullptr;
            return;
        }
        out_.memory += plain.memory;
        const tables context = root.dynamic ? tables_.outline() : tables();
        walker in({{plain_.data(), plain_end}, 0, &context}, 0);
        at_ = splice.write(out_, at_, in, options_.limits.max_depth);
        for (const kept_part* part : splice.emptied()) emptied_.emplace_back(&kept, part->path);
    }

    save_options options_;
    save_state state_;
    section_writer<>& tables_;
    bytes& buffer_;
    writer out_;
    std::byte* at_;
    const static_schema* last_type_ = nullptr;
    std::uint32_t last_number_ = 0;
    std::unordered_map<const static_schema*, std::uint32_t> numbers_;
    std::map<std::pair<const static_schema*, std::string>, std::uint32_t> spliced_;
    reserved_addresses described_;
    bytes plain_;
    std::vector<std::pair<kept_parts*, std::vector<std::string>>> emptied_;
};

} // namespace keepsake::detail

#endif
