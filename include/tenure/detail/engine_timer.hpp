// The Timer of cocos2d-x 3 and 4 and of Axmol, which games and script bindings tick by hand.
#ifndef TENURE_DETAIL_ENGINE_TIMER_HPP
#define TENURE_DETAIL_ENGINE_TIMER_HPP

#include <climits>

namespace tenure {
namespace detail {

/// A scheduler has no use for these. They count in `float` fields of the engine's names, because
/// subclasses read and write those.
template <class Base, class Scheduler>
class EngineTimer : public Base {
public:
    /// Starts afresh. It will fire `repeat` + 1 times, or for ever.
    void setupTimerWithInterval(float seconds, unsigned int repeat, float delay) {
        _interval = seconds;
        _repeat = repeat;
        _delay = delay;
        _runForever = repeat == UINT_MAX - 1;
        _useDelay = delay > 0;
        _timesExecuted = 0;
        _elapsed = unarmed();
    }

    float getInterval() const { return _interval; }
    void setInterval(float interval) { _interval = interval; }
    void setAborted() { _aborted = true; }
    bool isAborted() const { return _aborted; }
    bool isExhausted() const { return _timesExecuted > _repeat && !_runForever; }

    virtual void trigger(float dt) = 0;
    /// Follows the last firing.
    virtual void cancel() {}

    /// The first call only starts the time. A later one fires for the delay and for each whole
    /// interval that it completes, or with no interval once.
    void update(float dt) {
        const bool was_armed = _elapsed != unarmed();
        _elapsed = was_armed ? _elapsed + dt : 0;
        if (!was_armed) {
            _timesExecuted = 0;
        } else if (!_useDelay || (_elapsed >= _delay && fire(_delay))) {
            const float period = _interval > 0 ? _interval : _elapsed;
            for (bool more = true; more && !_aborted && _elapsed >= period;)
                more = fire(period) && _elapsed > 0;
        }
    }

protected:
    EngineTimer() = default;

    Scheduler *_scheduler = nullptr;
    float _elapsed = unarmed();
    float _interval = 0;
    float _delay = 0;
    unsigned int _repeat = 0;
    unsigned int _timesExecuted = 0;
    bool _runForever = false;
    bool _useDelay = false;
    bool _aborted = false;

private:
    static constexpr float unarmed() { return -1; }

    // False if that was the last firing, or if it has started the timer afresh.
    bool fire(float period) {
        _timesExecuted++;
        trigger(period);
        if (_elapsed == unarmed()) return false;
        _elapsed -= period;
        _useDelay = false;
        if (!isExhausted()) return true;
        cancel();
        return false;
    }
};

} // namespace detail
} // namespace tenure

#endif
