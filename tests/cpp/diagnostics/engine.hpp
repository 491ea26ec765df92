// Just enough of a scene graph to plant bugs in, under cocos2d-x's names and on the real drop-ins.
// It owns things as that engine does: children in a Vector, and the rest by retain and release.
#ifndef TENURE_TESTS_DIAGNOSTICS_ENGINE_HPP
#define TENURE_TESTS_DIAGNOSTICS_ENGINE_HPP

#include <base/CCAutoreleasePool.h>
#include <base/CCScheduler.h>
#include <base/CCVector.h>

#include <string>
#include <utility>

// The engine is a library of its own, where no optimiser of the game's sees the real classes.
#define ENGINE_CALL __attribute__((noinline))

namespace cocos2d {

template <class T>
T *autoreleased(T *object) {
    object->autorelease();
    return object;
}

struct Vec2 {
    Vec2(float across, float up) : x(across), y(up) {}
    float x, y;
};

class Action : public Ref {
public:
    /// True once it is done.
    virtual bool play(Node *target) = 0;
};

class Node : public Ref {
public:
    virtual bool init() { return true; }
    virtual void setPosition(const Vec2 &position) { _position = position; }
    virtual void setParent(Node *parent) { _parent = parent; }
    virtual Action *runAction(Action *action);

    virtual void addChild(Node *child) {
        _children.pushBack(child);
        child->setParent(this);
    }

    virtual void removeFromParent() { _parent->_children.eraseObject(this); }
    virtual void removeAllChildren() { _children.clear(); }

    virtual void visit() {
        for (Node *child : _children) child->visit();
    }

private:
    Vec2 _position{0, 0};
    Node *_parent = nullptr;
    Vector<Node *> _children;
};

class Sprite : public Node {};

struct MoveBy : Action {
    ENGINE_CALL static MoveBy *create(float, const Vec2 &) { return autoreleased(new MoveBy); }

    bool play(Node *target) override {
        target->setPosition(Vec2(1, 1));
        return ++steps == 2;
    }

    int steps = 0;
};

struct CallFunc : Action {
    explicit CallFunc(const std::function<void()> &given) : function(given) {}
    static CallFunc *create(const std::function<void()> &given) {
        return autoreleased(new CallFunc(given));
    }

    bool play(Node *) override { return function(), true; }

    std::function<void()> function;
};

struct Texture2D;
struct EventCustom;

struct TextureCache {
    void addImageAsync(const std::string &, const std::function<void(Texture2D *)> &loaded);
};

struct EventDispatcher {
    void addCustomEventListener(const std::string &,
                                const std::function<void(EventCustom *)> &call) {
        listener = call;
    }
    void dispatchCustomEvent(const std::string &) const { listener(nullptr); }

    std::function<void(EventCustom *)> listener;
};

class Director {
public:
    static Director *getInstance() { return current(); }

    Director() { current() = this; }
    Scheduler *getScheduler() { return &_scheduler; }
    TextureCache *getTextureCache() { return &_textures; }
    EventDispatcher *getEventDispatcher() { return &_events; }
    Node *getRunningScene() { return &_scene; }

    void addAction(Action *action, Node *target) {
        action->retain();
        target->retain();
        _playing.emplace_back(action, target);
    }

    ENGINE_CALL void mainLoop() {
        _scheduler.update(0.25f);
        for (const auto &each : std::exchange(_playing, {})) {
            if (each.first->play(each.second)) {
                each.first->release();
                each.second->release();
            } else {
                _playing.push_back(each);
            }
        }
        _scene.visit();
        PoolManager::getInstance()->getCurrentPool()->clear();
    }

private:
    static Director *&current() {
        static Director *director;
        return director;
    }

    Scheduler _scheduler;
    TextureCache _textures;
    EventDispatcher _events;
    Node _scene;
    std::vector<std::pair<Action *, Node *>> _playing;
};

inline Action *Node::runAction(Action *action) {
    Director::getInstance()->addAction(action, this);
    return action;
}

inline void TextureCache::addImageAsync(const std::string &,
                                        const std::function<void(Texture2D *)> &loaded) {
    Director::getInstance()->getScheduler()->performFunctionInCocosThread([=] { loaded(nullptr); });
}

} // namespace cocos2d

#endif
