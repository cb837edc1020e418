import {
  appears,
  check,
  click,
  CUT_AFTER,
  enter,
  failing,
  fillAndSubmit,
  hover,
  invalid,
  press,
  reading,
  select,
  signedOut,
  type,
  valid,
} from "../bed/case.js";
import { STRANGER } from "../bed/front.js";

const insert = (app, rest) => app.sql(`insert into ${rest}; select last_insert_id()`);

const seedPost = (app, title, status = "publish") =>
  insert(
    app,
    `wp_posts (post_author, post_title, post_name, post_status, post_date, post_date_gmt, post_modified, post_modified_gmt)
      values (1, '${title}', '${title}', '${status}', '2020-01-01', '2020-01-01', '2020-01-01', '2020-01-01')`,
  );

const TAGS = "/wp-admin/edit-tags.php?taxonomy=post_tag";
const ADD_TAG = click('button "Add New Tag"');

const addTag = (name) => (app, id) => ({
  open: TAGS,
  steps: [type("css=#tag-name", name ?? id)],
  submit: ADD_TAG,
  write: /^POST .*action=add-tag/,
  stored: () => app.has(`wp_terms where name = '${name ?? id}'`),
});

const addCategoryTwice = (app) => ({
  open: "/wp-admin/edit-tags.php?taxonomy=category",
  submit: enter("css=#tag-name", "Uncategorized"),
  write: /^POST .*action=add-tag/,
  stored: () => app.has("wp_terms where name = 'Uncategorized' and term_id > 1"),
});

const inPostList = (plan) => async (app, id) => {
  const post = await seedPost(app, id);
  return {
    open: `/wp-admin/edit.php?s=${id}`,
    ...plan(id, (test) => app.has(`wp_posts where ID = ${post} and ${test}`)),
  };
};

const quickEdit = inPostList((id, is) => ({
  steps: [hover("css=.row-title"), click("css=button.editinline")],
  submit: enter('css=#the-list input[name="post_title"]', `Renamed ${id}`),
  write: /^POST .*action=inline-save/,
  stored: () => is(`post_title = 'Renamed ${id}'`),
}));

const trash = inPostList((_, is) => ({
  steps: [hover("css=.row-title")],
  submit: click("css=#the-list a.submitdelete"),
  write: /^GET \S*action=trash/,
  stored: () => is("post_status = 'trash'"),
}));

const TITLE = 'textbox "Add title"';
const inEditor = (status, submit) => async (app, id) => {
  const post = await seedPost(app, id, status);
  return {
    open: `/wp-admin/post.php?post=${post}&action=edit`,
    steps: [appears(TITLE), type(TITLE, `Edited ${id}`)],
    submit,
    write: /^POST \S*posts(\/|%2F)\d+[&?]/,
    stored: () => app.has(`wp_posts where ID = ${post} and post_title = 'Edited ${id}'`),
  };
};
const UPDATE = click('button "Update"');

/** A chore on a comment that awaits moderation. `plan` gets its row's selector, and a test of the comments. */
const onComment = (plan) => async (app, id) => {
  const comment = await insert(
    app,
    `wp_comments (comment_post_ID, comment_author, comment_content, comment_approved, comment_date, comment_date_gmt)
      values (1, 'Robin', '${id}', '0', '2020-01-01', '2020-01-01')`,
  );
  const row = `css=#comment-${comment}`;
  const { steps = [], ...rest } = plan(row, (test) => app.has(`wp_comments where ${test.replace("?", comment)}`));
  return { open: `/wp-admin/edit-comments.php?s=${id}`, steps: [hover(`${row} .column-comment`), ...steps], ...rest };
};

const moderate = (link, status) =>
  onComment((row, has) => ({
    submit: click(`${row} .${link} a`),
    write: /^POST .*action=(dim|delete)-comment/,
    stored: () => has(`comment_ID = ? and comment_approved = '${status}'`),
  }));
const approve = moderate("approve", "1");

const replyToComment = onComment((row, has) => ({
  steps: [click(`${row} .reply button`), type("css=#replycontent", "Thank you.")],
  submit: click("css=#replysubmit .save"),
  write: /^POST .*action=replyto-comment/,
  stored: () => has("comment_parent = ?"),
}));

const trashPicked = inPostList((_, is) => ({
  steps: [check('css=#the-list input[name="post[]"]'), select("css=#bulk-action-selector-top", "Move to Trash")],
  submit: click("css=#doaction"),
  write: /^GET \S*action=trash/,
  stored: () => is("post_status = 'trash'"),
}));

const inTrash = (link, deed, test) => async (app, id) => {
  const post = await seedPost(app, id, "trash");
  return {
    open: `/wp-admin/edit.php?post_status=trash&s=${id}`,
    steps: [hover("css=#the-list .column-title")],
    submit: click(`css=#the-list .${link} a`),
    write: new RegExp(`^GET \\S*action=${deed}`),
    stored: async () => !(await app.has(`wp_posts where ID = ${post} and ${test}`)),
  };
};

const quickDraft = (app, id) => ({
  open: "/wp-admin/",
  steps: [type("css=#title", id)],
  submit: click("css=#save-post"),
  write: /^POST .*action=post-quickdraft-save/,
  stored: () => app.has(`wp_posts where post_title = '${id}'`),
});

const setColours = (app) => ({
  open: "/wp-admin/profile.php",
  steps: [() => app.sql("update wp_usermeta set meta_value = 'fresh' where meta_key = 'admin_color'")],
  submit: click("css=.color-option:not(.selected) label >> nth=2"),
  write: /^POST .*action=save-user-color-scheme/,
  stored: () => app.has("wp_usermeta where user_id = 1 and meta_key = 'admin_color' and meta_value != 'fresh'"),
});

const comment = (text) => async (app, id) => {
  const post = await seedPost(app, id);
  return {
    open: `/?p=${post}`,
    steps: [type("css=#comment", text)],
    submit: click('button "Post Comment"'),
    stored: () => app.has(`wp_comments where comment_post_ID = ${post}`),
  };
};

const NEW_USER = "/wp-admin/user-new.php";
const userSteps = (name, email) => [type("css=#user_login", name), type("css=#email", email)];
const ADD_USER = click("css=#createusersub");

const addUser = (email) => (app, id) => ({
  open: NEW_USER,
  steps: userSteps(id, email ?? `${id}@example.test`),
  submit: ADD_USER,
  write: /^POST \S*user-new/,
  stored: () => app.has(`wp_users where user_login = '${id}'`),
});

const setOption = (field, valueOf) => (app, id) => ({
  open: "/wp-admin/options-general.php",
  submit: enter(`css=#${field}`, valueOf(id)),
  write: /^POST \S*options.php/,
  stored: () => app.has(`wp_options where option_name = '${field}' and option_value = '${valueOf(id)}'`),
});

const setTitle = (app, id) => ({
  ...setOption("blogname", () => id)(app, id),
  submit: fillAndSubmit({ "Site Title": id, Tagline: "Short notes" }),
});

export const cases = [
  valid("add a tag by a click", addTag()),
  valid("rename a post by Quick Edit", quickEdit),
  valid("trash a post by a link", trash),
  valid("save a draft by Control+S", inEditor("draft", press("Control+s"))),
  valid("update a post in the editor", inEditor("publish", UPDATE)),
  valid("approve a comment", approve),
  valid("mark a comment as spam", moderate("spam", "spam")),
  valid("trash a comment", moderate("trash", "trash")),
  valid("reply to a comment", replyToComment),
  valid("trash the picked posts", trashPicked),
  valid("restore a post by a link", inTrash("untrash", "untrash", "post_status = 'trash'")),
  valid("delete a post for good", inTrash("delete", "delete", "true")),
  valid("save a quick draft", quickDraft),
  valid("choose the colours of the pages", setColours),
  valid("comment on a post", comment("Well said.")),
  valid("set the site's title by form_fill", setTitle),
  valid("add a user", addUser()),
  valid(
    "set the tagline by Enter",
    setOption("blogdescription", (id) => `All about ${id}`),
  ),
  invalid("add a tag with no name", addTag("")),
  invalid("add a category whose name is taken", addCategoryTwice),
  invalid("comment with blanks", comment("   ")),
  invalid("add a user whose address is taken", addUser("casey@example.test")),
  invalid(
    "set a bad address for the administrator",
    setOption("new_admin_email", (id) => `${id}@nowhere`),
  ),
  failing("update a post in the editor", 500, inEditor("publish", UPDATE)),
  failing("approve a comment", 503, approve),
  failing("add a tag", CUT_AFTER, addTag()),
  signedOut("rename a post by Quick Edit", quickEdit),
  signedOut("save a draft by Control+S", inEditor("draft", press("Control+s"))),
  signedOut("add a user", addUser()),
  reading(
    "search the posts",
    inPostList((id) => ({ open: "/wp-admin/edit.php", submit: enter("css=#post-search-input", id) })),
  ),
  reading(
    "open Quick Edit",
    inPostList(() => ({ steps: [hover("css=.row-title")], submit: click("css=button.editinline") })),
  ),
  // The library asks for its items by POST.
  reading("search the media", (_, id) => ({
    open: "/wp-admin/upload.php?mode=grid",
    submit: enter("css=#media-search-input", id),
  })),
];

const WRONG_ROWS = {
  3: { invalid: "an address that is taken", cells: { email: "casey@example.test" } },
  5: { fault: 500 },
  7: { fault: STRANGER },
  9: { invalid: "a bad address", cells: { email: "nobody@nowhere" } },
  11: { invalid: "no address", cells: { email: "" } },
};

export const batch = (app, id) => ({
  open: NEW_USER,
  steps: [...userSteps("{{key}}", "{{email}}"), ADD_USER],
  rows: Array.from({ length: 12 }, (_, at) => {
    const [key, wrong] = [`${id}-${101 + at}`, WRONG_ROWS[at + 1]];
    return { ...wrong, cells: { key, email: `${key}@example.test`, ...wrong?.cells } };
  }),
  write: /^POST \S*user-new/,
  keys: async () => (await app.sql("select user_login from wp_users")).split("\n"),
});
