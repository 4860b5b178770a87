#ifndef KEEPSAKE_ENGINE_MIGRATION_IPP
#define KEEPSAKE_ENGINE_MIGRATION_IPP

// A struct that needs migration is decoded to a `value`, edited by the steps, encoded again, and then read by a plan
// like any other save. So whatever a step leaves alone still evolves by the usual rules.

#include <keepsake/engine/anchors.hpp>
#include <keepsake/engine/frame.hpp>
#include <keepsake/engine/planned_reader.hpp>
#include <keepsake/engine/value_writer.hpp>
#include <keepsake/engine/values.hpp>

namespace keepsake::detail {

/// The steps for one object.
template <class = void>
class migrator final : public migration_run {
public:
    migrator(planned_reader& in, const plan& job, int depth)
        : in_(in), job_(job), depth_(depth), offset_(in.offset()), versions_(job.versions) {
        user = in.options.user;
    }

    /// The struct's own steps, then each base's.
    bool run_steps() {
        for (current_ = 0; current_ < versions_.size(); ++current_) {
            while (const migration_step* step = next_step()) {
                versions_[current_] = from_ = step->from;
                if (const result<void> stepped = step->run(*this); !stepped)
                    return in_.failure ? false : fail(stepped.error());
                versions_[current_] = (std::max)(versions_[current_], from_ + 1);
            }
        }
        return true;
    }

    /// Reads `data` as `own`.
    outcome read_data(const schema_node& own, const read_ops& ops, plan_mode mode, void* target, bool staged) {
        const save_options options = save_options_like(in_.options);
        save_state state(options);
        auto borrowed = std::make_shared<std::vector<object_ref>>();
        section_writer<>& output = section_writer<>::of(state);
        output.cache = &in_.cache;
        output.borrowed = borrowed.get();

        staging::scope temporary(in_.stack);
        staging& stack = in_.stack;
        auto& buffer = stack.add<bytes>(nullptr, nullptr, [] { return bytes(); }); // staged copies point into it
        writer out(state, buffer);
        const std::size_t schemas_before = in_.cache.schema_count();
        const schema& type = type_of(data, output, depth_);
        const std::byte* end = write_value(out, out.start(0, 0), data, type.root(), depth_);
        if (end == nullptr) return planned_reader::done(in_.fail(save_failure(state)));
        tables context = output.to_tables();
        context.borrowed = std::move(borrowed);
        if (!in_.spend(in_.cache.schema_count() - schemas_before, type.footprint())) return outcome::failed;

        const walker::detour inside(in_, {{buffer.data(), end}, offset_, &context, true});
        plan& job = in_.cache.find(type.root(), own, ops, mode);
        const outcome result =
            mode.old_struct ? in_.read_whole(job, target, depth_) : in_.read(job, target, depth_, staged);
        if (staged) temporary.keep();
        return result;
    }

    result<void> take_old(const loadable& type, void* old) override {
        std::vector<value_class>& classes = value_access::body(data).classes;
        classes.clear();
        for (std::size_t i = 0; i < versions_.size(); ++i)
            classes.push_back({std::string(job_.own->classes[i].name), versions_[i], job_.own->classes[i].is_base});

        const std::size_t before = in_.leftovers.size();
        const schema_node& old_type = in_.cache.intern(type.schema->bytes)->root();
        const graph_code* graph = type.schema->graph;
        if (graph != nullptr && !in_.graph) in_.graph.reset(graph->start(in_, *type.schema, nullptr));
        const graph_mark since = graph != nullptr ? in_.graph->mark : graph_mark();
        const plan_mode mode{.old_struct = true, .collect = true, .visit = graph != nullptr ? graph->visit : nullptr};
        bool good = read_data(old_type, *type.ops, mode, old, false) == outcome::ok;
        if (graph != nullptr) {
            good = good && in_.graph->settle(since);
            in_.graph->abandon(since, job_, nullptr);
            in_.graph->lent = true;
        }
        if (!good) return error(errc::incompatible, "the old struct cannot hold the saved data");
        for (std::size_t i = 0; i < versions_.size(); ++i) { // the bases that it inherits were migrated on the way in
            const schema_class* inherited = find_class(old_type, job_.own->classes[i]);
            if (inherited != nullptr && inherited->is_base) versions_[i] = (std::max)(versions_[i], inherited->version);
        }
        value whole = std::exchange(data, value::record());
        if (in_.leftovers.size() == before) return {};
        const unknown_fields rest = std::move(in_.leftovers.back().fields);
        in_.leftovers.pop_back();
        in_.in.memory += internals::of(rest)->cost();
        result<value> decoded = decode_kept(rest, in_.options.limits);
        if (!decoded) return decoded.error();
        data = std::move(*decoded);
        for (std::size_t i = 0; i < data.names().size(); ++i) { // the originals have their anchors
            if (value* original = whole.find(data.names()[i])) data.items()[i] = std::move(*original);
        }
        return {};
    }

    result<void> put_new(const save_source& source) override {
        result<value> made = snapshot(source, save_options_like(in_.options), &in_.cache);
        if (!made) return made.error();
        for (const std::string& name : data.names()) {
            if (made->find(name) == nullptr) continue;
            return error(errc::migration_failed,
                         "the step's result would overwrite this saved field, which its old struct does not have; add "
                         "the field to the old struct",
                         name);
        }
        const schema_node& shaped = core_of(*value_access::body(*made).origin);
        for (std::size_t i = 0; i < versions_.size(); ++i) {
            const schema_class* stated = find_class(shaped, job_.own->classes[i]);
            if (stated == nullptr) continue;
            if (i != current_ && versions_[i] < stated->needs) {
                return error(errc::migration_failed,
                             join({"the step's result has the base \"", stated->name,
                                   "\", whose own steps have not run; derive the old struct from that base too"}));
            }
            versions_[i] = stated->version;
        }
        graft(*made, std::move(data));
        data = std::move(*made);
        return {};
    }

private:
    [[nodiscard]] const migration_step* next_step() const noexcept {
        const migration_step* next = nullptr;
        const read_ops& ops = *job_.ops;
        for (const migration_step& step : ops.as<product_ops>().classes[current_].steps) {
            if (step.from >= versions_[current_] && (next == nullptr || step.from < next->from)) next = &step;
        }
        return next;
    }

    bool fail(const error& cause) {
        return in_.fail(error(errc::migration_failed,
                              join({"migrating \"", job_.own->classes[current_].name, "\" from version ",
                                    decimal(from_), ": ", cause.reason()}),
                              cause.path()));
    }

    planned_reader& in_;
    const plan& job_;
    int depth_;
    std::size_t offset_;
    std::vector<std::uint32_t> versions_;
    std::size_t current_ = 0;
    std::uint32_t from_ = 0;
};

/// A field that a step made and that the struct lacks is from no later build, so keeping it would only hide a slip.
KEEPSAKE_DETAIL_LAZY void drop_strays(planned_reader& in, const schema_node& own,
                                      const std::vector<std::string>& saved_names, value& data) {
    const std::unordered_set<std::string_view> saved(saved_names.begin(), saved_names.end());
    for (std::size_t i = data.names().size(); i-- != 0;) {
        const std::string name = data.names()[i];
        const auto answers = [&](const schema_member& field) { return field.answers_to(name); };
        if (saved.contains(name) || own.has_retired({name, {}}) ||
            std::any_of(own.members.begin(), own.members.end(), answers))
            continue;
        in.report.add(change::skipped, "a migration step made it", name);
        data.take(name);
    }
}

KEEPSAKE_DETAIL_DEFINE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged) {
    migrator<> run(in, job, depth);
    const std::size_t memory = in.in.memory;
    if (!value_reader(in).read_root(*job.stored, run.data, depth)) return outcome::failed;
    const std::size_t temporary = memory - in.in.memory;
    std::vector<std::string> saved_names;
    const bool keeps = job.own->open || job.mode.collect;
    if (keeps) saved_names.assign(run.data.names().begin(), run.data.names().end());
    place_node* place = in.place;
    in.leave_out();
    const bool followed = place != nullptr && !place->children.empty();
    if (followed) anchors<>::set(run.data, *place);
    if (!run.run_steps()) return outcome::failed;
    if (keeps) drop_strays(in, *job.own, saved_names, run.data);
    if (followed) in.place = anchors<>(in.graph->places()).follow(run.data, *place);
    plan_mode mode = job.mode;
    mode.migrated = true;
    const outcome result = run.read_data(*job.own, *job.ops, mode, target, staged);
    in.place = place;
    in.in.memory += temporary;
    return result;
}

} // namespace keepsake::detail

#endif
