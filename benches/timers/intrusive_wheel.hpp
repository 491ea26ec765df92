// The wheel that a server's author writes in an afternoon: hierarchical, with ticks of 1 ms, and
// with each timer a node of a list inside the user's record. It checks nothing, and the timers of
// one tick fire in no order.
#pragma once

#include "record.hpp"

namespace timers {

struct WheelNode {
    WheelNode *next = nullptr;
    WheelNode **link = nullptr; // what points here; null while it is not scheduled
    uint64_t due = 0;           // in ticks
    void (*fire)(WheelNode *, void *wheel) = nullptr;
};

class IntrusiveWheel : public Records<WheelNode> {
public:
    static constexpr const char *name = "wheel";

    explicit IntrusiveWheel(size_t count) : tick_(virtual_now / millisecond) {
        records_.resize(count);
    }

    void start(size_t i, uint64_t delay) {
        records_[i].timer.fire = fire_once;
        schedule(&records_[i].timer, virtual_now + delay);
    }
    void start_repeating(size_t i, uint64_t delay, uint64_t period) {
        records_[i].timer.fire = fire_and_repeat;
        payload(i).period = period / millisecond;
        schedule(&records_[i].timer, virtual_now + delay);
    }
    void cancel(size_t i) { unlink(&records_[i].timer); }
    void restart(size_t i, uint64_t delay) {
        cancel(i);
        schedule(&records_[i].timer, virtual_now + delay);
    }
    void restart_repeating(size_t i, uint64_t delay, uint64_t) { restart(i, delay); }

    void run() {
        while (tick_ < virtual_now / millisecond) {
            tick_++;
            // Each ring that has come round takes the next list of the one above.
            for (int level = 1; level < levels && digit(tick_, level - 1) == 0; level++)
                empty(rings_[level][digit(tick_, level)]);
            empty(rings_[0][digit(tick_, 0)]);
        }
    }

private:
    static constexpr int levels = 8;

    static size_t digit(uint64_t tick, int level) { return uint8_t(tick >> 8 * level); }
    static Payload &payload_of(WheelNode *node) {
        return reinterpret_cast<Record<WheelNode> *>(node)->payload;
    }

    static void fire_once(WheelNode *node, void *) { payload_of(node).note_call(); }
    static void fire_and_repeat(WheelNode *node, void *wheel) {
        payload_of(node).note_call();
        node->due += payload_of(node).period;
        static_cast<IntrusiveWheel *>(wheel)->insert(node);
    }

    void schedule(WheelNode *node, uint64_t time) {
        node->due = std::max((time + millisecond - 1) / millisecond, tick_ + 1);
        insert(node);
    }

    // The ring is the lowest whose span covers the wait.
    void insert(WheelNode *node) {
        const int level = (63 - __builtin_clzll(node->due - tick_)) / 8;
        WheelNode *&head = rings_[level][digit(node->due, level)];
        node->next = head;
        node->link = &head;
        if (head) head->link = &node->next;
        head = node;
    }

    static void unlink(WheelNode *node) {
        if (!node->link) return;
        *node->link = node->next;
        if (node->next) node->next->link = node->link;
        node->link = nullptr;
    }

    void empty(WheelNode *&head) {
        while (WheelNode *node = head) {
            unlink(node);
            node->due == tick_ ? node->fire(node, this) : insert(node);
        }
    }

    uint64_t tick_;
    WheelNode *rings_[levels][256] = {};
};

} // namespace timers
