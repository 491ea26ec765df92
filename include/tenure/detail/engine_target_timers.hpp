// The engines' two kinds of Timer that call a target. When one ends, it unschedules its name from
// the scheduler that it was given. `Timer` derives from EngineTimer.
#ifndef TENURE_DETAIL_ENGINE_TARGET_TIMERS_HPP
#define TENURE_DETAIL_ENGINE_TARGET_TIMERS_HPP

#include <functional>
#include <string>

namespace tenure {
namespace detail {

template <class Timer, class Scheduler, class Base>
class SelectorTimer : public Timer {
    using Selector = void (Base::*)(float);

public:
    bool initWithSelector(Scheduler *scheduler, Selector selector, Base *target, float seconds,
                          unsigned int repeat, float delay) {
        this->setupTimerWithInterval(seconds, repeat, delay);
        _selector = selector;
        _target = target;
        this->_scheduler = scheduler;
        return true;
    }

    Selector getSelector() const { return _selector; }

    void trigger(float dt) override {
        if (_selector && _target) (_target->*_selector)(dt);
    }

    void cancel() override {
        if (this->_scheduler) this->_scheduler->unschedule(_selector, _target);
    }

protected:
    Base *_target = nullptr;
    Selector _selector = nullptr;
};

/// `Key` is how the engine passes a name: a `const std::string &` or a view.
template <class Timer, class Scheduler, class Key>
class CallbackTimer : public Timer {
    using Callback = std::function<void(float)>;

public:
    bool initWithCallback(Scheduler *scheduler, const Callback &callback, void *target, Key key,
                          float seconds, unsigned int repeat, float delay) {
        this->setupTimerWithInterval(seconds, repeat, delay);
        _key = key;
        _callback = callback;
        _target = target;
        this->_scheduler = scheduler;
        return true;
    }

    const Callback &getCallback() const { return _callback; }
    Key getKey() const { return _key; }

    void trigger(float dt) override {
        if (_callback) _callback(dt);
    }

    void cancel() override {
        if (this->_scheduler) this->_scheduler->unschedule(_key, _target);
    }

protected:
    void *_target = nullptr;
    Callback _callback;
    std::string _key;
};

} // namespace detail
} // namespace tenure

#endif
