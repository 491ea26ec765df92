// A script engine that writes down what it is asked to do.
#pragma once

#include "CCScheduler.h"

#include <functional>
#include <sstream>

namespace cocos2d {

enum ccScriptType { kScriptTypeLua, kScriptTypeJavascript };

struct CCScriptEngineProtocol {
    ccScriptType type = kScriptTypeLua;
    std::ostringstream calls;
    std::function<void()> onSchedule;

    ccScriptType getScriptType() const { return type; }
    void removeScriptObjectByCCObject(CCObject *) { calls << "object "; }
    void executeSchedule(int handler, float dt) {
        calls << handler << '@' << dt << ' ';
        if (onSchedule) onSchedule();
    }
};

struct CCScriptEngineManager {
    CCScriptEngineProtocol *engine = nullptr;

    static CCScriptEngineManager *sharedManager() {
        static CCScriptEngineManager manager;
        return &manager;
    }
    CCScriptEngineProtocol *getScriptEngine() const { return engine; }
};

class CCSchedulerScriptHandlerEntry : public CCObject {
public:
    static CCSchedulerScriptHandlerEntry *create(int handler, float interval, bool) {
        auto *entry = new CCSchedulerScriptHandlerEntry;
        entry->timer_.initWithScriptHandler(handler, interval);
        entry->autorelease();
        return entry;
    }
    ~CCSchedulerScriptHandlerEntry() override {
        CCScriptEngineManager::sharedManager()->engine->calls << '~' << timer_.getScriptHandler()
                                                              << ' ';
    }
    int getEntryId() const { return int(m_uID); }
    CCTimer *getTimer() { return &timer_; }

private:
    CCTimer timer_;
};

} // namespace cocos2d
