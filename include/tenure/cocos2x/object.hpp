// CCObject, and what the 2.x containers share.
#ifndef TENURE_COCOS2X_OBJECT_HPP
#define TENURE_COCOS2X_OBJECT_HPP

#ifdef TENURE_COCOS2_CCOBJECT_H
#error "cocos2x.hpp has its own CCObject and cannot be mixed with the cocos2d-x 2.2 drop-in"
#endif

#include "../object.hpp"

namespace cocos2d {

/// A `tenure::Object` under its 2.x names.
class CCObject : public tenure::Object {
public:
    // Not const, so that their addresses have the type of a 2.x selector.
    void retain() { Object::retain(); }
    void release() { Object::release(); }

    CCObject *autorelease() {
        Object::autorelease();
        return this;
    }

    unsigned int retainCount() const { return retain_count(); }
    bool isSingleReference() const { return retain_count() == 1; }

    virtual bool isEqual(const CCObject *other) { return this == other; }
    virtual void update(float) {}
};

} // namespace cocos2d

namespace tenure {
namespace detail {

inline tn_ref handle_of_2x(const cocos2d::CCObject *object) noexcept {
    return object ? object->handle() : TN_NULL;
}

/// For an element of a 2.x container. One that was deleted in there is reported, and gives null.
inline cocos2d::CCObject *object_of_2x(tn_ref element) noexcept {
    if (element == TN_NULL) return nullptr;
    return static_cast<cocos2d::CCObject *>(static_cast<Object *>(tn_object_data(element)));
}

template <class T>
T *create_2x() {
    T *created = new T;
    created->autorelease();
    return created;
}

/// A `CCObject` that owns one of tenure's containers.
class Container2x : public cocos2d::CCObject {
public:
    Container2x(const Container2x &) = delete;
    Container2x &operator=(const Container2x &) = delete;
    ~Container2x() override { tn_release(container_); }

    /// The `tn_array` or `tn_dictionary`, for the C API. Put only `CCObject`s in it.
    tn_ref container() const noexcept { return container_; }

protected:
    explicit Container2x(tn_ref created) : container_(created) {
#if TN_DETAIL_EXCEPTIONS
        if (created == TN_NULL) throw std::bad_alloc();
#endif
    }

    void list_held(const Lister &list) const override { list(container_); }

private:
    const tn_ref container_;
};

} // namespace detail
} // namespace tenure

// The loop's own variable is named after its line, so that nested loops do not shadow it.
#define TN_DETAIL_JOIN(prefix, line) prefix##line
#define TN_DETAIL_LOOP_NAME(line) TN_DETAIL_JOIN(tn_detail_loop_, line)
#define TN_DETAIL_LOOP(Loop, out, ...)                                                             \
    for (Loop TN_DETAIL_LOOP_NAME(__LINE__){__VA_ARGS__}; TN_DETAIL_LOOP_NAME(__LINE__).next(out);)

#ifndef USING_NS_CC
#define USING_NS_CC using namespace cocos2d
#endif

#ifndef CC_SAFE_RETAIN
#define CC_SAFE_RETAIN(object) ((object) ? (object)->retain() : void())
#define CC_SAFE_RELEASE(object) ((object) ? (object)->release() : void())
#define CC_SAFE_RELEASE_NULL(object) (CC_SAFE_RELEASE(object), void((object) = nullptr))
#endif

#endif
