#include <stdlib.h>
#include <string.h>

#include "core/events/roles.h"
#include "core/text.h"
#include "tests/support/testing.h"

/* A link is written NAME:MARKS, with its children in brackets. The marks are its joints (h hinge, s
 * slide, f free; a capital has a motor), - for no shape, and ! for a shape that is large. */
static void add_link(cmg_scene *scene, cmg_tree *tree, char *word, int parent) {
    cmg_error error;
    const char *name = strsep(&word, ":"), *marks = word ? word : "";
    cmg_link link = cmg_default_link(name);
    link.parent = parent;
    link.offset.position[0] = 0.03;
    if (!strchr(marks, '-')) {
        cmg_body body = cmg_default_body(name);
        cmg_shape shape = cmg_default_shape(CMG_SPHERE);
        shape.radius = strchr(marks, '!') ? 0.4 : 0.02;
        link.body = scene->body_count;
        assert_true(cmg_scene_add_body(scene, &body, &error) &&
                    cmg_scene_add_shape(scene, &shape, &error));
    }
    assert_true(cmg_tree_add_link(tree, &link, &error));
    for (; *marks; marks++) {
        cmg_joint joint = cmg_default_joint(NULL, strchr("hH", *marks)   ? CMG_JOINT_HINGE
                                                  : strchr("sS", *marks) ? CMG_JOINT_SLIDE
                                                                         : CMG_JOINT_FREE);
        joint.actuated = strchr("HS", *marks) != NULL;
        assert_true(strchr("-!", *marks) || cmg_tree_add_joint(tree, &joint, &error));
    }
}

/* Each body with a role is listed as BODY>HAND, BODY=OBJECT or, if it is loose, BODY~OBJECT. */
static void check(const char *model, const char *expected) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    cmg_tree tree = {0};
    int parent = -1;
    for (const char *at = model; *at;) {
        size_t length = strcspn(at, " ()");
        char *word = strndup(at, length);
        if (length > 0)
            add_link(scene, &tree, word, parent);
        else if (*at != ' ' && tree.links)
            parent = *at == '(' ? tree.link_count - 1 : tree.links[parent].parent;
        free(word);
        at += length ? length : 1;
    }
    assert_true(cmg_find_roles(scene, (const cmg_tree *[]){&tree}, 1, &error));
    cmg_bytes found = {0};
    for (const cmg_body *body = scene->bodies; body < scene->bodies + scene->body_count; body++)
        if (body->hand || body->object)
            assert_true(cmg_bytes_print(&found, &error, "%s%s%c%s", found.size ? " " : "",
                                        body->name,
                                        body->hand    ? '>'
                                        : body->loose ? '~'
                                                      : '=',
                                        body->hand ? body->hand : body->object));
    assert_string_equal(found.data, expected);
    cmg_bytes_free(&found);
    cmg_tree_free(&tree);
    cmg_scene_free(scene);
}

static void grippers(void **state) {
    (void)state;
    check("base(a:H!(b:H(mount:-(p(l:S(tip) r:S))))) cube:f(knob)",
          "p>p l>p tip>p r>p cube~cube knob~cube");
    check("torso(head:h a:H!(p:H(l:S r:S)) b:H!(q:H(m:S n:S)))", "p>p l>p r>p q>q m>q n>q");
    check("cart:SSH!(wheel:h a:H!(p:H(l:H(x:h y:h) r:H)))", "p>p l>p x>p y>p r>p");
    check("p:f(l:s r:s)", "p>p l>p r>p");
    check("p(left_finger:s! right_finger:s!)", "p>p left_finger>p right_finger>p");
    check("a:H!(b:H!(c:H(jaw:H)))", "c>c jaw>c");
}

static void hands_with_many_fingers_or_none(void **state) {
    (void)state;
    check("arm:h!(wrist:hh(bone p(a:h(a2:h) b(b2:h))))", "wrist>p bone>p p>p a>p a2>p b>p b2>p");
    check("p(a:h(a2:h) b:h(b2:h) c:h(c2:h))", "p>p a>p a2>p b>p b2>p c>p c2>p");
    check("a:H!(b:H!(c:H(tray))) ball:ssshhh", "c>c tray>c ball~ball");
}

static void furniture_is_no_hand(void **state) {
    (void)state;
    check("cabinet(top:s low:s hinge:h-(door(handle) latch:h))",
          "top=top low=low door=door handle=door latch=latch");
    check("box:f(lid:h! flap:h!)", "box~box lid=lid flap=flap");
    check("room:-(p:HH(l:S r:S) box(top:s low:s))", "p>p l>p r>p top=top low=low");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grippers),
        cmocka_unit_test(hands_with_many_fingers_or_none),
        cmocka_unit_test(furniture_is_no_hand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
