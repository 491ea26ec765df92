// A game's release build on the cocos2d-x drop-ins: its containers, and fourteen planted bugs.
#include "engine.hpp"

#include "bugs.hpp"
#include "containers.hpp"

void game::play(int frames) {
    while (frames-- > 0) cocos2d::Director::getInstance()->mainLoop();
}

static std::string first_report_of(const game::Bug &bug) {
    std::string first;
    const auto keep = [](void *kept, tn_status status, const char *message) {
        std::string &text = *static_cast<std::string *>(kept);
        if (text.empty() && status != TN_OK) text = message;
    };
    tn_set_error_handler(keep, &first);
    {
        cocos2d::Director director;
        bug.plant();
        game::play(5);
    }
    tn_set_error_handler(record_error, nullptr);
    snprintf(reported.message, sizeof reported.message, "%s: %s", bug.title, first.c_str());
    return first;
}

static void each_bug_is_named_and_the_game_goes_on() {
    for (const game::Bug &bug : game::bugs) {
        const std::string text = first_report_of(bug);
        CHECK(text.find(std::string(bug.type) + " 0x") < text.find('\n'));
    }
}

static void tracking_names_who_made_it_and_who_let_it_go() {
    tn_track("1");
    for (const game::Bug &bug : game::bugs) {
        const std::string text = first_report_of(bug);
        CHECK(text.find(std::string(bug.type) + " 0x") < text.find('\n'));
        CHECK(text.find(bug.maker) != text.npos && text.find(bug.dropper) != text.npos);
    }
}

int main() {
    containers::run();
    RUN(each_bug_is_named_and_the_game_goes_on);
    RUN(tracking_names_who_made_it_and_who_let_it_go);
}
