// A script engine that writes down what it is asked to do.
#pragma once

#include "base/CCScheduler.h"

#include <sstream>

namespace cocos2d {

enum ccScriptType { kScriptTypeLua, kScriptTypeJavascript };
enum ScriptEventType { kScheduleEvent };

struct SchedulerScriptData {
    SchedulerScriptData(int which, float dt) : handler(which), elapsed(dt) {}
    int handler;
    float elapsed;
};

struct ScriptEvent {
    ScriptEvent(ScriptEventType, SchedulerScriptData *arguments) : data(arguments) {}
    SchedulerScriptData *data;
};

struct ScriptEngineProtocol {
    ccScriptType type = kScriptTypeLua;
    std::ostringstream calls;

    ccScriptType getScriptType() const { return type; }
    void removeObjectProxy(Ref *) { calls << "proxy "; }
    void removeScriptObjectByObject(Ref *) { calls << "object "; }
    void sendEvent(ScriptEvent *event) {
        calls << event->data->handler << '@' << event->data->elapsed << ' ';
    }
};

struct ScriptEngineManager {
    ScriptEngineProtocol *engine = nullptr;

    static ScriptEngineManager *getInstance() {
        static ScriptEngineManager manager;
        return &manager;
    }
    ScriptEngineProtocol *getScriptEngine() const { return engine; }
};

class SchedulerScriptHandlerEntry : public Ref {
public:
    static SchedulerScriptHandlerEntry *create(int handler, float interval, bool) {
        auto *entry = new SchedulerScriptHandlerEntry;
        entry->timer_.initWithScriptHandler(handler, interval);
        entry->autorelease();
        return entry;
    }
    int getEntryId() const { return int(_ID); }
    TimerScriptHandler *getTimer() { return &timer_; }

private:
    TimerScriptHandler timer_;
};

} // namespace cocos2d
