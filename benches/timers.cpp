// tenure's timer queue against Boost.Asio, libev, libuv, libevent and an intrusive wheel, in
// virtual time.
//
// Arguments narrow the run, in any order: workloads, contenders, sizes and a number of rounds.
//
//   make bench/timers ARGS="cancel restart owned-lambda libev 1M rounds=3"

#include "timers/asio.hpp"
#include "timers/intrusive_wheel.hpp"
#include "timers/libev.hpp"
#include "timers/libevent.hpp"
#include "timers/libuv.hpp"
#include "timers/tenure.hpp"
#include "timers/trial.hpp"

#include <set>

namespace timers {
namespace {

enum class Kind { time, ticks, bytes };

struct Workload {
    std::string argument;
    std::string title;
    std::vector<Contender> contenders;
    Age age = Age::any;
    Kind kind = Kind::time;
};

// The ways to write one of our timers.
bool is_ours(const std::string &name) {
    return std::set<std::string>{OwnedLambda::name, Lambda::name,  Owned::name,
                                 Plain::name,       NoReply::name, RealTime::name}
        .count(name);
}

template <class... More, class Run>
std::vector<Contender> everyone(Run run) {
    return among<OwnedLambda, Lambda, Owned, Plain, More..., Asio, Libev, IntrusiveWheel, Libuv,
                 Libevent>(run);
}

template <class Run>
std::vector<Contender> with_query(Run run) {
    return among<OwnedLambda, Lambda, Owned, Plain, Libev, Libuv>(run);
}

template <class Run>
std::vector<Contender> in_batches(Run run) {
    return among<Owned, Plain, Unbatched, Singly<Libev>>(run);
}

std::vector<Workload> all_workloads() {
    return {
        {"start", "start", everyone<RealTime>(start), Age::used},
        {"start-new", "start, new queue", everyone(start), Age::brand_new},
        {"cancel", "cancel", everyone<NoReply, RealTime>(cancel)},
        {"restart", "restart", everyone<NoReply, RealTime>(restart)},
        {"expire", "expire", everyone<NoReply, RealTime>(expire)},
        {"tick", "tick", everyone<NoReply, RealTime>(tick), Age::any, Kind::ticks},
        {"burst", "burst", everyone(burst)},
        {"idle", "idle", everyone(idle)},
        {"query", "next deadline", with_query(query)},
        {"cancel-query", "cancel earliest, next deadline", with_query(cancel_and_query)},
        {"cancel-batch", "batch cancel", in_batches(cancel_batch)},
        {"restart-batch", "batch restart", in_batches(restart_batch)},
        {"bytes", "one-shot", everyone(one_shot_bytes), Age::brand_new, Kind::bytes},
        {"bytes", "repeating", everyone(repeating_bytes), Age::brand_new, Kind::bytes},
    };
}

// The least acceptable ratio of the peer's time to ours, or 0.
double target(size_t count, const std::string &form, const std::string &peer,
              const std::string &row) {
    static const struct {
        size_t count;
        const char *form, *peer;
        std::vector<std::pair<const char *, double>> rows;
    } targets[] = {
        // clang-format off
        {1000000, "owned-lambda", "Asio", {{"start", 4}, {"cancel", 2.5}, {"restart", 4.5},
                                           {"expire", 3.5}, {"tick mean", 3.5}, {"tick worst", 2.8}}},
        {1000000, "owned-lambda", "libev", {{"tick mean", 2}}},
        {100000, "owned-lambda", "Asio", {{"tick mean", 1}}},
        {1000, "owned-lambda", "Asio", {{"tick mean", 1}}},
        {1000000, "noreply", "wheel", {{"restart", 2}, {"expire", 2.2}, {"tick mean", 1.8},
                                       {"tick worst", 2.3}}},
        {1000000, "plain", "Asio", {{"start", 10}, {"cancel", 3}, {"restart", 5.5}, {"expire", 6.5},
                                    {"tick mean", 4}, {"tick worst", 3.5}}},
        {1000000, "plain", "libev", {{"start", 1}, {"cancel", 1}, {"restart", 1.3}, {"expire", 4},
                                     {"tick mean", 2}, {"tick worst", 1.7},
                                     {"tick mean, stretch goal", 4.5},
                                     {"tick worst, stretch goal", 4.5}, {"burst", 1},
                                     {"next deadline", 1}, {"cancel earliest, next deadline", 1}}},
        {1000, "plain", "Asio", {{"start", 3}, {"cancel", 3}, {"restart", 6}, {"expire", 2.3},
                                 {"tick mean", 2.3}}},
        // clang-format on
    };
    for (const auto &group : targets) {
        if (group.count != count || group.form != form || group.peer != peer) continue;
        for (const auto &[name, ratio] : group.rows) {
            if (name == row) return ratio;
        }
    }
    return 0;
}

struct Options {
    std::set<std::string> workloads, contenders; // empty means all
    std::set<size_t> sizes;
    size_t rounds = 0;

    size_t rounds_for(const Workload &workload, size_t count) const {
        if (workload.kind == Kind::bytes) return 1;
        return rounds ? rounds : count <= small_queue ? 201 : count < 1000000 ? 7 : 3;
    }
};

bool chosen(const std::set<std::string> &choice, const std::string &name) {
    return choice.empty() || choice.count(name);
}

// Reads "1000", "100k" or "1M"; anything else is 0.
size_t parse_count(const char *text) {
    char *end = nullptr;
    const size_t number = *text == '-' ? 0 : std::strtoul(text, &end, 10);
    const std::string suffix = end ? end : "";
    return number * (suffix == "" ? 1 : suffix == "k" ? 1000 : suffix == "M" ? 1000000 : 0);
}

Options parse(const std::vector<std::string> &arguments, const std::vector<Workload> &workloads) {
    Options known, options;
    for (const Workload &workload : workloads) {
        known.workloads.insert(workload.argument);
        for (const Contender &entrant : workload.contenders) known.contenders.insert(entrant.name);
    }
    for (const std::string &word : arguments) {
        if (known.workloads.count(word)) {
            options.workloads.insert(word);
        } else if (known.contenders.count(word)) {
            options.contenders.insert(word);
        } else if (word.rfind("rounds=", 0) == 0 && parse_count(&word[7])) {
            options.rounds = parse_count(&word[7]);
        } else if (parse_count(word.c_str()) >= 10) {
            options.sizes.insert(parse_count(word.c_str()));
        } else {
            std::fprintf(stderr, "'%s' is not rounds=N, a size from 10 up (1000, 100k, 1M) or:\n",
                         word.c_str());
            for (const auto &names : {known.workloads, known.contenders}) {
                for (const std::string &name : names) std::fprintf(stderr, " %s", name.c_str());
                std::fputs("\n", stderr);
            }
            std::exit(2);
        }
    }
    if (options.sizes.empty()) options.sizes = {1000, 100000, 1000000};
    return options;
}

using Figures = std::vector<std::pair<std::string, double>>;

// The two forms that the manual leads with are set against every peer, and the others only against
// those for which they have a target.
void report(const std::string &row, const char *unit, const Figures &figures, size_t count,
            bench::Table &table) {
    const bool has_ours = is_ours(figures[0].first);
    for (const auto &[form, ours] : figures) {
        if (has_ours && !is_ours(form)) continue;
        const std::string title = form + ": " + row, stretch = ", stretch goal";
        const bool leads = form == OwnedLambda::name || form == Plain::name;
        bool is_shown = false;
        for (const auto &[peer, theirs] : figures) {
            const double least = target(count, form, peer, row);
            if (is_ours(peer) || !(leads || least > 0)) continue;
            table.compare(title, unit, ours, peer, theirs, least);
            is_shown = true;
            if (const double goal = target(count, form, peer, row + stretch))
                table.compare(title + stretch, unit, ours, peer, theirs, goal);
        }
        if (!is_shown) table.value(title, unit, ours);
    }
}

void report_byte_limits(const std::string &row, const Figures &figures, bench::Table &table) {
    for (const auto &[form, bytes] : figures) {
        const std::string title = form + ": " + row;
        if (form == OwnedLambda::name)
            table.value(title + ", with its handle", "bytes", bytes, 100);
        if (form == Plain::name)
            table.value(title + ", without its handle", "bytes", bytes - Plain::embedded_bytes, 72);
    }
}

void run(const Workload &workload, const Inputs &inputs, const Options &options,
         bench::Table &table) {
    std::vector<Contender> field;
    for (const Contender &entrant : workload.contenders) {
        if (chosen(options.contenders, entrant.name)) field.push_back(entrant);
    }
    if (field.empty()) return;
    const size_t count = inputs.count;
    const auto results = measure(field, inputs, workload.age, options.rounds_for(workload, count));
    const auto figures = [&](double Result::*figure, double scale) {
        Figures all;
        for (size_t i = 0; i < field.size(); i++)
            all.emplace_back(field[i].name, results[i].*figure * scale);
        return all;
    };
    switch (workload.kind) {
    case Kind::time:
        report(workload.title, "ns", figures(&Result::mean, 1), count, table);
        break;
    case Kind::ticks:
        report("tick mean", "us", figures(&Result::mean, 1e-3), count, table);
        if (count > small_queue)
            report("tick worst", "us", figures(&Result::worst, 1e-3), count, table);
        break;
    case Kind::bytes:
        report(workload.title, "bytes", figures(&Result::mean, 1), count, table);
        if (count >= 1000000) report_byte_limits(workload.title, figures(&Result::mean, 1), table);
        break;
    }
}

} // namespace
} // namespace timers

int main(int argc, char **argv) {
    using namespace timers;
    const std::vector<Workload> workloads = all_workloads();
    const Options options = parse({argv + 1, argv + argc}, workloads);
    bench::Table table("timers");
    for (size_t count : options.sizes) {
        table.section(bench::with_commas(count) + " timers");
        const Inputs inputs(count, 1);
        for (const Workload &workload : workloads) {
            if (chosen(options.workloads, workload.argument)) run(workload, inputs, options, table);
        }
    }
}
