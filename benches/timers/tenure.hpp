// tenure, through its shared library, in each of the ways that people write a timer.
#pragma once

#include "record.hpp"

#include <tenure/tenure.hpp>

namespace timers {

// One owner for every three timers. They are made before any timing, as the records are.
class Owners {
public:
    explicit Owners(size_t timers) : owners_((timers + 2) / 3) {
        for (auto &owner : owners_) owner = tenure::create<Owner>();
    }
    struct Owner : tenure::Object {};
    const tenure::Ptr<Owner> &of(size_t timer) const { return owners_[timer / 3]; }

private:
    std::vector<tenure::Ptr<Owner>> owners_;
};

// Gives the batch workloads to a contender one timer at a time.
template <class Queue>
struct Singly : Queue {
    using Queue::Queue;

    void cancel_many(const std::vector<uint32_t> &order) {
        for (uint32_t i : order) this->cancel(i);
    }
    void restart_many(const std::vector<uint32_t> &order, uint64_t delay) {
        for (uint32_t i : order) this->restart(i, delay);
    }
};

// C: a function and a context.
template <bool has_owner>
class InC : public Records<tn_timer> {
public:
    static constexpr const char *name = has_owner ? "owned" : "plain";
    static constexpr uint64_t resolution = 1;
    static constexpr size_t batch = 256;

    explicit InC(size_t count, tn_ref queue = tn_timers_create(virtual_now))
        : queue_(queue), owners_(has_owner ? count : 0) {
        records_.resize(count);
    }
    ~InC() {
        tn_release(queue_);
        REQUIRE(tn_last_error() == TN_OK);
    }

    void start(size_t i, uint64_t delay) {
        if (has_owner) return start_repeating(i, delay, 0);
        records_[i].timer = tn_timer_after(queue_, delay, fire, &payload(i));
    }
    void start_repeating(size_t i, uint64_t delay, uint64_t period) {
        tn_timer_spec spec = {};
        spec.size = sizeof spec;
        spec.delay = delay;
        spec.interval = period;
        spec.target = has_owner ? owners_.of(i).handle() : TN_NULL;
        spec.callback = fire;
        spec.context = &payload(i);
        records_[i].timer = tn_timer_start(queue_, &spec);
    }
    void cancel(size_t i) { tn_timer_cancel(queue_, records_[i].timer); }
    void restart(size_t i, uint64_t delay) { tn_timer_restart(queue_, records_[i].timer, delay); }
    void restart_repeating(size_t i, uint64_t delay, uint64_t) { restart(i, delay); }
    void run() { tn_timers_advance(queue_, virtual_now); }
    uint64_t until_next() { return tn_timers_next_deadline(queue_) - virtual_now; }

    void cancel_many(const std::vector<uint32_t> &order) {
        in_batches(order, [&](const tn_timer *handles, size_t count) {
            return tn_timers_cancel_many(queue_, handles, count);
        });
    }
    void restart_many(const std::vector<uint32_t> &order, uint64_t delay) {
        in_batches(order, [&](const tn_timer *handles, size_t count) {
            return tn_timers_restart_many(queue_, handles, count, delay);
        });
    }

protected:
    const tn_ref queue_;

private:
    static void fire(void *payload, const tn_timer_event *) {
        static_cast<Payload *>(payload)->note_call();
    }

    // Gathering the handles from the records is part of the price of a batch.
    template <class Call>
    void in_batches(const std::vector<uint32_t> &order, Call call) {
        tn_timer handles[batch];
        for (size_t first = 0; first < order.size(); first += batch) {
            const size_t count = std::min(batch, order.size() - first);
            for (size_t k = 0; k < count; k++) handles[k] = records_[order[first + k]].timer;
            REQUIRE(call(handles, count) == count);
        }
    }

    Owners owners_;
};

using Plain = InC<false>;
using Owned = InC<true>;

struct Unbatched : Singly<Plain> {
    static constexpr const char *name = "unbatched";
    using Singly::Singly;
};

// The plain timer, with the cancel and the restart that return nothing.
struct NoReply : Plain {
    static constexpr const char *name = "noreply";
    using Plain::Plain;

    void cancel(size_t i) { tn_timer_cancel_noreply(queue_, records_[i].timer); }
    void restart(size_t i, uint64_t delay) {
        tn_timer_restart_noreply(queue_, records_[i].timer, delay);
    }
    void restart_repeating(size_t i, uint64_t delay, uint64_t) { restart(i, delay); }
};

// C++: a lambda that captures a pointer, and a `tenure::Timer` in the record.
template <bool has_owner>
class InCpp : public Records<tenure::Timer> {
public:
    static constexpr const char *name = has_owner ? "owned-lambda" : "lambda";
    static constexpr uint64_t resolution = 1;

    explicit InCpp(size_t count, tenure::TimerQueue queue = tenure::TimerQueue(span(virtual_now)))
        : owners_(has_owner ? count : 0), queue_(std::move(queue)) {
        records_.resize(count);
    }
    ~InCpp() { REQUIRE(tn_last_error() == TN_OK); }

    void start(size_t i, uint64_t delay) {
        records_[i].timer =
            queue_.after(span(delay), owner(i), [own = &payload(i)] { own->note_call(); });
    }
    void start_repeating(size_t i, uint64_t delay, uint64_t period) {
        records_[i].timer = queue_.start(
            tenure::TimerOptions().after(span(delay)).every(span(period)).target(owner(i)),
            [own = &payload(i)] { own->note_call(); });
    }
    void cancel(size_t i) { records_[i].timer.cancel(); }
    void restart(size_t i, uint64_t delay) { records_[i].timer.restart(span(delay)); }
    void restart_repeating(size_t i, uint64_t delay, uint64_t) { restart(i, delay); }
    void run() { queue_.advance_to(span(virtual_now)); }
    uint64_t until_next() { return queue_.next_deadline().count() - virtual_now; }

private:
    static tenure::Nanoseconds span(uint64_t time) { return tenure::Nanoseconds(time); }

    const tenure::Ptr<Owners::Owner> &owner(size_t i) const {
        return has_owner ? owners_.of(i) : nobody_;
    }

    const tenure::Ptr<Owners::Owner> nobody_;
    Owners owners_;
    tenure::TimerQueue queue_;
};

using Lambda = InCpp<false>;
using OwnedLambda = InCpp<true>;

// The owned lambda on a real-time queue, which reads the system's clock at each start and restart.
// That reading is paid for in full, and virtual time then takes its place.
struct RealTime : OwnedLambda {
    static constexpr const char *name = "real-time";

    explicit RealTime(size_t count) : OwnedLambda(count, tenure::TimerQueue::realtime()) {
        clock_costs_real_time = true;
    }
    ~RealTime() { clock_costs_real_time = false; }
};

} // namespace timers
