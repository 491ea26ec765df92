#include "../../c/check.h"

#include <string>
#include <tenure/cocos2x.hpp>
#include <thread>

USING_NS_CC;

namespace {

std::string destroyed;

bool destroyed_were(const char *expected) {
    const bool same = destroyed == expected;
    destroyed.clear();
    return same;
}

// With CCObject as the second base, its address is not the sprite's.
struct Named {
    explicit Named(char letter) : name(letter) {}
    virtual ~Named() { destroyed += name; }
    char name;
};

struct Sprite : Named, CCObject {
    using Named::Named;
    ~Sprite() override {
        if (heir) create(heir);
    }

    static Sprite *create(char letter) {
        return static_cast<Sprite *>((new Sprite(letter))->autorelease());
    }

    bool isEqual(const CCObject *other) override {
        return name == static_cast<const Sprite *>(other)->name;
    }

    char heir = 0;
};

void end_frame() { CCPoolManager::sharedPoolManager()->pop(); }

char name_of(CCObject *object) { return static_cast<Sprite *>(object)->name; }

std::string names(CCArray *array) {
    std::string all;
    CCObject *object = nullptr;
    CCARRAY_FOREACH(array, object) all += name_of(object);
    return all;
}

// The caller owns the array, and the array its sprites.
CCArray *sprites(const std::string &letters) {
    CCArray *array = new CCArray;
    for (char letter : letters) array->addObject(Sprite::create(letter));
    end_frame();
    return array;
}

void the_textbook_walk() {
    CCArray *array = CCArray::array();
    Sprite *sprite = new Sprite('a');
    CHECK(sprite->retainCount() == 1);
    array->addObject(sprite);
    CHECK(sprite->retainCount() == 2 && array->objectAtIndex(0) == sprite);
    sprite->release();
    CHECK(sprite->isSingleReference() && destroyed_were(""));
    array->removeObject(sprite);
    CHECK(destroyed_were("a") && array->count() == 0);
    end_frame();
    (new CCObject)->release();
}

void a_factory_object_dies_with_the_frame_unless_retained() {
    Sprite::create('a');
    Sprite *kept = Sprite::create('b');
    CC_SAFE_RETAIN(kept);
    end_frame();
    CHECK(destroyed_were("a") && kept->retainCount() == 1);
    CC_SAFE_RELEASE_NULL(kept);
    CC_SAFE_RELEASE(kept);
    CHECK(destroyed_were("b") && !kept);
}

void pools_drain_newest_first_until_empty() {
    CCPoolManager *manager = CCPoolManager::sharedPoolManager();
    Sprite::create('a');
    manager->push();
    Sprite::create('b');
    Sprite::create('c')->heir = 'h';
    manager->addObject(new Sprite('d'));
    manager->pop();
    CHECK(destroyed_were("dchb"));
    manager->push();
    Sprite::create('e');
    CCPoolManager::purgePoolManager();
    CHECK(destroyed_were("ea"));
}

void a_pool_of_ones_own() {
    CCAutoreleasePool *pool = new CCAutoreleasePool;
    Sprite *spared = new Sprite('b');
    for (Sprite *sprite : {new Sprite('a'), spared, new Sprite('c')}) pool->addObject(sprite);
    pool->removeObject(spared);
    pool->release();
    CHECK(destroyed_were("ca") && spared->retainCount() == 1);
    spared->release();
    CHECK(destroyed_were("b"));
}

void mistakes_are_reported_and_survived() {
    Sprite *sprite = Sprite::create('a');
    sprite->release();
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "Sprite");
    CCArray *array = CCArray::createWithObject(sprite);
    CHECK(!array->objectAtIndex(1));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "index 1");
    array->replaceObjectAtIndex(0, nullptr, false);
    CHECK_ERROR(TN_ERROR_STALE, "TN_NULL");
    CHECK(sprite->retainCount() == 2);
    delete sprite;
    CHECK(names(array).empty() && !array->objectAtIndex(0));
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
    end_frame();
    CHECK(destroyed_were("a"));
}

void the_usual_array_calls() {
    CCArray *array = sprites("abcde"), *twin = sprites("abcde");
    CCObject *a = array->objectAtIndex(0), *e = array->lastObject();
    CHECK(array->isEqualToArray(twin) && twin->indexOfObject(a) == CC_INVALID_INDEX);
    array->exchangeObject(a, e);
    CHECK(names(array) == "ebcda" && !array->isEqualToArray(twin));
    array->reverseObjects();
    array->insertObject(e, 1);
    CHECK(names(array) == "aedcbe" && array->containsObject(array->randomObject()));
    array->fastRemoveObjectAtIndex(2);
    array->replaceObjectAtIndex(3, e);
    CHECK(names(array) == "aeeeb" && destroyed_were("dc"));
    array->removeObject(a, false);
    array->removeObjectsInArray(CCArray::create(e, e, nullptr));
    array->addObjectsFromArray(array);
    CHECK(names(CCArray::createWithArray(array)) == "ebeb" && a->retainCount() == 1);
    end_frame();
    a->release();
    array->release();
    twin->removeAllObjects();
    CHECK(destroyed_were("aebabcde") && !twin->lastObject() && !twin->randomObject());
    twin->release();
}

void a_loop_may_edit_and_release_its_array() {
    CCArray *array = sprites("abcde");
    CCObject *object = nullptr, *inner = nullptr;
    std::string seen;
    CCARRAY_FOREACH(array, object) {
        seen += name_of(object);
        if (seen.size() > 1) continue;
        array->removeObject(object);
        array->removeObjectAtIndex(1);
        array->addObject(Sprite::create('z'));
        CCARRAY_FOREACH_REVERSE(array, inner) seen += name_of(inner);
    }
    CHECK(seen == "azedbbde" && destroyed_were("ac"));
    end_frame();
    CCARRAY_FOREACH(array, object) array->release();
    CHECK(destroyed_were("bdez") && names(nullptr).empty());
}

void a_dictionary_keeps_its_order() {
    CCDictionary *dictionary = CCDictionary::create();
    Sprite *hero = Sprite::create('h');
    dictionary->retain();
    dictionary->setObject(Sprite::create('x'), "zed");
    dictionary->setObject(Sprite::create('y'), -1);
    dictionary->setObject(hero, "hero");
    end_frame();
    dictionary->setObject(hero, "hero");
    CHECK(hero->retainCount() == 1 && dictionary->objectForKey("hero") == hero);
    CHECK(name_of(dictionary->objectForKey(-1)) == 'y' && !dictionary->objectForKey("nobody"));

    std::string seen;
    CCDictElement *element = nullptr;
    CCDICT_FOREACH(dictionary, element) {
        seen += name_of(element->getObject());
        dictionary->removeObjectForKey(element->getStrKey());
        seen += element->getStrKey() + std::to_string(element->getIntKey());
    }
    CHECK(seen == "xzed0y-1hhero0" && !element && destroyed_were("xh") && dictionary->count() == 1);
    CCDICT_FOREACH(dictionary, element) break;
    CHECK(element->getIntKey() == -1);
    CCDICT_FOREACH(dictionary, element) dictionary->release();
    CHECK(destroyed_were("y"));
}

void an_array_is_handed_to_another_thread() {
    CCArray *array = sprites("a");
    tn_disown(array->container());
    std::thread([array] {
        array->addObject(Sprite::create('b'));
        end_frame();
    }).join();
    CHECK(names(array) == "ab");
    array->release();
    CHECK(destroyed_were("ab"));
}

} // namespace

int main() {
    RUN(the_textbook_walk);
    RUN(a_factory_object_dies_with_the_frame_unless_retained);
    RUN(pools_drain_newest_first_until_empty);
    RUN(a_pool_of_ones_own);
    RUN(mistakes_are_reported_and_survived);
    RUN(the_usual_array_calls);
    RUN(a_loop_may_edit_and_release_its_array);
    RUN(a_dictionary_keeps_its_order);
    RUN(an_array_is_handed_to_another_thread);
}
