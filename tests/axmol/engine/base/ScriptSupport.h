// A script engine that writes down what it is asked to do.
#pragma once

#include "base/Scheduler.h"

#include <string>
#include <utility>

namespace ax {

inline constexpr int kScheduleEvent = 0;
using SchedulerScriptData = std::pair<int, float>;
using ScriptEvent = std::pair<int, SchedulerScriptData *>;

struct ScriptEngineManager {
    inline static std::string calls;

    static ScriptEngineManager *getInstance() {
        static ScriptEngineManager manager;
        return &manager;
    }
    ScriptEngineManager *getScriptEngine() { return this; }
    void removeScriptObjectByObject(Object *) { calls += "removed "; }
    static void sendEventToLua(const ScriptEvent &event) {
        const auto [handler, dt] = *event.second;
        calls += std::to_string(handler) + '@' + std::to_string(int(dt)) + ' ';
    }
};

class SchedulerScriptHandlerEntry : public TimerScriptHandler {
public:
    static SchedulerScriptHandlerEntry *create(int handler, float interval, bool) {
        auto *entry = new SchedulerScriptHandlerEntry;
        entry->initWithScriptHandler(handler, interval);
        entry->autorelease();
        return entry;
    }
    int getEntryId() const { return int(_ID); }
    TimerScriptHandler *getTimer() { return this; }
};

} // namespace ax
